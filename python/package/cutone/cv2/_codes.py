"""OpenCV's numbers for types and for colour conversions."""

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec

# In the order of their numbers
DEPTHS = {
    "8U": "uint8", "8S": "int8", "16U": "uint16", "16S": "int16",
    "32S": "int32", "32F": "float32", "64F": "float64", "16F": "float16",
}  # fmt: skip
TYPES = list(DEPTHS.values())
# Where two have one number, they do the same.
CONVERSIONS = {
    "BGR2BGRA": 0, "RGB2RGBA": 0, "BGRA2BGR": 1, "RGBA2RGB": 1, "BGR2RGBA": 2, "RGB2BGRA": 2,
    "RGBA2BGR": 3, "BGRA2RGB": 3, "BGR2RGB": 4, "RGB2BGR": 4, "BGRA2RGBA": 5, "RGBA2BGRA": 5,
    "BGR2GRAY": 6, "RGB2GRAY": 7, "GRAY2BGR": 8, "GRAY2RGB": 8, "GRAY2BGRA": 9, "GRAY2RGBA": 9,
    "BGRA2GRAY": 10, "RGBA2GRAY": 11, "BGR2YCrCb": 36, "RGB2YCrCb": 37, "YCrCb2BGR": 38, "YCrCb2RGB": 39,
    "BGR2HSV": 40, "RGB2HSV": 41, "BGR2Lab": 44, "RGB2Lab": 45, "HSV2BGR": 54, "HSV2RGB": 55,
    "Lab2BGR": 56, "Lab2RGB": 57,
}  # fmt: skip
# What a type's number grows by with each channel: as in the installed cv2, or else in version 5.
per_channel: Callable[[], int] = cache(lambda: int(import_module("cv2").CV_8UC2) if find_spec("cv2") else 32)


def type_code(dtype: str, channels: int) -> int:
    if dtype not in TYPES:
        raise TypeError(f"a GpuMat cannot hold {dtype}: convert it to one of {', '.join(TYPES)}")
    return TYPES.index(dtype) + per_channel() * (channels - 1)


def decoded(code: int) -> tuple[str, int]:
    """A type's samples and channels."""
    extra_channels, depth = divmod(code, per_channel())
    if code < 0 or depth >= len(TYPES):
        raise TypeError(f"{code} is not the number of a type from CV_8U to CV_16F")
    return TYPES[depth], extra_channels + 1


def constant(name: str) -> int | None:
    """Such as `CV_8UC3` or `COLOR_BGR2GRAY`."""
    if (parts := re.fullmatch(r"CV_(\d+[USF])(?:C([1-4]))?", name)) and parts[1] in DEPTHS:
        return type_code(DEPTHS[parts[1]], int(parts[2] or 1))
    return CONVERSIONS.get(name.removeprefix("COLOR_").replace("LAB", "Lab")) if name.startswith("COLOR_") else None
