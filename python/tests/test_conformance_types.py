"""The case files of tests/cases that cover every sample type, alpha, video and continuous colour."""

import numpy as np
import pytest

import cutone
import test_conformance as bands
from homes import assert_same, fetch
from test_conformance import FOLDER, Case, read


def given(c, *names):
    return {name: c.settings[name] for name in names if name in c.settings}


def result_type(c):
    return {} if c.default_type else {"dtype": c.expected.dtype}


def percents(c):
    """The arguments `low` and `high`."""
    pairs = c.settings.get("percents", [])
    return pairs[0] if len(pairs) == 1 else [list(side) for side in zip(*pairs, strict=True)]


def check(c, function, *arguments, **settings):
    found = fetch(c.on_src(function, *arguments, **settings, **given(c, "keep_alpha")))
    if "at_most" not in c.arrays:
        return assert_same(found, c.expected, c.settings)
    assert (found.dtype, found.shape) == (c.expected.dtype, c.expected.shape), c.settings
    is_within = (c.expected <= found) & (found <= c.arrays["at_most"])
    assert np.where(np.isnan(c.expected), np.isnan(found), is_within).all(), c.settings


def ranges_types(c):
    check(c, cutone.tone_range, *percents(c), joint_channels=c.settings.get("joint", False))
    assert_same(c.on_src(cutone.percentiles, c.ranks), c.arrays["percentiles"], c.settings)


def hist_range_types(c):
    c.expected = c.arrays.get("with_f32_levels", c.expected)
    bands.hist_range(c)


def otsu_types(c):
    level = c.on_src(cutone.otsu_threshold)
    assert_same(level, c.expected)
    assert_same(c.call(cutone.threshold, c["src"], level), c.arrays["above"])


def otsu_counts(c):
    found = c.call(cutone.otsu_from_histogram, c.home.put(c.arrays["src"].reshape(len(c.expected), -1)))
    # Counts do not tell a sign, so the level is the bin's index.
    assert fetch(found).tolist() == (c.expected.astype(int) - np.iinfo(c.expected.dtype).min).tolist()


def stretch_types(c):
    settings = given(c, "range", "to", "clip") | result_type(c)
    if "ends" in c.arrays:
        settings["range"] = c["ends"]
    check(c, cutone.stretch, *percents(c), joint_channels=c.settings.get("joint", False), **settings)


def equalize_types(c):
    check(c, cutone.equalize_hist, rule=c.rule)


def match_types(c):
    check(c, cutone.match_histogram, c["reference"], reference_mask=c["reference_mask"])


def match_counts(c):
    check(c, cutone.match_histogram, c.home.put(c.arrays["counts"].reshape(c.expected.shape[-1], -1)))


def clahe_alpha(c):
    check(c, cutone.clahe, c.clip, c.grid)


def continuous_types(c):
    settings = given(c, "range", "order") | result_type(c)
    if "space" in c.settings:
        settings["color"] = c.space
    if "percents" in c.settings and "space" in c.settings:
        ends = c.on_src(cutone.tone_range, *percents(c), joint_channels=True, keep_alpha=True)
        settings["range"] = fetch(ends)[:, 0].tolist()
    elif "percents" in c.settings:
        settings["range"] = c.on_src(cutone.tone_range, *percents(c))
    if "smoothing" in c.settings:
        video = cutone.ClaheVideo(c.clip, c.grid[:2], bins=c.bins, smoothing=c.smoothing)
        check(c, cutone.clahe_video, video, **settings)
    else:
        check(c, cutone.clahe_continuous, c.clip, c.grid if c.grid[2] else c.grid[:2], bins=c.bins, **settings)


def adjust_types(c):
    check(c, cutone.adjust, c.steps, c.amounts)


def threshold_types(c):
    c.check(cutone.threshold, c.level)


# Each file's runner, and how many of its cases Python runs.
FILES = {
    "ranges_types": (ranges_types, 39),
    "statistics_types": (bands.statistics, 17),
    "calc_hist_types": (bands.calc_hist, 5),
    "hist_even_types": (bands.hist_even, 26),
    "hist_range_types": (hist_range_types, 17),
    "otsu_types": (otsu_types, 28),
    "otsu_counts": (otsu_counts, 7),
    "stretch_types": (stretch_types, 59),
    "equalize_types": (equalize_types, 46),
    "match_types": (match_types, 42),
    "match_counts": (match_counts, 9),
    "clahe_alpha": (clahe_alpha, 5),
    "continuous_types": (continuous_types, 44),
    "video_types": (continuous_types, 13),
    "continuous_colour": (continuous_types, 16),
    "look_up_types": (bands.look_up, 10),
    "adjust_types": (adjust_types, 88),
    "threshold_types": (threshold_types, 8),
    "arithmetic_types": (bands.arithmetic, 12),
    "divide_types": (bands.divide, 3),
    "add_weighted_types": (bands.add_weighted, 2),
    "convert_scale_types": (bands.convert_scale, 15),
    "to_planar_types": (bands.to_planar, 1),
}


def can_be_asked(settings, arrays):
    """Python has no percentiles for a video, and takes a reference of wide integers for narrow ones as counts."""
    if "reference" in arrays:
        src, reference = arrays["src"].dtype, arrays["reference"].dtype
        return not (src.kind in "iu" and src.itemsize <= 2 and reference.kind in "iu" and reference.itemsize > 2)
    return not ("smoothing" in settings and "percents" in settings)


def test_every_case_file_has_one_runner():
    assert sorted([*bands.FILES, *FILES]) == sorted(path.stem for path in FOLDER.glob("*.safetensors"))


@pytest.mark.parametrize("name", FILES)
def test_cases(name, home):
    run, count = FILES[name]
    cases = [case for case in read(name)[0] if can_be_asked(*case)]
    assert len(cases) == count > 0
    for case in cases:
        run(Case(home, *case))
