"""Cases for the per-pixel operations on halves, u32 and i64, and for signed indices."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import cycle, product

import numpy as np

import model_types as types
from model import Array, f64
from samples import HOLES, OFFSETS, PHOTOS, Case, Samples, planes

NEW = [*types.HALVES, "uint32"]


def numbers(io: Samples, depth: str, shape: tuple[int, ...], extreme: bool = True) -> Array:
    """Small values, so that ties and zeros are common, among large ones and the type's extremes."""
    if depth in types.FLOATS:
        wide = io.rng.normal(0, 1e3, shape)
        rare = [np.nan, np.inf, -np.inf, -0.0, 1e-7, 65504.0, 5e9, -1e19] if extreme else [0.0]
    else:
        wide, rare = io.rng.uniform(*types.whole_range(depth), shape), [*types.whole_range(depth), 0]
    kind, small = io.rng.random(shape), io.rng.integers(-18, 19, shape) / 2
    return types.store(np.where(kind < 0.4, wide, np.where(kind < 0.85, small, io.rng.choice(rare, shape))), depth)


def look_up_types(io: Samples) -> Iterator[Case]:
    for out, depth in zip(types.TYPES, cycle(["int16", "int8", "uint8"])):
        src = numbers(io, depth, io.shape(most=9))
        entries = 256 if src.itemsize == 1 else 65536 if out == "uint8" else 300
        if entries == 300:
            src = io.rng.integers(-32768, -32400, src.shape).astype(depth)
        table = numbers(io, out, (entries, 1 if entries > 300 else io.pick(1, src.shape[2])))
        yield {"src": src, "table": table, "expected": types.look_up(src, table)}


def threshold_types(io: Samples) -> Iterator[Case]:
    for src, _, content in io.pictures([*PHOTOS[4:9], *HOLES[:2], *OFFSETS[1:4]]):
        value = float(types.percentiles(src, [50.0]).astype(f64)[0])
        # Just below a half's value, which it would equal if it were rounded to that type.
        level = value * (1 - 2.0**-13) if src.dtype.name in types.HALVES and content == "photo" else value
        yield {"src": src, "level": level, "expected": types.threshold(src, level)}


def operands(io: Samples, depth: str, form: str) -> tuple[Case, Array | list[float], Array | list[float]]:
    src = numbers(io, depth, io.shape(most=8))
    if form == "image/image":
        other = numbers(io, depth, src.shape)
        return {"src": src, "other": other, "form": form}, src, other
    scalar = [io.pick(2.0, -7.0, 0.4, 1000.5) for _ in planes(src)]
    case = {"src": src, "scalar": scalar, "form": form}
    return (case, scalar, src) if form == "scalar/image" else (case, src, scalar)


def arithmetic_types(io: Samples) -> Iterator[Case]:
    kinds = [(op, depth, depth) for op, depth in product(("add", "multiply", "absdiff", "min"), NEW)]
    kinds += [("max", "bfloat16", "bfloat16"), ("subtract", "float16", "uint8"), ("subtract", "uint16", "bfloat16")]
    kinds += [("multiply", "float32", "uint32"), ("add", "float64", "float16"), ("subtract", "uint32", "int32")]
    for op, depth, out in kinds:
        case, a, b = operands(io, depth, io.pick("image/image", "scalar/image" if op == "subtract" else "image/scalar"))
        scale = 0.3 if op == "multiply" else 1.0
        yield {**case, "op": op, "scale": scale, "expected": types.arithmetic(op, a, b, out, scale)}


def divide_types(io: Samples) -> Iterator[Case]:
    forms = cycle(["image/image", "image/scalar", "image/image", "scalar/image"])
    for depth, out in [*zip(NEW, NEW, strict=True), ("uint8", "float16"), ("bfloat16", "uint32")]:
        (case, a, b), scale, ieee = operands(io, depth, next(forms)), io.pick(1.0, 255.0), io.pick(False, True)
        yield {**case, "scale": scale, "ieee": ieee, "expected": types.divide(a, b, scale, out, ieee)}


def add_weighted_types(io: Samples) -> Iterator[Case]:
    for depth in NEW:
        shape = io.shape(most=8)
        src, other = (numbers(io, depth, shape, extreme=False) for _ in range(2))
        expected = types.add_weighted(src, 0.7, other, -0.3, 12.25, depth)
        yield {"src": src, "other": other, "alpha_beta_gamma": (0.7, -0.3, 12.25), "expected": expected}


def convert_scale_types(io: Samples) -> Iterator[Case]:
    new = [*NEW, "int64"]
    pairs = [*zip(new, new, strict=True), *product(new, ["uint8", "float32"]), *product(["int32", "float64"], new)]
    for depth, out in pairs:
        src = numbers(io, depth, io.shape(most=8))
        factors = [io.pick((1.0, 0.0), (1 / 255, 0.0), (-1.7, 12.25)) for _ in planes(src)]
        results = [types.convert_scale(plane, *pair, out) for plane, pair in zip(planes(src), factors, strict=True)]
        yield {"src": src, "alpha_beta": factors, "expected": np.stack(results, -1)}


def to_planar_types(io: Samples) -> Iterator[Case]:
    kinds = [
        ("uint8", 3, "bfloat16"),
        ("float32", 4, "bfloat16"),
        ("bfloat16", 1, "float32"),
        ("float16", 3, "float16"),
    ]
    for depth, channels, out in kinds:
        src = numbers(io, depth, io.shape(channels, 12), extreme=False)
        factors = [io.pick((1 / 255, 0.0), (1 / 58.395, -2.1179)) for _ in range(channels)]
        ordered = planes(src)[:: -1 if channels == 3 else 1]
        results = [types.convert_scale(plane, *pair, out) for plane, pair in zip(ordered, factors, strict=True)]
        yield {"src": src, "alpha_beta": factors, "reverse": channels == 3, "expected": np.stack(results)}


FILES = [
    look_up_types, threshold_types, arithmetic_types, divide_types, add_weighted_types, convert_scale_types,
    to_planar_types,
]  # fmt: skip
