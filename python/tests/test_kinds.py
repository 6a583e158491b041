"""Arrays that are neither NumPy's own nor a GPU framework's, and the types that JAX narrows."""

from importlib import import_module

import numpy as np
import pytest
from PIL import Image

import cutone
from homes import assert_same, jax_array, picture

GRAY, RGB, WIDE = picture(20, 30), picture(20, 30, 3), picture(20, 30, dtype="uint16")


class Viewable:
    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


class Computed(Viewable):
    def __array__(self, dtype=None, copy=None):
        if copy is False:
            raise ValueError("there is nothing to view")
        return self.array.copy()


@pytest.mark.parametrize(
    ("given", "samples"),
    [
        (Image.fromarray(GRAY), GRAY),
        (Image.fromarray(RGB), RGB),
        (Image.frombytes("I;16B", (30, 20), WIDE.astype(">u2").tobytes()), WIDE),
        (Viewable(RGB), RGB),
        (Computed(WIDE), WIDE),
        (memoryview(GRAY), GRAY),
    ],
)
def test_what_numpy_can_view_gives_a_numpy_array(given, samples, device):
    found = cutone.equalize_hist(given, device=device)
    assert type(found) is np.ndarray
    assert_same(found, cutone.equalize_hist(samples))
    assert_same(cutone.absdiff(samples, given, device=device), samples * 0)


def test_a_pil_image_as_a_mask_and_in_a_list():
    assert_same(cutone.clahe(RGB, mask=Image.fromarray(GRAY > 100)), cutone.clahe(RGB, mask=GRAY > 100))
    assert_same(cutone.clahe([Image.fromarray(RGB)] * 2)[1], cutone.clahe(RGB))


@pytest.mark.parametrize(("mode", "wanted"), [("P", "RGB"), ("PA", "RGBA")])
def test_a_palette_is_refused_with_the_call_that_converts_it(mode, wanted):
    with pytest.raises(TypeError, match=rf'palette.*convert\("{wanted}"\)'):
        cutone.clahe(Image.new(mode, (30, 20)))


def test_an_out_is_written_or_refused():
    out = Viewable(np.zeros_like(GRAY))
    assert cutone.bitwise_not(GRAY, out=out) is out
    assert_same(out.array, ~GRAY)
    for lost in (Image.fromarray(GRAY), Computed(GRAY)):
        with pytest.raises(ValueError, match=r"`out` is (read-only|a Computed)"):
            cutone.bitwise_not(GRAY, out=lost)


def test_a_variable_of_xarray_is_refused():
    with pytest.raises(TypeError, match=r"xarray Variable.*DataArray"):
        cutone.clahe(import_module("xarray").Variable(("y", "x"), GRAY))


# JAX is installed only beside a GPU.
@pytest.mark.gpu
@pytest.mark.parametrize("platform", ["cpu", "gpu"])
def test_jax_without_x64_gets_exact_counts(platform):
    with import_module("jax").enable_x64(False):
        found = cutone.statistics(jax_array(np.ones((4099, 4099), "uint8"), platform))
        assert found.tolist()[0] == float(found[0]) == 4099 * 4099


@pytest.mark.gpu
def test_jax_cannot_trace_a_function():
    with pytest.raises(TypeError, match="outside `jit`"):
        import_module("jax").jit(cutone.clahe)(jax_array(GRAY, "cpu"))
