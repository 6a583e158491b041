"""Lists of pictures of any sizes that share one range."""

import numpy as np
import pytest
import xarray
from PIL import Image

import cutone
from chunked import plain
from homes import assert_same, fetch, picture

SIZES = [(20, 30), (7, 41), (33, 5)]


def pictures(*channels, dtype="uint8"):
    return [(picture(*size, *channels, dtype=dtype, seed=at) / (at + 1)).astype(dtype) for at, size in enumerate(SIZES)]


def in_one_row(arrays):
    return np.concatenate([array.reshape(1, -1, *array.shape[2:]) for array in arrays], 1)


@pytest.mark.parametrize(("channels", "dtype"), [((), "float32"), ((3,), "uint16"), ((4,), "uint8"), ((), "int32")])
@pytest.mark.parametrize("joint_channels", [False, True])
def test_a_list_is_stretched_as_all_its_pixels_are(channels, dtype, joint_channels, home):
    arrays, settings = pictures(*channels, dtype=dtype), {"low": 2, "high": 97, "joint_channels": joint_channels}
    masks = [picture(*size) % 3 > 0 for size in SIZES]
    whole, mask, given = in_one_row(arrays), in_one_row(masks), list(map(home.put, arrays))
    listed = {**settings, "joint_frames": True, "mask": list(map(home.put, masks)), **home.options}
    found, ends = cutone.stretch(given, **listed), cutone.tone_range(given, **listed)
    assert {type(each) for each in [*found, ends]} == {type(given[0])}
    assert [tuple(each.shape) for each in found] == [each.shape for each in arrays]
    assert_same(in_one_row(map(fetch, found)), cutone.stretch(whole, **settings, mask=mask))
    assert_same(ends, cutone.tone_range(whole, **settings, mask=mask))


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_a_list_with_dask_arrays_is_lazy(dtype):
    arrays = pictures(3, dtype=dtype)
    given, masks = [plain(arrays[0], 8), arrays[1], plain(arrays[2], 2)[:]], [None, plain(arrays[1] > 50, 9), None]
    in_memory = {"joint_frames": True, "mask": [None, arrays[1] > 50, None]}
    found = cutone.stretch(given, 2, 97, joint_frames=True, mask=masks)
    for each, expected in zip(found, cutone.stretch(arrays, 2, 97, **in_memory), strict=True):
        assert_same(each.compute(), expected)
    ends = cutone.tone_range(given, 2, 97, joint_frames=True, mask=masks)
    assert_same(ends.compute(), cutone.tone_range(arrays, 2, 97, **in_memory))
    assert cutone.stretch(given[:2], joint_frames=True)[0].name != cutone.stretch(given, joint_frames=True)[0].name


def test_other_kinds_and_layouts():
    arrays = pictures(3)
    expected = cutone.stretch(arrays, joint_frames=True)
    assert_same(cutone.stretch(list(map(Image.fromarray, arrays)), joint_frames=True)[1], expected[1])
    assert_same(cutone.stretch([each.T for each in arrays], joint_frames=True, layout="CWH")[1], expected[1].T)
    rows = [np.uint16([[0, 500, 600]]), np.uint16([[700], [800]])]
    found = cutone.stretch([np.ma.masked_equal(row, 0) for row in rows], joint_frames=True, dtype="uint8")
    assert [each.tolist() for each in found] == [[[None, 0, 85]], [[170], [255]]]
    labelled = [xarray.DataArray(row, dims=("y", "x"), attrs={"nodata": 0}) for row in rows]
    found = cutone.stretch(labelled, joint_frames=True, dtype="uint8")
    assert [each.values.tolist() for each in found] == [[[0, 1, 85]], [[170], [255]]]
    assert cutone.tone_range(labelled, joint_frames=True).sel(end="low") == 500


def test_pictures_that_cannot_share_a_range_are_refused():
    gray = picture(9, 9)
    for error, cause, given, settings in [
        (ValueError, "no pictures", [], {}),
        (ValueError, "same type.*picture 1 has .*uint16", [gray, gray.astype("uint16")], {}),
        (ValueError, "number of channels", [picture(9, 9, 3), picture(9, 9, 2)], {}),
        (ValueError, "`mask` must be a list", [gray, gray], {"mask": gray}),
        (ValueError, "mask", [gray, gray], {"mask": [None, gray[1:]]}),
        (TypeError, "no `out`", [gray], {"out": [gray]}),
    ]:
        with pytest.raises(error, match=cause):
            cutone.stretch(given, joint_frames=True, **settings)
