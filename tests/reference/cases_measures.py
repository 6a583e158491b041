"""Cases of every type for the operations that count."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

import model
import model_types as types
from model import Array, f32, f64
from samples import (
    ALPHAS,
    BLANKS,
    CORNERS,
    EXTREMES,
    HOLES,
    OFFSETS,
    PHOTOS,
    Case,
    Samples,
    chosen,
    planes,
    sparse,
)


def selected(src: Array, mask: Array | None) -> list[Array]:
    return [plane.ravel() if mask is None else plane[chosen(mask)] for plane in planes(src)]


def found_ranges(src: Array, mask: Array | None, settings: Case) -> list[types.Range]:
    """A tone range for each channel."""
    has_alpha = types.has_alpha(src, settings.get("keep_alpha"))
    bands, pairs = src[..., : src.shape[-1] - has_alpha], settings.get("percents") or [(0.0, 100.0)]
    ranges = [
        types.tone_range(bands if settings.get("joint") else plane, pairs[c % len(pairs)], chosen(mask))
        for c, plane in enumerate(planes(bands))
    ]
    return ranges + [types.whole_range(src.dtype.name)] * has_alpha


def ranges_types(io: Samples) -> Iterator[Case]:
    def case(src: Array, mask: Array | None, **settings: object) -> Case:
        ranks = [0.0, 0.01, 16.1, 50.0, 99.999999, 100.0]
        found = np.stack([types.percentiles(plane, ranks, chosen(mask)) for plane in planes(src)], -1)
        ends = np.array(found_ranges(src, mask, settings), types.working(src.dtype.name)).T
        return {"src": src, "mask": mask, **settings, "ranks": ranks, "percentiles": found, "expected": ends}

    for src, mask, _ in io.pictures([*PHOTOS, *CORNERS]):
        pair = io.pick(None, [(2.0, 98.0)], [(25.0, 60.0)])
        yield case(src, mask, percents=pair, joint=io.pick(False, False, True))
    for depth in ("bfloat16", "int64"):
        yield case(io.image(depth, "page"), None, percents=[(30.0, 70.0)])
        yield case(io.image(depth, "photo", io.shape(3)), None, percents=[(1.0, 99.0), (10.0, 90.0), (0.0, 50.0)])
    for index, (depth, channels, keep) in enumerate(ALPHAS):
        yield case(io.with_alpha(depth, channels), None, keep_alpha=keep, joint=index % 2 == 0)


def statistics_types(io: Samples) -> Iterator[Case]:
    new = [kind for kind in PHOTOS if kind[0] in ("uint32", "int64", *types.HALVES)]
    for src, mask, content in io.pictures([*new, *BLANKS[1:3], *HOLES, *OFFSETS, ("int64", "1e6"), *EXTREMES[:3]]):
        rows = [types.statistics(plane, chosen(mask)) for plane in planes(src)]
        is_exact = src.dtype.name not in types.FLOATS and (src.dtype.name != "int64" or content == "1e6")
        yield {"src": src, "mask": mask, "exact_sum": is_exact, "expected": np.array(rows)}


def calc_hist_types(io: Samples) -> Iterator[Case]:
    for depth, channels in [("int8", 1), ("int8", 3), ("int8", 4), ("int16", 1), ("int16", 2)]:
        src = io.image(depth, "photo", io.shape(channels))
        src[0, 0], src[-1, -1] = types.whole_range(depth)
        mask = io.mask(src)
        counts = np.concatenate([model.calc_hist(types.unsigned(values)) for values in selected(src, mask)])
        yield {"src": src, "mask": mask, **sparse("expected", counts.astype(np.uint32))}


def hist_even_types(io: Samples) -> Iterator[Case]:
    for src, mask, content in io.pictures([*PHOTOS, BLANKS[0], BLANKS[8], *HOLES, *OFFSETS, *EXTREMES]):
        specs = []
        for plane in planes(src):
            lo, hi = types.tone_range(plane, (0.0, 100.0) if content == "vast" else (5.0, 95.0))
            if content == "photo":
                lo, hi = io.pick((lo, hi), (lo - 0.3, hi + 0.45), (lo + 0.0625, hi + 2.5))
            specs.append((io.pick(1, 7, 64, 100, 256), lo, hi))
        counts = [types.hist_even(values, *spec) for values, spec in zip(selected(src, mask), specs, strict=True)]
        expected = np.concatenate(counts).astype(np.uint32)
        yield {"src": src, "mask": mask, "bins_lower_upper": specs, "expected": expected}
    # Tenths lie on the edges, where the order of the steps decides.
    for depth in ("float32", "float64"):
        src = (np.arange(-1, 32) / 10).astype(depth).reshape(3, 11, 1)
        expected = types.hist_even(src, 29, 0.1, 3.0).astype(np.uint32)
        yield {"src": src, "bins_lower_upper": [(29, 0.1, 3.0)], "expected": expected}


def hist_range_types(io: Samples) -> Iterator[Case]:
    for src, mask, content in io.pictures([*PHOTOS, *HOLES[1:], *OFFSETS[1:], EXTREMES[0]]):
        values, count = types.finite(src).astype(f64), io.pick(2, 17, 60)
        kind = io.pick("float32", "float64") if content in ("photo", "holes") else "float64"
        kind = "int32" if content == "2^31" or src.dtype.name == "int8" else kind
        levels = []
        for _ in planes(src):
            # On a sample, or the least step above it, which a narrower comparison would miss.
            on = io.rng.choice(values, count)
            levels.append(
                np.sort(types.store(np.where(io.rng.random(count) < 0.5, on, np.nextafter(on, np.inf)), kind))
            )
        pairs = list(zip(selected(src, mask), levels, strict=True))
        case = {"src": src, "mask": mask, **{f"levels{c}": edges for c, edges in enumerate(levels)}}
        if src.dtype.name in types.FLOATS[:3]:
            rounded = [model.hist_range(values, edges.astype(f32)) for values, edges in pairs]
            case["with_f32_levels"] = np.concatenate(rounded).astype(np.uint32)
        yield {**case, "expected": np.concatenate([model.hist_range(*pair) for pair in pairs]).astype(np.uint32)}


def otsu_types(io: Samples) -> Iterator[Case]:
    for src, mask, content in io.pictures([*PHOTOS, *BLANKS[::2], *BLANKS[5:8:2], *HOLES, *OFFSETS[:4], *EXTREMES]):
        if src.dtype.name == "int64" or content == "holes":
            src = src[..., :1]
        level = np.stack([types.otsu_threshold(plane, chosen(mask)) for plane in planes(src)])
        yield {"src": src, "mask": mask, "expected": level, "above": types.threshold(src, level)}


def large_counts(io: Samples) -> Iterator[tuple[str, Array]]:
    """The counted type, and (channels, values) counts whose totals are beyond 2^32."""
    block = np.zeros((1, 256), np.int32)
    block[0, 100:164] = 2**26
    yield "uint8", block
    kinds = [("uint8", "int32", 3), ("int8", "uint32", 2), ("uint8", "int64", 4), ("int8", "int64", 1)]
    for depth, kind, channels in [*kinds, ("uint16", "uint32", 1), ("int16", "int64", 1)]:
        counts = np.zeros((channels, 256 ** np.dtype(depth).itemsize), np.int64)
        for row in counts:
            start = io.rng.integers(len(row) - 120)
            row[start : start + 120] = io.rng.integers(1, 2**47 if kind == "int64" else 2**32, 120)
            if kind == "int64":
                row[start], row[start + 9] = -5, 2**62
        yield depth, counts.astype(kind)


def otsu_counts(io: Samples) -> Iterator[Case]:
    for depth, counts in large_counts(io):
        levels = np.array([model.otsu_bin(types.read_counts(row)) for row in counts])
        yield {**sparse("src", counts.reshape(1, -1, 1)), "expected": types.signed_again(levels, depth)}


FILES = [ranges_types, statistics_types, calc_hist_types, hist_even_types, hist_range_types, otsu_types, otsu_counts]
