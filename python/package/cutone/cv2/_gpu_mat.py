"""`cv2.cuda`'s matrix and stream. Without a GPU, a matrix is a NumPy array and a stream does nothing."""

# cv2 tells its overloads apart by the types of their arguments.
# ruff: noqa: ANN401

import operator
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np

import cutone

from .. import _native
from .._numbers import numbers
from .._types import Array, Numbers, Options
from . import _codes

Shape: TypeAlias = tuple[int, ...]

has_gpu = cache(lambda: cutone.cuda_count() > 0)


class Stream:
    """A queue of work. A matrix that passes between streams needs no wait."""

    def __init__(self) -> None:
        self._queue = _native.Stream() if has_gpu() else None

    @staticmethod
    def Null() -> "Stream":
        """CUDA's default stream."""
        stream = Stream.__new__(Stream)
        stream._queue = _native.Stream(is_default=True) if has_gpu() else None
        return stream

    def waitForCompletion(self) -> None:
        if self._queue:
            self._queue.synchronize()

    def queryIfComplete(self) -> bool:
        return not self._queue or self._queue.is_done()

    def cudaPtr(self) -> int:
        return self._queue.cuda_stream if self._queue else 0


def options_for(stream: Stream | None) -> Options:
    if stream is not None and not isinstance(stream, Stream):
        raise TypeError(f"`stream` must be a cutone.cv2.cuda.Stream, not {type(stream).__name__}")
    return {"stream": stream and stream._queue}


def sorted_out(arguments: Sequence[Any], stream: Stream | None) -> tuple[list[Any], Stream | None]:
    """cv2's overloads have a stream in several places."""
    streams = [argument for argument in arguments if isinstance(argument, Stream)]
    return [argument for argument in arguments if not isinstance(argument, Stream)], (*streams, stream)[0]


def first_given(*arguments: Any) -> Any:
    return next((argument for argument in arguments if argument is not None), None)


def shape_of(rows: int, columns: int, channels: int) -> Shape:
    return (rows, columns) if channels == 1 else (rows, columns, channels)


def scalar(value: Numbers, channels: int, dtype: str | None = None) -> list[float]:
    """A bare number is for all channels, and a tuple is filled up with zeros. They may be stored in a `dtype`."""
    values = (numbers(value) * channels if np.ndim(value) == 0 else [*numbers(value), *[0.0] * channels])[:channels]
    return numbers(cutone.convert_scale(np.array([values], np.float64), dtype=dtype)[0]) if dtype else values


def transfer(src: Array, dst: Array, stream: Stream | None) -> None:
    options = options_for(stream) | {"out": dst, "layout": "...HW" if len(src.shape) < 3 else "HWC"}
    if isinstance(dst, _native.Array):
        options["device"] = f"cuda:{dst.__dlpack_device__()[1]}"
    _native.transfer(src, None, options)


class GpuMat:
    """An image on the first GPU. `cupy.from_dlpack` and `torch.from_dlpack` view it without a copy.

    It is made of nothing, a NumPy array, `(rows, cols, type[, scalar])` or `((width, height), type[, scalar])`. Of
    `(matrix)`, `(matrix, (x, y, width, height))` or `(matrix, rowRange, colRange)` it is a view.
    """

    def __init__(self, *arguments: Any) -> None:
        self._array: Array = None
        self._dtype = "uint8"
        match arguments:
            case ():
                pass
            case (np.ndarray() as host,):
                self.upload(host)
            case (GpuMat() as other,):
                self._array, self._dtype = other._array, other._dtype
            case (GpuMat() as other, (x, y, width, height)):
                self._view(other, (y, y + height), (x, x + width))
            case (GpuMat() as other, (top, bottom), (left, right)):
                self._view(other, (top, bottom), (left, right))
            case ((columns, rows), code, *value) | (rows, columns, code, *value) if len(value) < 2:
                self.create(rows, columns, code)
                if value and not self.empty():
                    self.setTo(value[0])
            case _:
                raise TypeError(f"a GpuMat cannot be made of {arguments!r}")

    def _view(self, other: "GpuMat", rows: tuple[int, int], columns: tuple[int, int]) -> None:
        width, height = other.size()
        if not (0 <= rows[0] <= rows[1] <= height and 0 <= columns[0] <= columns[1] <= width):
            raise ValueError(f"the rows {rows} and the columns {columns} are not within a matrix of {width}x{height}")
        if rows[0] < rows[1] and columns[0] < columns[1]:
            self._array, self._dtype = other._array[slice(*rows), slice(*columns)], other._dtype

    def _samples(self) -> Array:
        if self._array is None:
            raise ValueError("a GpuMat is empty: `upload` an image to it first")
        return self._array

    def _write(self, shape: Shape, dtype: str, compute: Callable[[Array], object]) -> "GpuMat":
        """Into its own memory if that fits. Otherwise it keeps that until new memory has been written."""
        _codes.type_code(dtype, 1)
        array = self._array
        if array is None or (tuple(array.shape), self._dtype) != (shape, dtype):
            array = _native.Array.zeros(shape, dtype) if has_gpu() else np.zeros(shape, dtype)
        compute(array)
        self._array, self._dtype = array, dtype
        return self

    def create(self, *arguments: Any) -> None:
        """Of `(rows, cols, type)` or `((width, height), type)`. It keeps memory that fits."""
        rows, columns, code = arguments if len(arguments) == 3 else (*arguments[0][::-1], *arguments[1:])
        (dtype, channels), rows, columns = _codes.decoded(code), operator.index(rows), operator.index(columns)
        if min(rows, columns) < 0:
            raise ValueError(f"a GpuMat cannot have {rows} rows and {columns} columns")
        if rows * columns == 0:
            self.release()
        else:
            self._write(shape_of(rows, columns, channels), dtype, lambda _: None)

    def release(self) -> None:
        self._array = None

    def upload(self, arr: Array, stream: Stream | None = None) -> None:
        if not isinstance(arr, np.ndarray) or arr.ndim not in (1, 2, 3):
            raise TypeError(f"a NumPy array of up to three axes can be uploaded, not {arr!r:.60}")
        if arr.size == 0:
            raise ValueError(f"an empty array, of the shape {arr.shape}, cannot be uploaded")
        host = np.asarray(arr).reshape(shape_of(*(*arr.shape, 1, 1)[:3]))
        self._write(host.shape, host.dtype.name, lambda out: transfer(host, out, stream))

    def download(self, *arguments: Any, dst: Array = None, stream: Stream | None = None) -> Array:
        """Takes `([stream][, dst])`. The result is complete on return."""
        given, stream = sorted_out(arguments, stream)
        samples, dst = self._samples(), first_given(*given, dst)
        if not (isinstance(dst, np.ndarray) and (dst.shape, dst.dtype) == (tuple(samples.shape), self._dtype)):
            dst = np.empty(samples.shape, self._dtype)
        transfer(samples, dst, stream)
        return dst

    def copyTo(
        self,
        *arguments: Any,
        mask: "GpuMat | None" = None,
        dst: "GpuMat | None" = None,
        stream: Stream | None = None,
    ) -> "GpuMat":
        """Takes `([mask][, stream][, dst])`. One matrix alone is the `dst`, unless a stream comes after it."""
        is_followed = dst is not None or stream is not None or any(isinstance(each, Stream) for each in arguments[1:])
        given, stream = sorted_out(arguments, stream)
        if len(given) > 1 or (given and is_followed):
            mask = given.pop(0)
        selected, samples = mask_samples(mask), self._samples()
        return deliver(
            first_given(*given, dst),
            samples.shape,
            self._dtype,
            stream,
            lambda to: cutone.copy(samples, mask=selected, **to),
        )

    def clone(self) -> "GpuMat":
        return GpuMat() if self.empty() else self.copyTo()

    def setTo(
        self, s: Numbers, *arguments: Any, mask: "GpuMat | None" = None, stream: Stream | None = None
    ) -> "GpuMat":
        """Takes `(s[, mask][, stream])`."""
        given, stream = sorted_out(arguments, stream)
        value, selected = scalar(s, self.channels(), self._dtype), mask_samples(first_given(*given, mask))
        options = options_for(stream) | {"layout": layout_of(self._samples())}
        cutone.fill(self._samples(), value, mask=selected, **options)
        return self

    def convertTo(
        self,
        rtype: int,
        *arguments: Any,
        alpha: float = 1.0,
        beta: float = 0.0,
        dst: "GpuMat | None" = None,
        stream: Stream | None = None,
    ) -> "GpuMat":
        """Takes `(rtype[, alpha[, beta]])`, with a `stream` and a `dst` anywhere after the first."""
        given, stream = sorted_out(arguments, stream)
        factors, samples = [each for each in given if not isinstance(each, GpuMat | None)], self._samples()
        if len(factors) > 2 or any(map(np.ndim, factors)):
            raise TypeError("`convertTo` takes up to two numbers, a GpuMat and a Stream after its type")
        alpha, beta = [*map(float, factors), *[alpha, beta][len(factors) :]]
        dst = next((each for each in given if isinstance(each, GpuMat)), dst)
        dtype = self._dtype if rtype < 0 else _codes.decoded(rtype)[0]
        return deliver(dst, samples.shape, dtype, stream, lambda to: cutone.convert_scale(samples, alpha, beta, **to))

    def rowRange(self, startrow: int | tuple[int, int], endrow: int | None = None) -> "GpuMat":
        return GpuMat(self, startrow if endrow is None else (startrow, endrow), (0, self.size()[0]))

    def colRange(self, startcol: int | tuple[int, int], endcol: int | None = None) -> "GpuMat":
        return GpuMat(self, (0, self.size()[1]), startcol if endcol is None else (startcol, endcol))

    def row(self, y: int) -> "GpuMat":
        return self.rowRange(y, y + 1)

    def col(self, x: int) -> "GpuMat":
        return self.colRange(x, x + 1)

    def empty(self) -> bool:
        return self._array is None

    def size(self) -> tuple[int, int]:
        """The width and the height."""
        return (0, 0) if self.empty() else (self._array.shape[1], self._array.shape[0])

    def channels(self) -> int:
        return 1 if self.empty() or len(self._array.shape) < 3 else int(self._array.shape[2])

    def type(self) -> int:
        return _codes.type_code(self._dtype, self.channels())

    def depth(self) -> int:
        return _codes.type_code(self._dtype, 1)

    def elemSize1(self) -> int:
        return np.dtype(self._dtype).itemsize

    def elemSize(self) -> int:
        return self.elemSize1() * self.channels()

    @property
    def step(self) -> int:
        return 0 if self.empty() else int(self._array.strides[0])

    def step1(self) -> int:
        return self.step // self.elemSize1()

    def isContinuous(self) -> bool:
        return self.size()[1] == 1 or self.step == self.size()[0] * self.elemSize()

    def cudaPtr(self) -> int:
        return 0 if self.empty() else int(self._array.address if has_gpu() else self._array.ctypes.data)

    def __dlpack_device__(self) -> tuple[int, int]:
        kind, ordinal = self._samples().__dlpack_device__()
        return kind, ordinal

    def __dlpack__(self, **options: Any) -> object:
        return self._samples().__dlpack__(**options)


def as_matrix(given: object, stream: Stream | None = None) -> GpuMat:
    """An array of the host is uploaded."""
    if not isinstance(given, GpuMat):
        host, given = given, GpuMat()
        given.upload(host, stream)
    return given


def mask_samples(mask: object) -> Array:
    """An empty one is none."""
    return None if mask is None else as_matrix(mask)._array


def layout_of(samples: Array) -> str:
    return "HWC"[: len(samples.shape)]


def deliver(
    dst: object, shape: Shape, dtype: str, stream: Stream | None, compute: Callable[[Options], object], layout: str = ""
) -> GpuMat:
    """`compute` gets the keywords to write `dst` or a new matrix. Its source has the result's `layout` by default."""
    if dst is not None and not isinstance(dst, GpuMat):
        raise TypeError(f"a destination must be a GpuMat, not {type(dst).__name__}")
    options = options_for(stream)
    return (dst or GpuMat())._write(
        tuple(shape), dtype, lambda out: compute({**options, "out": out, "layout": layout or layout_of(out)})
    )
