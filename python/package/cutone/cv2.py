"""Functions with the names, signatures and results of cv2 5, for any kind of array that cutone takes.

`cv2.createCLAHE = cutone.cv2.createCLAHE` is enough to move a program or a library over. What cutone lacks, such as
bool images or two images of different types, raises its error.
"""

from collections.abc import Callable, Sequence

import numpy as np

import cutone

from ._frameworks import dtype_name, framework_of
from ._numbers import is_numbers, numbers
from ._types import Array, Numbers

__all__ = [
    "CLAHE",
    "LUT",
    "bitwise_and",
    "bitwise_not",
    "bitwise_or",
    "bitwise_xor",
    "calcHist",
    "createCLAHE",
    "divide",
    "equalizeHist",
]

# By the values of CV_8U to CV_64F.
_DEPTHS = ("uint8", "int8", "uint16", "int16", "int32", "float32", "float64")
_DEPTH_BITS = 31


def _image(array: Array) -> Array:
    """cv2 drops the axis of a single channel."""
    if not hasattr(array, "__dlpack__"):
        array = framework_of(array).viewed(array)
    return array[..., 0] if array.ndim == 3 and array.shape[2] == 1 else array


def _gray(array: Array) -> Array:
    if (array := _image(array)).ndim != 2:
        raise ValueError(f"an image of one channel is needed, not one of the shape {tuple(array.shape)}")
    return array


def _is_scalar(value: Array) -> bool:
    """To cv2, a longer row is an image."""
    return is_numbers(value) and (np.ndim(value) == 0 or len(value) <= 4)


def _out(dst: Array | None, shape: Sequence[int], dtype: str) -> Array | None:
    """cv2 allocates where `dst` does not fit."""
    if dst is None or (tuple((dst := _image(dst)).shape), dtype_name(dst.dtype)) != (tuple(shape), dtype):
        return None
    return dst


def _out_like(dst: Array | None, src: Array) -> Array | None:
    return _out(dst, src.shape, dtype_name(src.dtype))


def _scalar(values: Numbers, image: Array, is_for_all: bool) -> list[float]:
    """Unless it is for all channels, cv2 fills a scalar up with zeros."""
    return numbers(values) if is_for_all else [*numbers(values), 0, 0, 0][: image.shape[2] if image.ndim == 3 else 1]


def _check_sizes(a: Array, b: Array) -> None:
    """cutone would take a row for numbers, or one frame for a batch."""
    if not isinstance(a, list) and not isinstance(b, list) and a.ndim != b.ndim:
        raise ValueError(f"the images have the shapes {tuple(a.shape)} and {tuple(b.shape)}")


class CLAHE:
    """What `createCLAHE` returns."""

    def __init__(self, clipLimit: float, tileGridSize: Sequence[int]) -> None:
        self.setClipLimit(clipLimit)
        self.setTilesGridSize(tileGridSize)
        self.setBitShift(0)

    def apply(self, src: Array, dst: Array | None = None) -> Array:
        src = _gray(src)
        return cutone.clahe(src, self._clip_limit, self._grid, shift=self._shift, out=_out_like(dst, src))

    def setClipLimit(self, clipLimit: float) -> None:
        self._clip_limit = float(clipLimit)

    def getClipLimit(self) -> float:
        return self._clip_limit

    def setTilesGridSize(self, tileGridSize: Sequence[int]) -> None:
        across, down = tileGridSize
        self._grid = (across, down)

    def getTilesGridSize(self) -> tuple[int, int]:
        return self._grid

    def setBitShift(self, bitShift: int) -> None:
        self._shift = bitShift

    def getBitShift(self) -> int:
        return self._shift

    def collectGarbage(self) -> None:
        """The object holds no buffers, so there is nothing to free."""


def createCLAHE(clipLimit: float = 40.0, tileGridSize: Sequence[int] = (8, 8)) -> CLAHE:
    """An object that applies `cutone.clahe` to gray images."""
    return CLAHE(clipLimit, tileGridSize)


def equalizeHist(src: Array, dst: Array | None = None) -> Array:
    """`cutone.equalize_hist` of a gray image."""
    src = _gray(src)
    return cutone.equalize_hist(src, out=_out_like(dst, src))


def calcHist(
    images: Sequence[Array],
    channels: Sequence[int],
    mask: Array | None,
    histSize: Sequence[int],
    ranges: Sequence[float] | None,
    hist: Array | None = None,
    accumulate: bool = False,
) -> Array:
    """The counts of one channel in even bins, as float32. A value on an edge always falls in the upper bin."""
    ranges = (0, 256) if ranges is None else ranges
    if (len(channels), len(histSize), len(ranges)) != (1, 1, 2):
        raise ValueError(
            "only one channel in even bins is supported: give one of `channels`, one `histSize` and two `ranges`"
        )
    planes = [
        (image, channel) for image in map(_image, images) for channel in range(image.shape[2] if image.ndim == 3 else 1)
    ]
    if not 0 <= channels[0] < len(planes):
        raise ValueError(f"there is no channel {channels[0]} among the images' {len(planes)}")
    (image, channel), (bins,), (lower, upper) = planes[channels[0]], histSize, ranges
    if not (lower < upper and 1 <= bins <= 65_536):
        raise ValueError(f"`histSize` must be 1 to 65536 and `ranges` must rise, but they are {histSize} and {ranges}")
    image, edges = image[..., channel] if image.ndim == 3 else image, np.linspace(lower, upper, bins + 1)
    if dtype_name(image.dtype) == "float32":
        levels = edges.astype(np.float32)
        counts = cutone.hist_range(image, np.where(levels < edges, np.nextafter(levels, np.inf), levels), mask=mask)
    elif lower == int(lower) and upper == int(upper):
        counts = cutone.hist_even(image, bins, int(lower), int(upper), mask=mask)
    else:
        counts = cutone.hist_range(image, np.ceil(edges), mask=mask)
    row = cutone.convert_scale(counts[None], dtype="float32")
    if (out := _out(hist, [bins], "float32")) is None:
        return row[0]
    cutone.add(row, out[None] if accumulate else 0, out=out[None])
    return out


def LUT(src: Array, lut: Array, dst: Array | None = None) -> Array:
    """`cutone.look_up` of uint8 or uint16, with an entry of uint8, uint16 or float32 for each value."""
    src, lut = _image(src), _image(lut)
    entries, channels = 256 if dtype_name(src.dtype) == "uint8" else 65_536, lut.shape[2] if lut.ndim == 3 else 1
    if np.prod(lut.shape) != entries * channels or (channels > 1 and tuple(src.shape[2:]) != (channels,)):
        raise ValueError(
            f"`lut` has the shape {tuple(lut.shape)}, but needs {entries} entries of 1 or the image's channels"
        )
    return cutone.look_up(src, lut.reshape(entries, channels), out=_out(dst, src.shape, dtype_name(lut.dtype)))


def divide(
    src1: Array | Numbers, src2: Array | Numbers, dst: Array | None = None, scale: float = 1.0, dtype: int = -1
) -> Array:
    """`cutone.divide`, in which a float over zero is infinite. NaN stored in an integer is 0."""
    image = _image(src2 if _is_scalar(src1) else src1)
    a, b = (_scalar(src, image, np.isscalar(src)) if _is_scalar(src) else _image(src) for src in (src1, src2))
    if dtype >= 0 and dtype & _DEPTH_BITS >= len(_DEPTHS):
        raise TypeError(f"`dtype` is {dtype}, but must be -1 or CV_8U to CV_64F")
    name = dtype_name(image.dtype) if dtype < 0 else _DEPTHS[dtype & _DEPTH_BITS]
    is_float = dtype_name(image.dtype).startswith("float")
    _check_sizes(a, b)
    return cutone.divide(a, b, scale=scale, ieee=is_float, dtype=name, out=_out(dst, image.shape, name))


def _bitwise(function: Callable[..., Array], src1: Array, src2: Array, dst: Array | None, mask: Array | None) -> Array:
    image, other = (_image(src2), src1) if _is_scalar(src1) else (_image(src1), src2)
    if not _is_scalar(other):
        other = _image(other)
        _check_sizes(image, other)
        return function(image, other, mask=mask, out=_out_like(dst, image))
    # cv2 saturates the numbers, and gives a bare one to the first channel alone.
    scalar = np.array([_scalar(other, image, np.shape(other) == (1,))], np.float64)
    return function(
        image, cutone.convert_scale(scalar, dtype=image.dtype)[0].tolist(), mask=mask, out=_out_like(dst, image)
    )


def bitwise_and(
    src1: Array | Numbers, src2: Array | Numbers, dst: Array | None = None, mask: Array | None = None
) -> Array:
    """`cutone.bitwise_and`."""
    return _bitwise(cutone.bitwise_and, src1, src2, dst, mask)


def bitwise_or(
    src1: Array | Numbers, src2: Array | Numbers, dst: Array | None = None, mask: Array | None = None
) -> Array:
    """`cutone.bitwise_or`."""
    return _bitwise(cutone.bitwise_or, src1, src2, dst, mask)


def bitwise_xor(
    src1: Array | Numbers, src2: Array | Numbers, dst: Array | None = None, mask: Array | None = None
) -> Array:
    """`cutone.bitwise_xor`."""
    return _bitwise(cutone.bitwise_xor, src1, src2, dst, mask)


def bitwise_not(src: Array, dst: Array | None = None, mask: Array | None = None) -> Array:
    """`cutone.bitwise_not`."""
    src = _image(src)
    return cutone.bitwise_not(src, mask=mask, out=_out_like(dst, src))
