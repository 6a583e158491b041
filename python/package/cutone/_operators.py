"""cutone's functions as PyTorch's custom operators, on tensors of the shape (..., C, H, W)."""

from collections.abc import Callable, Sequence
from typing import Literal

import torch
from torch import Tensor

import cutone

from ._types import Options

LAYOUT = "...CHW"


def new_like(images: Tensor, *settings: object) -> Tensor:
    return torch.empty_like(images)


def options_for(images: Tensor) -> Options:
    return {"layout": LAYOUT, "out": new_like(images)}


def clahe(
    images: Tensor,
    clip_limits: Tensor,
    grid: Sequence[int],
    color: Literal["lab", "ycrcb"] | None,
    keep_alpha: bool | None = None,
) -> Tensor:
    across, down = grid
    color = color if images.shape[-3] == 3 or (images.shape[-3] == 4 and keep_alpha is not False) else None
    if images.is_floating_point():
        return clahe_of_floats(images, clip_limits, (across, down), color, keep_alpha)
    function = cutone.clahe_continuous if color and images.dtype == torch.uint16 else cutone.clahe
    return function(images, clip_limits, (across, down), color=color, keep_alpha=keep_alpha, **options_for(images))


def clahe_of_floats(
    images: Tensor,
    clip_limits: Tensor,
    grid: tuple[int, int],
    color: Literal["lab", "ycrcb"] | None,
    keep_alpha: bool | None,
) -> Tensor:
    """Each picture's range stays on the device, so nothing is waited for."""
    out, channels = new_like(images), images.shape[-3]
    has_alpha = channels == 4 if color else bool(keep_alpha) and channels in (2, 4)
    toned = channels - has_alpha
    # Halves are rounded once, when they are back in their own units.
    dtype = torch.promote_types(images.dtype, torch.float32)
    extremes = cutone.statistics(images, layout=LAYOUT)[..., :toned, 1:3].to(dtype)
    low = extremes.amin((-2, -1), keepdim=True).clamp_(max=0)
    high = extremes.amax((-2, -1), keepdim=True).clamp_(min=1)
    ends = torch.cat([low, high], -1).expand(*images.shape[:-3], toned, 2)
    tones = cutone.clahe_continuous(
        images[..., :toned, :, :], clip_limits, grid, range=ends, color=color, dtype=dtype, layout=LAYOUT
    )
    low, high = low[..., None], high[..., None]
    # A fused step would round differently from device to device. The sum may round to just above the range.
    torch.minimum(tones.mul_(high - low).add_(low), high, out=out[..., :toned, :, :])
    if has_alpha:
        out[..., toned, :, :] = images[..., toned, :, :]
    return out


def equalize(images: Tensor, keep_alpha: bool | None = None) -> Tensor:
    return cutone.equalize_hist(images, rule="pillow", keep_alpha=keep_alpha, **options_for(images))


def auto_contrast(images: Tensor, low: float, high: float, keep_alpha: bool | None = None) -> Tensor:
    return cutone.stretch(images, low, high, keep_alpha=keep_alpha, **options_for(images))


def new_adjusted(images: Tensor, _steps: Tensor, _amounts: Tensor, dtype: torch.dtype, *settings: object) -> Tensor:
    return torch.empty_like(images, dtype=dtype)


def adjust(
    images: Tensor,
    steps: Tensor,
    amounts: Tensor,
    dtype: torch.dtype,
    mean: Sequence[float] | None,
    deviation: Sequence[float] | None,
    keep_alpha: bool | None = None,
) -> Tensor:
    out = new_adjusted(images, steps, amounts, dtype)
    return cutone.adjust(
        images, steps, amounts, mean=mean, deviation=deviation, keep_alpha=keep_alpha, layout=LAYOUT, out=out
    )


def register(function: Callable[..., Tensor], settings: str, fake: Callable[..., Tensor] = new_like) -> None:
    name = f"cutone::{function.__name__}"
    torch.library.define(name, f"(Tensor images{settings}, bool? keep_alpha=None) -> Tensor")
    torch.library.impl(name, ("cpu", "cuda"), function)
    torch.library.register_fake(name, fake)


register(clahe, ", Tensor clip_limits, int[] grid, str? color")
register(equalize, "")
register(auto_contrast, ", float low, float high")
register(adjust, ", Tensor steps, Tensor amounts, ScalarType dtype, float[]? mean, float[]? deviation", new_adjusted)
