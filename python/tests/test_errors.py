"""Bad input raises an error that names the cause, and nothing is written."""

import numpy as np
import pytest
import torch

import cutone
from homes import assert_same, picture

GRAY = picture(20, 30)

# Each takes a gray image, a function that puts other arrays beside it, and the options.
REFUSALS = [
    (TypeError, "float32.*uint8 or uint16", lambda a, put, **o: cutone.clahe(put(GRAY.astype("float32")), **o)),
    (TypeError, "int64", lambda a, put, **o: cutone.clahe(put(GRAY.astype("int64")), **o)),
    (TypeError, "clahe_continuous", lambda a, put, **o: cutone.clahe(put(GRAY.astype("int16")), **o)),
    (TypeError, "uint64.*use.*int64", lambda a, put, **o: cutone.stretch(put(GRAY.astype("uint64")), **o)),
    (TypeError, "complex64.*use.*float32", lambda a, put, **o: cutone.stretch(put(GRAY.astype("complex64")), **o)),
    (TypeError, "uint64.*use.*uint32", lambda a, put, **o: cutone.convert_scale(a, dtype="uint64", **o)),
    (TypeError, "bool", lambda a, put, **o: cutone.bitwise_not(put(GRAY > 9), **o)),
    (TypeError, "uint16", lambda a, put, **o: cutone.add(a, put(GRAY.astype("uint16")), **o)),
    (TypeError, "__dlpack__.*str", lambda a, put, **o: cutone.add(a, "1", **o)),
    (TypeError, "__dlpack__.*list", lambda a, put, **o: cutone.stretch([a], **o)),
    (TypeError, "clipLimit", lambda a, put, **o: cutone.clahe(a, clipLimit=2, **o)),
    (TypeError, "stream", lambda a, put, **o: cutone.clahe(a, stream="side", **o)),
    (TypeError, "video", lambda a, put, **o: cutone.clahe_video(a, None, **o)),
    (ValueError, "layout.*CHW", lambda a, put, **o: cutone.clahe(put(picture(3, 20, 30)), **{**o, "out": None})),
    (ValueError, "layout", lambda a, put, **o: cutone.clahe(a, layout="CHW", **o)),
    (TypeError, "`low` must be a number", lambda a, put, **o: cutone.stretch(a, "1", **o)),
    (ValueError, "percentiles", lambda a, put, **o: cutone.stretch(a, (1, 99), **o)),
    (ValueError, "`low` and `high`", lambda a, put, **o: cutone.stretch(a, [1, 2], [97, 98, 99], **o)),
    (ValueError, "`low` and `high`", lambda a, put, **o: cutone.stretch(a, [], **o)),
    (ValueError, "`to` must be two", lambda a, put, **o: cutone.stretch(a, to=200, **o)),
    (ValueError, "NaN", lambda a, put, **o: cutone.stretch(a, to=(0, float("nan")), **o)),
    (ValueError, "`range` is given", lambda a, put, **o: cutone.stretch(a, [0], [100], range=(0, 9), **o)),
    (ValueError, "color.*lab", lambda a, put, **o: cutone.clahe_continuous(a, color="hsv", **o)),
    ((TypeError, ValueError), "3", lambda a, put, **o: cutone.clahe_continuous(a, color="lab", **o)),
    (ValueError, "out of range", lambda a, put, **o: cutone.clahe(a, 10**400, **o)),
    (TypeError, "`bins` must be a number", lambda a, put, **o: cutone.clahe_continuous(a, bins=None, **o)),
    (TypeError, "`clip_limit` must be a number", lambda a, put, **o: cutone.clahe(a, None, **o)),
    (TypeError, "`layout` must be a string", lambda a, put, **o: cutone.clahe(a, layout=2, **o)),
    (ValueError, "two axes of columns", lambda a, put, **o: cutone.clahe(a, layout="XW", **o)),
    (ValueError, "capitals", lambda a, put, **o: cutone.clahe(a, layout="hw", **o)),
    (ValueError, "no channel 1", lambda a, put, **o: cutone.pick_channels(a, [1], **{**o, "out": None})),
    (ValueError, "channels", lambda a, put, **o: cutone.to_planar(a, channels=[], **{**o, "out": None})),
    (ValueError, "axes", lambda a, put, **o: cutone.clahe(a[None, None, None], **{**o, "out": None})),
    (ValueError, "pixels|empty", lambda a, put, **o: cutone.clahe(a[:0], **{**o, "out": None})),
    (ValueError, "no pictures", lambda a, put, **o: cutone.clahe([], **o)),
    (ValueError, r"mask.*\[19, 30\]", lambda a, put, **o: cutone.clahe(a, mask=a[1:], **o)),
    (ValueError, "mask", lambda a, put, **o: cutone.clahe(a, mask=a[0], **o)),
    (ValueError, "grid", lambda a, put, **o: cutone.clahe(a, grid=(0, 8), **o)),
    (ValueError, "grid", lambda a, put, **o: cutone.clahe(a, grid=(-1, 8), **o)),
    (ValueError, "grid", lambda a, put, **o: cutone.clahe(a, grid=(2.5, 8), **o)),
    (ValueError, "grid", lambda a, put, **o: cutone.clahe(a, grid=8, **o)),
    (ValueError, "NaN", lambda a, put, **o: cutone.clahe(a, float("nan"), **o)),
    (ValueError, "clip limits", lambda a, put, **o: cutone.clahe(a, [1, 2], **o)),
    (ValueError, "color.*lab", lambda a, put, **o: cutone.clahe(a, color="hsv", **o)),
    (ValueError, "bits", lambda a, put, **o: cutone.clahe(a, bits=9, **o)),
    (ValueError, "range", lambda a, put, **o: cutone.clahe_continuous(a, range=(5, 5), **o)),
    (ValueError, "volume", lambda a, put, **o: cutone.clahe_continuous(a, grid=(2, 2, 2), **o)),
    (ValueError, "smoothing", lambda a, put, **o: cutone.clahe_video(a, cutone.ClaheVideo(smoothing=0), **o)),
    (ValueError, "percentile", lambda a, put, **o: cutone.stretch(a, 0, 101, **o)),
    (ValueError, "range", lambda a, put, **o: cutone.stretch(a, 1, 99, range=(0, 9), **o)),
    (ValueError, "300", lambda a, put, **o: cutone.bitwise_and(a, 300, **o)),
    (ValueError, "bins", lambda a, put, **o: cutone.hist_even(a, 10**9, 0, 9, **{**o, "out": None})),
    (ValueError, "`out`.*(shape|JAX)", lambda a, put, **o: cutone.calc_hist(a, **{**o, "out": a})),
    (ValueError, "device", lambda a, put, **o: cutone.clahe(a, **{**o, "device": "tpu"})),
]


@pytest.mark.parametrize(("error", "cause", "call"), REFUSALS)
def test_refusal(error, cause, call, home):
    out = home.put(np.full_like(GRAY, 7))
    with pytest.raises(error, match=cause):
        call(home.put(GRAY), home.put, out=out if home.is_writable else None, **home.options)
    assert_same(out, np.full_like(GRAY, 7))


def test_a_read_only_or_partly_overlapping_out(device):
    image, frozen = GRAY.copy(), np.zeros_like(GRAY)
    frozen.flags.writeable = False
    for source, out, cause in [
        (image, frozen, "read-only"),
        (image[1:], image[:-1], "overlaps"),
        (image, image[::-1], "overlaps"),
        (image[:, :20], image[:, :20].T, "overlaps"),
        (torch.from_numpy(image), torch.zeros(30, dtype=torch.uint8).expand(20, 30), "axes overlap"),
    ]:
        with pytest.raises(ValueError, match=cause):
            cutone.clahe(source, out=out, device=device)
    assert_same(image, GRAY)


def test_a_list_is_checked_before_its_first_result_is_written():
    wide = GRAY.astype("uint16")
    outs = [np.zeros_like(wide), np.broadcast_to(wide, wide.shape)]
    with pytest.raises(ValueError, match="read-only"):
        cutone.clahe([wide.astype(">u2"), wide], out=outs)
    with pytest.raises(TypeError, match="one kind"):
        cutone.clahe([GRAY, torch.from_numpy(GRAY)])
    assert not outs[0].any()


def test_an_out_of_another_type():
    with pytest.raises(TypeError, match=r"uint8.*float32"):
        cutone.stretch(GRAY, dtype="float32", out=GRAY.copy())
    with pytest.raises(TypeError, match="uint16"):
        cutone.clahe(GRAY, out=GRAY.astype("uint16"))


def test_a_type_that_dlpack_lacks():
    with pytest.raises(TypeError, match="DLPack"):
        cutone.clahe(GRAY.astype(object))


def test_gradients(device):
    plain = torch.rand(8, 8, device=device)
    tracked = plain.clone().requires_grad_()
    for a, b, out in [(tracked, 1, None), (plain, tracked, None), (plain, 1, tracked), (tracked.T, 1, None)]:
        with pytest.raises(ValueError, match="requires gradients"):
            cutone.add(a, b, out=out)
    assert_same(tracked.detach(), plain)

    loss = (tracked * plain).sum()
    with pytest.raises(ValueError, match="percentile"):
        cutone.stretch(plain, 99, 1, out=plain)
    loss.backward(retain_graph=True)
    cutone.add(plain, 1, out=plain)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_gpu_that_is_not_there():
    with pytest.raises(cutone.DeviceError, match="GPU"):
        cutone.clahe(GRAY, device="cuda:99")


@pytest.mark.gpu
def test_arrays_on_different_devices():
    on_gpu = torch.from_numpy(GRAY).cuda()
    for image, settings in [
        (on_gpu, {"mask": GRAY}),
        (on_gpu, {"out": GRAY.copy()}),
        (on_gpu, {"device": "cpu"}),
        (GRAY, {"out": on_gpu, "device": "cuda"}),
    ]:
        with pytest.raises(ValueError, match="GPU 0"):
            cutone.clahe(image, **settings)
    assert_same(cutone.clahe(on_gpu, mask=GRAY > 100, device="cuda"), cutone.clahe(GRAY, mask=GRAY > 100))


@pytest.mark.gpu
def test_tables_that_do_not_fit():
    with pytest.raises(MemoryError, match="fewer tiles"):
        cutone.clahe_continuous(torch.zeros(4096, 4096, device="cuda"), grid=(4096, 4096), bins=4096)
