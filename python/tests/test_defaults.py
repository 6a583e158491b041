"""Real data gives the right picture with no setting."""

import cv2
import numpy as np
import pytest

import cutone
from homes import assert_same, fetch, photo, picture, tensor

CAMERA, COFFEE = photo("camera.png"), photo("coffee.png")


def shown(image, home, **settings):
    return fetch(cutone.clahe_continuous(home.put(image), dtype="uint8", **settings, **home.options)).astype(int)


def thermal(*shape, seed=0):
    """A smooth scene near 7,000, with a sensor's noise."""
    rows, columns = np.indices(shape[-2:]) / shape[-1]
    scene = 7000 + 150 * np.sin(5 * columns) * np.cos(4 * rows)
    return (scene + np.random.default_rng(seed).normal(0, 4, shape)).astype("uint16")


def hue_shift(before, after):
    """The mean angle in degrees, over the pixels that have some colour."""
    before, after = (cv2.cvtColor(np.float32(rgb), cv2.COLOR_RGB2Lab)[..., 1:] @ [1, 1j] for rgb in (before, after))
    return abs(np.angle(after * before.conj(), deg=True))[abs(before) > 10].mean()


def test_one_hot_pixel_leaves_a_photograph_as_it_is(home):
    clean, hot = CAMERA.astype("uint16"), CAMERA.astype("uint16")
    hot[100, 100] = 65_535
    difference = abs(shown(hot, home) - shown(clean, home))
    difference[100, 100] = 0
    assert difference.max() <= 1


@pytest.mark.parametrize("width", [80, 160, 640])
@pytest.mark.parametrize("flaw", ["pixels", "column", "columns", "no-data"])
def test_stuck_samples_change_the_rest_little(flaw, width, home):
    clean = thermal(width * 3 // 4, width).astype("int16" if flaw == "no-data" else "uint16")
    flawed = clean.copy()
    if flaw == "pixels":
        flawed[[5, 20, 40], [9, 30, 70]] = 65_535, 0, 65_535
    elif flaw == "no-data":
        flawed[:, 0] = flawed[-1] = -9999
    else:
        flawed[:, 33] = 65_535
        if flaw == "columns":
            flawed[:, 61] = 0
    found, is_sound = shown(flawed, home), flawed == clean
    assert abs(found - shown(clean, home))[is_sound].mean() < 3
    assert len(np.unique(found[is_sound])) > 200


@pytest.mark.parametrize("width", [80, 640])
def test_a_small_warm_object_keeps_its_levels(width, home):
    scene, side = thermal(width * 3 // 4, width), width // 80 + 3
    scene[20 : 20 + side, 30 : 30 + side] = np.linspace(8000, 12_000, side * side).reshape(side, side)
    found = shown(scene, home)
    assert_same(found, shown(scene, home, range=(scene.min(), scene.max())))
    assert len(np.unique(found[scene >= 8000])) > side * side * 0.8


def test_a_dozen_cells_keep_their_levels(home):
    random, (rows, columns) = np.random.default_rng(0), np.indices((512, 512))
    field = random.normal(100, 3, rows.shape)
    for y, x, peak in random.uniform([20, 20, 500], [490, 490, 4000], (12, 3)):
        field += peak * np.exp(-((rows - y) ** 2 + (columns - x) ** 2) / 18)
    field = field.astype("uint16")
    assert_same(shown(field, home), shown(field, home, range=(field.min(), field.max())))


def test_a_stretch_keeps_its_extremes(home):
    image = thermal(60, 80)
    image[5, 5] = 65_535
    assert fetch(cutone.tone_range(home.put(image), **home.options)).tolist() == [image.min(), 65_535]


@pytest.mark.parametrize("odd", ["constant", "masked", "wild"])
def test_one_odd_frame_leaves_no_trace_in_a_video(odd, home):
    frames, everything = thermal(12, 60, 80), np.ones((60, 80), bool)
    intruder = {"constant": frames[0] * 0 + 9000, "masked": frames[0], "wild": frames[0] * 2 + 16_000}[odd]
    steady, disturbed = cutone.ClaheVideo(), cutone.ClaheVideo()
    for index, frame in enumerate(frames):
        if index == 4:
            mask = home.put(everything & (odd != "masked"))
            cutone.clahe_video(home.put(intruder), disturbed, mask=mask, **home.options)
        found = cutone.clahe_video(home.put(frame), disturbed, **home.options)
        assert_same(found, cutone.clahe_video(frame, steady), index)


def test_a_video_follows_a_lasting_change(home):
    video = cutone.ClaheVideo(smoothing=0.5)
    frames = np.concatenate([thermal(2, 60, 80), thermal(30, 60, 80) + 20_000])
    found = fetch(cutone.clahe_video(home.put(frames), video, dtype="uint8", layout="NHW", **home.options))
    assert abs(found[-1] - shown(frames[-1], home)).mean() < 3


def in_stages(image, **settings):
    options = {name: settings.pop(name) for name in ["device"] if name in settings}
    scene = cutone.Scene(image.shape, image.dtype, 2, **settings)
    tables = cutone.tile_tables(cutone.count_tiles(image, (0, 0), scene, **options), **options)
    return cutone.apply_tiles(image, (0, 0), tables, **options)


TONES = {
    "clahe": lambda a, **o: cutone.clahe(a, 2, **o),
    "clahe_list": lambda a, **o: cutone.clahe([a, a[:9]], 2, **o)[0],
    "continuous": cutone.clahe_continuous,
    "video": lambda a, **o: cutone.clahe_video(a, cutone.ClaheVideo(), **o),
    "video_settings": lambda a, keep_alpha=None, **o: cutone.clahe_video(
        a, cutone.ClaheVideo(keep_alpha=keep_alpha), **o
    ),
    "stages": in_stages,
    "equalize": cutone.equalize_hist,
    "stretch": cutone.stretch,
    "stretch_over": lambda a, **o: cutone.stretch(a, range=(60, 200), **o),
    "match": lambda a, **o: cutone.match_histogram(a, a[:9], **o),
}


@pytest.mark.parametrize("name", TONES)
def test_four_channels_of_uint8_have_alpha_and_others_are_bands(name, home):
    function, rgba = TONES[name], picture(32, 40, 4)
    rgba[..., 3] = np.where(np.indices((32, 40))[0] < 16, 128, 255)
    for image, keep_alpha, has_alpha in [
        (rgba, None, True),
        (rgba, False, False),
        (rgba.astype("uint16"), None, False),
        (rgba.astype("uint16"), True, True),
        (rgba[..., 2:].copy(), None, False),
        (rgba[..., 2:].copy(), True, True),
    ]:
        found = fetch(function(home.put(image), keep_alpha=keep_alpha, **home.options))
        as_band = function(image[..., -1])
        assert (as_band != image[..., -1]).any()
        assert_same(found[..., -1], image[..., -1] if has_alpha else as_band, (image.dtype, keep_alpha))
        assert_same(found[..., :-1], function(image[..., :-1]), (image.dtype, keep_alpha))


def test_the_range_of_alpha_is_its_whole_type_except_in_a_volume(home):
    rgba = picture(2, 20, 30, 4)
    assert_same(cutone.tone_range(home.put(rgba[0]), **home.options)[:, 3], np.float32([0, 255]))
    extremes = np.float32([rgba[..., 3].min(), rgba[..., 3].max()])
    assert_same(cutone.tone_range(home.put(rgba), layout="DHWC", **home.options)[:, 3], extremes)
    assert_same(cutone.tone_range(home.put(rgba.reshape(40, 30, 4)), keep_alpha=False, **home.options)[:, 3], extremes)


def test_counts_whose_total_passes_32_bits(home):
    ramp = home.put(np.arange(256, dtype="uint8").reshape(16, 16))
    for dtype, each in [("int32", 2**26), ("uint32", 2**31), ("int64", 2**40)]:
        counts = np.zeros(256, dtype)
        counts[100:164] = each
        matched = cutone.match_histogram(ramp, home.put(counts), **home.options)
        assert_same(matched, (100 + np.arange(256) // 4).astype("uint8").reshape(16, 16), dtype)
        assert fetch(cutone.otsu_from_histogram(home.put(counts), **home.options)) == 131


@pytest.mark.parametrize(("dtype", "white"), [("uint16", 4095), ("uint16", 65_535), ("float32", 255), ("float16", 1)])
def test_colour_of_any_depth_keeps_its_hue(dtype, white, home):
    rgb = (COFFEE / 255 * white).astype(dtype)
    found = fetch(cutone.clahe_continuous(home.put(rgb), color="lab", dtype="float32", **home.options))
    assert hue_shift(COFFEE / 255, found) < 2
    assert abs(found * 255 - cutone.clahe(COFFEE, 2, color="lab")).mean() < 3
    bgr = home.put(rgb[..., ::-1].copy())
    assert_same(
        cutone.clahe_continuous(bgr, color="lab", order="bgr", dtype="float32", **home.options), found[..., ::-1]
    )


@pytest.mark.parametrize(("low", "high"), [(0, 255), (-1, 1), (0, 3000)])
def test_the_torch_module_enhances_floats_in_their_own_units(low, high, device):
    unit = tensor(CAMERA, device)[None] / 255
    found = cutone.torch.CLAHE(2.0)(low + unit * (high - low))
    assert low <= found.min() < found.max() <= high
    assert ((found - low) / (high - low) - cutone.torch.CLAHE(2.0)(unit)).abs().mean() < 1e-3
    assert ((found - low) / (high - low) - unit).abs().mean() > 0.03


@pytest.mark.parametrize("white", [1, 255])
def test_the_torch_module_keeps_the_hue_of_floats(white, device):
    rgb = tensor(COFFEE, device).permute(2, 0, 1) / 255 * white
    shifts = [
        hue_shift(COFFEE / 255, fetch(cutone.torch.CLAHE(2.0, color=color)(rgb).permute(1, 2, 0)) / white)
        for color in ("lab", None)
    ]
    assert shifts[0] < 2 < 5 < shifts[1]


def test_the_torch_module_refuses_a_bad_colour_when_it_is_made():
    with pytest.raises(ValueError, match=r"nonsense.*lab"):
        cutone.torch.CLAHE(color="nonsense")
