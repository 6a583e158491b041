"""Modules for tensors of the shape (C, H, W) or (N, C, H, W), on the CPU or a GPU.

They are custom operators, so they work under `torch.compile(fullgraph=True)` and in CUDA graphs. There are no
gradients. A result has its tensor's type, and `keep_alpha` is that of cutone's functions.
"""

from collections.abc import Callable, Sequence
from typing import Literal, cast

import torch
from torch import Tensor

import cutone

from ._types import Options

__all__ = ["CLAHE", "AutoContrast", "Equalize"]


def _new_like(images: Tensor, *settings: object) -> Tensor:
    return torch.empty_like(images)


def _options(images: Tensor) -> Options:
    if images.ndim not in (3, 4):
        raise ValueError(f"a tensor of the shape (C, H, W) or (N, C, H, W) is needed, not {tuple(images.shape)}")
    return {"layout": "CHW" if images.ndim == 3 else "NCHW", "out": _new_like(images)}


def _clahe(
    images: Tensor,
    clip_limits: Tensor,
    grid: Sequence[int],
    color: Literal["lab", "ycrcb"] | None,
    keep_alpha: bool | None = None,
) -> Tensor:
    options, (across, down) = _options(images), grid
    color = color if images.shape[-3] == 3 or (images.shape[-3] == 4 and keep_alpha is not False) else None
    if images.is_floating_point():
        return _clahe_of_floats(images, clip_limits, (across, down), color, keep_alpha, options)
    function = cutone.clahe_continuous if color and images.dtype == torch.uint16 else cutone.clahe
    return function(images, clip_limits, (across, down), color=color, keep_alpha=keep_alpha, **options)


def _clahe_of_floats(
    images: Tensor,
    clip_limits: Tensor,
    grid: tuple[int, int],
    color: Literal["lab", "ycrcb"] | None,
    keep_alpha: bool | None,
    options: Options,
) -> Tensor:
    """Each picture's range stays on the device, so nothing is waited for."""
    out, layout, channels = cast(Tensor, options["out"]), options["layout"], images.shape[-3]
    has_alpha = channels == 4 if color else bool(keep_alpha) and channels in (2, 4)
    toned = channels - has_alpha
    # Halves are rounded once, when they are back in their own units.
    dtype = torch.promote_types(images.dtype, torch.float32)
    extremes = cutone.statistics(images, layout=layout)[..., :toned, 1:3].to(dtype)
    low = extremes.amin((-2, -1), keepdim=True).clamp_(max=0)
    high = extremes.amax((-2, -1), keepdim=True).clamp_(min=1)
    ends = torch.cat([low, high], -1).expand(*images.shape[:-3], toned, 2)
    tones = cutone.clahe_continuous(
        images[..., :toned, :, :], clip_limits, grid, range=ends, color=color, dtype=dtype, layout=layout
    )
    low, high = low[..., None], high[..., None]
    # A fused step would round differently from device to device. The sum may round to just above the range.
    torch.minimum(tones.mul_(high - low).add_(low), high, out=out[..., :toned, :, :])
    if has_alpha:
        out[..., toned, :, :] = images[..., toned, :, :]
    return out


def _equalize(images: Tensor, keep_alpha: bool | None = None) -> Tensor:
    return cutone.equalize_hist(images, rule="pillow", keep_alpha=keep_alpha, **_options(images))


def _auto_contrast(images: Tensor, low: float, high: float, keep_alpha: bool | None = None) -> Tensor:
    return cutone.stretch(images, low, high, keep_alpha=keep_alpha, **_options(images))


def _register(name: str, settings: str, function: Callable[..., Tensor]) -> None:
    torch.library.define(f"cutone::{name}", f"(Tensor images{settings}, bool? keep_alpha=None) -> Tensor")
    torch.library.impl(f"cutone::{name}", ("cpu", "cuda"), function)
    torch.library.register_fake(f"cutone::{name}", _new_like)


_register("clahe", ", Tensor clip_limits, int[] grid, str? color", _clahe)
_register("equalize", "", _equalize)
_register("auto_contrast", ", float low, float high", _auto_contrast)


class _Module(torch.nn.Module):
    # For a module that was pickled without one
    keep_alpha: bool | None = None

    def __init__(self, *, keep_alpha: bool | None = None) -> None:
        super().__init__()
        self.keep_alpha = keep_alpha


class CLAHE(_Module):
    """`cutone.clahe` of uint8 or uint16, or `cutone.clahe_continuous` of floats and of uint16 colour.

    The range of floats is 0 to 1, widened to each picture's extremes, and the result lies in that same range. If
    `clip_limit` is a range, each picture's is drawn from it with PyTorch's generator. Three channels are RGB, and four
    RGBA unless `keep_alpha` is false. Those are enhanced in the space `color`, or with `None` each channel alone.
    """

    def __init__(
        self,
        clip_limit: float | tuple[float, float] = (1.0, 4.0),
        grid: tuple[int, int] = (8, 8),
        color: Literal["lab", "ycrcb"] | None = "lab",
        *,
        keep_alpha: bool | None = None,
    ) -> None:
        super().__init__(keep_alpha=keep_alpha)
        self.low, self.high = clip_limit if isinstance(clip_limit, Sequence) else (clip_limit, clip_limit)
        if not self.low <= self.high:
            raise ValueError(f"`clip_limit` is {clip_limit}, but must be a number or a low and a high one")
        if color not in ("lab", "ycrcb", None):
            raise ValueError(f"`color` is {color!r}, but must be 'lab', 'ycrcb' or None")
        self.grid, self.color = tuple(grid), color

    def forward(self, images: Tensor) -> Tensor:
        limits = torch.empty(images.shape[0] if images.ndim == 4 else 1, dtype=torch.float64, device=images.device)
        limits = limits.fill_(self.low) if self.low == self.high else limits.uniform_(self.low, self.high)
        return cast(Tensor, torch.ops.cutone.clahe(images, limits, self.grid, self.color, self.keep_alpha))


class Equalize(_Module):
    """Equalises each channel of uint8, or of floats from 0 to 1, as torchvision's `equalize` does."""

    def forward(self, images: Tensor) -> Tensor:
        return cast(Tensor, torch.ops.cutone.equalize(images, self.keep_alpha))


class AutoContrast(_Module):
    """Stretches each channel of uint8, uint16 or floats between two percentiles, onto the whole type or 0 to 1.

    With the defaults it is torchvision's `autocontrast`, but rounds where that cuts off.
    """

    def __init__(self, low: float = 0.0, high: float = 100.0, *, keep_alpha: bool | None = None) -> None:
        super().__init__(keep_alpha=keep_alpha)
        self.low, self.high = low, high

    def forward(self, images: Tensor) -> Tensor:
        return cast(Tensor, torch.ops.cutone.auto_contrast(images, self.low, self.high, self.keep_alpha))
