"""Operations that map each frame's tones through one curve."""

from collections.abc import Sequence
from typing import Literal, Unpack

from . import _native
from ._call import Call, Image, Options
from ._clahe import tone_dtype
from ._frameworks import Array, DType, framework_of
from ._operands import (
    EACH_PLANE,
    NO_PLANES,
    Numbers,
    image_like,
    is_numbers,
    is_row,
    laid_out,
    numbers,
    plane_like,
    planes_for,
    tone_range,
    without,
)


def equalize_hist(
    image: Image,
    *,
    rule: Literal["opencv", "pillow"] = "opencv",
    keep_alpha: bool = False,
    mask: Array | None = None,
    **options: Unpack[Options],
) -> Image:
    """Equalises each channel of uint8 or uint16, in a picture, a batch, or a list of pictures of any sizes.

    Pillow's `rule` is also torchvision's. Only the pixels under the `mask` are counted, but all are mapped.
    """
    arguments, planar = (rule, keep_alpha), NO_PLANES if keep_alpha else EACH_PLANE
    if mask is None and (result := _native.shortcut("equalize", arguments, image, options, planar)) is not None:
        return result
    return Call(image, options, True).run("equalize", arguments, None, mask, planar)


def stretch(
    image: Image,
    low: float = 0.0,
    high: float = 100.0,
    *,
    range: Sequence[float] | Array | None = None,
    joint_channels: bool = False,
    joint_frames: bool = False,
    keep_alpha: bool = False,
    dtype: DType = None,
    mask: Array | None = None,
    **options: Unpack[Options],
) -> Image:
    """Maps a range of uint8, uint16, int16 or float32 linearly onto the whole range of the result.

    Args:
        image: A picture or a batch.
        low: The percentile that becomes black.
        high: The percentile that becomes white.
        range: Two values, or a result of `tone_range`, in place of all settings that find the range.
        joint_channels: One range for all channels, which keeps their balance.
        joint_frames: One range for all frames, as in a volume.
        keep_alpha: The last of two or four channels is only converted to the result's type.
        dtype: uint8, uint16, or float32 for 0 to 1. The default is the image's, and uint16 for int16.
        mask: Only its pixels are counted, but all are mapped.
    """
    call, joins = Call(image, options), (joint_channels, joint_frames, keep_alpha)
    if range is not None and ((low, high) != (0, 100) or any(joins) or mask is not None):
        raise ValueError("a `range` is given, so there can be no percentiles, mask or other settings to find one")
    arguments = (None, low, high, *joins) if range is None else tone_range(range, call.layout)
    return call.run("stretch", arguments, tone_dtype(call, dtype), mask, NO_PLANES if any(joins) else EACH_PLANE)


def match_histogram(
    image: Image,
    reference: Array,
    *,
    keep_alpha: bool = False,
    mask: Array | None = None,
    reference_mask: Array | None = None,
    **options: Unpack[Options],
) -> Image:
    """Gives each channel of uint8 or uint16 the distribution of the `reference`'s.

    The reference is an image of any size, or the int32 result of `calc_hist`. The masks select the pixels to count.
    """
    call, framework = Call(image, options), framework_of(reference)
    if framework.dtype(reference) in ("int32", "uint32", "int64"):
        if reference_mask is not None:
            raise ValueError("`reference_mask` needs an image as the `reference`, not counts")
        # The library takes the channels of a frame as one row.
        shape, channels = framework.shape(reference), int("C" in call.layout)
        rows = reference.reshape(*shape[: len(shape) - 1 - channels], -1)
        return call.run("match_counts", (laid_out("reference", rows, "W", "NW"), keep_alpha), None, mask, NO_PLANES)
    wanted = image_like("reference", reference, call.layout)
    selected = None if reference_mask is None else plane_like("reference_mask", reference_mask, wanted[1])
    return call.run(
        "match_histogram", (wanted, selected, keep_alpha), None, mask, NO_PLANES if keep_alpha else EACH_PLANE
    )


def threshold(image: Image, level: Numbers | Array, **options: Unpack[Options]) -> Image:
    """255 where a sample is above the `level` and 0 elsewhere, as uint8.

    The level is a number, one for each channel, a result of `otsu_threshold`, or an image to compare pixel by pixel.
    """
    call = Call(image, options)
    levels = without(call.layout, "HW")
    if is_numbers(level) and not (call.layout in ("NHW", "W") and is_row(level)):
        level = numbers(level)
        return call.run("threshold", (level,), "uint8", None, planes_for(level))
    operand = laid_out("level", level, levels, without(levels, "N"), call.layout, without(call.layout, "N"))
    return call.run("threshold", (operand,), "uint8")


def look_up(image: Image, table: Array, **options: Unpack[Options]) -> Image:
    """Sends each sample of uint8 or uint16 through a `table` of uint8, uint16 or float32, which is the result's type.

    The table has the shape (entries), (entries, C) or (N, entries, C). One with several channels colours a gray
    image. Samples beyond it get its last entry.
    """
    call, framework = Call(image, options), framework_of(table)
    operand = laid_out("table", table, "W", "WC", "NWC")
    channels = framework.shape(table)[-1] if "C" in operand[1] else 1
    form = call.with_channels(channels) if channels > call.size("C") else None
    return call.run("look_up", (operand,), framework.dtype(table), None, EACH_PLANE, form)
