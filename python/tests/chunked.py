"""Dask arrays for the tests: in any chunks, made in any way, and the calls to try on them."""

from collections import Counter

import dask
import dask.array
import numpy as np

import cutone
from homes import assert_same, fetch

TYPES = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "int64", "float16", "float32", "float64"]
LAYOUTS = ["HW", "HWC", "CHW", "NHW", "NHWC", "NCHW", "DHW", "TCZYX", "XYC", "HNW", "NTHW"]


def same(array):
    return array


def sliced(array, chunks):
    return dask.array.from_array(np.concatenate([array[:1], array]), 3, asarray=False)[1:].rechunk(chunks)


def rechunked(array, chunks):
    return dask.array.from_array(array, 4, asarray=False).map_blocks(same).rechunk(chunks, method="tasks")


def overlapped(array, chunks):
    depth = {axis: int(size > 1) for axis, size in enumerate(array.shape)}
    return dask.array.from_array(array, 6, asarray=False).map_overlap(same, depth, boundary="none").rechunk(chunks)


def from_delayed(array, chunks):
    rows = [dask.array.from_delayed(dask.delayed(same)(row), row.shape, meta=row) for row in array]
    return dask.array.stack(rows).rechunk(chunks)


def transposed(array, chunks):
    return dask.array.from_array(array.T, chunks[::-1], asarray=False).T


def plain(array, chunks):
    return dask.array.from_array(array, chunks, asarray=False)


DERIVED = [plain, sliced, rechunked, overlapped, from_delayed, transposed]


class Counted:
    """A store that counts how often each of its chunks is read."""

    def __init__(self, array):
        self.array, self.shape, self.dtype, self.ndim, self.reads = (
            array,
            array.shape,
            array.dtype,
            array.ndim,
            Counter(),
        )

    def __getitem__(self, index):
        if self.array[index].size:
            self.reads[str(index)] += 1
        return self.array[index].copy()

    def __dask_tokenize__(self):
        return self.array

    def lazy(self, chunks):
        return dask.array.from_array(self, chunks, meta=self.array)


def any_chunks(random, shape):
    def cuts(size):
        inner = np.unique(random.integers(1, size, random.integers(0, 3))) if size > 1 else []
        return tuple(int(each) for each in np.diff([0, *inner, size]))

    return tuple(map(cuts, shape))


def any_samples(random, shape, dtype):
    if dtype.startswith("float"):
        samples = random.normal(0.5, 0.15, shape).astype(dtype)
        samples.flat[random.integers(0, samples.size, 4)] = np.nan, np.inf, -0.0, 900
        return samples
    kind = np.iinfo(dtype)
    low, width = kind.min // 2 + kind.max // 4, min(kind.max // 2, int(random.choice([6, 100, 10**9])))
    samples = random.integers(low, low + width, shape, dtype)
    samples.flat[random.integers(0, samples.size, 2)] = kind.min, kind.max
    return samples


class Case:
    """An image, and a seeded call of each function that takes it."""

    def __init__(self, seed, longest=14):
        self.random = random = np.random.default_rng(seed)
        self.layout, self.dtype = LAYOUTS[seed % len(LAYOUTS)], TYPES[seed % len(TYPES) if seed % 3 else 0]
        self.sizes = {role: int(random.integers(2, 4)) for role in self.layout}
        self.sizes |= {role: int(random.integers(longest // 2 + 1, longest + 1)) for role in "HWYX"}
        self.sizes["C"] = int(random.choice([1, 3, 4, 6]))
        self.image = self.samples()

    def shape(self, without="", **sizes):
        return tuple({**self.sizes, **sizes}[role] for role in self.layout if role not in without)

    def samples(self, dtype=None, **sizes):
        return any_samples(self.random, self.shape(**sizes), dtype or self.dtype)

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def mask(self, **sizes):
        return self.pick(None, *(self.random.random(self.shape(**sizes, C=n)) < 0.7 for n in (1, self.sizes["C"])))

    def calls(self):
        """The name of a function, and its arguments after the image."""
        pick, channels = self.pick, self.sizes["C"] if "C" in self.layout else 1
        pictures = int(np.prod(self.shape("HWYXCDZ")))
        limit = pick(2.0, [1.0 + at for at in range(pictures)], np.linspace(1, 4, pictures, dtype="float32"))
        has_depth = len(self.shape("HWYXCDZ")) == 1 or {"D", "Z"} & set(self.layout)
        color = pick(None, "lab", "ycrcb") if channels in (3, 4) else None
        joint = {"joint_channels": pick(False, True), "joint_frames": pick(False, True)}
        low = 2 if joint["joint_channels"] else pick(0, 2, [1 + at for at in range(channels)])
        other = {"H": 5, "Y": 5, "W": 9, "X": 9, "D": 4, "Z": 4, **pick({}, {"N": 1, "T": 1})}

        yield "clahe_continuous", {"clip_limit": limit, "grid": (3, 2), "bins": 32, "mask": self.mask()}
        grid, ends = (2, 2, 2) if has_depth else (1, 2), pick(None, (0.25, 100))
        yield "clahe_continuous", {"grid": grid, "range": ends, "color": color, "dtype": pick(None, "uint8")}
        yield "clahe_continuous", {"grid": (2, 2), "range": cutone.tone_range(self.image, layout=self.layout)}
        yield "equalize_hist", {"mask": self.mask()}
        yield "stretch", {"low": low, "high": 97, **joint, "dtype": pick(None, "float32"), "mask": self.mask()}
        yield "stretch", {"range": cutone.tone_range(self.image, 5, 95, **joint, layout=self.layout)}
        yield "tone_range", {"low": low, "high": 90, **joint, "mask": self.mask()}
        yield "match_histogram", {"reference": self.samples(**other), "reference_mask": self.mask(**other)}
        yield "match_histogram", {"reference": self.samples("float32", **other), "mask": self.mask()}
        yield "percentiles", {"percents": [0, 33.3, 50, 100], "mask": self.mask()}
        yield "statistics", {"mask": self.mask()}
        yield "otsu_threshold", {"mask": self.mask()}
        yield "threshold", {"level": cutone.otsu_threshold(self.image, layout=self.layout)}
        yield "hist_even", {"bins": pick(7, [3 + at for at in range(channels)]), "lower": -3, "upper": 99.5}
        yield "hist_range", {"levels": [-1e9, 0.5, 70, 1e10], "mask": self.mask()}
        yield "convert_scale", {"alpha": pick(0.5, [1 + at for at in range(channels)]), "dtype": "float32"}
        yield "bitwise_xor", {"b": self.samples(**pick({}, {"N": 1, "T": 1})), "mask": self.mask()}
        yield "pick_channels", {"channels": [channels - 1, 0]}
        if self.dtype != "int64":
            yield "subtract", {"b": pick(3, np.arange(channels), self.samples())}
        if self.dtype in TYPES[:4]:
            counts = cutone.calc_hist(self.samples(), layout=self.layout)
            yield "calc_hist", {"mask": self.mask()}
            yield "match_histogram", {"reference": counts}
            yield "look_up", {"table": self.random.random((200, pick(1, channels)), "float32")}
        if self.dtype in ("uint8", "uint16"):
            bits = {"bits": 10} if self.dtype == "uint16" else {"color": color}
            yield "clahe", {"clip_limit": limit, "grid": (2, 3), **bits, "mask": None if color else self.mask()}
        if self.dtype in ("uint8", "uint16", "float32"):
            yield "to_planar", {"mean": 0.5}
            yield "flat_field", {"dark": self.samples(N=1), "flat": self.samples(N=1), "gain": 2}
            if pictures > 1:
                yield "mean_of_frames", {}
        if self.dtype == "uint8":
            yield "equalize_hist", {"rule": "pillow", "keep_alpha": pick(None, False)}
            if channels == 3:
                yield "convert_color", {"source": "rgb", "target": pick("gray", "hsv")}

    def lazy(self, array, chunks=None):
        chunks = chunks or any_chunks(self.random, array.shape)
        return (self.pick(*DERIVED) if array.ndim > 1 else plain)(array, chunks)

    def check(self, compute, chunks=None, put=same, **options):
        """Each operand is in memory or in chunks of its own."""
        for name, arguments in self.calls():
            function = getattr(cutone, name)
            expected = function(self.image, **arguments, layout=self.layout)
            arrays = {key: each for key, each in arguments.items() if isinstance(each, np.ndarray)}
            lazy = {key: self.lazy(put(each)) for key, each in arrays.items() if self.pick(False, True)}
            image = self.lazy(put(self.image), chunks)
            result = function(image, **(arguments | lazy), layout=self.layout, **options)
            note = (name, self.layout, self.dtype, image.chunks, list(lazy))
            assert (result.shape, result.dtype) == (expected.shape, expected.dtype), note
            found = compute(result)
            assert np.ndim(found) == 0 or type(found) is type(put(np.zeros(1))), note
            (assert_close_statistics if name == "statistics" else assert_same)(found, expected, note)


def assert_close_statistics(found, expected, note):
    """The count and the extremes are exact, and the rest has the tolerance of the numerical rules."""
    found = fetch(found)
    assert_same(found[..., :3], expected[..., :3], note)
    count, magnitude = expected[..., :1], np.abs(expected[..., 4:5]) + expected[..., 5:]
    bounds = np.concatenate([count * magnitude, magnitude, expected[..., 5:] + 1e-6 * magnitude], -1)
    assert (np.abs(found[..., 3:] - expected[..., 3:]) <= 2e-9 * bounds).all(), note


def in_this_thread(array):
    return array.compute(scheduler="synchronous")
