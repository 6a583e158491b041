"""Every type of sample, and the settings of a stretch."""

import subprocess
import sys
from importlib import import_module

import numpy as np
import pytest
import torch

import cutone
from homes import Bare, assert_same, fetch, jax_array, picture, tensor

# With the default type of their tones, and that of their ranges. NumPy has no bfloat16 of its own.
TYPES = {
    "uint8": ("uint8", "float32"),
    "int8": ("uint8", "float32"),
    "uint16": ("uint16", "float32"),
    "int16": ("uint16", "float32"),
    "uint32": ("uint16", "float64"),
    "int32": ("uint16", "float64"),
    "int64": ("uint16", "float64"),
    "float16": ("float16", "float32"),
    "float32": ("float32", "float32"),
    "float64": ("float64", "float64"),
}
# Wide types lie where float32 could not tell their samples apart.
OFFSETS = {"int8": -100, "int16": -30_000, "uint32": 2**32 - 300, "int32": -(2**31), "int64": 2**50, "float64": 1e12}
GRAY = picture(40, 50)
HALVES = {
    "stretch": lambda a, **o: cutone.stretch(a, 2, 98, **o),
    "clahe_continuous": cutone.clahe_continuous,
    "equalize": cutone.equalize_hist,
    "match": lambda a, **o: cutone.match_histogram(a, a[:9], **o),
    "percentiles": lambda a, **o: cutone.percentiles(a, [5, 50], **o),
    "add": lambda a, **o: cutone.add(a, a, **o),
    "divide": lambda a, **o: cutone.divide(a, 3, **o),
}


def shifted(dtype):
    return (GRAY.astype("int64") + OFFSETS.get(dtype, 0)).astype(dtype)


@pytest.mark.parametrize("dtype", TYPES)
def test_measures_are_those_of_numpy(dtype, home):
    image, options = shifted(dtype), home.options
    given, exact, lowest = home.put(image), image.astype("float64"), OFFSETS.get(dtype, 0)
    expected = np.percentile(image, [0, 2.5, 50, 100], method="inverted_cdf")
    assert_same(cutone.percentiles(given, [0, 2.5, 50, 100], **options), expected)
    assert_same(cutone.tone_range(given, **options), expected[[0, -1]].astype(TYPES[dtype][1]))
    summary = [exact.size, exact.min(), exact.max(), exact.sum(), exact.mean()]
    np.testing.assert_allclose(fetch(cutone.statistics(given, **options))[:5], summary, rtol=1e-9)
    counts = np.histogram(GRAY, 8, (60.25, 188.25))[0].astype("int32")
    assert_same(cutone.hist_even(given, 8, lowest + 60.25, lowest + 188.25, **options), counts)
    assert_same(cutone.hist_range(given, lowest + np.linspace(60.25, 188.25, 9), **options), counts)
    level = cutone.otsu_threshold(given, **options)
    assert fetch(level).dtype == dtype
    assert abs(float(fetch(level)) - lowest - float(cutone.otsu_threshold(GRAY))) <= 1
    assert_same(cutone.threshold(given, level, **options), np.uint8(255) * (image > fetch(level)))


@pytest.mark.parametrize("dtype", TYPES)
def test_tones_depend_on_the_values_and_not_on_their_type(dtype, home):
    given, options, lowest = home.put(shifted(dtype)), home.options, OFFSETS.get(dtype, 0)
    tones = np.dtype(TYPES[dtype][0])
    top = 1 if tones.kind == "f" else np.iinfo(tones).max
    for function, settings, slack in [
        (cutone.stretch, lambda _: {}, 0.003),
        (cutone.stretch, lambda lowest: {"range": (lowest + 60, lowest + 180)}, 0.003),
        (cutone.clahe_continuous, lambda lowest: {"range": (lowest, lowest + 256)}, 0.003),
        (cutone.clahe_continuous, lambda _: {}, 0.01),
    ]:
        found = fetch(function(given, **settings(lowest), **options))
        assert found.dtype == tones
        np.testing.assert_allclose(found / top, function(GRAY, dtype="float32", **settings(0)), atol=slack)
    found = fetch(cutone.equalize_hist(given, **options))
    assert found.dtype == tones
    np.testing.assert_allclose(found / top, cutone.equalize_hist(GRAY) / 255, atol=0.03)
    matched = fetch(cutone.match_histogram(home.put(GRAY.astype("float32")), given, **options))
    assert matched.dtype == dtype
    np.testing.assert_allclose(matched.astype("float64") - lowest, GRAY, atol=1)


@pytest.mark.parametrize("dtype", TYPES)
def test_samples_are_converted_and_moved(dtype, home):
    small, image, options = GRAY // 2, shifted(dtype), home.options
    for spelling in (dtype, np.dtype(dtype), np.dtype(dtype).type, getattr(torch, dtype)):
        assert_same(cutone.convert_scale(home.put(small), dtype=spelling, **options), small.astype(dtype))
    assert_same(cutone.copy(home.put(image), **options), image)
    assert_same(cutone.merge([home.put(image)] * 2, **options), np.dstack([image] * 2))
    table = image.ravel()[:256]
    assert_same(cutone.look_up(home.put(GRAY), home.put(table), **options), table[GRAY])
    assert_same(np.from_dlpack(cutone.copy(Bare(image))), image)


@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_signed_samples_are_counted_and_looked_up_in_order(dtype, home):
    image, limits = shifted(dtype), np.iinfo(dtype)
    places = image.astype(int) - limits.min
    counts = np.bincount(places.ravel(), minlength=2**limits.bits).astype("int32")
    assert_same(cutone.calc_hist(home.put(image), **home.options), counts)
    assert_same(cutone.look_up(home.put(image), home.put(counts), **home.options), counts[places])


@pytest.mark.parametrize("name", HALVES)
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_half_is_its_float32_rounded(name, dtype, device):
    image = (tensor(GRAY, device) / 7).to(dtype)
    found, expected = HALVES[name](image), HALVES[name](image.float()).to(dtype)
    assert found.dtype == dtype
    assert torch.equal(found, expected)


def test_bfloat16_as_a_result(device):
    image = tensor(picture(20, 30, 3), device)
    for spelling in ("bfloat16", torch.bfloat16):
        planes = cutone.to_planar(image, scale=1 / 255, dtype=spelling)
        assert torch.equal(planes, cutone.to_planar(image, scale=1 / 255).bfloat16())
    with pytest.raises(ValueError, match="requires gradients"):
        cutone.stretch(planes.requires_grad_(), layout="CHW")


def test_numpy_says_what_it_needs_for_bfloat16():
    program = "import cutone, numpy; cutone.stretch(numpy.eye(3), dtype='bfloat16')"
    error = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr.splitlines()[-1]
    assert error.startswith("TypeError")
    assert "ml_dtypes" in error


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", ["uint32", "int64", "float16", "bfloat16"])
def test_a_result_in_the_memory_of_cutone_names_its_type(dtype):
    found = torch.from_dlpack(cutone.convert_scale(Bare(tensor(GRAY, "cuda")), dtype=dtype)).cpu()
    assert found.dtype == getattr(torch, dtype)
    assert found.tolist() == GRAY.tolist()


# JAX, which brings `ml_dtypes`, is installed only beside a GPU.
@pytest.mark.gpu
@pytest.mark.parametrize("platform", ["cpu", "gpu"])
def test_bfloat16_of_jax_and_numpy(platform):
    image = GRAY.astype(import_module("ml_dtypes").bfloat16)
    expected = cutone.stretch(GRAY, dtype="float32").astype(image.dtype)
    assert_same(fetch(cutone.stretch(jax_array(image, platform))).view("uint16"), expected.view("uint16"))
    if np.lib.NumpyVersion(np.__version__) >= "2.5.0":
        assert_same(cutone.stretch(image).view("uint16"), expected.view("uint16"))
    else:
        with pytest.raises(TypeError, match=r"version 2\.5"):
            cutone.stretch(image)


@pytest.mark.gpu
@pytest.mark.parametrize("platform", ["cpu", "gpu"])
def test_jax_without_x64_narrows_nothing(platform):
    image = shifted("uint32")
    with import_module("jax").enable_x64(False):
        given = jax_array(image, platform)
        ends, wide = cutone.tone_range(given), cutone.convert_scale(given, dtype="int64")
        assert_same(ends, np.float64([image.min(), image.max()]))
        assert_same(wide, image.astype("int64"))
        assert_same(cutone.stretch(wide, range=ends), cutone.stretch(image))


def test_a_number_that_float64_would_round_is_not_taken_for_bits(home):
    image = home.put(np.full((2, 3), -1, "int64"))
    assert_same(cutone.bitwise_and(image, 2**62, **home.options), np.full((2, 3), 2**62))
    for call in (cutone.bitwise_and, cutone.bitwise_or, cutone.bitwise_xor, cutone.fill):
        for number in (2**62 + 1, [np.int64(2**62 + 1)]):
            with pytest.raises(ValueError, match="53 bits"):
                call(image, number, **home.options)


def test_levels_meet_floats_as_they_were_written(home):
    for dtype in ("float32", "float64"):
        image = home.put(np.array([[0.1, 0.7, 0.9]], dtype))
        assert fetch(cutone.hist_range(image, [0.1, 0.7, 0.9, 1], **home.options)).tolist() == [1, 1, 1]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_pictures_with_little_or_nothing_in_them(dtype, home):
    tiny = {"float32": 1e-40, "float64": 1e-60}[dtype]
    found = cutone.stretch(home.put((GRAY * tiny).astype(dtype)), **home.options)
    np.testing.assert_allclose(fetch(found), cutone.stretch(GRAY, dtype=dtype), atol=1e-5)
    blank = home.put(np.full((20, 30), np.nan, dtype))
    for function in (cutone.stretch, cutone.clahe_continuous, cutone.equalize_hist):
        assert np.isnan(fetch(function(blank, **home.options))).all()
    endless = home.put(np.array([[-np.inf, 2, 3, 4, np.inf]], dtype))
    assert fetch(cutone.stretch(endless, **home.options)).tolist() == [[0, 0, 0.5, 1, 1]]


def test_a_stretch_to_other_ends(home):
    image, options = home.put(np.uint8([[10, 20, 30, 40]])), home.options
    for settings in ({}, {"range": (10, 40)}):
        assert_same(cutone.stretch(image, to=(16, 235), **settings, **options), np.uint8([[16, 89, 162, 235]]))
        assert_same(cutone.stretch(image, to=(255, 0), **settings, **options), np.uint8([[255, 170, 85, 0]]))
    for settings in ({"low": 50, "high": 75}, {"range": (20, 30)}):
        found = cutone.stretch(image, clip=False, dtype="float32", **settings, **options)
        assert_same(found, np.float32([[-1, 0, 1, 2]]))


@pytest.mark.parametrize("channels", [2, 6])
def test_percentiles_for_each_channel(channels, home):
    stains, low = picture(channels, 30, 40, dtype="uint16"), np.arange(channels) * 5
    options = {"layout": "CHW", **home.options}
    for function in (cutone.stretch, cutone.tone_range):
        for high in (90, (100 - low).tolist()):
            expected = list(map(function, stains, low, np.broadcast_to(high, channels)))
            assert_same(function(home.put(stains), low, high, **options), np.stack(expected))
    with pytest.raises(ValueError, match="share a range"):
        cutone.stretch(home.put(stains), low, 99, joint_channels=True, **options)
