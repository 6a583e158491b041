"""`adjust` beside torchvision, and on each kind of array."""

import dask.array
import numpy as np
import pytest
import torch
import xarray
from torchvision.transforms.v2 import functional

import cutone
from cutone import Step
from homes import assert_same, fetch, photo, picture

COFFEE = photo("coffee.png").transpose(2, 0, 1)[:, 100:260, 150:351].copy()
REFERENCES = {
    "none": lambda image, _: image,
    "brightness": functional.adjust_brightness,
    "contrast": functional.adjust_contrast,
    "saturation": functional.adjust_saturation,
    "hue": functional.adjust_hue,
    "gamma": functional.adjust_gamma,
    "invert": lambda image, _: functional.invert(image),
    "grayscale": lambda image, _: functional.rgb_to_grayscale(image, len(image)),
    "solarize": functional.solarize,
    "posterize": lambda image, bits: functional.posterize(image, int(bits)),
    "autocontrast": lambda image, _: functional.autocontrast(image),
    "equalize": lambda image, _: functional.equalize(image),
}
CHAIN, AMOUNTS = ["gamma", "contrast", "hue", "equalize"], [0.75, 1.25, 0.125, 0]


def drawn_amount(random, step, top):
    ends = {"hue": (-0.5, 0.5), "solarize": (0, top), "gamma": (0, 4)}.get(step, (0, 2))
    return int(random.integers(9)) if step == "posterize" else float(random.uniform(*ends))


def drawn_rows(pictures, seed=0):
    random = np.random.default_rng(seed)
    steps = random.integers(0, len(Step), (pictures, 4))
    amounts = [[drawn_amount(random, Step(step).name.lower(), 255) for step in row] for row in steps]
    return steps, np.array(amounts, "float32")


def test_the_steps_have_the_native_numbers():
    assert [step.name.lower() for step in Step] == list(REFERENCES)
    for step in Step:
        amount = 0.25 if step == Step.HUE else 2
        expected = cutone.adjust(COFFEE, step.name.lower(), amount, layout="CHW")
        assert_same(cutone.adjust(COFFEE, np.array([step]), [amount], layout="CHW"), expected)
        assert_same(cutone.adjust(COFFEE, [step], [amount], layout="CHW"), expected)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("step", REFERENCES)
def test_a_step_beside_torchvision(step, channels, device):
    random, differing = np.random.default_rng(1), []
    for draw in range(20):
        pixels = random.integers(0, 256, COFFEE.shape, "uint8") if draw % 2 else COFFEE // (1 + draw % 3)
        whole = torch.from_numpy(pixels[:channels])
        for image, top in [
            (whole, 255),
            ((whole + torch.rand(whole.shape, generator=torch.manual_seed(draw))) / 256, 1),
        ]:
            amount = drawn_amount(random, step, top)
            found = cutone.adjust(image.to(device), [step], [amount], layout="CHW").cpu()
            errors = (found.double() - REFERENCES[step](image, amount).double()).abs()
            assert errors.max() <= (1 if top == 255 else 1e-5), (amount, top)
            differing += [errors.mean()] * (top == 255)
    assert np.mean(differing) < 1e-3


@pytest.mark.parametrize("step", [name for name in REFERENCES if name != "equalize"])
def test_16_bits_follow_the_floats(step):
    deep = COFFEE.astype("uint16") * 256 + picture(*COFFEE.shape)
    amounts = {"hue": [0.3] * 2, "solarize": [30_000.5, 30_000.5 / 65_535], "posterize": [3] * 2}.get(step, [1.3] * 2)
    expected = REFERENCES[step](torch.from_numpy(deep / 65_535), amounts[1]).numpy() * (65_535 + (step == "posterize"))
    np.testing.assert_allclose(cutone.adjust(deep, step, amounts[0], layout="CHW"), expected, atol=2)


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_neutral_amounts_change_no_integer(dtype):
    image = np.random.default_rng(0).integers(0, np.iinfo(dtype).max, (500, 500, 3), dtype, endpoint=True)
    assert_same(cutone.adjust(image, ["gamma", "hue", "saturation", "contrast", "brightness"], [1, 0, 1, 1, 1]), image)


@pytest.mark.parametrize("layout", ["NCHW", "NHWC", "CNHW"])
def test_each_picture_has_its_own_chain(home, layout):
    batch, (steps, amounts) = picture(9, 3, 21, 35), drawn_rows(9)
    each = zip(batch, steps.tolist(), amounts.tolist(), strict=True)
    expected = np.stack([cutone.adjust(*arguments, layout="CHW") for arguments in each])
    order = ["NCHW".index(axis) for axis in layout]
    images = home.put(batch.transpose(order).copy())
    for put in (home.put, np.copy):
        found = cutone.adjust(images, put(steps), put(amounts), layout=layout, **home.options)
        assert_same(found, expected.transpose(order))


def test_nested_lists_have_a_row_for_each_picture():
    batch = picture(2, 9, 9, 3)
    expected = np.stack([batch[0] & 0xE0, cutone.add(batch[1], batch[1])])
    assert_same(cutone.adjust(batch, [["posterize"], [Step.BRIGHTNESS]], [[3], [2]]), expected)


def test_a_normalised_result(home):
    batch, mean, deviation = picture(2, 3, 20, 30), [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
    tones = cutone.adjust(batch, CHAIN, AMOUNTS, layout="NCHW") / 255
    expected = (tones - np.reshape(mean, (3, 1, 1))) / np.reshape(deviation, (3, 1, 1))
    for dtype, slack in [(None, 1e-6), ("float16", 1e-3)]:
        settings = {"dtype": dtype, "mean": mean, "deviation": deviation, "layout": "NCHW", **home.options}
        found = fetch(cutone.adjust(home.put(batch), CHAIN, AMOUNTS, **settings))
        assert found.dtype == (dtype or "float32")
        np.testing.assert_allclose(found, expected, atol=slack)


def test_alpha_and_bands():
    rgba, bands = picture(20, 30, 4), picture(13, 20, 30, dtype="uint16")
    assert_same(
        cutone.adjust(rgba, CHAIN, AMOUNTS), np.dstack([cutone.adjust(rgba[..., :3], CHAIN, AMOUNTS), rgba[..., 3]])
    )
    assert_same(cutone.adjust(rgba, "invert", keep_alpha=False), ~rgba)
    expected = np.stack([cutone.adjust(band, ["autocontrast", "gamma"], [0, 2]) for band in bands])
    assert_same(cutone.adjust(bands, ["autocontrast", "gamma"], [0, 2], layout="CHW"), expected)
    assert cutone.adjust(rgba[None][:0], np.zeros((0, 2), int), np.zeros((0, 2))).shape == (0, 20, 30, 4)


@pytest.mark.parametrize("step", ["contrast", "autocontrast", "equalize"])
def test_no_data_is_not_measured(step):
    image = (picture(40, 50, 3) / 255).astype("float32")
    expected, dirty = cutone.adjust(image[:30], step, 0.5), image.copy()
    dirty[30:] = np.nan
    found = cutone.adjust(dirty, step, 0.5)
    assert_same(found[:30], expected)
    assert np.isnan(found[30:]).all()
    dirty[30:] = -9999
    masked = cutone.adjust(np.ma.masked_less(dirty, 0), step, 0.5)
    assert_same(masked.data[:30], expected)
    assert_same(masked.mask, dirty < 0)
    labelled = cutone.adjust(xarray.DataArray(dirty, dims=["y", "x", "band"], attrs={"nodata": -9999}), step, 0.5)
    assert_same(labelled.values, found)


@pytest.mark.parametrize("bands", [3, 4, 6])
@pytest.mark.parametrize("steps", ["autocontrast", np.array([Step.AUTOCONTRAST])])
def test_no_data_stays_in_its_band_unless_colours_may_mix(bands, steps):
    image = picture(bands, 9, 11) // 16
    scene = xarray.DataArray(image, dims=["band", "y", "x"], attrs={"nodata": 0})
    whole, masked = cutone.adjust(scene, steps), cutone.adjust(np.ma.masked_equal(image, 0), steps, layout="CHW")
    is_mixed = bands == 3 and not isinstance(steps, str)
    assert_same(whole.values == 0, np.broadcast_to((image == 0).any(0) if is_mixed else image == 0, image.shape))
    assert bands == 4 or (masked.mask == (whole.values == 0)).all()
    for chunk in (1, 3):
        assert_same(cutone.adjust(scene.chunk(band=chunk, y=5), steps).values, whole.values)


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("layout", ["HWC", "CHW"])
def test_a_mask_for_each_colour(channels, layout, device):
    planes, steps = picture(channels, 19, 23), ["equalize", "invert"]
    image, expected = planes, planes.copy()
    expected[:3] = [cutone.adjust(plane, steps, mask=plane > 99) for plane in planes[:3]]
    if layout == "HWC":
        image, expected = image.transpose(1, 2, 0).copy(), expected.transpose(1, 2, 0)
    assert_same(cutone.adjust(image, steps, mask=image > 99, layout=layout, device=device), expected)


def test_three_of_many_bands_are_no_colour():
    chunked = dask.array.from_array(picture(6, 4, 5), (3, 4, 5))
    with pytest.raises(ValueError, match="hue"):
        cutone.adjust(chunked, np.array([Step.HUE]), [0.2], layout="CHW").compute()


@pytest.mark.parametrize("chunks", [(2, 1, 10, 20), (1, 3, 21, 35)])
def test_chunks_give_the_bytes_of_the_whole(chunks):
    batch, (steps, amounts) = picture(5, 3, 21, 35), drawn_rows(5)
    chunked = dask.array.from_array(batch, chunks)
    for arguments in [
        (CHAIN, AMOUNTS),
        (["hue", "gamma"], [0.2, 2]),
        (steps, amounts),
        (["hue"], amounts[:, :1] / 600),
    ]:
        found = cutone.adjust(chunked, *arguments, layout="NCHW").compute(scheduler="synchronous")
        assert_same(found, cutone.adjust(batch, *arguments, layout="NCHW"))


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ((["sharpness"], [1]), "'sharpness', but each must be one of"),
        (([["blur"]], [1]), "'blur', but each must be one of"),
        (([12], [1]), "has 12"),
        ((["hue"], [0.7]), "`hue` is 0.7"),
        ((["invert", "gamma"],), "`gamma` is NaN or missing"),
        ((["gamma"] * 9, [1] * 9), "steps: 9"),
        ((["gamma"], [1, 2]), "expected 1, found 2"),
        ((np.array([[40]]), [1]), "40 is not the number of a step"),
        ((["posterize"], np.array([[2.5]], "float32")), "`posterize` is 2.5"),
        ((np.ones((2, 1), int), [1]), "array of steps"),
    ],
)
def test_bad_settings_write_nothing(arguments, phrase, device):
    image = torch.ones(4, 5, 3, dtype=torch.uint8, device=device)
    with pytest.raises(ValueError, match=phrase):
        cutone.adjust(image, *arguments, out=image)
    assert (image == 1).all()


def test_colour_needs_its_channels():
    with pytest.raises(ValueError, match="`hue` needs gray or RGB, but the source has 2 channels"):
        cutone.adjust(picture(4, 5, 2), "hue", 0.1)
