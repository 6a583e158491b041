"""Histograms, percentiles and statistics.

A result has the axes N and C only where the image has, and N stands for all its axes of pictures. A volume is counted
as a whole.
"""

from collections.abc import Sequence
from typing import cast

import numpy as np
from typing_extensions import Unpack

from . import _joint, _native
from ._types import Array, Image, Numbers, Options
from ._wrapped import Call


def calc_hist(image: Image, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """The count of each value of 8- or 16-bit integers under the `mask`, as int32 of the shape (N, C, values).

    The values run from the type's lowest, which is -128 for int8. A count from 2**31 on must be viewed as uint32.
    """
    return _native.calc_hist(image, mask, options)


def hist_even(
    image: Image,
    bins: int | Sequence[int],
    lower: Numbers,
    upper: Numbers,
    *,
    mask: Array | None = None,
    **options: Unpack[Options],
) -> Image:
    """Like `calc_hist`, for any type in even bins from `lower` to below `upper`, which may be fractions.

    Each setting may differ by channel. Channels with different numbers of bins follow each other along one axis.
    """
    return _native.hist_even(image, mask, options, bins, lower, upper)


def hist_range(
    image: Image,
    levels: Sequence[float] | Sequence[Sequence[float]] | Array,
    *,
    mask: Array | None = None,
    **options: Unpack[Options],
) -> Image:
    """Like `hist_even`, with a bin from each level to below the next.

    The `levels` are one list on the host, or one for each channel. For floats of up to 32 bits they are rounded to
    float32.
    """
    lists = levels if len(levels) and np.ndim(levels[0]) else [levels]
    return _native.hist_range(image, mask, options, lists)


def even_levels(count: int, lower: int, upper: int) -> list[int]:
    """So many levels from `lower` to `upper`, like OpenCV's and NPP's `evenLevels`."""
    return _native.even_levels(count, lower, upper)


def percentiles(
    image: Image, percents: float | Sequence[float], *, mask: Array | None = None, **options: Unpack[Options]
) -> Image:
    """Exact percentiles, in rising order, of the finite samples.

    The result has the image's type and axes, with the percents in place of the rows and columns.
    """
    return _native.percentiles(image, mask, options, percents)


def tone_range(
    image: Image,
    low: Numbers = 0.0,
    high: Numbers = 100.0,
    *,
    joint_channels: bool = False,
    joint_frames: bool = False,
    keep_alpha: bool | None = None,
    mask: Array | None = None,
    **options: Unpack[Options],
) -> Image:
    """The range that `stretch` finds with these settings, shaped like two `percentiles`.

    It is of float32, or of float64 for that type and for integers of 32 or 64 bits. It stays on the device, where it
    can be smoothed with `add_weighted` and given to any function as its `range`. With `joint_frames` the image may be
    a list of pictures of any sizes.
    """
    if joint_frames and isinstance(image, (list, tuple)):
        settings = {"low": low, "high": high, "joint_channels": joint_channels, "joint_frames": True}
        return cast(
            Image, _joint.run(Call("tone_range", image, mask, dict(options), settings | {"keep_alpha": keep_alpha}))
        )
    return _native.tone_range(image, mask, options, low, high, joint_channels, joint_frames, keep_alpha)


def statistics(image: Image, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """The count, minimum, maximum, sum, mean and deviation of the finite samples, as float64 of the shape (N, C, 6)."""
    return _native.statistics(image, mask, options)


def mean_of_frames(batch: Image, **options: Unpack[Options]) -> Image:
    """The mean of a batch's frames as one frame of float32, such as a dark frame for `flat_field`."""
    return _native.mean_of_frames(batch, None, options)


def otsu_threshold(image: Image, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """Otsu's level, in the image's type and of the shape (N, C). It can be given to `threshold`.

    Floats and integers of more than 16 bits are counted in 256 bins between their extremes, as in scikit-image.
    """
    return _native.otsu_threshold(image, mask, options)


def otsu_from_histogram(counts: Image, **options: Unpack[Options]) -> Image:
    """`otsu_threshold` from a result of `calc_hist`, or a sum of them in int32, uint32 or int64.

    Each row gives a level, which is the index of a bin.
    """
    return _native.otsu_from_histogram(counts, None, options)
