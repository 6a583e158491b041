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
        ("shapes", lambda m: m.divide(GRAY, GRAY[0])),
        ("256 entries", lambda m: m.LUT(GRAY, picture(255))),
    ],
)
def test_refusal(cause, call):
    with pytest.raises(ValueError, match=cause):
        call(cutone.cv2)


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
