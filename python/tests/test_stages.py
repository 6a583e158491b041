import pickle

import numpy as np
import pytest

import cutone
from homes import assert_same, fetch, picture

CUTS = [np.s_[:13, :50], np.s_[:13, 50:], np.s_[13:, :7], np.s_[13:, 7:]]


@pytest.mark.parametrize(
    ("image", "whole", "settings"),
    [
        (picture(45, 71), cutone.clahe, {}),
        (picture(45, 71, 2, dtype="uint16"), cutone.clahe, {"bits": 12}),
        (picture(45, 71, 3), cutone.clahe, {"color": "lab", "order": "bgr"}),
        (picture(45, 71, dtype="int16"), cutone.clahe_continuous, {"range": (0, 4000), "bins": 64}),
        (picture(45, 71, dtype="float64") + 1e9, cutone.clahe_continuous, {"range": (1e9, 1e9 + 4000)}),
        (picture(45, 71, 3, dtype="uint16"), cutone.clahe_continuous, {"range": (0, 4095), "color": "lab"}),
        (picture(45, 71, 4), cutone.clahe, {}),
        (picture(45, 71, 4), cutone.clahe, {"keep_alpha": False}),
        (picture(45, 71, 2, dtype="float32"), cutone.clahe_continuous, {"range": (0, 4000), "keep_alpha": True}),
    ],
)
def test_patches_give_the_bytes_of_the_whole(image, whole, settings, home):
    scene, mask = cutone.Scene(image.shape, image.dtype, 2, (4, 3), **settings), picture(45, 71, seed=1) > 80
    patches = [(home.put(image[cut]), [side.start or 0 for side in cut], home.put(mask[cut])) for cut in CUTS]
    each = [cutone.count_tiles(patch, origin, scene, mask=mask, **home.options) for patch, origin, mask in patches]
    counts = sum(each)
    if home.is_writable:
        for patch, origin, selected in patches[1:]:
            assert cutone.count_tiles(patch, origin, scene, mask=selected, out=each[0], **home.options) is each[0]
        assert_same(each[0].values, counts.values)
    tables, expected = cutone.tile_tables(counts, **home.options), whole(image, 2, (4, 3), mask=mask, **settings)
    for cut, (patch, origin, selected) in zip(CUTS, patches, strict=True):
        assert_same(cutone.apply_tiles(patch, origin, tables, mask=selected, **home.options), expected[cut])


def test_a_volume_in_slabs():
    volume, settings = picture(9, 20, 30, dtype="float32"), {"range": (0, 4000), "layout": "NHW"}
    scene = cutone.Scene(volume.shape, volume.dtype, 2, (3, 2, 2), **settings)
    counts = cutone.count_tiles(volume[:4], (0, 0, 0), scene) + cutone.count_tiles(volume[4:], (4, 0, 0), scene)
    tables = cutone.tile_tables(pickle.loads(pickle.dumps(counts)))
    found = cutone.apply_tiles(volume[2:7], (2, 0, 0), pickle.loads(pickle.dumps(tables)), dtype="uint8")
    assert_same(found, cutone.clahe_continuous(volume, 2, (3, 2, 2), dtype="uint8", **settings)[2:7])


def test_a_pickle_names_no_private_module():
    image = picture(45, 71)
    counts = cutone.count_tiles(image, (0, 0), cutone.Scene(image.shape, image.dtype, 2))
    for value in (counts, cutone.tile_tables(counts), cutone.DeviceError("lost")):
        assert b"cutone._" not in pickle.dumps(value)


def as_stored_without_keep_alpha(value):
    del value.scene.__dict__["keep_alpha"]
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize(("shape", "layout"), [((45, 71, 4), None), ((4, 45, 71), "...CHW")])
@pytest.mark.parametrize("settings", [{}, {"range": (0, 255)}])
def test_a_scene_that_was_stored_before_alpha_keeps_its_bands(shape, layout, settings):
    image, whole = picture(*shape), cutone.clahe_continuous if settings else cutone.clahe
    expected = whole(image, 2, keep_alpha=False, layout=layout, **settings)
    assert (expected != whole(image, 2, layout=layout, **settings)).any()

    def counted():
        scene = cutone.Scene(shape, "uint8", 2, keep_alpha=False, layout=layout, **settings)
        return cutone.count_tiles(image, (0, 0), scene)

    counts, tables = map(as_stored_without_keep_alpha, (counted(), cutone.tile_tables(counted())))
    for each in (
        tables,
        cutone.tile_tables(counts),
        cutone.tile_tables(cutone.count_tiles(image, (0, 0), counts.scene)),
    ):
        assert_same(cutone.apply_tiles(image, (0, 0), each), expected)
    assert pickle.loads(pickle.dumps(cutone.Scene(shape, "uint8", 2, layout=layout))).keep_alpha is None


def test_counts_that_were_stored_before_alpha_add_to_new_ones():
    image = picture(45, 71, 3)
    top, bottom = (
        cutone.count_tiles(image[row : row + 23], (row, 0), cutone.Scene(image.shape, "uint8", 2)) for row in (0, 23)
    )
    tables = cutone.tile_tables(as_stored_without_keep_alpha(top) + bottom)
    assert_same(cutone.apply_tiles(image, (0, 0), tables), cutone.clahe(image, 2))


def test_what_does_not_fit_a_scene():
    image = picture(45, 71)
    scene, other = (cutone.Scene(image.shape, "uint8", limit) for limit in (2, 3))
    counts = cutone.count_tiles(image, (0, 0), scene)
    before = counts.values.copy()
    for error, cause, call in [
        (ValueError, "other settings", lambda: counts + cutone.count_tiles(image, (0, 0), other)),
        (ValueError, "other settings", lambda: cutone.count_tiles(image, (0, 0), other, out=counts)),
        (ValueError, "scene", lambda: cutone.count_tiles(image, (1, 0), scene, out=counts)),
        (ValueError, "origin", lambda: cutone.count_tiles(image, (0, -1), scene, out=counts)),
        (TypeError, "uint16", lambda: cutone.count_tiles(image.astype("uint16"), (0, 0), scene, out=counts)),
        (TypeError, "TileTables", lambda: cutone.apply_tiles(image, (0, 0), counts)),
        (
            ValueError,
            "grid",
            lambda: cutone.count_tiles(image, (0, 0), cutone.Scene(image.shape, "uint8", 2, (10**6,) * 2)),
        ),
    ]:
        with pytest.raises(error, match=cause):
            call()
    assert_same(counts.values, before)


def test_a_video_remembers_until_it_is_reset(home):
    frames, video = picture(2, 40, 50, dtype="uint16") * np.uint16([1, 3])[:, None, None], cutone.ClaheVideo()
    expected = cutone.clahe_video(frames, cutone.ClaheVideo(), layout="NHW")
    for frame, wanted in zip(frames, expected, strict=True):
        assert_same(cutone.clahe_video(home.put(frame), video, **home.options), wanted)
    video.reset()
    afresh = cutone.clahe_video(home.put(frames[1]), video, **home.options)
    assert_same(afresh, cutone.clahe_continuous(frames[1]))
    assert (fetch(afresh) != expected[1]).any()


def test_the_colour_of_a_video_is_set_on_it_or_in_the_call(home):
    frames, settings = picture(2, 40, 50, 3, dtype="uint16"), {"color": "ycrcb", "order": "bgr"}
    with_settings, without = cutone.ClaheVideo(**settings), cutone.ClaheVideo()
    found = [cutone.clahe_video(home.put(frame), with_settings, **home.options) for frame in frames]
    assert_same(found[0], cutone.clahe_continuous(frames[0], **settings))
    for frame, expected in zip(frames, found, strict=True):
        assert_same(cutone.clahe_video(home.put(frame), without, **settings, **home.options), expected)
    with pytest.raises(ValueError, match="`reset` it first"):
        cutone.clahe_video(home.put(frames[0]), without, **home.options)
    without.reset()
    assert_same(cutone.clahe_video(home.put(frames[0]), without, **home.options), cutone.clahe_continuous(frames[0]))
