"""The sample types, and the rules for them that need no curve: ranges, stretching, counting and arithmetic.

A type is its NumPy name. A mask is boolean, and has the shape of the samples.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from ml_dtypes import bfloat16

import model
from model import Array, f32, f64, i64

Range = tuple[float, float]
COUNTABLE = ["uint8", "int8", "uint16", "int16"]
HALVES = ["float16", np.dtype(bfloat16).name]
FLOATS = [*HALVES, "float32", "float64"]
WIDE = ["uint32", "int32", "int64", "float64"]
TYPES = [*COUNTABLE, *WIDE[:3], *FLOATS]
TONES = ["uint8", "uint16", *FLOATS]


def working(depth: str) -> str:
    return "float64" if depth in WIDE else "float32"


def tone_type(depth: str) -> str:
    return depth if depth in FLOATS else "uint8" if depth in ("uint8", "int8") else "uint16"


def whole_range(depth: str) -> Range:
    return (0.0, 1.0) if depth in FLOATS else (float(np.iinfo(depth).min), float(np.iinfo(depth).max))


def store(x: Array, depth: str) -> Array:
    """A half is rounded from f32."""
    with np.errstate(over="ignore"):
        if depth in HALVES:
            return x.astype(f32).astype(depth)
    if depth != "int64":
        return model.store(x, depth)
    # The greatest i64 is no f64.
    whole = np.rint(np.nan_to_num(x.astype(f64)))
    return np.where(whole >= 2.0**63, np.iinfo(i64).max, np.clip(whole, -(2.0**63), 2.0**63 - 1024).astype(i64))


def fma(a: Array, b: float, c: float) -> Array:
    """`model.fma`, where `a` need not be finite."""
    is_finite = np.isfinite(a)
    with np.errstate(all="ignore"):
        return np.where(is_finite, model.fma(np.where(is_finite, a, 0), b, c), a * a.dtype.type(b))


def unsigned(samples: Array) -> Array:
    """The unsigned values of the same order."""
    return np.asarray(samples.astype(i64) - np.iinfo(samples.dtype).min, f"u{samples.itemsize}")


def signed_again(index: Array, depth: str) -> Array:
    return np.asarray(index.astype(i64) + np.iinfo(depth).min, depth)


def has_alpha(image: Array, keep_alpha: bool | None, is_volume: bool = False) -> bool:
    if keep_alpha is None:
        return image.shape[-1] == 4 and image.dtype.name == "uint8" and not is_volume
    return keep_alpha and image.shape[-1] in (2, 4)


# ---------------------------------------------------------------- ranges


def finite(samples: Array, mask: Array | None = None) -> Array:
    """In rising order, with halves as f32."""
    values = samples.astype(f32) if samples.dtype.name in HALVES else samples
    return np.sort(model.finite(values, mask))


def percentiles(samples: Array, percents: Sequence[float], mask: Array | None = None) -> Array:
    return np.array([model.percentile(finite(samples, mask), percent) for percent in percents]).astype(samples.dtype)


def extremes(samples: Array, mask: Array | None = None) -> Range | None:
    values = finite(samples, mask)
    return (float(values[0]), float(values[-1])) if values.size else None


def varies(samples: Array, mask: Array | None = None) -> bool:
    ends = extremes(samples, mask)
    return ends is not None and ends[0] < ends[1]


def tone_range(samples: Array, percents: Sequence[float], mask: Array | None = None) -> Range:
    for pair in (percents, (0.0, 100.0)):
        lo, hi = percentiles(samples, pair, mask).astype(f64).tolist()
        if lo < hi:
            return lo, hi
    return whole_range(samples.dtype.name)


def own_range(samples: Array, mask: Array | None = None) -> Range:
    """CLAHE's own range, which leaves out stuck pixels."""
    values = finite(samples, mask)
    rest = values[(values > values[:1]) & (values < values[-1:])]
    a, b = percentiles(rest, (0.01, 99.99)).astype(f64).tolist()
    if rest.size < 4 or not b - a > 0:
        return tone_range(samples, (0.0, 100.0), mask)
    values = values.astype(f64)
    near = values[(values >= a - (b - a)) & (values <= b + (b - a))]
    return float(near[0]), float(near[-1])


def given_range(numbers: Sequence[float], depth: str) -> tuple[Range, str]:
    """Two numbers as the range of such samples, and the working type."""
    lo, hi = store(np.array(numbers, f64), working(depth)).tolist()
    if -math.inf < lo < hi < math.inf:
        return (lo, hi), working(depth)
    return (numbers[0], numbers[1]), "float64"


def offsets(samples: Array, ends: Range, work: str, clip: bool = True) -> tuple[Array, Array]:
    """`v - lo` and `hi - lo` in the working type, as though its exponent had no bounds.

    Where they would leave it, both are scaled by a power of two, which changes no quotient.
    """
    values, limits = samples.astype(work), np.array(ends, work)
    values = np.clip(values, *limits) if clip else values
    reach, width = 2.0 ** (100 if work == "float32" else 900), ends[1] - ends[0]
    scale = 2.0**-100 if width > reach else 2.0**100 if width < 1 / reach else 1.0
    with np.errstate(over="ignore"):
        return values * scale - limits[0] * scale, np.asarray(limits[1] * scale - limits[0] * scale)


def stretch(
    samples: Array, ends: Range, work: str, out: str, to: Range | None = None, clip: bool = True, is_own: bool = False
) -> Array:
    """The result before it is stored as `out`."""
    a, b = to or whole_range(out)
    fills_integers = out in ("uint8", "uint16") and (a, b) == whole_range(out)
    if out == "float64" or (is_own and samples.dtype.name in COUNTABLE and fills_integers):
        work = "float64"
    if not -math.inf < ends[0] < ends[1] < math.inf:
        return np.where(np.isnan(samples.astype(f64)), np.nan, a)
    d, width = offsets(samples, ends, work, clip)
    with np.errstate(over="ignore"):
        return fma(d / width, b - a, a) if work == "float32" else np.asarray(d * (b - a) / width + a)


def convert_alpha(alpha: Array, out: str) -> Array:
    depth = alpha.dtype.name
    if depth == out:
        return alpha
    return store(stretch(alpha, whole_range(depth), "float64" if out in WIDE else working(depth), out), out)


# ---------------------------------------------------------------- counts


def statistics(samples: Array, mask: Array | None = None) -> list[float]:
    values = [Fraction(value) for value in finite(samples, mask).tolist()]
    if not values:
        return [0.0] * 6
    total = sum(values, Fraction())
    mean = total / len(values)
    deviation = math.sqrt(sum((value - mean) ** 2 for value in values) / len(values))
    return [len(values), float(values[0]), float(values[-1]), float(total), float(mean), deviation]


def even_bins(values: Array, bins: int, ends: Range) -> Array:
    """The counts of values that are not NaN, where those outside are at the nearer end."""
    d, width = offsets(values, ends, "float64")
    return np.bincount(np.minimum(np.floor(d * bins / width).astype(i64), bins - 1), minlength=bins)


def hist_even(samples: Array, bins: int, lower: float, upper: float) -> Array:
    are_whole = all(float(end).is_integer() and -(2**31) <= end < 2**31 for end in (lower, upper))
    if samples.dtype.name in COUNTABLE and are_whole:
        return model.hist_even(samples, bins, int(lower), int(upper))
    values = samples.astype(f64)
    return even_bins(values[(values >= lower) & (values < upper)], bins, (lower, upper))


def look_up(image: Array, table: Array) -> Array:
    return model.look_up(np.minimum(unsigned(image).astype(i64), len(table) - 1), table)


def read_counts(counts: Array) -> list[int]:
    """As Python's integers, whose sums and products cannot wrap."""
    values = counts.view(np.uint32) if counts.itemsize == 4 else np.clip(counts, 0, 2**47)
    return [int(count) for count in values]


def match_counts(plane: Array, wanted: Sequence[int], mask: Array | None = None) -> Array:
    own = np.cumsum(model.calc_hist(unsigned(plane), mask).astype(object))
    theirs = np.cumsum(np.array(wanted, object))
    if not own[-1] or not theirs[-1]:
        return plane
    return signed_again(np.searchsorted(theirs * own[-1], own[unsigned(plane)] * theirs[-1]), plane.dtype.name)


def otsu_threshold(samples: Array, mask: Array | None = None) -> Array:
    depth = samples.dtype.name
    if depth in COUNTABLE:
        return signed_again(np.array(model.otsu_bin(model.calc_hist(unsigned(samples), mask).tolist())), depth)
    lo, hi = extremes(samples, mask) or (0.0, 0.0)
    if lo == hi:
        return percentiles(samples, [0.0], mask).reshape(())
    values = (samples if mask is None else samples[mask]).astype(f64)
    chosen = model.otsu_bin(even_bins(values[np.isfinite(values)], 256, (lo, hi)).tolist())
    scale = 2.0 if hi - lo == math.inf else 1.0
    centre = (lo / scale + (chosen + 0.5) / 256 * (hi / scale - lo / scale)) * scale
    return store(np.array(centre if depth in FLOATS else np.floor(centre)), depth)


def threshold(samples: Array, level: Array | float) -> Array:
    return np.where(samples.astype(f64) > np.asarray(level).astype(f64), 255, 0).astype(np.uint8)


# ---------------------------------------------------------------- per pixel


def _operands(a: model.Operand, b: model.Operand, out: str) -> tuple[Array, Array]:
    depths = [v.dtype.name for v in (a, b) if isinstance(v, np.ndarray)]
    is_wide = depths[0] in WIDE or out in ("uint32", "float64") or (len(depths) == 1 and depths[0] not in FLOATS)
    return np.asarray(a).astype(f64 if is_wide else f32), np.asarray(b).astype(f64 if is_wide else f32)


def arithmetic(op: str, a: model.Operand, b: model.Operand, out: str, scale: float = 1.0) -> Array:
    x, y = _operands(a, b, out)
    return store(model.arithmetic(op, x, y, x.dtype, scale), out)


def divide(a: model.Operand, b: model.Operand, scale: float, out: str, ieee: bool) -> Array:
    x, y = _operands(a, b, out)
    return store(model.divide(x, y, scale, x.dtype, ieee), out)


def add_weighted(a: Array, alpha: float, b: Array, beta: float, gamma: float, out: str) -> Array:
    x, y = _operands(a, b, out)
    return store(model.add_weighted(x, alpha, y, beta, gamma, x.dtype), out)


def convert_scale(image: Array, alpha: float, beta: float, out: str) -> Array:
    depth = image.dtype.name
    is_wide = out == "float64" or bool({depth, out} & {"uint32", "int64"})
    is_wide |= (depth, out) == ("int32", "int32") or (depth == "float64" and out in ("int32", *FLOATS))
    return store(fma(store(image.astype(f64), "float64" if is_wide else "float32"), alpha, beta), out)
