"""The benchmark's `photo` input in every type and size, shaped (rows, cols, channels)."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

IMAGES = Path(__file__).resolve().parents[2] / "examples/images"
CLAHE_CLIP = 2.0
CLAHE_GRID = (8, 8)
CLAHE_SIZES = {
    "clahe_u8": (3840, 2160),
    "clahe_u8_1080p": (1920, 1080),
    "clahe_u8_8k": (7680, 4320),
    "clahe_u8_1001x777": (1001, 777),
    "clahe_u8_vga": (640, 480),
}
# The side of a frame, and the number of frames.
CLAHE_BATCHES = {"clahe_u8_batch": (512, 256), "clahe_u8_224": (224, 256), "clahe_u8_64": (64, 2025)}
FRAMES_PER_ROW = 16


def tiled(tile: Array, width: int, height: int) -> Array:
    repeats = (height // tile.shape[0] + 1, width // tile.shape[1] + 1, 1)
    return np.ascontiguousarray(np.tile(tile, repeats)[:height, :width])


def photo_u8(width: int = 3840, height: int = 2160, channels: int = 1) -> Array:
    """The camera picture, tiled. Channel c is moved up by 3c rows."""
    tile = np.asarray(cv2.imread(str(IMAGES / "camera.png"), cv2.IMREAD_GRAYSCALE))
    return tiled(np.dstack([np.roll(tile, -3 * channel, axis=0) for channel in range(channels)]), width, height)


def batch_u8(side: int, frames: int, channels: int = 1) -> Array:
    """Square frames that lie side by side in the tiled picture, so that small ones show different parts of it."""
    whole = photo_u8(FRAMES_PER_ROW * side, (frames // FRAMES_PER_ROW + 1) * side, channels)
    places = (divmod(frame, FRAMES_PER_ROW) for frame in range(frames))
    return np.stack([whole[row * side :, column * side :][:side, :side] for row, column in places])


def photo_color() -> Array:
    return tiled(np.asarray(cv2.imread(str(IMAGES / "coffee.png"), cv2.IMREAD_COLOR))[..., ::-1], 3840, 2160)


def training_batch() -> Array:
    """256 colour crops of 224x224, as planes."""
    whole = photo_color().transpose(2, 0, 1)
    return np.stack([whole[:, 224 * (crop // 16 % 9) :, 224 * (crop % 16) :][:, :224, :224] for crop in range(256)])


def photo_u16() -> Array:
    """The picture in the high byte and noise in the low one."""
    coarse = photo_u8().astype(np.uint16)
    return coarse * 256 + np.random.default_rng(1).integers(256, size=coarse.shape, dtype=np.uint16)


def photo_f32() -> Array:
    """The picture plus noise in (0, 1), so that no sample is zero."""
    coarse = photo_u8()
    return (coarse + np.random.default_rng(1).uniform(0.001, 0.999, coarse.shape)).astype(np.float32)


def flat_field_frames() -> list[Array]:
    """A raw frame, a dark one of 8 bits, and a flat one that is a little brighter than the raw."""
    raw = photo_u16()
    return [raw, raw >> 8, np.minimum(raw, 64535) + 1000]


def mixed_u8() -> list[Array]:
    """64 pictures with sides from 300 to 1,000."""

    def side(index: int) -> int:
        return 300 + index * 389 % 701

    return [photo_u8(side(index + 1), side(7 * index + 3)) for index in range(64)]


def bands_u16() -> Array:
    """13 planes of 2048x2048, with the picture in the high byte and noise in the low one."""
    coarse = batch_u8(2048, 13)[..., 0].astype(np.uint16)
    return coarse * 256 + np.random.default_rng(1).integers(256, size=coarse.shape, dtype=np.uint16)
