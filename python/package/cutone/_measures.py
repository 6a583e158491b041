"""Histograms, percentiles and statistics. A result has the axes N and C only where the image has."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np

from . import _native
from ._call import Call, Image, Options
from ._frameworks import Array, DType
from ._operands import EACH_PLANE, NO_PLANES, ONLY_PLANES, laid_out, numbers, table_form, within, without

MOST_BINS = 65_536


def leading_sizes(call: Call[Image]) -> tuple[int, ...]:
    return tuple(map(call.size, without(call.layout, "HW")))


def count(
    call: Call[Image], name: str, arguments: Sequence[list[float]], bins: Sequence[int], mask: Array | None
) -> Image:
    """`bins` has a number for all channels, or one for each."""
    bins, channels = [within(number, MOST_BINS) for number in bins], call.size("C")
    is_even = len(set(bins)) == 1
    width = channels * bins[0] if is_even else sum(bins)
    shape = (*leading_sizes(call), bins[0]) if is_even else (*leading_sizes(call)[:-1], width)
    planar = EACH_PLANE if len(bins) == 1 else NO_PLANES
    return call.run(name, tuple(arguments), "int32", mask, planar, table_form(shape, width, 1, call.size("N")))


def calc_hist(image: Image, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """The count of each value of uint8 or uint16 under the `mask`, as int32 of the shape (N, C, values).

    A count from 2**31 on must be viewed as uint32.
    """
    call = Call(image, options)
    return count(call, "calc_hist", [], [256 if call.dtype == "uint8" else MOST_BINS], mask)


def hist_even(
    image: Image,
    bins: int | Sequence[int],
    lower: int | Sequence[int],
    upper: int | Sequence[int],
    *,
    mask: Array | None = None,
    **options: Unpack[Options],
) -> Image:
    """Like `calc_hist`, for uint8, uint16 or int16 in even bins from `lower` to below `upper`.

    Each setting may differ by channel. Channels with different numbers of bins follow each other along one axis.
    """
    triples = np.column_stack(np.broadcast_arrays(numbers(bins), numbers(lower), numbers(upper))).tolist()
    return count(Call(image, options), "hist_even", triples, [triple[0] for triple in triples], mask)


def hist_range(
    image: Image,
    levels: Sequence[float] | Sequence[Sequence[float]] | Array,
    *,
    mask: Array | None = None,
    **options: Unpack[Options],
) -> Image:
    """Like `hist_even`, for those types and float32, with a bin from each level to below the next.

    The `levels` are one list on the host, or one for each channel. Those for integers must be whole.
    """
    call = Call(image, options)
    lists = [numbers(each) for each in (levels if len(levels) and np.ndim(levels[0]) else [levels])]  # type: ignore[arg-type]
    name = "hist_range_of_floats" if call.dtype == "float32" else "hist_range"
    return count(call, name, lists, [len(each) - 1 for each in lists], mask)


def even_levels(count: int, lower: int, upper: int) -> list[int]:
    """So many levels from `lower` to `upper`, like OpenCV's and NPP's `evenLevels`."""
    try:
        return _native.even_levels(count, lower, upper)
    except OverflowError:
        raise ValueError(f"{count} levels from {lower} to {upper} are out of range") from None


def percentiles(
    image: Image, percents: float | Sequence[float], *, mask: Array | None = None, **options: Unpack[Options]
) -> Image:
    """Exact percentiles, in rising order, of the finite samples of uint8, uint16, int16 or float32.

    The result has the image's type and axes, with the percents in place of the rows and columns.
    """
    call, percents = Call(image, options), numbers(percents)
    form = call.form(without(call.layout, "H"), W=max(len(percents), 1))
    return call.run("percentiles", (percents,), None, mask, EACH_PLANE, form)


def tone_range(
    image: Image,
    low: float = 0.0,
    high: float = 100.0,
    *,
    joint_channels: bool = False,
    joint_frames: bool = False,
    keep_alpha: bool = False,
    mask: Array | None = None,
    **options: Unpack[Options],
) -> Image:
    """The range that `stretch` finds with these settings, as float32 shaped like two `percentiles`.

    It stays on the device, where it can be smoothed with `add_weighted` and given to any function as its `range`.
    """
    call, joins = Call(image, options), (joint_channels, joint_frames, keep_alpha)
    form = call.form(without(call.layout, "NH" if joint_frames else "H"), W=2)
    return call.run("tone_range", (low, high, *joins), "float32", mask, NO_PLANES if any(joins) else EACH_PLANE, form)


def statistics(image: Image, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """The count, minimum, maximum, sum, mean and deviation of the finite samples, as float64 of the shape (N, C, 6)."""
    call = Call(image, options)
    form = table_form((*leading_sizes(call), 6), 6, call.size("C"), call.size("N"))
    return call.run("statistics", (), "float64", mask, EACH_PLANE, form)


def mean_of_frames(batch: Image, **options: Unpack[Options]) -> Image:
    """The mean of a batch's frames as one frame of float32, such as a dark frame for `flat_field`."""
    call = Call(batch, options)
    if "N" not in call.layout:
        raise ValueError(f"a batch is needed, but the `layout` is {call.layout}: try NHW")
    return call.run("mean_of_frames", (), "float32", None, NO_PLANES, call.form(call.layout[1:]))


def otsu_threshold(image: Image, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """Otsu's level of uint8 or uint16, in that type and of the shape (N, C). It can be given to `threshold`."""
    call = Call(image, options)
    return call.run("otsu_threshold", (), None, mask, EACH_PLANE, call.form(without(call.layout, "HW")))


def otsu_from_histogram(counts: Image, **options: Unpack[Options]) -> Image:
    """`otsu_threshold` from a result of `calc_hist`, or a sum of them in int32. Each row gives a level."""
    call = Call(counts, options, own_layout=laid_out("counts", counts, "W", "NW", "NCW")[1])
    dtype: DType = "uint8" if call.size("W") == 256 else "uint16"
    form = table_form(leading_sizes(call), 1, 1, call.size("N") * call.size("C"))
    return call.run("otsu_from_histogram", (dtype, 1), dtype, None, ONLY_PLANES, form)
