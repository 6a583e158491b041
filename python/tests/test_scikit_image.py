"""Floats against scikit-image, within the differences that docs/numerical-rules.md states."""

from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage import exposure, filters

import cutone

NAMES = ["camera", "cell", "coffee"]
pytestmark = [
    pytest.mark.parametrize("dtype", ["float32", "float64"]),
    pytest.mark.parametrize("kind", ["8-bit", "dithered"]),
]

# The largest and the mean difference, on the scale from 0 to 1.
EQUALIZED = {
    ("8-bit", 256): (0.044, 0.022),
    ("8-bit", 4096): (0.04, 0.022),
    ("dithered", 256): (0.04, 0.024),
    ("dithered", 4096): (0.0026, 0.0015),
}
MATCHED = {"8-bit": (0.19, 0.031), "dithered": (0.006, 3e-5)}


def sample(name, kind, dtype):
    with Image.open(Path(__file__).parents[2] / f"examples/images/{name}.png") as file:
        levels = np.asarray(file.convert("L"), "float64")
    if kind == "dithered":
        levels = levels + np.random.default_rng(0).uniform(-0.5, 0.5, levels.shape)
    return (levels / 255).astype(dtype)


def assert_near(found, theirs, dtype, limits):
    assert (found.dtype, found.shape) == (dtype, theirs.shape)
    difference = abs(found.astype("float64") - theirs)
    assert difference.max() <= limits[0]
    assert difference.mean() <= limits[1]


@pytest.mark.parametrize("bins", [256, 4096])
@pytest.mark.parametrize("name", NAMES)
def test_equalizing(name, bins, kind, dtype, device):
    image = sample(name, kind, dtype)
    found = cutone.equalize_hist(image, device=device)
    assert_near(found, exposure.equalize_hist(image, nbins=bins), dtype, EQUALIZED[kind, bins])


@pytest.mark.parametrize("names", list(permutations(NAMES, 2)), ids="-to-".join)
def test_matching(names, kind, dtype, device):
    image, reference = (sample(name, kind, dtype) for name in names)
    found = cutone.match_histogram(image, reference, device=device)
    assert_near(found, exposure.match_histograms(image, reference), dtype, MATCHED[kind])


@pytest.mark.parametrize("name", NAMES)
def test_otsu(name, kind, dtype, device):
    image = sample(name, kind, dtype)
    level = cutone.otsu_threshold(image, device=device)
    assert level.dtype == dtype
    assert abs(level.item() - float(filters.threshold_otsu(image))) <= np.finfo(dtype).eps
