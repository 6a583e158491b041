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
