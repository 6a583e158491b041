"""Seeded pictures of every type, and the parts that cases are made of."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import cv2
import numpy as np

import model_types as types
from model import Array, f64

Case = dict[str, Any]
Bounds = tuple[Array, Array]
Option = TypeVar("Option")

PHOTOS = [(depth, "photo") for depth in types.TYPES]
# Nothing to count, or nothing to tell apart.
BLANKS = [
    ("float32", "nan"), ("float64", "nan"), ("float16", "masked"), ("int32", "masked"), ("int16", "masked"),
    ("float32", "flat"), ("uint32", "flat"), ("int8", "flat"), ("float32", "zeros"), ("float64", "zeros"),
]  # fmt: skip
HOLES = [(depth, "holes") for depth in types.FLOATS]
# Lost if the samples are narrowed before the low end is subtracted.
OFFSETS = [("float32", "1e6"), ("float64", "1e6"), ("int32", "2^31"), ("uint32", "2^31"), ("int64", "2^60")]
# The range's width, or its inverse, is beyond the type.
EXTREMES = [("float64", "1e-60"), ("float32", "denormal"), ("float32", "vast"), ("float64", "vast")]
CORNERS = [*BLANKS, *HOLES, *OFFSETS, *EXTREMES]
STUCK = [("uint16", "hot"), ("float32", "column"), ("int32", "-9999")]
# (type, channels, keep_alpha): the default, where it holds and where not, and both overrides.
ALPHAS = [("uint8", 4, None), ("uint8", 4, False), ("uint8", 2, None), ("uint16", 4, True), ("float32", 2, True)]
# A prime, so that no step lies on a bin's edge.
STEPS = 509


class Samples:
    def __init__(self, photos: Sequence[Array], seed: int, scale: int) -> None:
        self.rng, self.photos, self.scale, self.confirmed = np.random.default_rng([seed, 11]), photos, scale, 0

    def pick(self, *options: Option) -> Option:
        return options[self.rng.integers(len(options))]

    def shape(self, channels: int = 0, most: int = 18) -> tuple[int, int, int]:
        rows, cols = self.rng.integers(4, most * self.scale, 2)
        return int(rows), int(cols) | self.pick(0, 1, 1), channels or self.pick(1, 1, 2, 3, 4)

    def tones(self, shape: tuple[int, int, int]) -> Array:
        """A dithered photograph, from 0 to below 1."""
        photo = cv2.resize(self.pick(*self.photos), shape[1::-1], interpolation=cv2.INTER_AREA)
        return np.asarray((photo[..., np.arange(shape[2]) % 3] + self.rng.random(shape)) / 256)

    def image(self, depth: str, content: str = "photo", shape: tuple[int, int, int] | None = None) -> Array:
        tones = self.tones(shape or self.shape())
        (lo, hi), draw = types.whole_range(depth), self.rng.random(tones.shape)
        values = lo + tones * (hi - lo)
        steps = np.floor((tones - tones.min()) / np.ptp(tones) * STEPS)
        steps[0, 0], steps[-1, -1] = 0, STEPS
        match content:
            case "photo" | "masked":
                pass
            case "flat":
                values[:] = values[0, 0]
            case "page":
                values = np.where(draw < 0.9, values[0, 0], values)
            case "nan":
                values[:] = np.nan
            case "zeros":
                values = np.where(draw < 0.5, -0.0, 0.0)
            case "holes":
                rare = self.rng.choice([np.nan, np.nan, np.inf, -np.inf, -0.0, 0.0], tones.shape)
                values = np.where(draw < 0.15, rare, 1.5 * tones - 0.25)
            case "1e6":
                values = 1e6 + steps * {"float64": 1e-5, "float32": 0.125}.get(depth, 1)
            case "2^31":
                values = 2**31 - (STEPS + 1 if depth == "int32" else 250) + steps
            case "2^60":
                return np.asarray(2**60 + (tones * 2**17).astype(np.int64))
            case "1e-60":
                values = (1 + steps / STEPS) * 1e-60
            case "denormal":
                values = (steps - 100) * 2.0 ** (-149 if depth == "float32" else -1074)
            case "vast":
                values = (steps - 255) * 1.5 * 2.0 ** (1015 if depth == "float64" else 119)
            case "hot" | "column" | "-9999":
                values = 7000 + steps
                at = {"hot": np.s_[1, 2], "column": np.s_[:, 2], "-9999": np.s_[:2]}[content]
                values[at] = -9999 if content == "-9999" else 65535
            case _:
                raise ValueError(content)
        return types.store(values, depth)

    def mask(self, image: Array, content: str = "photo", chance: float = 0.3) -> Array | None:
        shape = (*image.shape[:-1], 1)
        if content == "masked":
            return np.zeros(shape, np.uint8)
        if content in ("denormal", "vast") or self.rng.random() >= chance:
            return None
        return self.rng.choice(np.array([0, 0, 1, 128, 255], np.uint8), shape)

    def pictures(self, kinds: Sequence[tuple[str, str]]) -> Iterator[tuple[Array, Array | None, str]]:
        """Each with its mask and content."""
        for depth, content in kinds:
            src = self.image(depth, content)
            yield src, self.mask(src, content), content

    def with_alpha(self, depth: str, channels: int) -> Array:
        """The last channel is narrow, so that any tone operation would change it."""
        src = self.image(depth, "photo", self.shape(channels))
        lo, hi = types.whole_range(depth)
        src[..., -1] = types.store(lo + self.rng.integers(100, 180, src.shape[:2]) / 256 * (hi - lo), depth)
        if depth in types.FLOATS:
            src[0, 0, -1] = 255  # a copy does not clamp
        return src

    def confirm(self, ours: Array, theirs: Array, tolerance: Array | float) -> None:
        if not np.all(np.abs(ours - theirs) <= tolerance):
            raise AssertionError("the model and cv2 disagree")
        self.confirmed += 1


def chosen(mask: Array | None) -> Array | None:
    return None if mask is None else mask[..., 0] != 0


def planes(image: Array) -> list[Array]:
    return list(np.moveaxis(image, -1, 0))


def exactly(values: Array) -> Bounds:
    return values, values


def within(values: Array, tolerance: float, out: str) -> Bounds:
    """`store` never falls, so a result within the tolerance lies between these."""
    wide = values.astype(f64)
    return types.store(wide - tolerance, out), types.store(wide + tolerance, out)


def tones_within(tones: Array, tolerance: float, out: str) -> Bounds:
    top = types.whole_range(out)[1]
    return within(tones * top, tolerance * top, out)


def expect(src: Array, has_alpha: bool, band: Callable[[int], Bounds]) -> Case:
    """The result's arrays, from the bounds of each channel that is not alpha."""
    bounds = [band(channel) for channel in range(src.shape[-1] - has_alpha)]
    if has_alpha:
        bounds.append(exactly(types.convert_alpha(src[..., -1], bounds[0][0].dtype.name)))
    least, most = (np.stack(side, -1) for side in zip(*bounds, strict=True))
    return {"expected": least, "at_most": None if least.tobytes() == most.tobytes() else most}


def sparse(name: str, array: Array) -> Case:
    """Rows of 65,536 counts are nearly all zero."""
    at = np.flatnonzero(array)
    return {name: array.ravel()[at], f"{name}.at": at.astype(np.uint32), f"{name}.shape": array.shape}
