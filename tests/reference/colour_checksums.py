"""Print checksums of the colour conversions and of colour CLAHE over all 2**24 colours, as JSON."""

from __future__ import annotations

import json

import cv2
import numpy as np

import model
from model import Array

SPACES = {
    "lab": (model.rgb_to_lab, cv2.COLOR_RGB2Lab, model.lab_to_rgb, cv2.COLOR_Lab2RGB),
    "ycrcb": (model.rgb_to_ycrcb, cv2.COLOR_RGB2YCrCb, model.ycrcb_to_rgb, cv2.COLOR_YCrCb2RGB),
}


def all_colours() -> Array:
    """A 4096x4096 image whose pixels count up, the last channel fastest."""
    return np.ascontiguousarray(np.indices((256, 256, 256), np.uint8).reshape(3, 4096, 4096).transpose(1, 2, 0))


def checksum(image: Array) -> int:
    """Each pixel times an odd weight of its own, summed modulo 2**64: no single wrong pixel goes unseen."""
    pixels = image.reshape(-1, 3).astype(np.uint64)
    words = pixels[:, 0] << 16 | pixels[:, 1] << 8 | pixels[:, 2]
    spread = np.arange(len(words), dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return int((words * (spread ^ spread >> 32 | 1)).sum())


def confirmed(modelled: Array, by_cv2: Array) -> int:
    if not np.array_equal(modelled, by_cv2):
        raise SystemExit("the model and cv2 disagree")
    return checksum(modelled)


def five_steps(image: Array, forward: int, back: int) -> Array:
    lightness, *chroma = cv2.split(cv2.cvtColor(image, forward))
    enhanced = cv2.createCLAHE(clipLimit=2.0, tileGridSize=(8, 8)).apply(lightness)
    return cv2.cvtColor(cv2.merge([enhanced, *chroma]), back)


def main() -> None:
    colours = all_colours()
    checksums = {
        name: {
            "encode": confirmed(encode(colours), cv2.cvtColor(colours, forward)),
            "decode": confirmed(decode(colours), cv2.cvtColor(colours, back)),
            "clahe": checksum(five_steps(colours, forward, back)),
        }
        for name, (encode, forward, decode, back) in SPACES.items()
    }
    checksums["hsv"] = {
        "encode": confirmed(model.rgb_to_hsv(colours), cv2.cvtColor(colours, cv2.COLOR_RGB2HSV)),
        # cv2's own result varies with a pixel's place in its row.
        "decode": checksum(model.hsv_to_rgb(colours)),
    }
    gray = cv2.cvtColor(cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    checksums["gray"] = {"encode": confirmed(model.rgb_to_gray(colours).repeat(3, -1), gray)}
    print(json.dumps(checksums, indent=2))


if __name__ == "__main__":
    main()
