"""Operations that map each frame's tones through one curve."""

from collections.abc import Sequence
from typing import Literal, cast

import numpy as np
from typing_extensions import Unpack

from . import _joint, _native
from ._numbers import is_row, plain
from ._types import Array, DType, Image, Numbers, Options
from ._wrapped import Call, named_layout


def equalize_hist(
    image: Image,
    *,
    rule: Literal["opencv", "pillow"] = "opencv",
    keep_alpha: bool | None = None,
    mask: Array | None = None,
    **options: Unpack[Options],
) -> Image:
    """Equalises each channel of a picture, a batch, or a list of pictures of any sizes.

    The result has the default type of `stretch`, and `keep_alpha` is as there. Pillow's `rule` is also torchvision's,
    and takes 8 bits or floats from 0 to 1. Only the pixels under the `mask` are counted, but all are mapped.
    """
    return _native.equalize_hist(image, mask, options, rule, keep_alpha)


def stretch(
    image: Image,
    low: Numbers = 0.0,
    high: Numbers = 100.0,
    *,
    range: Sequence[float] | Array | None = None,
    to: Sequence[float] | None = None,
    clip: bool = True,
    joint_channels: bool = False,
    joint_frames: bool = False,
    keep_alpha: bool | None = None,
    dtype: DType = None,
    mask: Array | None = None,
    **options: Unpack[Options],
) -> Image:
    """Maps a range of any type linearly onto the whole range of the result.

    Args:
        image: A picture or a batch, or with `joint_frames` a list of pictures of any sizes.
        low: The percentile that becomes black, for all channels or for each.
        high: The percentile that becomes white, likewise.
        range: Two values, or a result of `tone_range`, in place of all settings that find the range.
        to: What the two ends become, in the result's units: `(16, 235)` is limited-range video, and `(255, 0)` inverts.
        clip: Without it, samples beyond the range go on past the ends, as far as the result's type allows.
        joint_channels: One range for all channels, which keeps their balance.
        joint_frames: One range for all frames, as in a volume.
        keep_alpha: Whether the last of two or four channels is alpha, and is only converted to the result's type. By
            default only the fourth of uint8 outside a volume is.
        dtype: uint8, uint16, or a float for 0 to 1. By default floats keep their type, integers of 8 bits give uint8,
            and the others uint16.
        mask: Only its pixels are counted, but all are mapped.
    """
    if range is None:
        if joint_frames and isinstance(image, (list, tuple)):
            finding = {"low": low, "high": high, "joint_channels": joint_channels, "joint_frames": True}
            settings = {**finding, "to": to, "clip": clip, "keep_alpha": keep_alpha, "dtype": dtype}
            return cast(Image, _joint.run(Call("stretch", image, mask, dict(options), settings)))
        return _native.stretch(
            image, mask, options, low, high, joint_channels, joint_frames, to, clip, keep_alpha, dtype
        )
    has_percentiles = hasattr(low, "__len__") or hasattr(high, "__len__") or (low, high) != (0, 100)
    if has_percentiles or joint_channels or joint_frames or mask is not None:
        raise ValueError("a `range` is given, so there can be no percentiles, mask or other settings to find one")
    return _native.stretch_over(image, None, options, plain(range), to, clip, keep_alpha, dtype)


def match_histogram(
    image: Image,
    reference: Array,
    *,
    keep_alpha: bool | None = None,
    mask: Array | None = None,
    reference_mask: Array | None = None,
    **options: Unpack[Options],
) -> Image:
    """Gives each channel the distribution of the `reference`'s, and its type.

    The reference is an image of any size. Beside an image of 8- or 16-bit integers, one of int32, uint32 or int64 is
    counts instead, as from `calc_hist`. The masks select the pixels to count, and `keep_alpha` is as for `stretch`.
    """
    return _native.match_histogram(image, mask, options, reference, reference_mask, keep_alpha)


def threshold(image: Image, level: Numbers | Array, **options: Unpack[Options]) -> Image:
    """255 where a sample is above the `level` and 0 elsewhere, as uint8.

    The level is a number, one for each channel, a result of `otsu_threshold`, or an image to compare pixel by pixel.
    """
    # Where there are no channels, a row of several levels can only have one for each picture.
    is_for_pictures = is_row(level) and np.shape(level) != (1,) and "C" not in (named_layout(image, options) or "C")
    return _native.threshold(image, None, options, level if is_for_pictures else plain(level, image))


def look_up(image: Image, table: Array, **options: Unpack[Options]) -> Image:
    """Sends each sample of 8- or 16-bit integers through a `table` of any type, which is the result's type.

    The table has the shape (entries), (entries, C) or (N, entries, C). One with several channels colours a gray
    image. Its first entry is for the type's lowest value, and samples beyond it get its last.
    """
    return _native.look_up(image, None, options, table)
