"""Modules for tensors of the shape (C, H, W) or (N, C, H, W), on the CPU or a GPU.

They are custom operators, so they work under `torch.compile(fullgraph=True)` and in CUDA graphs. There are no
gradients.
"""

from collections.abc import Callable, Sequence
from typing import Any, Literal, cast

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


def _clahe(images: Tensor, clip_limits: Tensor, grid: Sequence[int], color: Any) -> Tensor:  # noqa: ANN401
    options, (across, down) = _options(images), grid
    if images.is_floating_point():
        return cutone.clahe_continuous(images, clip_limits, (across, down), range=(0, 1), **options)
    color = color if images.shape[-3] >= 3 and images.dtype == torch.uint8 else None
    return cutone.clahe(images, clip_limits, (across, down), color=color, **options)


def _equalize(images: Tensor) -> Tensor:
    return cutone.equalize_hist(images, rule="pillow", **_options(images))


def _auto_contrast(images: Tensor, low: float, high: float) -> Tensor:
    return cutone.stretch(images, low, high, **_options(images))


def _register(name: str, settings: str, function: Callable[..., Tensor]) -> None:
    torch.library.define(f"cutone::{name}", f"(Tensor images{settings}) -> Tensor")
    torch.library.impl(f"cutone::{name}", ("cpu", "cuda"), function)
    torch.library.register_fake(f"cutone::{name}", _new_like)


_register("clahe", ", Tensor clip_limits, int[] grid, str? color", _clahe)
_register("equalize", "", _equalize)
_register("auto_contrast", ", float low, float high", _auto_contrast)


class CLAHE(torch.nn.Module):
    """`cutone.clahe` of uint8 or uint16, or `cutone.clahe_continuous` of each channel of float32 from 0 to 1.

    If `clip_limit` is a range, each picture's is drawn from it with PyTorch's generator. RGB of uint8 is enhanced in
    the space `color`, or with `None` each channel alone.
    """

    def __init__(
        self,
        clip_limit: float | tuple[float, float] = (1.0, 4.0),
        grid: tuple[int, int] = (8, 8),
        color: Literal["lab", "ycrcb"] | None = "lab",
    ) -> None:
        super().__init__()
        self.low, self.high = clip_limit if isinstance(clip_limit, Sequence) else (clip_limit, clip_limit)
        if not self.low <= self.high:
            raise ValueError(f"`clip_limit` is {clip_limit}, but must be a number or a low and a high one")
        self.grid, self.color = tuple(grid), color

    def forward(self, images: Tensor) -> Tensor:
        limits = torch.empty(images.shape[0] if images.ndim == 4 else 1, dtype=torch.float64, device=images.device)
        limits = limits.fill_(self.low) if self.low == self.high else limits.uniform_(self.low, self.high)
        return cast(Tensor, torch.ops.cutone.clahe(images, limits, self.grid, self.color))


class Equalize(torch.nn.Module):
    """Equalises each channel of uint8, with the bytes of torchvision's `equalize`."""

    def forward(self, images: Tensor) -> Tensor:
        return cast(Tensor, torch.ops.cutone.equalize(images))


class AutoContrast(torch.nn.Module):
    """Stretches each channel of uint8, uint16 or float32 between two percentiles.

    With the defaults it is torchvision's `autocontrast`, but rounds where that cuts off.
    """

    def __init__(self, low: float = 0.0, high: float = 100.0) -> None:
        super().__init__()
        self.low, self.high = low, high

    def forward(self, images: Tensor) -> Tensor:
        return cast(Tensor, torch.ops.cutone.auto_contrast(images, self.low, self.high))
