"""The steps of `adjust`. A picture is (rows, cols, channels) without its alpha, and a mask is boolean."""

from __future__ import annotations

import numpy as np

import model
import model_types as types
from model import Array, f32, f64

# Integers are scaled back by a little less than their number of values, so that cutting off finds each again.
BACK = {"uint8": 255.999, "uint16": 65535.5}
SUMMED_PER_UNIT, MOST_SUMMED = 2**22, 256


def white(depth: str) -> float:
    return types.whole_range(depth)[1]


def settled(values: Array, depth: str) -> Array:
    """Integers are cut off, and f64 holds an f32."""
    if depth in BACK:
        return np.asarray(np.clip(np.floor(values), 0, white(depth)), depth)
    return types.store(values.astype(f32), depth)


def gray(x: Array, depth: str) -> Array:
    if x.shape[-1] == 1:
        return x
    with np.errstate(all="ignore"):
        luma = model.fma(x[..., 2:], 0.114, model.fma(x[..., 1:2], 0.587, x[..., :1] * f32(0.2989)))
    return np.floor(luma) if depth in BACK else luma


def mean(values: Array, depth: str, mask: Array | None) -> float:
    counted = model.finite(values[..., 0], mask).astype(f64)
    if depth not in BACK:
        counted = np.rint(np.clip(counted, -MOST_SUMMED, MOST_SUMMED) * SUMMED_PER_UNIT) / SUMMED_PER_UNIT
    return float(f32(counted.sum() / max(counted.size, 1)))


def turned(rgb: Array, amount: float) -> Array:
    """By way of HSV."""
    (red, green, blue), value, spread = np.moveaxis(rgb, -1, 0), rgb.max(-1), np.ptp(rgb, axis=-1)
    width = np.where(spread > 0, spread, 1)
    sextants = [(green - blue) / width, 2 + (blue - red) / width]
    hue = np.select([value == red, value == green], sextants, 4 + (red - green) / width)
    places = (hue[..., None] + 6 * amount + np.array([5, 3, 1])) % 6
    return np.asarray(value[..., None] - spread[..., None] * np.clip(np.minimum(places, 4 - places), 0, 1))


def stretched(x: Array, top: float, mask: Array | None) -> Array:
    counted = model.finite(x, mask)
    if counted.size and counted.min() < counted.max():
        x = (x - counted.min()) / (np.ptp(counted) * f32(1 / top))
    return np.asarray(np.clip(x, 0, top))


def equalized(x: Array, depth: str, mask: Array | None) -> Array:
    to_level, back = {"uint8": (1, 1), "uint16": (1 / 256, 256)}.get(depth, (255.999, 1 / 255))
    levels = np.clip(np.nan_to_num(x * f32(to_level)), 0, 255).astype(np.uint8)
    counted = np.isfinite(x) if mask is None else np.isfinite(x) & mask
    return np.where(np.isnan(x), x, model.equalize_pillow(levels, counted) * f32(back))


def unsettled(image: Array, step: str, amount: float, mask: Array | None) -> Array:
    """Hue and gamma are in f64, and have a tolerance. The others are exact."""
    depth = image.dtype.name
    x, top, a = image.astype(f32), white(depth), f32(amount)
    if x.shape[-1] == 1 and step in ("saturation", "hue", "grayscale"):
        return x
    result: Array
    match step:
        case "brightness":
            result = np.clip(x * a, 0, top)
        case "contrast" | "saturation":
            other = gray(x, depth)
            other = np.full_like(x, mean(other, depth, mask)) if step == "contrast" else other
            with np.errstate(all="ignore"):
                result = np.clip(model.fma(other, 1 - amount, x * a), 0, top)
        case "hue":
            result = turned(x.astype(f64), amount) / top * BACK.get(depth, 1)
        case "gamma":
            result = (np.maximum(x.astype(f64), 0) / top) ** amount * BACK.get(depth, 1)
        case "invert":
            result = top - x
        case "grayscale":
            result = gray(x, depth).repeat(3, -1)
        case "solarize":
            result = np.where(x >= a, top - x, x)
        case "posterize":
            width = (top + (depth in BACK)) / 2**amount
            result = np.clip(np.floor(x / width), 0, 2**amount - 1) * width
        case "autocontrast":
            result = np.stack([stretched(plane, top, mask) for plane in np.moveaxis(x, -1, 0)], -1)
        case "equalize":
            result = np.stack([equalized(plane, depth, mask) for plane in np.moveaxis(x, -1, 0)], -1)
        case _:
            raise ValueError(step)
    return result
