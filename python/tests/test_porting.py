"""The differences from scikit-image, kornia and torchvision that docs/porting.md states, in levels of 255."""

import kornia.enhance
import numpy as np
import pytest
import torch
from skimage import exposure
from torchvision.transforms.v2 import functional

import cutone
from homes import photo

COFFEE = photo("coffee.png")
# Their sides are multiples of 16, which kornia's tiles need.
GRAYS = [
    gray[: len(gray) // 16 * 16, : gray.shape[1] // 16 * 16]
    for gray in (photo("camera.png"), photo("cell.png"), cutone.convert_color(COFFEE, "rgb", "gray"))
]


def on_floats(function, *arguments, **settings):
    return lambda image: 255 * function(image / 255, *arguments, **settings)


def on_tensors(function, *arguments):
    def call(image):
        tensor = torch.from_numpy(np.atleast_3d(image) / np.float32(255)).permute(2, 0, 1)[None]
        return 255 * function(tensor, *arguments)[0].permute(1, 2, 0).squeeze(2).numpy()

    return call


def on_bytes(function):
    return lambda image: function(torch.from_numpy(image // 2 + 9)[None]).numpy()


def step(name, amount):
    return on_floats(cutone.adjust, name, amount)


# Theirs, ours, and the largest and the mean difference.
OF_GRAYS = {
    "equalize_adapthist": (
        exposure.equalize_adapthist,
        lambda gray: cutone.clahe_continuous(gray / 255, 2.56),
        19,
        3.8,
    ),
    "rescale_intensity": (
        lambda gray: exposure.rescale_intensity(gray, tuple(np.percentile(gray, (2, 98)))),
        lambda gray: cutone.stretch(gray, 2, 98),
        1,
        0.47,
    ),
    "adjust_gamma": (
        lambda gray: exposure.adjust_gamma(gray, 0.7),
        lambda gray: cutone.adjust(gray, "gamma", 0.7),
        1,
        0.25,
    ),
    "equalize_clahe of bytes": (
        on_tensors(kornia.enhance.equalize_clahe, 2.0),
        lambda gray: cutone.clahe(gray, 2),
        1.8,
        0.34,
    ),
    "equalize_clahe": (on_tensors(kornia.enhance.equalize_clahe, 2.0), on_tensors(cutone.torch.CLAHE(2.0)), 6.5, 2.2),
    "equalize": (on_tensors(kornia.enhance.equalize), on_tensors(cutone.torch.Equalize()), 0.001, 0.001),
    "normalize_min_max": (on_tensors(kornia.enhance.normalize_min_max), on_floats(cutone.stretch), 0.001, 0.001),
    "gamma": (on_tensors(kornia.enhance.adjust_gamma, 0.7), step("gamma", 0.7), 0.001, 0.001),
    "autocontrast": (on_bytes(functional.autocontrast), on_bytes(cutone.torch.AutoContrast()), 1, 0.65),
}
OF_COLOURS = {
    "brightness": (kornia.enhance.adjust_brightness_accumulative, 1.3, 1.3),
    "contrast": (kornia.enhance.adjust_contrast_with_mean_subtraction, 1.3, 1.3),
    "saturation": (kornia.enhance.adjust_saturation_with_gray_subtraction, 1.3, 1.3),
    "hue": (kornia.enhance.adjust_hue, 0.2 * np.pi, 0.1),
}


@pytest.mark.parametrize("name", OF_GRAYS)
def test_gray(name):
    theirs, ours, largest, mean = OF_GRAYS[name]
    for gray in GRAYS:
        difference = abs(theirs(gray).astype("float64") - ours(gray)) * (255 if name == "equalize_adapthist" else 1)
        assert difference.max() <= largest
        assert difference.mean() <= mean


@pytest.mark.parametrize("name", OF_COLOURS)
def test_the_steps_of_kornias_jitter(name):
    function, their_amount, amount = OF_COLOURS[name]
    np.testing.assert_allclose(step(name, amount)(COFFEE), on_tensors(function, their_amount)(COFFEE), atol=0.01)
