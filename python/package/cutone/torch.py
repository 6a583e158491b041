"""Modules for tensors of the shape (C, H, W) or (N, C, H, W), or clips (N, T, C, H, W), on the CPU or a GPU.

They are custom operators, so they work under `torch.compile(fullgraph=True)` and in CUDA graphs. There are no
gradients. A result has its tensor's type, and `keep_alpha` is that of cutone's functions.

Each picture or clip has its own draws from PyTorch's generator, and is changed with the probability `p`. Like
torchvision's `transforms.v2`, a module also takes a sample: it changes the images and videos in it by the same draws,
and passes on the rest.
"""

from collections.abc import Sequence
from math import inf, prod
from typing import Any, Literal, TypeAlias, cast

import torch
from torch import Tensor

from . import _draws, _operators  # noqa: F401
from ._adjust import Step
from ._draws import MOST_MAGNITUDE, SOLARIZE, Draws
from ._frameworks import dtype_name
from ._numbers import numbers
from ._samples import changed_sample
from ._types import DType, Numbers

__all__ = ["CLAHE", "AutoContrast", "ColorJitter", "Equalize", "RandomTone"]

_Spread: TypeAlias = float | Sequence[float] | None

_MOST_STEPS = 8
_ADJUST = torch.ops.cutone.adjust.default


def _where_chosen(is_chosen: Tensor | None, result: Tensor, images: Tensor) -> Tensor:
    if is_chosen is None:
        return result
    is_chosen = is_chosen[..., None, None] if images.ndim > 3 else is_chosen
    # Not every version of PyTorch can choose among uint16.
    bits = torch.int16 if images.dtype == torch.uint16 else result.dtype
    return torch.where(is_chosen, result.view(bits), images.view(bits)).view(result.dtype)


class _Module(torch.nn.Module):
    # For a module that was pickled without them
    keep_alpha: bool | None = None
    p = 1.0

    def __init__(self, *, p: float = 1.0, keep_alpha: bool | None = None) -> None:
        super().__init__()
        if not 0 <= p <= 1:
            raise ValueError(f"`p` is {p}, but must be from 0 to 1")
        self.p, self.keep_alpha = p, keep_alpha

    def forward(self, images: Any, *others: Any) -> Any:  # noqa: ANN401
        if type(images) is Tensor and images.ndim == 4 and not others:
            # A plain batch needs none of the below, whose time would count beside the GPU's.
            return self._change(images, *self._draw_all(images.shape[0], images.device))
        # By the number of pictures, which need not be hashable under `torch.compile`
        drawn: list[tuple[int, Draws, Tensor | None]] = []

        def change(tensor: Tensor, sizes: tuple[int, ...]) -> Tensor:
            count, device = prod(sizes), tensor.device
            if count not in [known for known, _, _ in drawn]:
                drawn.append((count, *self._draw_all(count, device)))
            [(_, draws, is_chosen)] = [each for each in drawn if each[0] == count]

            def fitted(draw: Tensor) -> Tensor:
                is_fit = len(sizes) == 1 and draw.device == device
                return draw if is_fit else draw.to(device).reshape(*sizes, *draw.shape[1:])

            return self._change(tensor, tuple(map(fitted, draws)), None if is_chosen is None else fitted(is_chosen))

        return changed_sample((images, *others) if others else images, change)

    def _draw_all(self, count: int, device: torch.device) -> tuple[Draws, Tensor | None]:
        """The draws, and which pictures are chosen unless all are."""
        return self._draw(count, device), torch.rand(count, 1, device=device) < self.p if self.p < 1 else None

    def _draw(self, count: int, device: torch.device) -> Draws:
        """Tensors with a row for each of so many pictures."""
        return ()

    def _change(self, images: Tensor, draws: Draws, is_chosen: Tensor | None) -> Tensor:
        return _where_chosen(is_chosen, self._map(images, *draws), images)

    def _map(self, images: Tensor, *draws: Tensor) -> Tensor:
        raise NotImplementedError


class CLAHE(_Module):
    """`cutone.clahe` of uint8 or uint16, or `cutone.clahe_continuous` of floats and of uint16 colour.

    The range of floats is 0 to 1, widened to each picture's extremes, and the result lies in that same range. If
    `clip_limit` is a range, each picture's is drawn from it. Three channels are RGB, and four RGBA unless `keep_alpha`
    is false. Those are enhanced in the space `color`, or with `None` each channel alone.
    """

    def __init__(
        self,
        clip_limit: float | tuple[float, float] = (1.0, 4.0),
        grid: tuple[int, int] = (8, 8),
        color: Literal["lab", "ycrcb"] | None = "lab",
        *,
        p: float = 1.0,
        keep_alpha: bool | None = None,
    ) -> None:
        super().__init__(p=p, keep_alpha=keep_alpha)
        self.low, self.high = clip_limit if isinstance(clip_limit, Sequence) else (clip_limit, clip_limit)
        if not self.low <= self.high:
            raise ValueError(f"`clip_limit` is {clip_limit}, but must be a number or a low and a high one")
        if color not in ("lab", "ycrcb", None):
            raise ValueError(f"`color` is {color!r}, but must be 'lab', 'ycrcb' or None")
        self.grid, self.color = tuple(grid), color

    def _draw(self, count: int, device: torch.device) -> Draws:
        limits = torch.empty(count, dtype=torch.float64, device=device)
        return (limits.fill_(self.low) if self.low == self.high else limits.uniform_(self.low, self.high),)

    def _map(self, images: Tensor, *draws: Tensor) -> Tensor:
        return cast(Tensor, torch.ops.cutone.clahe(images, draws[0], self.grid, self.color, self.keep_alpha))


class Equalize(_Module):
    """Equalises each channel of uint8, or of floats from 0 to 1, as torchvision's `equalize` does."""

    def _map(self, images: Tensor, *draws: Tensor) -> Tensor:
        return cast(Tensor, torch.ops.cutone.equalize(images, self.keep_alpha))


class AutoContrast(_Module):
    """Stretches each channel of uint8, uint16 or floats between two percentiles, onto the whole type or 0 to 1.

    With the defaults it is torchvision's `autocontrast`, but rounds where that cuts off.
    """

    def __init__(
        self, low: float = 0.0, high: float = 100.0, *, p: float = 1.0, keep_alpha: bool | None = None
    ) -> None:
        super().__init__(p=p, keep_alpha=keep_alpha)
        self.low, self.high = low, high

    def _map(self, images: Tensor, *draws: Tensor) -> Tensor:
        return cast(Tensor, torch.ops.cutone.auto_contrast(images, self.low, self.high, self.keep_alpha))


class _Adjusting(_Module):
    """Its draws are the steps and the amounts of `cutone.adjust`."""

    # Those that it may draw and that need gray or RGB
    _color_steps: tuple[str, ...]

    def __init__(
        self,
        p: float,
        dtype: DType,
        mean: Numbers | None,
        deviation: Numbers | None,
        keep_alpha: bool | None,
    ) -> None:
        super().__init__(p=p, keep_alpha=keep_alpha)
        self.dtype = None if dtype is None else getattr(torch, dtype_name(dtype))
        self.mean, self.deviation = (None if given is None else numbers(given) for given in (mean, deviation))

    def _change(self, images: Tensor, draws: Draws, is_chosen: Tensor | None) -> Tensor:
        (steps, amounts), channels = draws, images.shape[-3]
        has_alpha = channels == 4 and images.dtype == torch.uint8 if self.keep_alpha is None else self.keep_alpha
        # A GPU would leave those steps out in silence.
        if self._color_steps and channels not in ((1, 2, 3, 4) if has_alpha else (1, 3)):
            raise ValueError(
                f"`{self._color_steps[0]}` needs gray or RGB, but the tensor has {channels} channels: "
                "if the last is alpha, set `keep_alpha`"
            )
        is_normalized = self.mean is not None or self.deviation is not None
        dtype = self.dtype or (torch.float32 if is_normalized and not images.is_floating_point() else images.dtype)
        steps = steps if is_chosen is None else steps * is_chosen
        result = _ADJUST(images, steps, amounts, dtype, self.mean, self.deviation, self.keep_alpha)
        # Even without a step, `adjust` passes its samples through float32.
        return _where_chosen(is_chosen if dtype == torch.float64 and not is_normalized else None, result, images)


def _range_of(step: Step, spread: _Spread) -> tuple[int, float, float] | None:
    """A step with the range of its amounts, unless those change nothing."""
    name, (least, neutral, most) = step.name.lower(), (-0.5, 0.0, 0.5) if step == Step.HUE else (0.0, 1.0, inf)
    ends = numbers(0 if spread is None else spread)
    if len(ends) == 1:
        ends = [neutral - ends[0] if step == Step.HUE else max(neutral - ends[0], 0), neutral + ends[0]]
    if len(ends) != 2 or not least <= ends[0] <= ends[1] <= most or ends[1] == inf:
        raise ValueError(f"`{name}` is {spread}, but must be a spread or two amounts that rise from {least} to {most}")
    return None if ends == [neutral, neutral] else (int(step), ends[0], ends[1])


class ColorJitter(_Adjusting):
    """torchvision's `ColorJitter`, with factors and an order for each picture.

    Each setting is a low and a high amount, or how far the amount may lie from the one that changes nothing. `dtype`,
    `mean` and `deviation` are those of `cutone.adjust`, and also apply to the pictures that `p` leaves out.
    """

    def __init__(
        self,
        brightness: _Spread = None,
        contrast: _Spread = None,
        saturation: _Spread = None,
        hue: _Spread = None,
        *,
        p: float = 1.0,
        dtype: DType = None,
        mean: Numbers | None = None,
        deviation: Numbers | None = None,
        keep_alpha: bool | None = None,
    ) -> None:
        super().__init__(p, dtype, mean, deviation, keep_alpha)
        spreads = {Step.BRIGHTNESS: brightness, Step.CONTRAST: contrast, Step.SATURATION: saturation, Step.HUE: hue}
        self.ranges = [found for step, spread in spreads.items() if (found := _range_of(step, spread))]
        self._color_steps = tuple(Step(step).name.lower() for step, _, _ in self.ranges if step != Step.BRIGHTNESS)

    def _draw(self, count: int, device: torch.device) -> Draws:
        return _draws.jitter(self.ranges, count, device)


class RandomTone(_Adjusting):
    """RandAugment's tone steps: brightness, contrast, saturation, solarize, posterize, autocontrast and equalize.

    Each picture gets `num_ops` of them, at RandAugment's `magnitude` from 0 to 30, or at one that is drawn for it. The
    other settings are those of `ColorJitter`.
    """

    _color_steps = ("saturation",)

    def __init__(
        self,
        num_ops: int = 2,
        magnitude: float | None = None,
        *,
        p: float = 1.0,
        dtype: DType = None,
        mean: Numbers | None = None,
        deviation: Numbers | None = None,
        keep_alpha: bool | None = None,
    ) -> None:
        super().__init__(p, dtype, mean, deviation, keep_alpha)
        if num_ops not in range(_MOST_STEPS + 1):
            raise ValueError(f"`num_ops` is {num_ops}, but must be a whole number from 0 to {_MOST_STEPS}")
        if magnitude is not None and not 0 <= magnitude <= MOST_MAGNITUDE:
            raise ValueError(f"`magnitude` is {magnitude}, but must be from 0 to {MOST_MAGNITUDE}, or None")
        self.num_ops, self.magnitude = int(num_ops), magnitude

    def _draw(self, count: int, device: torch.device) -> Draws:
        return _draws.tones(self.num_ops, None if self.magnitude is None else float(self.magnitude), count, device)

    def _change(self, images: Tensor, draws: Draws, is_chosen: Tensor | None) -> Tensor:
        steps, amounts = draws
        if not images.is_floating_point():
            amounts = torch.where(steps == SOLARIZE, amounts * torch.iinfo(images.dtype).max, amounts)
        return super()._change(images, (steps, amounts), is_chosen)
