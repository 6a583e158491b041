"""Channels, colour models, and the planes of a model's input."""

from collections.abc import Sequence
from typing import Literal, Unpack

from ._call import Call, Image, Options
from ._frameworks import Array, DType
from ._operands import (
    NO_PLANES,
    ONLY_PLANES,
    Numbers,
    checked_channels,
    image_like,
    laid_out,
    numbers,
    table_form,
    without,
)


def pick_channels(image: Image, channels: Sequence[int], **options: Unpack[Options]) -> Image:
    """One to four of the image's `channels`, in any order: `[2, 1, 0]` swaps red and blue, and drops alpha."""
    call, picks = Call(image, options), numbers(channels)
    return call.run("pick_channels", (picks,), None, None, NO_PLANES, call.with_channels(len(picks)))


def split(image: Image, **options: Unpack[Options]) -> list[Image]:
    """Each channel as a gray image, or a batch of one channel. They are views of (N, C, H, W), which `out` can be."""
    call = Call(image, options)
    planes: Array = to_planar(image, dtype=call.dtype, **options)
    gray = [planes[..., channel, :, :] for channel in range(call.size("C"))]
    # Without their C, the frames of a batch would pass for the rows of a picture.
    return [
        each[..., None] if call.layout == "NHWC" else each[:, None] if call.layout == "NCHW" else each for each in gray
    ]


def merge(channels: Sequence[Image], **options: Unpack[Options]) -> Image:
    """One image of two to four gray ones."""
    if not 2 <= len(channels) <= 4:
        raise ValueError(f"2 to 4 channels can be merged, not {len(channels)}")
    call = Call(channels[0], options)
    others = tuple(image_like("channels", channel, call.layout) for channel in channels[1:])
    return call.run("merge", others, None, None, NO_PLANES, call.with_channels(len(channels)))


def convert_color(
    image: Image,
    source: Literal["gray", "rgb", "bgr", "hsv", "lab", "ycrcb"],
    target: Literal["gray", "rgb", "bgr", "hsv", "lab", "ycrcb"],
    **options: Unpack[Options],
) -> Image:
    """Converts uint8 between RGB or BGR and another model, by OpenCV's formulas. To gray, HWC becomes HW."""
    call, form = Call(image, options), None
    if source != target and target == "gray":
        form = call.form("HW" if call.layout == "HWC" else call.layout, C=1)
    elif source != target and source == "gray":
        form = call.with_channels(3)
    return call.run("convert_color", (source, target), None, None, NO_PLANES, form)


def planar_settings(
    call: Call[Image], channels: Sequence[int] | None, *settings: Numbers
) -> tuple[int, tuple[object, ...]]:
    """The result's number of channels, and the arguments that both directions share."""
    picks = None if channels is None else numbers(channels)
    return call.size("C") if picks is None else checked_channels(len(picks)), (picks, *map(numbers, settings))


def to_planar(
    image: Image,
    *,
    channels: Sequence[int] | None = None,
    scale: Numbers = 1.0,
    offset: Numbers = 0.0,
    mean: Numbers = 0.0,
    deviation: Numbers = 1.0,
    dtype: DType = None,
    **options: Unpack[Options],
) -> Image:
    """A model's input, of the shape (N, C, H, W), from uint8, uint16 or float32 in one pass.

    A sample becomes `(sample * scale + offset - mean) / deviation`, as float32 or float16. `channels` are picked as by
    `pick_channels`, and each other setting is one number or one for each of those.
    """
    call = Call(image, options)
    planes, arguments = planar_settings(call, channels, scale, offset, mean, deviation)
    shape = call.form("NCHW" if "N" in call.layout else "CHW", C=planes).shape
    form = table_form(shape, call.size("W"), call.size("H"), call.size("N") * planes)
    return call.run("to_planar", arguments, "float32" if dtype is None is call.out else dtype, None, NO_PLANES, form)


def from_planar(
    planes: Image,
    *,
    channels: Sequence[int] | None = None,
    scale: Numbers = 1.0,
    offset: Numbers = 0.0,
    mean: Numbers = 0.0,
    deviation: Numbers = 1.0,
    dtype: DType = None,
    **options: Unpack[Options],
) -> Image:
    """Undoes `to_planar` with the same settings: (N, C, H, W) becomes (N, H, W, C), of uint8 by default."""
    _, layout = laid_out("planes", planes, "CHW", "NCHW")
    call = Call(planes, options, own_layout=layout)
    count, settings = planar_settings(call, channels, scale, offset, mean, deviation)
    shape = call.form(without(layout, "C") + "C", C=count).shape
    form = table_form(shape, call.size("W"), call.size("H"), call.size("N"), count)
    arguments = (call.size("C"), *settings)
    return call.run("from_planar", arguments, "uint8" if dtype is None is call.out else dtype, None, ONLY_PLANES, form)
