"""`cutone.cv2.cuda` beside CPU cv2. A GpuMat lies on the GPU if there is one, so the same tests serve both."""

import cv2
import numpy as np
import pytest
import torch

import cutone
from cutone.cv2 import _codes, cuda
from cutone.cv2.cuda import GpuMat
from homes import assert_same, picture

GRAY, COLOR, MASK = picture(67, 131), picture(67, 131, 3), picture(67, 131) % 3


@pytest.fixture(
    params=[
        "default stream",
        "own stream",
        *(pytest.param(f"{kind} on a GPU", marks=pytest.mark.gpu) for kind in ("default stream", "own stream")),
    ]
)
def stream(request):
    if "GPU" in request.param:
        assert GpuMat(GRAY).__dlpack_device__()[0] == 2
    return cuda.Stream() if "own" in request.param else None


def crop(image):
    """It lies at an odd place in a larger matrix."""
    whole = GpuMat(np.pad(image, [(2, 1), (3, 4), (0, 0)][: image.ndim]))
    return GpuMat(whole, (3, 2, image.shape[1], image.shape[0]))


def check(call, image, expected):
    """`call(src, dst)` into a new matrix, into one that does not fit, into a crop, and in place."""
    assert_same(call(crop(image), None).download(), expected)
    for dst in (GpuMat(2, 2, cv2.CV_32F), crop(np.ones_like(expected))):
        view = GpuMat(dst)
        assert call(crop(image), dst) is dst
        assert_same(dst.download(), expected)
    assert_same(view.download(), expected)
    assert_same(call(both := crop(image), both).download(), expected)


def test_a_script_for_cv2(stream):
    cv = cutone.cv2
    frame = cv.cuda_GpuMat()
    frame.upload(COLOR, stream)
    lightness, *others = cv.cuda.split(cv.cuda.cvtColor(frame, cv.COLOR_BGR2LAB, stream=stream), stream=stream)
    lightness = cv.cuda.createCLAHE(2.0, (4, 4)).apply(lightness, cv.cuda_Stream.Null())
    result = cv.cuda.cvtColor(
        cv.cuda.merge([lightness, *others], stream=stream), cv.COLOR_Lab2BGR, stream=cv.cuda_Stream()
    )
    assert_same(result.download(stream), cutone.clahe(COLOR, 2.0, (4, 4), color="lab", order="bgr"))
    assert cv.cuda.getCudaEnabledDeviceCount() == cutone.cuda_count()
    (last := stream or cv.cuda.Stream_Null()).waitForCompletion()
    assert last.queryIfComplete()


def test_the_constants_are_those_of_cv2():
    names = [f"CV_{depth}{channels}" for depth in _codes.DEPTHS for channels in ("", "C1", "C3", "C4")]
    for name in [*names, *(f"COLOR_{name}" for name in _codes.CONVERSIONS)]:
        assert getattr(cutone.cv2, name) == getattr(cv2, name), name


def test_without_cv2_the_types_are_those_of_version_5(monkeypatch):
    monkeypatch.setattr(_codes, "find_spec", lambda _: None)
    monkeypatch.setattr(_codes, "per_channel", _codes.per_channel.__wrapped__)
    assert cutone.cv2.CV_8UC3 == GpuMat(COLOR).type() == 64


def test_a_matrix(stream):
    matrix = GpuMat((5, 4), cv2.CV_16UC3, (1, 2.6, 70_000))
    assert (matrix.size(), matrix.type(), matrix.depth(), matrix.channels()) == ((5, 4), cv2.CV_16UC3, cv2.CV_16U, 3)
    assert (matrix.elemSize(), matrix.step, matrix.step1(), matrix.isContinuous()) == (6, 30, 15, True)
    part, copy = matrix.rowRange(1, 3).colRange((2, 4)), matrix.clone()
    assert (part.cudaPtr() - matrix.cudaPtr(), part.isContinuous(), part.row(0).col(1).size()) == (42, False, (1, 1))
    part.setTo(9, GpuMat(np.eye(2, dtype="uint8")), stream=stream)
    expected = np.tile(np.uint16([1, 3, 65_535]), (4, 5, 1))
    assert_same(copy.download(), expected)
    expected[1, 2] = expected[2, 3] = 9
    host = np.empty_like(expected)
    assert matrix.download(host) is host
    assert_same(host, expected)
    assert_same(matrix.convertTo(cv2.CV_32F, 0.5, 1).download(), expected.astype("float32") / 2 + 1)
    assert_same(matrix.convertTo(cv2.CV_32F, np.array(0.5)).download(), expected.astype("float32") / 2)
    with pytest.raises(TypeError, match="`convertTo` takes"):
        matrix.convertTo(cv2.CV_32F, host)
    with pytest.raises(TypeError, match="a GpuMat is for"):
        cutone.cv2.equalizeHist(matrix)
    assert_same(crop(COLOR).copyTo(mask=GpuMat(MASK), stream=stream).download(), COLOR * (MASK > 0)[..., None])
    assert matrix.copyTo(copy) is copy
    assert_same(copy.download(), expected)
    matrix.release()
    assert (matrix.empty(), part.empty(), GpuMat().size()) == (True, False, (0, 0))


def test_overloads_find_their_destinations(stream):
    mask, hist, host, whole = GpuMat(MASK), GpuMat(), np.empty_like(GRAY), GpuMat(COLOR)
    assert_same(GpuMat(GRAY).copyTo(mask, stream=stream or cuda.Stream()).download(), GRAY * (MASK > 0))
    assert_same(mask.download(), MASK)
    assert cuda.calcHist(GRAY, None, hist=hist).download().sum() == hist.download().sum() == GRAY.size
    GpuMat(GRAY).download(stream, host)
    assert_same(host, GRAY)
    assert_same(np.dstack([plane.download() for plane in cuda.split(whole, [whole], stream)]), COLOR)


def test_dlpack_shares_the_memory(stream):
    matrix = cuda.bitwise_not(GpuMat(GRAY), crop(GRAY), stream=stream)
    tensor = torch.from_dlpack(matrix)
    tensor += 1
    assert_same(tensor, ~GRAY + 1)
    assert_same(matrix.download(), ~GRAY + 1)
    with pytest.raises(AttributeError, match=r"`resize`.*cupy\.from_dlpack.*torch\.from_dlpack"):
        cuda.resize  # noqa: B018


def test_tones(stream):
    clahe = cuda.createCLAHE()
    clahe.setClipLimit(3)
    for image in (GRAY, picture(67, 131, dtype="uint16")):
        check(lambda src, dst: clahe.apply(src, stream, dst), image, cv2.createCLAHE(3).apply(image))
    check(lambda src, dst: cuda.equalizeHist(src, dst, stream), GRAY, cv2.equalizeHist(GRAY))
    for image, lut in [(GRAY, picture(1, 256)), (COLOR, picture(1, 256)), (COLOR, picture(1, 256, 3))]:
        table = cuda.createLookUpTable(lut)
        check(lambda src, dst, table=table: table.transform(src, dst, stream), image, cv2.LUT(image, lut))


def test_histograms(stream):
    def counts(samples, edges):
        return np.histogram(samples[samples < edges[-1]], edges)[0].astype("int32")[None]

    check(lambda src, dst: cuda.calcHist(src, hist=dst, stream=stream), GRAY, counts(GRAY, range(257)))
    check(lambda src, dst: cuda.calcHist(src, GpuMat(MASK), dst, stream), GRAY, counts(GRAY[MASK > 0], range(257)))
    assert_same(cuda.calcHist(GRAY, GpuMat(MASK)).download(), counts(GRAY[MASK > 0], range(257)))
    hist, edges = GpuMat(), [10, 60, 110, 160, 210]
    assert cuda.calcHist(GRAY, hist) is hist
    levels = cuda.evenLevels(5, 10, 210, stream=stream)
    assert levels.download().tolist() == [edges]
    for image in (GRAY, GRAY.astype("int16"), GRAY.astype("float32")):
        check(lambda src, dst: cuda.histEven(src, 4, 10, 210, dst, stream), image, counts(image, edges))
        check(lambda src, dst: cuda.histRange(src, levels, dst, stream), image, counts(image, edges))


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32"])
@pytest.mark.parametrize("channels", [(), (3,), (4,)])
def test_arithmetic(dtype, channels, stream):
    a, b = (np.random.default_rng(seed).integers(1, 120, (67, 131, *channels)).astype(dtype) for seed in (0, 1))
    other, scalar = crop(b), (2, 4, 0.5, 8)
    check(lambda src, dst: cuda.divide(src, other, dst, 4, stream=stream), a, cv2.divide(a, b, scale=4))
    check(
        lambda src, dst: cuda.divide(src, scalar, dst, 1, cv2.CV_32F, stream),
        a,
        cv2.divide(a, scalar, dtype=cv2.CV_32F),
    )
    check(lambda src, dst: cuda.divide(64, src, dst, stream=stream), a, cv2.divide(64, a))
    check(lambda src, dst: cuda.bitwise_and(src, other, dst, None, stream), a, cv2.bitwise_and(a, b))
    check(lambda src, dst: cuda.bitwise_or(scalar, src, dst, None, stream), a, cv2.bitwise_or(a, scalar))
    check(lambda src, dst: cuda.bitwise_not(src, dst, None, stream), a, cv2.bitwise_not(a))
    assert_same(cuda.bitwise_xor(a, b, crop(b), MASK, stream).download(), cv2.bitwise_xor(a, b, b.copy(), MASK))
    if channels == (4,):
        assert_same(cuda.divide(crop(a), np.full((67, 131), 4, "float32")).download(), cv2.divide(a, 4))


@pytest.mark.parametrize("name", _codes.CONVERSIONS)
def test_colours(name, stream):
    source, code = name.split("2")[0], getattr(cv2, f"COLOR_{name}")
    image = GRAY if source == "GRAY" else picture(67, 131, len(source) if source in ("RGBA", "BGRA") else 3)
    # From HSV, cv2 is within one level of the exact value.
    expected = cutone.convert_color(image, "hsv", name[-3:].lower()) if source == "HSV" else cv2.cvtColor(image, code)
    check(lambda src, dst: cuda.cvtColor(src, code, dst, stream=stream), image, expected)


@pytest.mark.parametrize(
    ("call", "phrase"),
    [
        (lambda dst: cuda.equalizeHist(GpuMat(), dst), "empty"),
        (lambda dst: cuda.createCLAHE().apply(GRAY.astype("float32"), None, dst), "float32"),
        (lambda dst: cuda.equalizeHist(GRAY, dst, 7), "Stream"),
        (lambda dst: cuda.calcHist(COLOR, hist=dst), "one channel"),
        (lambda dst: cuda.histEven(GRAY, 0, 0, 256, dst), "bins"),
        (lambda dst: cuda.divide(GRAY, GRAY[:9], dst), "shape"),
        (lambda dst: cuda.divide(1, 2, dst), "image"),
        (lambda dst: cuda.cvtColor(GRAY, cv2.COLOR_BGR2GRAY, dst), "channels"),
        (lambda dst: cuda.cvtColor(COLOR, cv2.COLOR_BGR2Luv, dst), "BGR2Lab"),
        (lambda dst: cuda.bitwise_not(dst.colRange(0, 9), dst.colRange(1, 10)), "overlap"),
        (lambda dst: cuda.createLookUpTable(GRAY), "256"),
        (lambda dst: dst.upload(GRAY.astype("int64")), "int64"),
        (lambda dst: dst.create(-1, 2, cv2.CV_8U), "-1 rows"),
        (lambda dst: GpuMat(dst, (100, 0, 40, 1)), "not within"),
    ],
)
def test_a_refusal_writes_nothing(call, phrase, stream):
    dst = GpuMat(MASK)
    with pytest.raises((ValueError, TypeError), match=phrase):
        call(dst)
    assert_same(dst.download(stream), MASK)
