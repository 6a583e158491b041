"""The case files of tests/cases in which every channel is a band. tests/reference describes them."""

import json
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open

import cutone
from homes import assert_same, fetch

FOLDER = Path(__file__).parents[2] / "tests/cases"


class Case:
    """Its settings are attributes, and its arrays are items."""

    def __init__(self, home, settings, arrays):
        self.__dict__.update(settings)
        self.home, self.settings, self.arrays, self.expected = home, settings, arrays, arrays["expected"]

    def __getitem__(self, name):
        return self.home.put(self.arrays[name]) if name in self.arrays else None

    def call(self, function, *arguments, **settings):
        return function(*arguments, **settings, **self.home.options)

    def on_src(self, function, *arguments, **settings):
        if "mask" in self.arrays:
            settings["mask"] = self["mask"]
        result = self.call(function, self["src"], *arguments, **settings)
        assert type(result) is type(self["src"])
        return result

    def check(self, function, *arguments, **settings):
        assert_same(self.on_src(function, *arguments, **settings), self.expected, self.settings)

    def check_counts(self, function, *arguments):
        assert_same(fetch(self.on_src(function, *arguments)).view("uint32").ravel(), self.expected, self.settings)

    def check_with_other(self, function, **settings):
        other = self["other"] if "other" in self.arrays else self.scalar
        operands = (other, self["src"]) if self.form == "scalar/image" else (self["src"], other)
        assert_same(self.call(function, *operands, **settings), self.expected, self.settings)


def calc_hist(c):
    c.check_counts(cutone.calc_hist)


def even_levels(c):
    assert cutone.even_levels(c.count, c.lower, c.upper) == c.expected.tolist()


def hist_even(c):
    c.check_counts(cutone.hist_even, *zip(*c.bins_lower_upper, strict=True))


def hist_range(c):
    c.check_counts(cutone.hist_range, [c.arrays[f"levels{channel}"] for channel in range(c.arrays["src"].shape[2])])


def equalize_hist(c):
    c.check(cutone.equalize_hist)


def equalize(c):
    c.check(cutone.equalize_hist, rule=c.rule, keep_alpha=False)


def clahe(c):
    c.check(cutone.clahe, c.clip, c.grid, bits=c.bits, shift=c.shift)


clahe_masked = clahe


def clahe_color(c):
    c.check(cutone.clahe, c.clip, c.grid, color=c.space, order=c.order)


def clahe_continuous(c):
    ranges = c.ranges[0] if len(c.ranges) == 1 else c.home.put(np.array(c.ranges, "float32")[..., None])
    if c.smoothing < 1:
        video = cutone.ClaheVideo(c.clip, c.grid[:2], bins=c.bins, smoothing=c.smoothing)
        found = c.on_src(cutone.clahe_video, video, range=ranges, dtype=c.to)
    else:
        grid = c.grid if c.grid[2] else c.grid[:2]
        found = c.on_src(cutone.clahe_continuous, c.clip, grid, range=ranges, bins=c.bins, dtype=c.to)
    top, rounding = (1, 0) if c.to == "float32" else (np.iinfo(c.to).max, 0.5)
    tones = c.expected if c.to == "float32" else np.nan_to_num(c.expected)
    np.testing.assert_allclose(fetch(found), tones * top, rtol=0, atol=c.tolerance * top + rounding)


def look_up(c):
    c.check(cutone.look_up, c["table"])


def bitwise(c):
    src, other = c.arrays["src"], [c["other"]] if "other" in c.arrays else []
    if (scalar := c.arrays.get("scalar")) is not None:
        # A number would lose the bits of a NaN.
        other = [c.home.put(np.broadcast_to(scalar, src.shape).copy()) if np.isnan(scalar).any() else scalar.tolist()]
    expected, out = c.expected, c["before"] if c.home.is_writable else None
    if "mask" in c.arrays and out is None:
        expected = np.where(c.arrays["mask"], expected, np.zeros_like(expected))
    found = c.on_src(getattr(cutone, f"bitwise_{c.op}"), *other, out=out)
    assert_same(fetch(found).view("uint8"), expected.view("uint8"), c.settings)


def divide(c):
    c.check_with_other(cutone.divide, scale=c.scale, ieee=c.ieee, dtype=c.expected.dtype)


def arithmetic(c):
    settings = {} if c.op in ("absdiff", "min", "max") else {"dtype": c.expected.dtype}
    c.check_with_other(getattr(cutone, c.op), **settings, **({"scale": c.scale} if c.op == "multiply" else {}))


def add_weighted(c):
    alpha, beta, gamma = c.alpha_beta_gamma
    c.check(cutone.add_weighted, alpha, c["other"], beta, gamma, dtype=c.expected.dtype)


def divide_by_plane(c):
    c.check(cutone.divide_by_plane, c["plane"])


def flat_field(c):
    c.check(cutone.flat_field, c["dark"], c["flat"], c.gain, dtype=c.expected.dtype)


def convert_scale(c):
    c.check(cutone.convert_scale, *zip(*c.alpha_beta, strict=True), dtype=c.expected.dtype)


def stretch(c):
    is_joint = c.settings.get("joint", False)
    c.check(cutone.stretch, c.low, c.high, joint_channels=is_joint, keep_alpha=False, dtype=c.expected.dtype)
    if not is_joint:
        assert_same(c.on_src(cutone.percentiles, [c.low, c.high]), np.array(c.percentiles, c.arrays["src"].dtype).T)


stretch_any = stretch


def match_histogram(c):
    c.check(cutone.match_histogram, c["reference"], keep_alpha=False)
    c.check(cutone.match_histogram, c.call(cutone.calc_hist, c["reference"]), keep_alpha=False)


def match_masked(c):
    c.check(cutone.match_histogram, c["reference"], reference_mask=c["reference_mask"], keep_alpha=False)


def threshold_otsu(c):
    level = c.on_src(cutone.otsu_threshold)
    assert fetch(level).tolist() == [c.level]
    assert_same(c.call(cutone.otsu_from_histogram, c.on_src(cutone.calc_hist)), level)
    c.check(cutone.threshold, level)
    c.check(cutone.threshold, c.level)


def to_planar(c):
    scale, offset = zip(*c.alpha_beta, strict=True)
    c.check(
        cutone.to_planar, channels=[2, 1, 0] if c.reverse else None, scale=scale, offset=offset, dtype=c.expected.dtype
    )


def convert_color(c):
    found = c.on_src(cutone.convert_color, c.settings["from"], c.to)
    assert_same(found, c.expected[..., 0] if c.to == "gray" else c.expected, c.settings)


def statistics(c):
    found, (count, lowest, highest, *_) = fetch(c.on_src(cutone.statistics)), c.expected.T
    assert_same(found[:, :3], c.expected[:, :3], c.settings)
    largest = np.nan_to_num(np.maximum(abs(lowest), abs(highest)))
    slack = np.stack([1e-9 * count * largest, 1e-9 * largest, 1e-15 * largest], 1)
    assert np.isclose(found[:, 3:], c.expected[:, 3:], rtol=1e-9, atol=slack, equal_nan=True).all(), c.settings


def read(name):
    """The settings and arrays of each case, and how many are left out because NumPy has no bfloat16."""
    with safe_open(FOLDER / f"{name}.safetensors", "numpy") as file:
        cases, left_out = [(settings, {}) for settings in json.loads(file.metadata()["cases"])], set()
        for key in file.keys():  # noqa: SIM118
            index, array = key.split("/")
            if file.get_slice(key).get_dtype() == "BF16":
                left_out.add(int(index))
            else:
                cases[int(index)][1][array] = file.get_tensor(key)
    cases = [case for index, case in enumerate(cases) if index not in left_out]
    for settings, arrays in cases:
        for array in [key.removesuffix(".at") for key in arrays if key.endswith(".at")]:
            whole = np.zeros(settings[f"{array}.shape"], arrays[array].dtype)
            whole.flat[arrays.pop(f"{array}.at")] = arrays[array]
            arrays[array] = whole
    return cases, len(left_out)


FILES = sorted(path.stem for path in FOLDER.glob("*.safetensors") if path.stem in globals())


def test_the_case_files_are_found():
    assert len(FILES) >= 26


@pytest.mark.parametrize("name", FILES)
def test_cases(name, home):
    cases, left_out = read(name)
    assert cases and not left_out
    for case in cases:
        globals()[name](Case(home, *case))
