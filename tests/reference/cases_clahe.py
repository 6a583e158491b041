"""Cases for CLAHE: every type, its own range, alpha, video and colour."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import cycle, product

import cv2
import numpy as np

import model
import model_curves as curves
import model_types as types
from cases_tones import TONE_ERROR
from model import Array, f32, f64
from samples import ALPHAS, CORNERS, PHOTOS, STUCK, Bounds, Case, Samples, chosen, exactly, expect, tones_within

MOVING_ERROR = 1e-3
COLOUR_ERROR = 2e-5


def clahe_alpha(io: Samples) -> Iterator[Case]:
    def case(src: Array, keep: bool | None) -> Case:
        mask, bits = io.mask(src), 8 * src.itemsize

        def band(c: int) -> Bounds:
            return exactly(model.clahe(src[..., c], 40.0, (2, 1), bits, 0, chosen(mask)))

        settings = {"clip": 40.0, "grid": (2, 1), "bits": bits, "shift": 0, "keep_alpha": keep}
        return {"src": src, "mask": mask, **settings, **expect(src, types.has_alpha(src, keep), band)}

    for depth, channels, keep in [*ALPHAS[:4], ("uint8", 2, True)]:
        yield case(io.with_alpha(depth, channels), keep)


def draw_settings(io: Samples) -> Case:
    grid = io.pick((1, 1, 0), (3, 2, 0), (2, 2, 0), (4, 3, 0))
    return {"bins": io.pick(256, 256, 100, 17, 1024), "clip": io.pick(0.0, 2.0, 3.3, 40.0), "grid": grid}


def frames_of(image: Array) -> Array:
    return image if image.ndim == 4 else image[None]


def channel_tones(frames: Array, mask: Array | None, settings: Case) -> tuple[Array, float]:
    """Of one channel, shaped (frames, rows, cols), with their tolerance."""
    clahe, depth = curves.Clahe(settings["bins"], settings["clip"], settings["grid"]), frames.dtype.name

    def range_of(samples: Array, counted: Array | None) -> tuple[types.Range, str]:
        if "range" in settings:
            return types.given_range(settings["range"], depth)
        pair = settings["percents"][0] if "percents" in settings else None
        return curves.found_range(samples, pair, counted), types.working(depth)

    if "smoothing" not in settings:
        return clahe.tones(frames, *range_of(frames, mask), mask), TONE_ERROR
    video, tones = curves.Video(clahe, settings["smoothing"]), []
    for index, frame in enumerate(frames[:, None]):
        counted = None if mask is None else mask[index, None]
        tones.append(video.tones(frame, *range_of(frame, counted), counted, "range" not in settings))
    return np.concatenate(tones), MOVING_ERROR if video.has_moved else TONE_ERROR / video.smoothing


def bands_case(src: Array, mask: Array | None, out: str | None, settings: Case) -> Case:
    def band(c: int) -> Bounds:
        tones, error = channel_tones(
            frames_of(src)[..., c], None if mask is None else chosen(frames_of(mask)), settings
        )
        return tones_within(tones.reshape(src.shape[:-1]), error, out or types.tone_type(src.dtype.name))

    results = expect(src, types.has_alpha(src, settings.get("keep_alpha"), settings["grid"][2] > 0), band)
    return {"src": src, "mask": mask, **settings, "default_type": out is None, **results}


def continuous_types(io: Samples) -> Iterator[Case]:
    outs = cycle([*types.TONES, None])
    for src, mask, _ in io.pictures(PHOTOS):
        ends: Case = io.pick({}, {"percents": [(5.0, 95.0)]}, {"range": types.tone_range(src, (10.0, 90.0))})
        yield bands_case(src, mask, None, draw_settings(io) | ends)
    for src, mask, _ in io.pictures(CORNERS):
        yield bands_case(src, mask, next(outs), draw_settings(io))
    yield bands_case(io.image("float32", "holes"), None, "uint16", draw_settings(io) | {"range": (-1e-60, 1e-60)})
    for depth, content in STUCK:
        yield bands_case(io.image(depth, content, (9, 81, 1)), None, "uint8", draw_settings(io))
    yield bands_case(io.image("uint16", "hot"), None, "uint8", draw_settings(io) | {"percents": [(0.0, 100.0)]})
    # Above 10,000 samples the percentiles drop one more. A warm object within a width keeps its levels.
    src = io.image("uint16", "hot", (101, 103, 1))
    src[7, 7], src[9, 9], src[11, 11], src[50, 50:54, 0] = 40000, 0, 100, [7700, 7800, 7900, 8000]
    yield bands_case(src, None, "uint8", {"bins": 256, "clip": 2.0, "grid": (2, 2, 0)})
    for (depth, channels, keep), out in zip(ALPHAS, ["uint16", None, None, "float32", None], strict=True):
        yield bands_case(io.with_alpha(depth, channels), None, out, draw_settings(io) | {"keep_alpha": keep})
    for depth, channels, keep in [("uint8", 4, None), ("uint8", 4, True), ("int64", 1, None), ("float16", 2, None)]:
        src = np.stack([io.image(depth, "photo", (6, 7, channels)) for _ in range(5)])
        volume = {"grid": (2, 2, 2), "range": types.tone_range(src, (2.0, 98.0)), "keep_alpha": keep}
        yield bands_case(src, None, None, draw_settings(io) | volume)


def video_types(io: Samples) -> Iterator[Case]:
    """A letter is a frame: still, drifting, constant, masked, NaN, wild above, or wild below."""
    clips = [
        ("uint16", "sscss"), ("uint16", "smsds"), ("uint16", "swsws"), ("uint16", "swwwww"), ("int16", "sbsdd"),
        ("float32", "sndws"), ("float32", "ncsds"), ("float16", "csbbs"), ("int32", "sdwsc"), ("float64", "msdww"),
    ]  # fmt: skip
    variants: list[tuple[str, str, Case]] = [(depth, letters, {}) for depth, letters in clips]
    variants += [("uint16", "swcsd", {"percents": [(2.0, 98.0)]}), ("uint16", "swcsd", {"range": (6900.0, 7600.0)})]
    for depth, letters, ends in variants:
        shape = (9, 11, io.pick(1, 2))
        scene, base = 400 * io.tones(shape), {"int32": 2e9, "float64": 1e12}.get(depth, 7000)
        frames = base + scene + io.rng.normal(0, 9, (len(letters), *shape))
        mask = np.ones((*frames.shape[:-1], 1), np.uint8)
        for frame, counted, letter in zip(frames, mask, letters, strict=True):
            # Only the first channel is odd, so that channels must decide apart.
            shift = {"d": 90, "w": 23000, "b": -5000, "n": np.nan}.get(letter, 0)
            frame[..., 0] = base + 150 if letter == "c" else frame[..., 0] + shift
            counted[:] = letter != "m"
        settings = {"bins": 64, "clip": 3.0, "grid": (2, 2, 0), "smoothing": io.pick(0.25, 0.5), **ends}
        yield bands_case(types.store(frames, depth), mask if "m" in letters else None, "uint16", settings)
    for keep in (None, False):
        src = np.stack([io.image("uint8", "photo", (7, 9, 4)) for _ in range(3)])
        settings = {"bins": 64, "clip": 3.0, "grid": (2, 1, 0), "smoothing": 0.5, "keep_alpha": keep}
        yield bands_case(src, None, None, settings | {"range": (0.0, 255.0)})


def colour_case(io: Samples, src: Array, mask: Array | None, out: str | None, settings: Case) -> Case:
    depth, space, bins = src.dtype.name, settings["space"], settings["bins"]
    order = [0, 1, 2] if settings["order"] == "rgb" else [2, 1, 0]
    counted = None if mask is None else chosen(frames_of(mask))
    while True:
        rgb = frames_of(src)[..., order]
        if "range" in settings:
            ends, work = types.given_range(settings["range"], depth)
        else:
            pair = settings["percents"][0] if "percents" in settings else None
            ends, work = curves.black_and_white(rgb, pair, counted), types.working(depth)
        unit = curves.places(rgb, ends, work, 1).astype(f64)
        parts = curves.split(unit, space)
        # The conversion's error could move these into another bin, so they are replaced.
        edge = np.clip(np.rint(parts[..., 0] * bins), 1, bins - 1) / bins
        is_unsure = np.abs(parts[..., 0] - edge) < 2 * COLOUR_ERROR
        if not is_unsure.any():
            break
        frames_of(src)[is_unsure] = frames_of(src)[~is_unsure][0]
    confirm_colour(io, np.nan_to_num(unit[0]), space)
    tones, error = channel_tones(parts[..., 0].astype(f32), counted, settings | {"range": (0.0, 1.0)})
    error += COLOUR_ERROR * (settings["clip"] + 1)  # no table is steeper
    ends_of = np.stack([curves.join(tones + sign * error, parts, space) for sign in (-1, 1)])
    least, most = (side[..., order].reshape(*src.shape[:-1], 3) for side in (ends_of.min(0), ends_of.max(0)))
    result = out or types.tone_type(depth)

    def band(c: int) -> Bounds:
        low, high = np.maximum(least[..., c] - 2 * COLOUR_ERROR, 0), np.minimum(most[..., c] + 2 * COLOUR_ERROR, 1)
        return tones_within(low, 0, result)[0], tones_within(high, 0, result)[1]

    return {"src": src, "mask": mask, **settings, "default_type": out is None, **expect(src, src.shape[-1] == 4, band)}


def confirm_colour(io: Samples, rgb: Array, space: str) -> None:
    """cv2 interpolates float Lab in a table, and has the factors of YCrCb to three decimals."""
    parts = curves.split(rgb, space)
    if space == "lab":
        lab = parts * [100, 1, 1]
        io.confirm(lab, cv2.cvtColor(rgb.astype(f32), cv2.COLOR_RGB2Lab), 0.6)
        back = cv2.cvtColor(lab.astype(f32), cv2.COLOR_Lab2RGB)
    else:
        ycrcb = parts * [1, 0.713, 0.564] + [0, 0.5, 0.5]
        io.confirm(ycrcb, cv2.cvtColor(rgb.astype(f32), cv2.COLOR_RGB2YCrCb), 1e-6)
        back = cv2.cvtColor(ycrcb.astype(f32), cv2.COLOR_YCrCb2RGB)
    io.confirm(curves.join(parts[..., 0], parts, space), back, 1e-3)


def continuous_colour(io: Samples) -> Iterator[Case]:
    rules = cycle(product(("lab", "ycrcb"), ("rgb", "bgr")))

    def settings() -> Case:
        space, order = next(rules)
        return draw_settings(io) | {
            "bins": io.pick(256, 100),
            "clip": io.pick(2.0, 3.3),
            "space": space,
            "order": order,
        }

    def picture(depth: str, channels: int, content: str = "photo") -> Array:
        src = io.image(depth, content, io.shape(channels))
        if channels == 4:
            src[..., 3] = types.store(io.rng.integers(0, 257, src.shape[:2]) / 256 * types.whole_range(depth)[1], depth)
        return src

    for depth in types.TYPES:
        src = picture(depth, io.pick(3, 4))
        ends = io.pick({}, {"range": types.tone_range(src[..., :3], (3.0, 97.0))})
        yield colour_case(io, src, io.mask(src), io.pick(None, *types.TONES), settings() | ends)
    for depth, content in [("float32", "holes"), ("float64", "holes"), ("float32", "nan"), ("uint16", "hot")]:
        yield colour_case(io, picture(depth, 3, content), None, "float32", settings())
    yield colour_case(io, picture("uint16", 3) >> 4, None, None, settings())
    yield colour_case(io, picture("float32", 4) * 255, None, None, settings())
    yield colour_case(io, picture("uint16", 4), None, "uint8", settings() | {"percents": [(5.0, 95.0)]})
    yield colour_case(io, picture("uint8", 4), None, None, settings() | {"keep_alpha": False})
    for channels in (3, 4):
        clip = np.stack([io.image("uint16", "photo", (7, 9, channels)) for _ in range(3)])
        yield colour_case(io, clip, None, None, settings() | {"smoothing": 0.5, "range": (0.0, 65535.0)})


FILES = [clahe_alpha, continuous_types, video_types, continuous_colour]
