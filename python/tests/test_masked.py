"""Masked samples are not counted, and no mask is lost."""

import inspect

import numpy as np
import pytest

import cutone
from homes import assert_same, picture, tensor
from test_layouts import MAPS, OPERATIONS, TABLES, A, B, planes

RANDOM = np.random.default_rng(0)
HIDDEN, OTHER = RANDOM.random((2, *A.shape)) < 0.2
RGB, GRAY = np.ma.array(A[0], mask=HIDDEN[0]), np.ma.array(A[0, ..., 0], mask=HIDDEN[0, ..., 0])


def masked(samples, mask):
    return np.ma.array(samples, mask=mask, copy=True)


def assert_masked(found, samples, mask, note=""):
    assert type(found) is np.ma.MaskedArray, note
    assert_same(found.mask, np.broadcast_to(mask, samples.shape), note)
    assert_same(found.data[~found.mask], samples[~found.mask], note)


def test_no_data_is_left_out_and_stays_masked(device):
    scene = np.ma.masked_equal(np.int16([[-9999, -9999, 100, 200, 300, 400]]), -9999)
    summary = cutone.statistics(scene, device=device)
    assert (type(summary), summary[:5].tolist()) == (np.ndarray, [4, 100, 400, 1000, 250])
    assert cutone.stretch(scene, dtype="uint8", device=device).tolist() == [[None, None, 0, 85, 170, 255]]
    assert cutone.add(scene, 1, device=device).filled().tolist() == [[-9999, -9999, 101, 201, 301, 401]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", ["uint8", "int16", ">u2", "int64", "float16", "float64"])
def test_a_fill_value_is_kept_with_its_type(dtype):
    for fill_value in (None, 7):
        image = np.ma.array(A[0].astype(dtype), mask=HIDDEN[0], fill_value=fill_value)
        assert cutone.copy(image).fill_value == image.fill_value
        assert cutone.stretch(image, dtype="float32").fill_value != 7


@pytest.mark.parametrize("layout", ["NHWC", "NCHW"])
@pytest.mark.parametrize("name", OPERATIONS)
def test_what_lies_under_a_mask_does_not_matter(name, layout, device):
    lay, operation = planes if layout == "NCHW" else np.asarray, OPERATIONS[name]
    hidden, other = (HIDDEN[[0, 0]] if name == "mean_of_frames" else HIDDEN), OTHER

    def call(junk):
        a, b = (masked(lay(np.where(mask, junk, image)), lay(mask)) for image, mask in [(A, hidden), (B, other)])
        return operation(a, b, np.copy, layout=layout, device=device)

    dark, bright = call(np.uint8(0)), call(np.uint8(255))
    if name in TABLES and name != "to_planar":
        assert type(dark) is np.ndarray
        assert_same(dark, bright)
    else:
        assert 0.1 < dark.mask.mean() < 0.6
        assert_masked(dark, bright.data, bright.mask)


@pytest.mark.parametrize("name", OPERATIONS)
def test_nothing_masked_changes_nothing(name):
    found = OPERATIONS[name](np.ma.array(A), masked(B, False), np.ma.array, layout="NHWC")
    assert not np.ma.is_masked(found)
    assert_same(found, OPERATIONS[name](A, B, np.copy, layout="NHWC"))


@pytest.mark.parametrize("name", MAPS)
def test_out_gets_the_mask_also_in_place(name, device):
    a, b, options = masked(A, HIDDEN), masked(B, OTHER), {"layout": "NHWC", "device": device}
    expected = MAPS[name](a, b, np.copy, **options)
    assert not np.shares_memory(expected.mask, a.mask)
    assert_masked(a, A, HIDDEN)
    for out in (masked(B, ~HIDDEN), np.ma.array(B.copy()), a):
        assert MAPS[name](a, b, np.copy, out=out, **options) is out
        assert_masked(out, expected.data, expected.mask)


def test_every_function_has_a_rule():
    from cutone._masks import MEASURES, RESULTS

    functions = inspect.getmembers(cutone._native, inspect.isbuiltin)
    names = {name for name, function in functions if "options" in inspect.signature(function).parameters}
    assert names == MEASURES | set(RESULTS)


COUNTING = [
    lambda a, **o: cutone.clahe(a, 2, (2, 2), **o),
    lambda a, **o: cutone.clahe_continuous(a, 2, (2, 2), **o),
    lambda a, **o: cutone.clahe_video(a, cutone.ClaheVideo(), **o),
    lambda a, **o: cutone.match_histogram(a, B[0], **o),
    lambda a, **o: cutone.percentiles(a, [10, 50], **o),
    cutone.equalize_hist,
    cutone.stretch,
    cutone.tone_range,
    cutone.calc_hist,
    cutone.otsu_threshold,
]


@pytest.mark.parametrize("function", COUNTING)
def test_it_is_combined_with_a_mask(function, device):
    region = B[0] > 90
    for given, selected in [
        (None, True),
        (region, region),
        (tensor(region[..., 0] * np.uint8(2), device), region[..., :1]),
        (masked(region, OTHER[0]), region & ~OTHER[0]),
    ]:
        assert_same(function(RGB, mask=given, device=device), function(A[0], mask=selected & ~HIDDEN[0]))
    found = function(A[0], mask=masked(region, OTHER[0]), device=device)
    assert type(found) is np.ndarray
    assert_same(found, function(A[0], mask=region & ~OTHER[0]))


@pytest.mark.parametrize("function", COUNTING)
def test_a_picture_that_is_all_masked(function, device):
    found = function(masked(A[0], True), device=device)
    assert_same(found, function(A[0], mask=np.zeros(A[0].shape, bool)))
    assert found.shape != A[0].shape or found.mask.all()


def test_a_masked_reference(device):
    reference, region = masked(B[0, :9], OTHER[0, :9]), B[1, :9, :, 0] > 70
    for given, selected in [(None, ~reference.mask), (region, region[..., None] & ~reference.mask)]:
        found = cutone.match_histogram(A, reference, reference_mask=given, device=device)
        assert type(found) is np.ndarray
        assert_same(found, cutone.match_histogram(A, reference.data, reference_mask=selected))


@pytest.mark.parametrize(
    "function",
    [
        lambda a, **o: cutone.clahe(a, 2, (2, 2), color="lab", **o),
        lambda a, **o: cutone.clahe_continuous(a, 2, (2, 2), color="ycrcb", **o),
        lambda a, **o: cutone.clahe_video(a, cutone.ClaheVideo(color="lab"), **o),
    ],
)
def test_a_pixel_with_a_masked_colour_has_none(function, device):
    rgba, hidden = picture(21, 34, 4), np.dstack([HIDDEN[0], OTHER[0, ..., 0]])
    lost = hidden[..., :3].any(-1)
    expected = function(rgba, mask=~lost)
    assert_masked(function(masked(rgba, hidden), device=device), expected, np.dstack([lost] * 3 + [hidden[..., 3]]))


def test_arithmetic_has_the_union_of_the_masks(device):
    a, b, options = masked(A, HIDDEN), masked(B, OTHER), {"device": device}
    assert_masked(cutone.add(a, b, **options), cutone.add(A, B), HIDDEN | OTHER)
    assert_masked(cutone.divide(A, b[1], **options), cutone.divide(A, B[1]), OTHER[1])
    assert_masked(cutone.subtract(255, b, **options), ~B, OTHER)
    assert_masked(cutone.threshold(a, b[1], **options), cutone.threshold(A, B[1]), HIDDEN | OTHER[1])
    assert_masked(
        cutone.flat_field(A, a[0], b[1], 9, **options), cutone.flat_field(A, A[0], B[1], 9), HIDDEN[0] | OTHER[1]
    )
    plane = b[..., 0].astype("float32")
    assert_masked(
        cutone.divide_by_plane(a, plane, **options), cutone.divide_by_plane(A, plane.data), HIDDEN | OTHER[..., :1]
    )
    levels = masked(np.uint8([[90, 100, 110]] * 2), [[0, 1, 0], [0, 0, 1]])
    assert_masked(cutone.threshold(A, levels, **options), cutone.threshold(A, levels.data), levels.mask[:, None, None])


def test_outside_a_mask_out_keeps_its_own(device):
    out, region = masked(B, OTHER), A[..., :1] > 100
    cutone.copy(masked(A, HIDDEN), mask=region, out=out, device=device)
    assert_masked(out, np.where(region, A, B), np.where(region, HIDDEN, OTHER))
    out = masked(B, OTHER)
    cutone.copy(A, mask=region, out=out, device=device)
    assert_masked(out, np.where(region, A, B), OTHER & ~region)
    assert_masked(cutone.fill(masked(B, OTHER), 7, mask=region, device=device), np.where(region, 7, B), OTHER)


def test_a_result_with_no_mask_clears_that_of_out():
    image, counts = masked(B, OTHER), masked(np.zeros((3, 256), "int32"), True)
    assert_masked(cutone.clahe(A, out=image), cutone.clahe(A), False)
    assert_masked(cutone.calc_hist(RGB, out=counts), cutone.calc_hist(RGB), False)


def test_a_mask_moves_with_its_channel(device):
    samples, hidden, options = A[0], HIDDEN[0], {"device": device}
    assert_masked(cutone.pick_channels(RGB, [2, 0], **options), samples[..., [2, 0]], hidden[..., [2, 0]])
    assert_masked(cutone.convert_color(RGB, "rgb", "bgr", **options), samples[..., ::-1], hidden[..., ::-1])
    assert_masked(
        cutone.convert_color(RGB, "rgb", "gray", **options),
        cutone.convert_color(samples, "rgb", "gray"),
        hidden.any(-1),
    )
    assert_masked(cutone.convert_color(GRAY, "gray", "rgb", **options), samples[..., [0] * 3], hidden[..., :1])
    red, green, blue = cutone.split(RGB, **options)
    assert_masked(green, samples[..., 1], hidden[..., 1])
    assert_masked(cutone.merge([red.data, green, blue], **options), samples, hidden & [False, True, True])
    settings = {"channels": [1, 2, 0], "scale": 0.5, "mean": 3, **options}
    tensors = cutone.to_planar(RGB, **settings)
    assert_masked(tensors, cutone.to_planar(samples, **settings), hidden.transpose(2, 0, 1)[[1, 2, 0]])
    assert_masked(cutone.from_planar(tensors, **settings), samples, hidden)


def test_a_table_colours_a_mask_and_may_have_one(device):
    table = picture(256, 3)
    assert_masked(cutone.look_up(GRAY, table, device=device), table[GRAY.data], GRAY.mask[..., None])
    table = np.ma.masked_greater(table, 120)
    expected = table[GRAY.data]
    assert_masked(cutone.look_up(GRAY, table, device=device), expected.data, expected.mask | GRAY.mask[..., None])


def test_a_list(device):
    pictures, masks = [B[0, :9], RGB, RGB[5:]], [None, None, B[1, 5:, :, 0] > 90]
    found = cutone.clahe(pictures, [1, 2, 3], (2, 2), mask=masks, device=device)
    assert [type(each) for each in found] == list(map(type, pictures))
    outs = [np.ma.zeros(each.shape, "uint8") for each in pictures]
    assert cutone.clahe(pictures, [1, 2, 3], (2, 2), mask=masks, out=outs, device=device) is outs
    for each, out, image, limit, mask in zip(found, outs, pictures, [1, 2, 3], masks, strict=True):
        assert_same(each, cutone.clahe(image, limit, (2, 2), mask=mask))
        assert_same(np.ma.getmaskarray(each), np.ma.getmaskarray(image))
        assert_masked(out, np.asarray(each), np.ma.getmaskarray(image))


class Variable:
    def __array__(self, dtype=None, copy=None):
        return GRAY


def test_what_would_lose_a_mask_is_refused():
    plain, out = np.zeros_like(A[0]), masked(B[0], OTHER[0])
    frozen = np.ma.array(plain, mask=np.broadcast_to(False, plain.shape))
    for error, cause, call in [
        (TypeError, "`out` cannot hold", lambda: cutone.clahe(RGB, out=plain)),
        (TypeError, "`out` cannot hold", lambda: cutone.add(A[0], RGB, out=plain)),
        (TypeError, "Tensor cannot hold", lambda: cutone.add(tensor(A[0]), RGB)),
        (TypeError, "Variable would lose its mask", lambda: cutone.clahe(Variable())),
        (ValueError, "read-only", lambda: cutone.clahe(RGB, out=frozen)),
        (ValueError, "only some of the frames", lambda: cutone.mean_of_frames(masked(A, HIDDEN))),
        (ValueError, "`range`", lambda: cutone.stretch(RGB, range=masked(cutone.tone_range(RGB), True), out=out)),
        (ValueError, "masked", lambda: cutone.clahe_continuous(RGB, range=np.ma.masked, out=out)),
        (ValueError, "masked", lambda: cutone.add(RGB, np.ma.masked, out=out)),
        (ValueError, "counts", lambda: cutone.otsu_from_histogram(np.ma.masked_equal(cutone.calc_hist(RGB), 0))),
        (ValueError, "counts", lambda: cutone.match_histogram(RGB, np.ma.masked_equal(cutone.calc_hist(RGB), 0))),
        (ValueError, "grid", lambda: cutone.clahe(RGB, grid=(0, 1), out=out)),
        (ValueError, "mask", lambda: cutone.clahe(RGB, mask=GRAY[1:], out=out)),
        (ValueError, "layout", lambda: cutone.clahe(RGB, color="lab", layout="NCHW", out=out)),
        (ValueError, "each of the 2", lambda: cutone.clahe([RGB, RGB], out=[out])),
        (TypeError, "3 channels", lambda: cutone.clahe(GRAY, color="lab")),
    ]:
        with pytest.raises(error, match=cause):
            call()
    assert not plain.any()
    assert_masked(out, B[0], OTHER[0])
