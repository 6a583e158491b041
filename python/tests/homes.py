"""The kinds of array that the tests run on, and pictures to put in them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

import numpy as np
from PIL import Image


@dataclass
class Home:
    name: str
    put: Callable
    needs_gpu: bool = False
    options: dict = field(default_factory=dict)
    is_writable: bool = True


class Bare:
    """An array that offers nothing but DLPack, as it was before capsules had a version."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def tensor(array, device="cpu"):
    return import_module("torch").from_numpy(array.copy()).to(device)


def jax_array(array, platform):
    jax = import_module("jax")
    return jax.device_put(array.copy(), jax.devices(platform)[0])


HOMES = [
    Home("numpy", np.copy),
    Home("torch", tensor),
    Home("numpy-cuda", np.copy, True, {"device": "cuda"}),
    Home("torch-cuda", lambda array: tensor(array, "cuda"), True),
    Home("cupy", lambda array: import_module("cupy").array(array), True),
    Home("jax", lambda array: jax_array(array, "gpu"), True, is_writable=False),
    # It needs no GPU, but JAX is installed only beside one.
    Home("jax-cpu", lambda array: jax_array(array, "cpu"), True, is_writable=False),
]


def photo(name):
    with Image.open(Path(__file__).parents[2] / "examples/images" / name) as image:
        return np.array(image)


def fetch(array):
    return array.cpu().numpy() if hasattr(array, "cpu") else array.get() if hasattr(array, "get") else np.asarray(array)


def assert_same(found, expected, note=""):
    np.testing.assert_array_equal(fetch(found), fetch(expected), err_msg=str(note), strict=True)


def picture(*shape, dtype="uint8", seed=0):
    """Dull noise on a ramp, so that every operation changes it."""
    top = 255 if dtype == "uint8" else 4000
    ramp = np.linspace(0, 0.3, int(np.prod(shape))).reshape(shape)
    return ((0.2 + ramp + 0.3 * np.random.default_rng(seed).random(shape) ** 2) * top).astype(dtype)
