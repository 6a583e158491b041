"""The rules that go through a curve: continuous CLAHE with video and colour, and equalizing and matching.

Bins follow the rules to the bit. Tones are exact, in f64, from 0 to 1, and NaN for no-data.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

import model
import model_types as types
from model import Array, f32, f64, i64
from model_types import Range

CURVE_BINS = 4096


def places(samples: Array, ends: Range, work: str, bins: int) -> Array:
    """From 0 to `bins`, in f32."""
    d, width = types.offsets(samples, ends, work)
    if work == "float64":
        return np.asarray((d / width).astype(f32) * f32(bins))
    # The factor is rounded from f64, so it takes the width before that is rounded to f32.
    exact = ends[1] - ends[0]
    exact *= 2.0 ** round(float(np.log2(float(width) / exact)))
    return np.asarray(np.minimum(d * f32(bins / exact), f32(bins)))


def _counted(place: Array, mask: Array | None) -> Array:
    return np.asarray(~np.isnan(place) & (True if mask is None else mask))


# ---------------------------------------------------------------- CLAHE


@dataclass
class Clahe:
    """Continuous CLAHE of one channel, shaped (frames, rows, cols). `grid` is (across, down, deep or 0)."""

    bins: int
    clip: float
    grid: tuple[int, int, int]

    def tables(self, place: Array, mask: Array | None) -> Array:
        return model.continuous_tables(np.nan_to_num(place), _counted(place, mask), self.bins, self.clip, self.grid)

    def blend(self, place: Array, mask: Array | None, tables: Array) -> Array:
        tones = model.continuous_tones(np.nan_to_num(place), _counted(place, mask), tables)
        return np.where(np.isnan(place), np.nan, tones)

    def tones(self, samples: Array, ends: Range, work: str, mask: Array | None) -> Array:
        place = places(samples, ends, work, self.bins)
        return self.blend(place, mask, self.tables(place, mask))


def found_range(samples: Array, percents: Sequence[float] | None, mask: Array | None) -> Range:
    return types.own_range(samples, mask) if percents is None else types.tone_range(samples, percents, mask)


@dataclass
class Video:
    """One channel of a video."""

    clahe: Clahe
    smoothing: float
    ends: Range = (0.0, 0.0)
    tables: Array | None = None
    was_wild: bool = False
    has_moved: bool = False

    def tones(self, frame: Array, own: Range, work: str, mask: Array | None, is_found: bool) -> Array:
        """Of the next frame, shaped (1, rows, cols). Its `own` range is either given or found."""
        is_blank = is_found and not types.varies(frame, mask)
        if self.tables is None:
            if not is_blank:
                self.ends, self.tables = own, self.clahe.tables(places(frame, own, work, self.clahe.bins), mask)
            return self.clahe.tones(frame, own, work, mask)
        lo, hi = self.ends
        is_wild = is_found and not is_blank and (own[0] < lo - (hi - lo) or own[1] > hi + (hi - lo))
        if not is_blank and (self.was_wild or not is_wild):
            self.tables = self._follow(frame, own, work, mask, self.tables)
        self.was_wild = is_wild
        return self.clahe.blend(places(frame, self.ends, work, self.clahe.bins), mask, self.tables)

    def _follow(self, frame: Array, own: Range, work: str, mask: Array | None, tables: Array) -> Array:
        before, bins = np.array(self.ends, work), self.clahe.bins
        lo, hi = (before + self.smoothing * (np.array(own, work) - before)).tolist()
        old_edges = np.linspace(0, self.ends[1] - self.ends[0], bins + 1)
        edges = np.linspace(lo - self.ends[0], hi - self.ends[0], bins + 1)
        previous = np.apply_along_axis(lambda table: np.interp(edges, old_edges, table), -1, tables)
        self.has_moved |= (lo, hi) != self.ends
        self.ends = lo, hi
        fresh = self.clahe.tables(places(frame, self.ends, work, bins), mask)
        return np.asarray(previous + self.smoothing * (fresh - previous))


# ---------------------------------------------------------------- colour

_TO_XYZ = model.RGB_TO_XYZ / model.RGB_TO_XYZ.sum(1, keepdims=True)
_KNEE = 6 / 29


def black_and_white(rgb: Array, percents: Sequence[float] | None, mask: Array | None) -> Range:
    lo, hi = found_range(rgb, percents, mask)
    return (min(lo, 0.0) if percents is None else lo), hi


def split(rgb: Array, space: str) -> Array:
    """From 0..1 to (L / 100, a, b) or (Y, R - Y, B - Y)."""
    if space == "ycrcb":
        y = rgb @ [0.299, 0.587, 0.114]
        return np.stack([y, rgb[..., 0] - y, rgb[..., 2] - y], -1)
    xyz = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4) @ _TO_XYZ.T
    fx, fy, fz = np.moveaxis(np.where(xyz > _KNEE**3, np.cbrt(xyz), xyz / (3 * _KNEE**2) + 4 / 29), -1, 0)
    return np.stack([1.16 * fy - 0.16, 500 * (fx - fy), 200 * (fy - fz)], -1)


def join(light: Array, parts: Array, space: str) -> Array:
    """Back to RGB from 0 to 1, with `light` in place of the first of the `parts`."""
    first, second = parts[..., 1], parts[..., 2]
    if space == "ycrcb":
        green = light - (0.299 * first + 0.114 * second) / 0.587
        return np.asarray(np.clip(np.stack([light + first, green, light + second], -1), 0, 1))
    fy = (light + 0.16) / 1.16
    f = np.stack([fy + first / 500, fy, fy - second / 200], -1)
    linear = np.clip(np.where(f > _KNEE, f**3, (f - 4 / 29) * 3 * _KNEE**2) @ np.linalg.inv(_TO_XYZ).T, 0, 1)
    return np.asarray(np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055))


# ---------------------------------------------------------------- equalizing and matching


def curve(samples: Array, ends: Range, mask: Array | None, work: str) -> tuple[Array, Array]:
    """The samples' places, and the share of those counted that lie below each bin's edge."""
    place = places(samples, ends, work, CURVE_BINS)
    index = np.minimum(place[_counted(place, mask)].astype(i64), CURVE_BINS - 1)
    return place, np.concatenate([[0], np.cumsum(np.bincount(index, minlength=CURVE_BINS))]) / index.size


def _own_tones(samples: Array, mask: Array | None, work: str) -> Array:
    place, table = curve(samples, types.own_range(samples, mask), mask, work)
    return np.asarray(np.interp(place.astype(f64), np.arange(CURVE_BINS + 1), table))


def equalize(samples: Array, mask: Array | None = None) -> Array:
    """The tones of floats and wide types."""
    if types.varies(samples, mask):
        return _own_tones(samples, mask, types.working(samples.dtype.name))
    return types.stretch(samples, types.whole_range(samples.dtype.name), "float64", "float64")


def equalize_pillow(samples: Array, mask: Array | None = None) -> Array:
    """Of floats, in f32."""
    values = types.store(samples.astype(f64), "float32")
    levels = np.floor(np.clip(np.nan_to_num(values), 0, 1) * f32(255.999)).astype(np.uint8)
    tones = model.equalize_pillow(levels, _counted(values, mask)).astype(f32) * f32(1 / 255)
    return np.where(np.isnan(values), f32(np.nan), tones)


def match(
    samples: Array, reference: Array, mask: Array | None = None, theirs: Array | None = None, error: float = 0.0
) -> Array:
    """The values in f64, had every tone been off by `error`."""
    values, ends = samples.astype(f64), types.extremes(reference, theirs)
    if ends is None or types.extremes(samples, mask) is None:
        return values
    share = np.zeros(samples.shape)
    if ends[0] < ends[1]:
        work = max(types.working(each.dtype.name) for each in (samples, reference))
        tones = _own_tones(samples, mask, work) if types.varies(samples, mask) else np.ones(samples.shape)
        tones, (_, table) = np.clip(np.nan_to_num(tones) + error, 0, 1), curve(reference, ends, theirs, work)
        k = np.searchsorted(table[1:], tones)
        share = (k + (tones - table[k]) / (table[k + 1] - table[k])) / CURVE_BINS
    return np.where(np.isnan(values), np.nan, ends[0] * (1 - share) + ends[1] * share)
