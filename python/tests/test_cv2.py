import cv2
import numpy as np
import pytest

import cutone
from homes import assert_same, picture, tensor

GRAY, RGB, OTHER = picture(45, 71), picture(45, 71, 3), picture(45, 71, 3, seed=1)
WIDE, FLOATS = picture(45, 71, dtype="uint16"), picture(45, 71, dtype="float32")
MASK = (picture(45, 71, seed=2) > 100).astype("uint8")


def shifted(module):
    clahe = module.createCLAHE()
    clahe.setClipLimit(3)
    clahe.setTilesGridSize((3, 5))
    clahe.setBitShift(4)
    assert (clahe.getClipLimit(), clahe.getTilesGridSize(), clahe.getBitShift()) == (3, (3, 5), 4)
    return clahe.apply(WIDE)


def into_dst(module):
    dst = OTHER.copy()
    module.bitwise_xor(RGB, OTHER, dst, MASK)
    return dst


@pytest.mark.parametrize(
    "call",
    [
        lambda m: m.createCLAHE().apply(GRAY),
        lambda m: m.createCLAHE(clipLimit=2, tileGridSize=(4, 3)).apply(GRAY[..., None]),
        lambda m: m.createCLAHE(2).apply(RGB[..., 1], np.zeros((2, 2), "uint8")),
        shifted,
        lambda m: m.equalizeHist(GRAY),
        lambda m: m.calcHist([GRAY], [0], None, [256], [0, 256]),
        lambda m: m.calcHist([GRAY, RGB], [2], MASK, [16], (32, 160)),
        lambda m: m.calcHist([GRAY], [0], None, [8], (60.5, 188.5)),
        lambda m: m.calcHist([WIDE], [0], None, [64], (0, 4096)),
        lambda m: m.calcHist([FLOATS], [0], None, [7], (900.1, 2500.3)),
        lambda m: m.calcHist([GRAY], [0], None, [4], (0, 256), np.ones(4, "float32"), True),
        lambda m: m.calcHist([GRAY], [0], None, [4], (0, 256), np.ones(4, "float32")),
        lambda m: m.LUT(RGB, picture(256)),
        lambda m: m.LUT(RGB, picture(256, 1, 3)),
        lambda m: m.LUT(GRAY[..., None], picture(1, 256, dtype="float32")),
        lambda m: m.LUT(WIDE, picture(65536)),
        lambda m: m.divide(RGB, OTHER, scale=100),
        lambda m: m.divide(RGB, 3),
        lambda m: m.divide(RGB, (3, 4)),
        lambda m: m.divide(2400, RGB),
        lambda m: m.divide(GRAY, MASK, dtype=cv2.CV_32F),
        lambda m: m.divide(FLOATS, MASK.astype("float32")),
        lambda m: m.bitwise_and(RGB, OTHER, mask=MASK),
        lambda m: m.bitwise_or(RGB, 3),
        lambda m: m.bitwise_or(RGB, (3,)),
        lambda m: m.bitwise_or(RGB, (3, 300, 2.6)),
        lambda m: m.bitwise_xor(5, GRAY),
        lambda m: m.bitwise_not(FLOATS[..., None]),
        lambda m: m.bitwise_and(GRAY[0], 15),
        lambda m: m.divide(GRAY[0], GRAY[1], scale=9),
        lambda m: m.calcHist([GRAY[GRAY > 90]], [0], None, [256], None),
        into_dst,
        lambda m: m.calcHist([GRAY], [0], None, [256], [], np.ones((256, 1), "float32"), accumulate=True),
        lambda m: m.calcHist([FLOATS / np.float32(4000)], [0], MASK[..., None], [1], (0.3, 0.7)),
        lambda m: m.calcHist([np.full((2, 2), 0.7, "float32")], [0], None, [4], (0.7, 1)),
        lambda m: m.bitwise_and(RGB, np.array([[15], [60], [240]]), mask=MASK.astype("int8")[..., None]),
        lambda m: m.bitwise_not(RGB, np.zeros((50, 80, 3), "uint8")[2:47, 3:74], MASK),
        lambda m: m.bitwise_not(np.ma.masked_less(GRAY, 90)),
        lambda m: m.divide(scale=2400, src2=picture(45, 71, 6)),
        lambda m: m.divide(np.float32(2400), RGB),
        lambda m: m.divide(GRAY, GRAY[0]),
        lambda m: m.divide(GRAY, MASK * np.float32(0.7)),
        lambda m: m.divide(FLOATS, MASK, dtype=cv2.CV_16U),
        lambda m: m.LUT(picture(45, 71, 6), picture(256, 1, 6)),
        lambda m: m.LUT((WIDE - 2000).astype(">i2"), picture(65536)),
    ],
)
def test_it_equals_cv2(call):
    assert_same(call(cutone.cv2), call(cv2))


def test_it_takes_tensors(device):
    gray = tensor(GRAY, device)
    assert_same(cutone.cv2.createCLAHE().apply(gray), cutone.clahe(GRAY))
    assert_same(cutone.cv2.bitwise_or(gray, 3), GRAY | 3)
    assert_same(cutone.cv2.LUT(gray, tensor(picture(1, 256), device)), picture(256)[GRAY])
    assert_same(cutone.cv2.calcHist([gray], [0], None, [256], [0, 256]), cutone.calc_hist(GRAY).astype("float32"))


@pytest.mark.parametrize(
    ("cause", "call"),
    [
        ("one channel", lambda m: m.equalizeHist(RGB)),
        ("one channel", lambda m: m.calcHist([RGB], [0, 1], None, [8, 8], [0, 256, 0, 256])),
        ("channel 3", lambda m: m.calcHist([RGB], [3], None, [8], [0, 256])),
        ("shapes", lambda m: m.divide(GRAY, GRAY[1:])),
        ("at most 4 channels", lambda m: m.divide(picture(45, 71, 6), 2)),
        ("128 channels", lambda m: m.bitwise_not(picture(3, 200, 200))),
        ("empty", lambda m: m.bitwise_or(GRAY, None)),
        ("`mask`.*one channel", lambda m: m.bitwise_not(RGB, mask=RGB)),
        ("only for uint8", lambda m: m.calcHist([WIDE], [0], None, [8], [])),
        ("finite", lambda m: m.calcHist([GRAY], [0], None, [8], [0, np.inf])),
        ("1 to 65536", lambda m: m.calcHist([GRAY], [0], None, [65537], [0, 256])),
        ("read-only", lambda m: m.bitwise_not(GRAY, np.broadcast_to(OTHER[..., 0], GRAY.shape))),
        ("256 entries", lambda m: m.LUT(GRAY, picture(255))),
    ],
)
def test_refusal(cause, call):
    with pytest.raises(ValueError, match=cause):
        call(cutone.cv2)


@pytest.mark.parametrize(
    ("cause", "call"),
    [
        ("`mask` is of int8", lambda m: m.calcHist([GRAY], [0], MASK.astype("int8"), [8], [0, 256])),
        ("image is of float32", lambda m: m.equalizeHist(FLOATS)),
        ("`src1` or `scale`", lambda m: m.divide(src2=GRAY)),
        ("`dtype` is 11", lambda m: m.divide(GRAY, 2, dtype=cv2.CV_64S)),
        ("`clipLimit`", lambda m: m.createCLAHE("2")),
        ("`tileGridSize`", lambda m: m.createCLAHE(2, 8)),
    ],
)
def test_a_wrong_type(cause, call):
    with pytest.raises(TypeError, match=cause):
        call(cutone.cv2)


ZEROS, NANS = np.zeros((2, 5), "uint8"), np.full((2, 5), np.nan, "float32")


@pytest.mark.parametrize(
    ("call", "theirs", "ours"),
    [
        (lambda m: m.divide(2.5, ZEROS), 255, 0),
        (lambda m: m.divide(2.5, ZEROS, dtype=cv2.CV_32F), np.inf, 0),
        (lambda m: m.divide(NANS, 1, dtype=cv2.CV_8U), 255, 0),
        (lambda m: m.calcHist([NANS], [0], None, [4], [0, 1])[3], 10, 0),
        (lambda m: m.calcHist([ZEROS], [0], None, [4], [0, 8], np.full(4, 0.25, "float32"), True)[0], 10, 10.25),
    ],
)
def test_a_difference_that_the_manual_lists(call, theirs, ours):
    assert (np.unique(call(cv2)).tolist(), np.unique(call(cutone.cv2)).tolist()) == ([theirs], [ours])


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda m: m.bitwise_or(RGB, [1, 2, 3]), cv2.bitwise_or(RGB, (1, 2, 3))),
        (lambda m: m.divide(RGB, np.float32(3)), cv2.divide(RGB, 3)),
        (lambda m: m.bitwise_not(GRAY, np.asfortranarray(GRAY)), ~GRAY),
        (lambda m: m.equalizeHist(WIDE), cutone.equalize_hist(WIDE)),
        (
            lambda m: m.calcHist([WIDE.astype("int16")], [0], None, [8], (0, 4096)),
            cv2.calcHist([WIDE], [0], None, [8], (0, 4096)),
        ),
    ],
)
def test_it_takes_more_than_cv2(call, expected):
    with pytest.raises(cv2.error):
        call(cv2)
    assert_same(call(cutone.cv2), expected)


def test_a_result_is_of_the_image_s_kind(home):
    # cv2 spreads the first tuple over the three rows.
    for image, call in [
        (RGB[:3], lambda m, image: m.bitwise_or(image, (1, 2, 4))),
        (RGB, lambda m, image: m.divide((90, 200, 900), image)),
        (RGB, lambda m, image: m.divide(image, image[:1, :, 0])),
        (RGB, lambda m, image: m.bitwise_not(image > 120)),
        (RGB, lambda m, image: m.calcHist([image[:0]], [1], None, [4], [])),
    ]:
        result = call(cutone.cv2, given := home.put(image))
        assert type(result) is type(given)
        # A machine with a GPU may have another cv2, whose rules for scalars differ.
        assert_same(result, call(cutone.cv2 if home.needs_gpu else cv2, image))


@pytest.mark.parametrize("image", [GRAY, RGB, RGB / np.float32(255)])
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("CLAHE", {"clip_limit": (1, 4)}),
        ("Equalize", {}),
        ("Equalize", {"mode": "pil"}),
        ("Equalize", {"by_channels": False}),
        ("Equalize", {"mask": MASK}),
    ],
)
def test_albumentations_gives_the_same_bytes(name, settings, image, monkeypatch):
    import albumentations

    def augmented():
        return albumentations.Compose([getattr(albumentations, name)(p=1, **settings)], seed=1)(image=image)["image"]

    def counting(function):
        return lambda *arguments, **keywords: calls.append(function) or function(*arguments, **keywords)

    expected, calls = augmented(), []
    for function in set(cutone.cv2.__all__) - {"CLAHE"}:
        monkeypatch.setattr(cv2, function, counting(getattr(cutone.cv2, function)))
    assert_same(augmented(), expected)
    assert calls
