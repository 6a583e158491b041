"""Operations that map each frame's tones through one curve."""

from collections.abc import Sequence
from typing import Literal, Unpack

import numpy as np

from . import _native
from ._numbers import is_row, plain
from ._types import Array, DType, Image, Numbers, Options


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
    return _native.equalize_hist(image, mask, options, rule, keep_alpha)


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
    joins = (joint_channels, joint_frames, keep_alpha)
    if range is None:
        return _native.stretch(image, mask, options, low, high, *joins, dtype)
    if (low, high) != (0, 100) or any(joins) or mask is not None:
        raise ValueError("a `range` is given, so there can be no percentiles, mask or other settings to find one")
    return _native.stretch_over(image, None, options, plain(range), dtype)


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
    return _native.match_histogram(image, mask, options, reference, reference_mask, keep_alpha)


def threshold(image: Image, level: Numbers | Array, **options: Unpack[Options]) -> Image:
    """255 where a sample is above the `level` and 0 elsewhere, as uint8.

    The level is a number, one for each channel, a result of `otsu_threshold`, or an image to compare pixel by pixel.
    """
    # Where there are no channels, a row of several levels can only have one for each picture.
    is_for_pictures = "C" not in str(options.get("layout") or "C") and is_row(level) and np.shape(level) != (1,)
    return _native.threshold(image, None, options, level if is_for_pictures else plain(level, image))


def look_up(image: Image, table: Array, **options: Unpack[Options]) -> Image:
    """Sends each sample of uint8 or uint16 through a `table` of uint8, uint16 or float32, which is the result's type.

    The table has the shape (entries), (entries, C) or (N, entries, C). One with several channels colours a gray
    image. Samples beyond it get its last entry.
    """
    return _native.look_up(image, None, options, table)
