"""Cases of every type for stretching, equalizing and matching."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np

import model
import model_curves as curves
import model_types as types
from cases_measures import found_ranges, large_counts
from model import Array
from samples import (
    ALPHAS,
    BLANKS,
    CORNERS,
    HOLES,
    OFFSETS,
    PHOTOS,
    STUCK,
    Bounds,
    Case,
    Samples,
    chosen,
    exactly,
    expect,
    sparse,
    tones_within,
    within,
)

TONE_ERROR = 2e-6


def stretch_case(src: Array, mask: Array | None, out: str | None, settings: dict[str, Any]) -> Case:
    depth = src.dtype.name
    result, work = out or types.tone_type(depth), types.working(depth)
    is_own = "range" not in settings and "ends" not in settings
    if "range" in settings:
        ends, work = types.given_range(settings["range"], depth)
        ranges = [ends] * src.shape[-1]
    elif "ends" in settings:
        ranges = [(lo, hi) for lo, hi in settings["ends"].T.tolist()]
        work = "float64" if settings["ends"].itemsize == 8 else work
    else:
        ranges = found_ranges(src, mask, settings)

    def band(c: int) -> Bounds:
        to, (lo, hi) = settings.get("to"), ranges[c]
        values = types.stretch(src[..., c], (lo, hi), work, result, to, settings.get("clip", True), is_own)
        # Where a step of the formula overflows, the rules fix the value but not its last bit.
        if np.isfinite([lo, hi]).all() and hi - lo > (3e38 if work == "float32" else 1e300):
            return within(values, 4 * float(np.finfo(work).eps) * types.whole_range(result)[1], result)
        return exactly(types.store(values, result))

    results = expect(src, types.has_alpha(src, settings.get("keep_alpha")), band)
    return {"src": src, "mask": mask, **settings, "default_type": out is None, **results}


def stretch_types(io: Samples) -> Iterator[Case]:
    outs = cycle([*types.TONES, None])
    for src, mask, _ in io.pictures(PHOTOS):
        yield stretch_case(src, mask, None, {})
    for src, mask, content in io.pictures(CORNERS):
        pair = None if content == "vast" else io.pick(None, [(2.0, 98.0)])
        yield stretch_case(src, mask, next(outs), {"percents": pair, "joint": io.pick(False, False, True)})
    for src, mask, content in io.pictures([*PHOTOS, *HOLES[2:], *OFFSETS[1:3]]):
        out = io.pick(*types.TONES)
        to = io.pick((16.0, 235.0), (255.0, 0.0)) if out not in types.FLOATS else io.pick((-1.0, 1.0), (0.75, 0.125))
        settings: Case = {"to": to, "clip": content != "holes" and io.pick(False, True)}
        if io.pick(False, True):
            settings["percents"] = [(10.0, 80.0)]
        else:
            settings["range"], mask = types.tone_range(src, (10.0, 80.0)), None
        yield stretch_case(src, mask, out, settings)
    for depth in ("uint8", "float64"):
        pairs = [(1.0, 99.0), (10.0, 90.0), (30.0, 60.0)]
        yield stretch_case(io.image(depth, "photo", io.shape(3)), None, "uint8", {"percents": pairs})
    for ends in [(-1e-60, 1e-60), (0.5, 0.5 + 1e-12), (-(2.0**-140), 2.0**-141)]:
        yield stretch_case(io.image("float32", "holes"), None, "float32", {"range": ends})
    for depth, kind in [("float32", "float64"), ("int32", "float32"), ("uint8", "float64")]:
        src = io.image(depth, "photo", io.shape(3))
        lo, hi = types.tone_range(src, (5.0, 95.0))
        rows = np.array([[lo + 1e-3, hi, lo], [hi, lo, np.inf]], kind)  # the last two are no ranges
        yield stretch_case(src, None, "float32", {"ends": rows, "to": (0.25, 1.0)})
    for depth, channels, keep in ALPHAS:
        src = io.with_alpha(depth, channels)
        yield stretch_case(src, None, None, {"keep_alpha": keep, "joint": True})
        given = {"keep_alpha": keep, "range": types.tone_range(src, (5.0, 95.0)), "to": (200.0, 16.0)}
        yield stretch_case(src, None, "uint16" if depth == "uint8" else "uint8", given)


def equalize_case(src: Array, mask: Array | None, rule: str, keep_alpha: bool | None = None) -> Case:
    depth = src.dtype.name

    def band(c: int) -> Bounds:
        if depth in types.COUNTABLE:
            apply = model.equalize_pillow if rule == "pillow" else model.equalize_hist
            return exactly(apply(types.unsigned(src[..., c]), chosen(mask)))
        if rule == "opencv":
            return tones_within(curves.equalize(src[..., c], chosen(mask)), TONE_ERROR, types.tone_type(depth))
        tones = curves.equalize_pillow(src[..., c], chosen(mask))
        # The rules leave open whether an f64 result is scaled in f32.
        return within(tones, 2.0**-23, depth) if depth == "float64" else exactly(types.store(tones, depth))

    results = expect(src, types.has_alpha(src, keep_alpha), band)
    return {"src": src, "mask": mask, "rule": rule, "keep_alpha": keep_alpha, **results}


def equalize_types(io: Samples) -> Iterator[Case]:
    for src, mask, _ in io.pictures([*PHOTOS[1:], *CORNERS, *STUCK[1:]]):
        yield equalize_case(src, mask, "opencv")
    for depth, content in [("int8", "photo"), ("float32", "photo"), ("float32", "flat"), BLANKS[0], *HOLES]:
        # Pillow's rule keeps a picture of under 255 pixels.
        src = io.image(depth, content, (27, 31, 1))
        yield equalize_case(src, io.mask(src), "pillow")
    for depth, channels, keep in ALPHAS:
        yield equalize_case(io.with_alpha(depth, channels), None, "opencv", keep)
    yield equalize_case(io.image("uint8", "photo", (23, 29, 4)), None, "pillow")


def match_case(src: Array, reference: Array, mask: Array | None, theirs: Array | None, keep: bool | None) -> Case:
    depth, out = src.dtype.name, reference.dtype.name

    def band(c: int) -> Bounds:
        plane, wanted = src[..., c], reference[..., c]
        if depth == out and depth in types.COUNTABLE:
            counts = model.calc_hist(types.unsigned(wanted), chosen(theirs)).tolist()
            return exactly(types.match_counts(plane, counts, chosen(mask)))
        ends = types.extremes(wanted, chosen(theirs))
        if ends is None or types.extremes(plane, chosen(mask)) is None:
            return exactly(plane if depth == out else types.store(plane.astype(np.float64), out))
        # The reference's curve is flat over empty bins, so the tolerance is in the tone. The rest is rounding.
        eps = float(np.finfo("float64" if depth in types.WIDE or out in types.WIDE else "float32").eps)
        slack = 2 * eps * max(map(abs, ends)) + 2.0**-22 * ends[1] - 2.0**-22 * ends[0]
        errors = (-1.5 * TONE_ERROR, 1.5 * TONE_ERROR)
        least, most = (curves.match(plane, wanted, chosen(mask), chosen(theirs), error) for error in errors)
        return within(least, slack, out)[0], within(most, slack, out)[1]

    images = {"src": src, "mask": mask, "reference": reference, "reference_mask": theirs}
    return {**images, "keep_alpha": keep, **expect(src, types.has_alpha(src, keep), band)}


def match_types(io: Samples) -> Iterator[Case]:
    photo = ("float32", "photo")
    pairs = [(kind, kind) for kind in [*PHOTOS[1:], *HOLES[2:], *CORNERS[-9:]]]
    pairs += list(zip(PHOTOS, PHOTOS[3:] + PHOTOS[:3], strict=True))
    pairs += [(kind, photo) for kind in [BLANKS[0], BLANKS[3], BLANKS[5], STUCK[1]]]
    pairs += [(photo, kind) for kind in [BLANKS[1], BLANKS[2], BLANKS[6], STUCK[1]]]
    pairs += [(HOLES[2], ("uint8", "photo")), (BLANKS[4], ("int16", "photo"))]
    for (depth, content), (out, theirs) in pairs:
        src = io.image(depth, content, io.shape(io.pick(1, 1, 2, 3)))
        reference = io.image(out, theirs, io.shape(src.shape[2]))
        yield match_case(src, reference, io.mask(src, content), io.mask(reference, theirs), None)
    for (depth, channels, keep), out in [*((kind, kind[0]) for kind in ALPHAS), (ALPHAS[0], "float32")]:
        yield match_case(io.with_alpha(depth, channels), io.image(out, "photo", io.shape(channels)), None, None, keep)


def match_counts(io: Samples) -> Iterator[Case]:
    def case(src: Array, mask: Array | None, counts: Array, keep: bool | None) -> Case:
        def band(c: int) -> Bounds:
            return exactly(types.match_counts(src[..., c], types.read_counts(counts[c]), chosen(mask)))

        results = expect(src, types.has_alpha(src, keep), band)
        return {"src": src, "mask": mask, **sparse("counts", counts.reshape(1, -1, 1)), "keep_alpha": keep, **results}

    for depth, counts in large_counts(io):
        src = io.image(depth, "photo", io.shape(len(counts)))
        for keep in {4: [None, False], 2: [None, True]}.get(len(counts), [None]):
            yield case(src, io.mask(src), counts, keep)


FILES = [stretch_types, equalize_types, match_types, match_counts]
