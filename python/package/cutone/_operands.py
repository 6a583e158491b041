"""From a caller's arguments to those of the native half, where a tuple is an array with its layout."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from ._frameworks import Array, Shape, framework_of, gpu_of

# An array, and a letter for each of its axes: N for frames, H for rows, W for columns and C for channels.
Operand: TypeAlias = tuple[Array, str]
# One for all channels, or one for each.
Numbers: TypeAlias = float | Sequence[float]
Argument: TypeAlias = Operand | list[float] | float | None

Number = TypeVar("Number", bound=float)

LAYOUTS = ("HW", "HWC", "NHWC", "NHW", "CHW", "NCHW")

# What an operation can do with planar channels: nothing, treat each as a frame, colour CLAHE, or take nothing else.
NO_PLANES, EACH_PLANE, PLANAR_COLOR, ONLY_PLANES = range(4)


class Form(NamedTuple):
    """The axes of a result that has not the source's."""

    shape: Shape
    layout: str
    # The width, height, frames and channels of the image that the library writes, if the axes do not show them.
    dense: tuple[int, int, int, int] | None = None


def table_form(shape: Shape, width: int, height: int, frames: int, channels: int = 1) -> Form:
    return Form(shape, "-" * len(shape), (width, height, frames, channels))


def rank(array: Array) -> int:
    return len(framework_of(array).shape(array))


def without(layout: str, letters: str) -> str:
    for letter in letters:
        layout = layout.replace(letter, "")
    return layout


def is_numbers(value: Array) -> bool:
    """Arrays on the host count too, if they have fewer axes than a picture."""
    return isinstance(value, (float, int, list, tuple, np.generic)) or (
        getattr(value, "ndim", 2) < 2 and hasattr(value, "__dlpack__") and gpu_of(value) is None
    )


def is_row(value: Array) -> bool:
    return hasattr(value, "__dlpack__") and rank(value) == 1


def numbers(value: Numbers) -> list[float]:
    if isinstance(value, (float, int)):
        return [value]
    if isinstance(value, (list, tuple)) and all(isinstance(number, (float, int)) for number in value):
        return list(value)
    value = value.tolist() if hasattr(value, "tolist") else value
    if np.ndim(value) > 1:
        raise ValueError(f"a number or a flat list of them is needed, not one of shape {np.shape(value)}")
    return [float(number) for number in np.ravel(value)]


def planes_for(*arguments: Argument) -> int:
    """Planes are frames to the library, so they cannot take a number for each channel."""
    return NO_PLANES if any(isinstance(each, list) and len(each) != 1 for each in arguments) else EACH_PLANE


def pair(name: str, value: Sequence[Number]) -> Sequence[Number]:
    if not isinstance(value, (tuple, list, np.ndarray)) or len(value) != 2:
        raise ValueError(f"`{name}` must be two numbers, not {value!r}")
    return value


def checked_channels(channels: int) -> int:
    if not 1 <= channels <= 4:
        raise ValueError(f"a result can have 1 to 4 channels, not {channels}")
    return channels


def within(size: int, most: int) -> int:
    """A size to allocate. One that the operation will refuse becomes 1, so that the refusal is what the caller sees."""
    return int(size) if 1 <= size <= most else 1


def laid_out(name: str, array: Array, *layouts: str) -> Operand:
    """The array with the first of the `layouts` that has as many axes."""
    axes = rank(array)
    for layout in layouts:
        if len(layout) == axes:
            return (array, layout)
    shape = tuple(framework_of(array).shape(array))
    raise ValueError(f"`{name}` has the shape {shape}, but its axes must be {' or '.join(dict.fromkeys(layouts))}")


def image_like(name: str, array: Array, layout: str) -> Operand:
    """One frame serves a batch."""
    return laid_out(name, array, layout, layout.removeprefix("N"))


def plane_like(name: str, array: Array, layout: str) -> Operand:
    """One channel, whose axis may be left out."""
    return laid_out(name, array, layout, without(layout, "C"), without(layout, "NC"))


def image_or_numbers(name: str, value: Array | Numbers, layout: str) -> Argument:
    is_image = not is_numbers(value) or (layout == "W" and is_row(value))
    return image_like(name, value, layout) if is_image else numbers(value)


def clip_limits(value: Array | Numbers) -> Argument:
    return numbers(value) if is_numbers(value) else laid_out("clip_limit", value, "N", "")


def tone_range(value: Array | Sequence[float] | None, layout: str) -> tuple[Argument, ...]:
    """Numbers, a result of `tone_range`, or else each channel's own minimum and maximum."""
    if value is None:
        return (None, 0, 100, False, False, False)
    if is_numbers(value):
        return (list(pair("range", numbers(value))),)
    return (laid_out("range", value, without(layout, "H"), without(layout, "NH"), "W"),)
