"""A chain of tone steps, which may differ from picture to picture."""

from collections.abc import Sequence
from enum import IntEnum
from typing import TypeGuard

import numpy as np
from typing_extensions import Unpack

from . import _native
from ._types import Array, DType, Image, Numbers, Options


class Step(IntEnum):
    """The steps of `adjust`, by the numbers that stand for them in an array."""

    NONE = 0
    BRIGHTNESS = 1
    CONTRAST = 2
    SATURATION = 3
    HUE = 4
    GAMMA = 5
    INVERT = 6
    GRAYSCALE = 7
    SOLARIZE = 8
    POSTERIZE = 9
    AUTOCONTRAST = 10
    EQUALIZE = 11


STEPS_BY_NAME = {step.name.lower(): step for step in Step}
COLOR_STEPS = (Step.CONTRAST, Step.SATURATION, Step.HUE, Step.GRAYSCALE)


def adjust(
    image: Image,
    steps: str | Sequence[str | Step] | Array,
    amounts: Numbers | Array | None = None,
    *,
    dtype: DType = None,
    mean: Numbers | None = None,
    deviation: Numbers | None = None,
    keep_alpha: bool | None = None,
    mask: Array | None = None,
    **options: Unpack[Options],
) -> Image:
    """Changes uint8, uint16 or floats from 0 to 1 by up to eight steps, with torchvision's results.

    Args:
        image: A picture or a batch. Three channels are RGB.
        steps: The names of `Step` in small letters, or an integer array (pictures, steps) of their numbers.
        amounts: A number for each step, or a float array (pictures, steps). It is a factor for brightness, contrast and
            saturation, a turn from -0.5 to 0.5 for hue, the exponent for gamma, the threshold in the samples' units for
            solarize, and the bits for posterize. The other steps ignore theirs. Nothing waits to check an array on a
            GPU, so there an unknown step or a bad amount is left out.
        dtype: float16, bfloat16 or float32, in which integers run from 0 to 1. By default it is the image's type, or
            float32 where integers have a `mean` or a `deviation`.
        mean: What is subtracted last, for all channels or for each.
        deviation: What that is divided by, likewise.
        keep_alpha: As for `stretch`.
        mask: Only its pixels are measured for contrast, autocontrast and equalize, but all are mapped.
    """
    steps = np.array([[number_of(step) for step in row] for row in steps]) if is_nested(steps) else steps
    amounts = np.array(amounts, float) if is_nested(amounts) else amounts
    return _native.adjust(image, mask, options, steps, amounts, dtype, mean, deviation, keep_alpha)


def may_need_color(steps: object) -> bool:
    """An array may hold any step."""
    if not isinstance(steps, (str, int, list, tuple)):
        return True
    return any(number_of(step) in COLOR_STEPS for step in (steps if isinstance(steps, (list, tuple)) else [steps]))


def is_nested(rows: object) -> TypeGuard[Sequence[Sequence[object]]]:
    return isinstance(rows, (list, tuple)) and len(rows) > 0 and isinstance(rows[0], (list, tuple))


def number_of(step: object) -> object:
    if not isinstance(step, str):
        return step
    if step not in STEPS_BY_NAME:
        raise ValueError(f"`steps` has {step!r}, but each must be one of {list(STEPS_BY_NAME)}")
    return STEPS_BY_NAME[step]
