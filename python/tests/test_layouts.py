"""However a batch lies in memory, every function gives what it gives for dense NHWC in NumPy."""

import time
import timeit

import numpy as np
import pytest

import cutone
from homes import Bare, assert_same, fetch, picture, tensor

A, B = picture(2, 21, 34, 3), picture(2, 21, 34, 3, seed=1)
MASK = picture(2, 21, 34, seed=2) > 100


def in_stages(a, layout, **options):
    scene = cutone.Scene(a.shape, a.dtype, [2, 3], (3, 2), color="lab", layout=layout)
    tables = cutone.tile_tables(cutone.count_tiles(a, (0, 0, 0), scene, **options), **options)
    return cutone.apply_tiles(a, (0, 0, 0), tables, **options)


def gray_to_rgb(a, **options):
    gray = cutone.pick_channels(a, [1], **options)
    return cutone.convert_color(gray, "gray", "rgb", **options)


# Each takes two images, a function that puts other arrays beside them, and the options.
MAPS = {
    "clahe": lambda a, b, put, **o: cutone.clahe(a, 2, (3, 2), **o),
    "clahe_limits": lambda a, b, put, **o: cutone.clahe(a, [1, 9], (1, 2), **o),
    "clahe_limits_beside": lambda a, b, put, **o: cutone.clahe(a, put(np.float32([1, 9])), (1, 2), **o),
    "clahe_color": lambda a, b, put, **o: cutone.clahe(a, [1, 9], (1, 2), color="lab", mask=put(MASK), **o),
    "clahe_masked": lambda a, b, put, **o: cutone.clahe(a, mask=put(MASK), **o),
    "clahe_one_mask": lambda a, b, put, **o: cutone.clahe(a, mask=put(MASK[0]), **o),
    "continuous": lambda a, b, put, **o: cutone.clahe_continuous(a, [1, 9], (2, 2), **o),
    "volume": lambda a, b, put, **o: cutone.clahe_continuous(a, 2, (2, 2, 1), range=(9, 200), **o),
    "video": lambda a, b, put, **o: cutone.clahe_video(a, cutone.ClaheVideo(), **o),
    "equalize": lambda a, b, put, **o: cutone.equalize_hist(a, rule="pillow", **o),
    "stretch": lambda a, b, put, **o: cutone.stretch(a, 2, 98, **o),
    "stretch_joint": lambda a, b, put, **o: cutone.stretch(a, 2, 98, joint_channels=True, **o),
    "stretch_pooled": lambda a, b, put, **o: cutone.stretch(a, 2, 98, joint_frames=True, **o),
    "match": lambda a, b, put, **o: cutone.match_histogram(a, b, **o),
    "match_frame": lambda a, b, put, **o: cutone.match_histogram(a, b[1], **o),
    "look_up": lambda a, b, put, **o: cutone.look_up(a, put(picture(256)), **o),
    "look_up_each": lambda a, b, put, **o: cutone.look_up(a, put(picture(2, 256, 3)), **o),
    "look_up_frames": lambda a, b, put, **o: cutone.look_up(a, put(picture(2, 256, 1)), **o),
    "threshold": lambda a, b, put, **o: cutone.threshold(a, b, **o),
    "threshold_each": lambda a, b, put, **o: cutone.threshold(a, [90, 100, 110], **o),
    "add": lambda a, b, put, **o: cutone.add(a, b, **o),
    "add_frame": lambda a, b, put, **o: cutone.add(a, b[0], **o),
    "add_itself": lambda a, b, put, **o: cutone.add(a, a, **o),
    "subtract": lambda a, b, put, **o: cutone.subtract([200, 100, 150], a, **o),
    "divide": lambda a, b, put, **o: cutone.divide(a, b, scale=100, **o),
    "flat_field": lambda a, b, put, **o: cutone.flat_field(a, b[0], b[1], [10, 20, 30], **o),
    "convert_scale": lambda a, b, put, **o: cutone.convert_scale(a, [1, 2, 0.5], 3, **o),
    "divide_by_plane": lambda a, b, put, **o: cutone.divide_by_plane(a, put(MASK + np.float32(1)), **o),
    "bitwise_not": lambda a, b, put, **o: cutone.bitwise_not(a, **o),
    "swap": lambda a, b, put, **o: cutone.pick_channels(a, [2, 1, 0], **o),
    "to_hsv": lambda a, b, put, **o: cutone.convert_color(a, "rgb", "hsv", **o),
}
OTHER_IMAGES = {
    "stages": lambda a, b, put, **o: in_stages(a, **o),
    "masked_sum": lambda a, b, put, **o: cutone.add(a, b, mask=put(MASK), dtype="int16", **o),
    "given_range": lambda a, b, put, **o: cutone.stretch(a, range=cutone.tone_range(b, 5, 95, **o), **o),
    "pooled_range": lambda a, b, put, **o: cutone.stretch(a, range=cutone.tone_range(b, joint_frames=True, **o), **o),
    "otsu": lambda a, b, put, **o: cutone.threshold(a, cutone.otsu_threshold(a, **o), **o),
    "match_counts": lambda a, b, put, **o: cutone.match_histogram(a, cutone.calc_hist(b, **o), **o),
    "mean_of_frames": lambda a, b, put, **o: cutone.mean_of_frames(a, **o)[None],
    "split": lambda a, b, put, **o: cutone.split(a, **o)[2],
    "to_gray": lambda a, b, put, **o: cutone.convert_color(a, "rgb", "gray", **o),
    "gray_to_rgb": lambda a, b, put, **o: gray_to_rgb(a, **o),
}
TABLES = {
    "calc_hist": lambda a, b, put, **o: cutone.calc_hist(a, **o),
    "masked_hist": lambda a, b, put, **o: cutone.calc_hist(a, mask=put(MASK), **o),
    "hist_even": lambda a, b, put, **o: cutone.hist_even(a, [3, 4, 5], 0, 256, **o),
    "hist_range": lambda a, b, put, **o: cutone.hist_range(a, [0, 90, 120, 256], **o),
    "extremes": lambda a, b, put, **o: cutone.statistics(a, **o)[..., :4],
    "otsu_threshold": lambda a, b, put, **o: cutone.otsu_threshold(a, **o),
    "to_planar": lambda a, b, put, **o: cutone.to_planar(a, mean=[1, 2, 3], dtype="float16", **o),
}
OPERATIONS = MAPS | OTHER_IMAGES | TABLES


def planes(array):
    return array.transpose(0, 3, 1, 2)


def permuted(array, *axes):
    return array.permute(axes) if hasattr(array, "permute") else array.transpose(axes)


# Each gives a view with the content of an NHWC array, and names its layout.
VIEWS = {
    "dense": ("NHWC", lambda put, array: put(array)),
    "crop": ("NHWC", lambda put, array: put(np.pad(array, [(1, 0), (1, 2), (3, 1), (0, 0)]))[1:, 1:-2, 3:-1]),
    "without_alpha": ("NHWC", lambda put, array: put(np.pad(array, [(0, 0)] * 3 + [(0, 1)]))[..., :3]),
    "every_other_column": ("NHWC", lambda put, array: put(array.repeat(2, 2))[:, :, ::2]),
    "transposed": ("NHWC", lambda put, array: permuted(put(array.swapaxes(1, 2).copy()), 0, 2, 1, 3)),
    "planar_underneath": ("NHWC", lambda put, array: permuted(put(planes(array).copy()), 0, 2, 3, 1)),
    "planar": ("NCHW", lambda put, array: put(planes(array).copy())),
    "planar_crop": ("NCHW", lambda put, array: put(np.pad(planes(array), 1).copy())[1:-1, 1:-1, 1:-1, 1:-1]),
    "channels_last": ("NCHW", lambda put, array: permuted(put(array), 0, 3, 1, 2)),
}


def expected_of(name, layout):
    expected = OPERATIONS[name](A, B, np.copy, layout="NHWC")
    return planes(expected) if layout == "NCHW" and name not in TABLES else expected


@pytest.mark.parametrize("view", VIEWS)
def test_every_operation_takes_the_view(view, home):
    layout, lay = VIEWS[view]
    a, b = lay(home.put, A), lay(home.put, B)
    for name, operation in OPERATIONS.items():
        found = operation(a, b, home.put, layout=layout, **home.options)
        assert type(found) is type(a)
        assert_same(found, expected_of(name, layout), name)


@pytest.mark.parametrize("view", VIEWS)
def test_the_view_can_be_written_also_in_place(view, home):
    layout, lay = VIEWS[view]
    for name, operation in MAPS.items():
        a, b, out = (lay(home.put, array) for array in (A, B, B))
        if not home.is_writable:
            with pytest.raises(ValueError, match="read-only"):
                operation(a, b, home.put, layout=layout, out=out)
            continue
        for destination in (out, a):
            assert operation(a, b, home.put, layout=layout, out=destination, **home.options) is destination
            assert_same(destination, expected_of(name, layout), name)


def unaligned(array):
    view = np.zeros(array.nbytes + 1, "uint8")[1:].view(array.dtype).reshape(array.shape)
    view[...] = array
    return view


def in_records(array):
    records = np.zeros(array.shape, [("tag", "uint8"), ("sample", array.dtype)])
    records["sample"] = array
    return records["sample"]


@pytest.mark.parametrize(
    "lay",
    [
        lambda array: array[..., ::-1].copy()[..., ::-1],
        lambda array: array[::-1].copy()[::-1],
        lambda array: array.astype(">u2"),
        np.asfortranarray,
        unaligned,
        in_records,
    ],
)
def test_the_strides_and_byte_orders_of_numpy(lay, device):
    image = picture(30, 41, 3, dtype="uint16")
    awkward, expected = lay(image.copy()), cutone.clahe(image, bits=12)
    assert_same(cutone.clahe(awkward, bits=12, device=device), expected)
    cutone.clahe(awkward, bits=12, out=awkward, device=device)
    assert (awkward == expected).all()


def test_broadcast_and_read_only_sources(device):
    image = np.broadcast_to(picture(1, 40, 1), (30, 40, 3))
    assert_same(cutone.clahe(image, device=device), cutone.clahe(image.copy()))
    assert_same(cutone.clahe(np.frombuffer(A.tobytes(), "uint8").reshape(A.shape), device=device), cutone.clahe(A))


def test_more_axes_and_channels(home):
    stack, options = picture(2, 13, 3, 20, 24, dtype="uint16"), home.options
    found = fetch(cutone.clahe_continuous(home.put(stack), 2, (2, 2, 2), layout="TCZYX", **options))
    assert_same(found[1, 7], cutone.clahe_continuous(stack[1, 7], 2, (2, 2, 2), layout="NHW"))
    found = fetch(cutone.equalize_hist(home.put(stack), layout="...CHW", **options))
    assert_same(found[1, 7, 2], cutone.equalize_hist(stack[1, 7, 2]))
    scan, atlas = stack[0, 0], stack[1, 12, :2, :9]
    found = cutone.match_histogram(home.put(scan), home.put(atlas), layout="DHW", **options)
    assert_same(found, cutone.match_histogram(scan.reshape(-1, 24), atlas.reshape(-1, 24)).reshape(scan.shape))
    bands = home.put(stack[0, :, 0])
    gray = cutone.split(bands, layout="CHW", **options)
    assert_same(cutone.merge(gray, **options), stack[0, :, 0].transpose(1, 2, 0))


def test_an_empty_batch(home):
    batch = home.put(np.zeros((0, 3, 20, 30), "uint8"))
    assert cutone.clahe(batch, layout="NCHW", **home.options).shape == (0, 3, 20, 30)
    assert cutone.calc_hist(batch, layout="NCHW", **home.options).shape == (0, 3, 256)


@pytest.mark.parametrize("channels", [1, 3])
def test_planes_are_normalised_in_place(channels, home):
    values = picture(channels, 20, 30, dtype="float32")
    a = home.put(values)
    found = cutone.to_planar(a, scale=2, layout="CHW", out=a if home.is_writable else None, **home.options)
    assert_same(found, values * 2)


def test_a_result_lies_in_memory_as_its_source_does(home):
    if home.is_writable:
        channels_last = VIEWS["channels_last"][1](home.put, A)
        for dtype in (None, "float32"):
            found = cutone.stretch(channels_last, dtype=dtype, layout="NCHW", **home.options)
            interleaved = permuted(found, 0, 2, 3, 1)
            assert interleaved.is_contiguous() if hasattr(found, "permute") else interleaved.flags.c_contiguous
    assert_same(cutone.copy(home.put(A), **home.options), A)


def test_a_long_list_in_place_takes_linear_time():
    def seconds(count):
        pictures = list(np.zeros((count, 4, 4), "uint8"))
        return min(
            timeit.repeat(lambda: cutone.clahe(pictures, 2, (1, 1), out=pictures), timer=time.process_time, number=1)
        )

    # Comparing every two pictures would take a hundred times as long.
    assert seconds(20_000) < 30 * seconds(2000)


def test_a_mask_keeps_the_rest_of_a_view(home):
    for layout, lay in VIEWS.values() if home.is_writable else []:
        out = lay(home.put, B)
        cutone.copy(lay(home.put, A), mask=home.put(MASK), out=out, layout=layout, **home.options)
        cutone.fill(out, [1, 2, 3], mask=home.put(~MASK & MASK[::-1]), layout=layout, **home.options)
        expected = np.where(MASK[..., None], A, np.where(MASK[::-1, ..., None], np.uint8([1, 2, 3]), B))
        assert_same(out, planes(expected) if layout == "NCHW" else expected)
    assert_same(cutone.copy(home.put(A), mask=home.put(MASK), **home.options), A * MASK[..., None])


def test_out_may_be_the_other_operand_or_lie_beside_the_image():
    b, pair = B.copy(), np.concatenate([A, B], axis=2)
    assert_same(cutone.subtract(A, b, out=b), cutone.subtract(A, B))
    cutone.bitwise_not(pair[:, :, :34], out=pair[:, :, 34:])
    assert_same(pair, np.concatenate([A, ~A], axis=2))


@pytest.mark.parametrize("color", [None, "lab"])
@pytest.mark.parametrize("layout", ["HWC", "CHW"])
def test_a_list_of_different_sizes(layout, color, home):
    pictures, limits = [picture(40, 30, 3), picture(17, 65, 3), picture(9, 9, 3)], [1.5, 30, 0]
    masks = [None, pictures[1][..., 0] > 100, None]

    def lay(array):
        return array if layout == "HWC" else array.transpose(2, 0, 1).copy()

    given, options = [home.put(lay(each)) for each in pictures], {"layout": layout, **home.options}
    enhanced = cutone.clahe(given, limits, (1, 2), color=color, mask=[None, home.put(masks[1]), None], **options)
    for found, each, limit, mask in zip(enhanced, pictures, limits, masks, strict=True):
        assert_same(found, lay(cutone.clahe(each, limit, (1, 2), color=color, mask=mask)))
    for found, each in zip(
        cutone.equalize_hist(given, out=given if home.is_writable else None, **options), pictures, strict=True
    ):
        assert_same(found, lay(cutone.equalize_hist(each)))


def test_channels_come_apart_and_go_back(home):
    a, settings = home.put(A), {"channels": [2, 1, 0], "scale": 1 / 255, "mean": [0.4, 0.5, 0.6], "deviation": 0.25}
    assert_same(cutone.merge(cutone.split(a, **home.options), **home.options), A)
    tensors = cutone.to_planar(a, **settings, **home.options)
    np.testing.assert_allclose(fetch(tensors), planes((A[..., ::-1] / 255 - settings["mean"]) / 0.25), atol=1e-6)
    channels_last = permuted(home.put(fetch(tensors).transpose(0, 2, 3, 1).copy()), 0, 3, 1, 2)
    for given in (tensors, channels_last):
        assert_same(cutone.from_planar(given, **settings, **home.options), A)


def test_results_have_only_the_axes_that_the_image_has():
    for index, layout, axes in [
        ((0, ..., 0), "HW", ()),
        ((0,), "HWC", (3,)),
        ((..., 0), "NHW", (2,)),
        (..., "NHWC", (2, 3)),
    ]:
        image = A[index]
        assert cutone.calc_hist(image, layout=layout).shape == (*axes, 256)
        assert cutone.statistics(image, layout=layout).shape == (*axes, 6)
        levels = cutone.otsu_threshold(image, layout=layout)
        assert_same(cutone.otsu_from_histogram(cutone.calc_hist(image, layout=layout)), levels)
        assert levels.shape == axes
        assert_same(
            cutone.threshold(image, levels, layout=layout), cutone.threshold(A, cutone.otsu_threshold(A))[index]
        )
        ends = cutone.tone_range(image, layout=layout)
        assert_same(cutone.clahe_continuous(image, range=ends, layout=layout), cutone.clahe_continuous(A)[index])
    assert_same(cutone.percentiles(planes(A), [0, 100], layout="NCHW"), np.stack([A.min((1, 2)), A.max((1, 2))], -1))


def test_results_go_into_further_calls(home):
    gray, other, options = home.put(A[0, ..., 0]), home.put(B[0, ..., 0] // 2), home.options
    ranges = [cutone.tone_range(image, **options) for image in (gray, other)]
    smoothed = cutone.add_weighted(ranges[0], 0.5, ranges[1], 0.5, **options)
    assert_same(smoothed, (fetch(ranges[0]) + fetch(ranges[1])) / 2)
    assert_same(cutone.stretch(gray, range=smoothed, **options), cutone.stretch(fetch(gray), range=fetch(smoothed)))
    counts = cutone.add(cutone.calc_hist(gray, **options), cutone.calc_hist(other, **options), **options)
    assert_same(
        cutone.otsu_from_histogram(counts, **options), cutone.otsu_threshold(np.vstack([fetch(gray), fetch(other)]))
    )


def test_small_arrays_on_the_host_are_numbers():
    for image in (A[0], tensor(A[0])):
        lowest = cutone.statistics(image)[:, 1]
        assert_same(cutone.subtract(image, lowest), A[0] - A[0].min((0, 1)))
        assert_same(cutone.subtract(image.max(), image), A[0].max() - A[0])


def test_an_array_with_nothing_but_dlpack(device):
    import torch

    found = cutone.clahe(Bare(tensor(A, device)), mask=Bare(tensor(MASK, device)))
    assert_same(torch.from_dlpack(found), cutone.clahe(A, mask=MASK))
