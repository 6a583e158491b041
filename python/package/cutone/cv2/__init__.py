"""Functions with the names, signatures and results of cv2 5, for any kind of array that cutone takes.

`cv2.createCLAHE = cutone.cv2.createCLAHE` is enough to move a program or a library over. What cv2 refuses, and what
cutone lacks, such as a histogram of several channels, raises a `ValueError` or `TypeError`.
"""

import operator
from collections.abc import Callable, Sequence
from importlib import import_module
from math import prod
from typing import Any

import numpy as np

import cutone

from .._numbers import numbers
from .._types import Array, Numbers
from . import _codes, _matrices, _operands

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

_DEPTH_BITS = 31
_MOST_BINS = 65_536
# cv2 looks a signed sample up by its bits.
_INDEX_TYPES = {"uint8": "uint8", "int8": "uint8", "uint16": "uint16", "int16": "uint16"}
# Where bits are only moved or combined, another type of the same size serves for one that cutone lacks.
_ENTRY_STAND_INS = {"bool": "uint8", "uint64": "int64"}
_BITWISE_STAND_INS = {"bool": "uint8", "float16": "int16", "uint32": "int32"}


def __getattr__(name: str) -> Any:  # noqa: ANN401
    """`cuda` and its classes, and the constants of types and colour conversions."""
    if name in ("cuda", "cuda_GpuMat", "cuda_Stream"):
        cuda = import_module("cutone.cv2.cuda")
        return cuda if name == "cuda" else getattr(cuda, name.removeprefix("cuda_"))
    if (value := _codes.constant(name)) is None:
        raise AttributeError(f"module 'cutone.cv2' has no attribute {name!r}")
    return value


def _check_type(image: Array, *types: str) -> None:
    if _matrices.type_of(image) not in types:
        raise TypeError(f"the image is of {_matrices.type_of(image)}, but must be of one of {', '.join(types)}")


def _gray(src: Array) -> Array:
    if (src := _matrices.matrix(src)).ndim > 2:
        raise ValueError(f"an image of one channel is needed, not one of the shape {tuple(src.shape)}")
    _check_type(src, "uint8", "uint16")
    return _matrices.picture(src)


def _map_gray(compute: Callable[[Array, Array | None], Array], src: Array, dst: Array | None) -> Array:
    shape, dtype = tuple(src.shape), _matrices.type_of(src)
    # A new result has two axes, but a row also fits a `dst` of one.
    if shape[0] == 1 and _matrices.fitting(dst, shape[1:], dtype) is not None:
        shape = shape[1:]
    return _matrices.deliver(lambda out: compute(src, out), dst, shape, dtype)


class CLAHE:
    """What `createCLAHE` returns."""

    def __init__(self, clipLimit: float, tileGridSize: Sequence[int]) -> None:
        self.setClipLimit(clipLimit)
        self.setTilesGridSize(tileGridSize)
        self.setBitShift(0)

    def apply(self, src: Array, dst: Array | None = None) -> Array:
        def compute(image: Array, out: Array | None) -> Array:
            return cutone.clahe(image, self._clip_limit, self._grid, shift=self._shift, out=out)

        return _map_gray(compute, _gray(src), dst)

    def setClipLimit(self, clipLimit: float) -> None:
        if not hasattr(clipLimit, "__float__"):
            raise TypeError(f"`clipLimit` must be a number, not {clipLimit!r}")
        self._clip_limit = float(clipLimit)

    def getClipLimit(self) -> float:
        return self._clip_limit

    def setTilesGridSize(self, tileGridSize: Sequence[int]) -> None:
        try:
            across, down = map(operator.index, tileGridSize)
        except (TypeError, ValueError):
            raise TypeError(f"`tileGridSize` must be two integers, not {tileGridSize!r}") from None
        self._grid = (across, down)

    def getTilesGridSize(self) -> tuple[int, int]:
        return self._grid

    def setBitShift(self, bitShift: int) -> None:
        self._shift = bitShift

    def getBitShift(self) -> int:
        return self._shift

    def collectGarbage(self) -> None:
        """The object holds no buffers, so there is nothing to free."""


def createCLAHE(clipLimit: float | None = 40.0, tileGridSize: Sequence[int] | None = (8, 8)) -> CLAHE:
    """An object that applies `cutone.clahe` to gray images."""
    return CLAHE(40.0 if clipLimit is None else clipLimit, (8, 8) if tileGridSize is None else tileGridSize)


def equalizeHist(src: Array, dst: Array | None = None) -> Array:
    """`cutone.equalize_hist` of a gray image."""
    if _matrices.is_empty(src := _gray(src)):
        return None
    return _map_gray(lambda image, out: cutone.equalize_hist(image, out=out), src, dst)


def _plane(images: Sequence[Array], channels: Sequence[int] | None) -> Array:
    """The one of the `channels`, which are numbered through all images."""
    matrices = [_matrices.matrix(image) for image in images]
    planes = [(image, channel) for image in matrices for channel in range(_matrices.channels_of(image))]
    if channels is None or len(channels) == 0:
        channels = range(len(planes))
    if len(channels) != 1:
        raise ValueError(f"only a histogram of one channel is supported, not of {len(channels)}")
    if not 0 <= channels[0] < len(planes):
        raise ValueError(f"there is no channel {channels[0]} among the images' {len(planes)}")
    image, channel = planes[channels[0]]
    plane, first = _matrices.picture(image[..., channel] if image.ndim == 3 else image), _matrices.picture(matrices[0])
    if (axes := max(image.ndim, first.ndim)) > 3:
        raise ValueError(f"an image has at most three axes, not {axes}")
    if tuple(plane.shape) != tuple(first.shape[:2]) or _matrices.type_of(plane) != _matrices.type_of(first):
        raise ValueError(f"the image with channel {channels[0]} differs from the first in its size or type")
    return plane


def _even_bins(plane: Array, histSize: Sequence[int], ranges: Sequence[float] | None) -> tuple[int, float, float]:
    if ranges is None or len(ranges) == 0:
        if _matrices.type_of(plane) != "uint8":
            raise ValueError(f"`ranges` may be left empty only for uint8, not for {_matrices.type_of(plane)}")
        ranges = (0, 256)
    if (len(histSize), len(ranges)) != (1, 2):
        raise ValueError("only one channel in even bins is supported: give one `histSize` and two `ranges`")
    # cv2 keeps the ends as float32.
    with np.errstate(over="ignore"):
        lower, upper = np.array(numbers(ranges), np.float32).tolist()
    if not (-np.inf < lower < upper < np.inf and 1 <= histSize[0] <= _MOST_BINS):
        raise ValueError(
            f"`histSize` must be 1 to {_MOST_BINS} and `ranges` must be finite and rise, but they are {histSize} and "
            f"{ranges}"
        )
    return operator.index(histSize[0]), lower, upper


def _count(plane: Array, mask: Array | None, bins: int, lower: float, upper: float) -> Array:
    if _matrices.is_empty(plane):
        return _matrices.beside(np.zeros(bins, np.int32), plane)
    is_float, limits = _matrices.type_of(plane) == "float32", np.iinfo(np.int32)
    if not is_float and lower.is_integer() and upper.is_integer() and limits.min <= lower and upper <= limits.max:
        return cutone.hist_even(plane, bins, int(lower), int(upper), mask=mask)
    # Each level is the least sample that lies at or above its edge.
    edges = np.linspace(lower, upper, bins + 1)
    if not is_float:
        return cutone.hist_range(plane, np.ceil(edges).clip(limits.min, limits.max), mask=mask)
    levels = edges.astype(np.float32)
    return cutone.hist_range(plane, np.nextafter(levels, np.inf, out=levels, where=levels < edges), mask=mask)


def calcHist(
    images: Sequence[Array],
    channels: Sequence[int] | None,
    mask: Array | None,
    histSize: Sequence[int],
    ranges: Sequence[float] | None,
    hist: Array | None = None,
    accumulate: bool = False,
) -> Array:
    """The counts of one channel in even bins, as float32. A value on an edge always falls in the upper bin."""
    plane = _plane(images, channels)
    _check_type(plane, "uint8", "uint16", "int16", "float32")
    bins, lower, upper = _even_bins(plane, histSize, ranges)
    if (mask := _matrices.mask_matrix(mask, ("uint8", "bool"))) is not None:
        mask = _matrices.picture(mask)
        if tuple(mask.shape) != tuple(plane.shape):
            raise ValueError(f"`mask` has the shape {tuple(mask.shape)}, but the image's is {tuple(plane.shape)}")
    counts = _count(plane, mask, bins, lower, upper)
    is_column = _matrices.fitting(hist, (bins, 1), "float32") is not None
    counts = counts[:, None] if is_column else counts[None]

    def compute(out: Array | None) -> Array:
        if out is None or not accumulate:
            return cutone.convert_scale(counts, dtype="float32", out=out)
        return cutone.add(cutone.convert_scale(counts, dtype="float32"), out, out=out)

    return _matrices.deliver(compute, hist, (bins, 1) if is_column else (bins,), "float32")


def LUT(src: Array, lut: Array, dst: Array | None = None) -> Array:
    """`cutone.look_up` by the bit patterns of 8 or 16 bits, with an entry of any type for each."""
    src, lut = _matrices.matrix(src), _matrices.matrix(lut)
    _check_type(src, *_INDEX_TYPES)
    index_type, dtype = _INDEX_TYPES[_matrices.type_of(src)], _matrices.type_of(lut)
    entries, columns, channels = np.iinfo(index_type).max + 1, _matrices.channels_of(lut), _matrices.channels_of(src)
    if prod(lut.shape) != entries * columns or columns not in (1, channels):
        raise ValueError(
            f"`lut` has the shape {tuple(lut.shape)}, but needs {entries} entries of 1 or the image's channels"
        )
        # In place, the source and the result must be seen as one type.
    stand_in = index_type if dtype == _matrices.type_of(src) else _ENTRY_STAND_INS.get(dtype, dtype)

    def compute(out: Array | None) -> Array:
        if _matrices.is_empty(src):
            return _matrices.beside(np.empty(src.shape, dtype), src)
        result = cutone.look_up(
            _matrices.as_type(_matrices.picture(src), index_type),
            _matrices.as_type(lut.reshape(entries, columns), stand_in),
            layout=_matrices.layout_for(src.shape, channels),
            out=None if out is None else _matrices.as_type(out, stand_in),
        )
        return _matrices.as_type(result, dtype)

    return _matrices.deliver(compute, dst, tuple(src.shape), dtype)


def _term(value: Array | Numbers) -> Array:
    """In arithmetic a number is for all channels, and up to four in a row are filled up with zeros."""
    if isinstance(value, _matrices.NUMBER):
        return _matrices.column([value] * _operands.SCALAR_CHANNELS)
    term = _matrices.matrix(value)
    if (term.ndim == 1 or isinstance(value, (tuple, list))) and 0 < len(term) <= _operands.SCALAR_CHANNELS:
        return _matrices.column([*numbers(term.reshape(-1)), 0, 0, 0][: _operands.SCALAR_CHANNELS])
    return term


def divide(
    src1: Array | Numbers | None = None,
    src2: Array | Numbers | None = None,
    dst: Array | None = None,
    scale: float | None = None,
    dtype: int | None = -1,
) -> Array:
    """`cutone.divide`, or `scale / src2` without `src1`. A float over zero is infinite, and NaN in an integer is 0."""
    if src1 is None and scale is None:
        raise TypeError("`divide` needs `src1` or `scale` to divide by `src2`")
    if dtype is not None and dtype >= 0 and dtype & _DEPTH_BITS >= len(_codes.TYPES):
        raise TypeError(f"`dtype` is {dtype}, but must be -1 or CV_8U to CV_16F")
    b = _term(src2)
    a = np.ones(()) if src1 is None else _term(src1)
    if _matrices.is_empty(b) if src1 is None else _operands.are_empty(a, b):
        return None
    a, b, types = (a, b, [_matrices.type_of(b)]) if src1 is None else _operands.paired(a, b)
    name = types[0] if dtype is None or dtype < 0 else _codes.TYPES[dtype & _DEPTH_BITS]
    extent, is_float = _operands.common_extent(a, b), any("float" in each for each in types)
    if len(set(types)) > 1:
        # cutone divides images of one type. This one holds both exactly, and is the one that it would work in.
        common = "float64" if {"int32", "float64"} & {*types} else "float32"
        a, b = _operands.converted(a, common), _operands.converted(b, common)
    a, b = _operands.operands(a, b, extent)
    layout, scale = _matrices.layout_for(extent.shape, extent.channels), 1.0 if scale is None else scale

    def compute(out: Array | None) -> Array:
        return cutone.divide(a, b, scale=scale, ieee=is_float, dtype=name, layout=layout, out=out)

    return _matrices.deliver(compute, dst, extent.shape, name)


def _bitwise(function: Callable[..., Array], terms: list[Array], dtype: str, dst: Array, mask: Array | None) -> Array:
    """Of one or two matrices, which become `dtype` first."""
    mask = _matrices.mask_matrix(mask, ("uint8", "int8", "bool"))
    extent = _operands.common_extent(*terms, *([] if mask is None else [mask]))
    if mask is not None:
        mask = _operands.spread(mask, extent._replace(channels=1))
    stand_in = _BITWISE_STAND_INS.get(dtype, dtype)
    layout = _matrices.layout_for(extent.shape, extent.channels, has_mask=mask is not None)
    terms = [_matrices.as_type(_operands.converted(term, dtype), stand_in) for term in terms]
    if len(terms) == 1:
        terms = [_operands.spread(terms[0], extent)]
    else:
        a, b = _operands.operands(terms[0], terms[1], extent)
        terms = [b, a] if isinstance(a, list) else [a, b]

    def compute(out: Array | None) -> Array:
        out = None if out is None else _matrices.as_type(out, stand_in)
        return _matrices.as_type(function(*terms, mask=mask, layout=layout, out=out), dtype)

    return _matrices.deliver(compute, dst, extent.shape, dtype)


def _combine(function: Callable[..., Array], src1: Array, src2: Array, dst: Array | None, mask: Array | None) -> Array:
    a, b = _matrices.matrix(src1), _matrices.matrix(src2)
    if _operands.are_empty(a, b):
        return None
    a, b, types = _operands.paired(a, b)
    return _bitwise(function, [a, b], types[0], dst, mask)


def bitwise_and(
    src1: Array | Numbers, src2: Array | Numbers, dst: Array | None = None, mask: Array | None = None
) -> Array:
    """`cutone.bitwise_and`."""
    return _combine(cutone.bitwise_and, src1, src2, dst, mask)


def bitwise_or(
    src1: Array | Numbers, src2: Array | Numbers, dst: Array | None = None, mask: Array | None = None
) -> Array:
    """`cutone.bitwise_or`."""
    return _combine(cutone.bitwise_or, src1, src2, dst, mask)


def bitwise_xor(
    src1: Array | Numbers, src2: Array | Numbers, dst: Array | None = None, mask: Array | None = None
) -> Array:
    """`cutone.bitwise_xor`."""
    return _combine(cutone.bitwise_xor, src1, src2, dst, mask)


def bitwise_not(src: Array, dst: Array | None = None, mask: Array | None = None) -> Array:
    """`cutone.bitwise_not`."""
    if _matrices.is_empty(src := _matrices.matrix(src)):
        return None
    if (dtype := _matrices.type_of(src)) == "bool":
        # Only the lowest bit of a bool may change.
        return _bitwise(cutone.bitwise_xor, [src, np.ones((), bool)], dtype, dst, mask)
    return _bitwise(cutone.bitwise_not, [src], dtype, dst, mask)
