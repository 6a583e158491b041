"""Functions with the names and signatures of `cv2.cuda`, which need no OpenCV. Their results are CPU OpenCV's.

They take a `GpuMat`, or upload a NumPy array, and return a `GpuMat`. A refusal is a `ValueError` or `TypeError`.
"""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeAlias, cast

import numpy as np

import cutone

from .._types import Array, Numbers, Options
from . import CLAHE as _HostCLAHE
from . import _codes
from ._gpu_mat import (
    GpuMat,
    Stream,
    as_matrix,
    deliver,
    first_given,
    layout_of,
    mask_samples,
    scalar,
    shape_of,
    sorted_out,
    transfer,
)

__all__ = [
    "CLAHE",
    "GpuMat",
    "LookUpTable",
    "Stream",
    "Stream_Null",
    "bitwise_and",
    "bitwise_not",
    "bitwise_or",
    "bitwise_xor",
    "calcHist",
    "createCLAHE",
    "createLookUpTable",
    "cvtColor",
    "divide",
    "equalizeHist",
    "evenLevels",
    "getCudaEnabledDeviceCount",
    "histEven",
    "histRange",
    "merge",
    "split",
]

_Term: TypeAlias = GpuMat | Array | Numbers

Stream_Null = Stream.Null


def __getattr__(name: str) -> NoReturn:
    raise AttributeError(
        f"cutone.cv2.cuda has no `{name}`, only tone operations. For others, `cupy.from_dlpack(matrix)` or "
        "`torch.from_dlpack(matrix)` views a GpuMat without a copy, to read or to write"
    )


def getCudaEnabledDeviceCount() -> int:
    return cutone.cuda_count()


def _mapped(
    src: object,
    dst: object,
    stream: Stream | None,
    function: Callable[..., object],
    *arguments: object,
    **settings: object,
) -> GpuMat:
    """For a result of the source's size and type."""
    matrix = as_matrix(src, stream)
    image = matrix._samples()
    return deliver(dst, image.shape, matrix._dtype, stream, lambda to: function(image, *arguments, **settings, **to))


class CLAHE(_HostCLAHE):
    """What `createCLAHE` returns."""

    def apply(self, src: GpuMat, stream: Stream | None = None, dst: GpuMat | None = None) -> GpuMat:  # type: ignore[override]
        return _mapped(src, dst, stream, cutone.clahe, self._clip_limit, self._grid, shift=self._shift)


def createCLAHE(clipLimit: float = 40.0, tileGridSize: Sequence[int] = (8, 8)) -> CLAHE:
    return CLAHE(clipLimit, tileGridSize)


def equalizeHist(src: GpuMat, dst: GpuMat | None = None, stream: Stream | None = None) -> GpuMat:
    return _mapped(src, dst, stream, cutone.equalize_hist)


def _counted(
    src: GpuMat, bins: int, hist: object, stream: Stream | None, count: Callable[[Array, Options], object]
) -> GpuMat:
    if src.channels() > 1:
        raise ValueError(f"a histogram is of one channel, not of {src.channels()}: `split` the image first")
    if bins not in range(1, 65_537):
        raise ValueError(f"a histogram has 1 to 65536 bins, not {bins}")
    image = src._samples()
    return deliver(hist, (1, bins), "int32", stream, lambda to: count(image, {**to, "out": cast(Array, to["out"])[0]}))


def calcHist(
    src: GpuMat,
    *arguments: Any,  # noqa: ANN401
    mask: GpuMat | None = None,
    hist: GpuMat | None = None,
    stream: Stream | None = None,
) -> GpuMat:
    """Takes `(src[, mask][, hist[, stream]])`, and gives one row of int32. A lone matrix of bytes is the mask."""
    given, stream = sorted_out(arguments, stream)
    is_bytes = given and mask_samples(given[0]) is not None and as_matrix(given[0])._dtype == "uint8"
    if len(given) > 1 or (given and hist is not None) or is_bytes:
        mask = given.pop(0)
    src, selected = as_matrix(src, stream), mask_samples(mask)
    bins = 65_536 if src.elemSize1() == 2 else 256
    return _counted(
        src, bins, first_given(*given, hist), stream, lambda image, to: cutone.calc_hist(image, mask=selected, **to)
    )


def histEven(
    src: GpuMat,
    histSize: int,
    lowerLevel: int,
    upperLevel: int,
    hist: GpuMat | None = None,
    stream: Stream | None = None,
) -> GpuMat:
    def count(image: Array, to: Options) -> object:
        return cutone.hist_even(image, histSize, lowerLevel, upperLevel, **to)

    return _counted(as_matrix(src, stream), histSize, hist, stream, count)


def histRange(src: GpuMat, levels: GpuMat, hist: GpuMat | None = None, stream: Stream | None = None) -> GpuMat:
    """It waits for `levels` that are on the GPU."""
    edges = np.ravel(levels.download(stream) if isinstance(levels, GpuMat) else levels)
    return _counted(
        as_matrix(src, stream), len(edges) - 1, hist, stream, lambda image, to: cutone.hist_range(image, edges, **to)
    )


def evenLevels(
    nLevels: int, lowerLevel: int, upperLevel: int, levels: GpuMat | None = None, stream: Stream | None = None
) -> GpuMat:
    row = np.array([cutone.even_levels(nLevels, lowerLevel, upperLevel)], np.int32)
    return deliver(levels, row.shape, "int32", stream, lambda to: transfer(row, to["out"], stream))


class LookUpTable:
    """What `createLookUpTable` returns."""

    def __init__(self, lut: GpuMat | Array) -> None:
        entries = lut.download() if isinstance(lut, GpuMat) else np.asarray(lut)
        if entries.dtype != np.uint8 or entries.size != 256 * (entries.shape[2] if entries.ndim == 3 else 1):
            raise ValueError(f"`lut` must be 256 pixels of uint8, not {entries.dtype} of the shape {entries.shape}")
        self._entries = GpuMat(entries.reshape(256, -1))._samples()

    def transform(self, src: GpuMat, dst: GpuMat | None = None, stream: Stream | None = None) -> GpuMat:
        if (src := as_matrix(src, stream))._dtype != "uint8":
            raise TypeError(f"the image is of {src._dtype}, but must be of uint8")
        return _mapped(src, dst, stream, cutone.look_up, self._entries)


def createLookUpTable(lut: GpuMat | Array) -> LookUpTable:
    return LookUpTable(lut)


def _terms(src1: _Term, src2: _Term, stream: Stream | None, are_samples: bool) -> tuple[GpuMat, list[Array]]:
    """The first image, and both terms as cutone takes them."""
    terms = [as_matrix(term, stream) if isinstance(term, (GpuMat, np.ndarray)) else term for term in (src1, src2)]
    image = next((term for term in terms if isinstance(term, GpuMat)), None)
    if image is None:
        raise TypeError("`src1` or `src2` must be an image")
    dtype = image._dtype if are_samples else None
    return image, [
        term._samples() if isinstance(term, GpuMat) else scalar(term, image.channels(), dtype) for term in terms
    ]


def divide(
    src1: _Term,
    src2: _Term,
    dst: GpuMat | None = None,
    scale: float = 1.0,
    dtype: int = -1,
    stream: Stream | None = None,
) -> GpuMat:
    """Either may be a number or a tuple. Four channels may be divided by one of float32. A zero divisor gives 0."""
    image, (a, b) = _terms(src1, src2, stream, are_samples=False)
    shape, result = image._samples().shape, image._dtype if dtype < 0 else _codes.decoded(dtype)[0]
    if image.channels() == 4 and not isinstance(b, list) and len(b.shape) == 2 and scale == 1:
        return deliver(dst, shape, result, stream, lambda to: cutone.divide_by_plane(a, b, **to))
    return deliver(dst, shape, result, stream, lambda to: cutone.divide(a, b, scale=scale, **to))


def _combined(
    function: Callable[..., object], src1: _Term, src2: _Term, dst: object, mask: object, stream: Stream | None
) -> GpuMat:
    image, (a, b) = _terms(src1, src2, stream, are_samples=True)
    return _mapped(image, dst, stream, function, a if isinstance(a, list) else b, mask=mask_samples(mask))


def bitwise_and(
    src1: _Term, src2: _Term, dst: GpuMat | None = None, mask: GpuMat | None = None, stream: Stream | None = None
) -> GpuMat:
    return _combined(cutone.bitwise_and, src1, src2, dst, mask, stream)


def bitwise_or(
    src1: _Term, src2: _Term, dst: GpuMat | None = None, mask: GpuMat | None = None, stream: Stream | None = None
) -> GpuMat:
    return _combined(cutone.bitwise_or, src1, src2, dst, mask, stream)


def bitwise_xor(
    src1: _Term, src2: _Term, dst: GpuMat | None = None, mask: GpuMat | None = None, stream: Stream | None = None
) -> GpuMat:
    return _combined(cutone.bitwise_xor, src1, src2, dst, mask, stream)


def bitwise_not(
    src: GpuMat, dst: GpuMat | None = None, mask: GpuMat | None = None, stream: Stream | None = None
) -> GpuMat:
    return _mapped(src, dst, stream, cutone.bitwise_not, mask=mask_samples(mask))


def cvtColor(src: GpuMat, code: int, dst: GpuMat | None = None, dcn: int = 0, stream: Stream | None = None) -> GpuMat:
    """Between RGB or BGR, with or without alpha, and gray, HSV, Lab or YCrCb. Only bytes have their colours mixed."""
    name = next((name for name, number in _codes.CONVERSIONS.items() if number == code), None)
    if name is None:
        raise ValueError(f"`code` is {code}, but must be COLOR_ and one of {', '.join(_codes.CONVERSIONS)}")
    src, models = as_matrix(src, stream), name.lower().split("2")
    source, target = (cast(Any, model.removesuffix("a")) for model in models)
    usual = 1 if target == "gray" else 3 + models[1].endswith("a")
    image, channels = src._samples(), dcn if dcn == 4 and usual == 3 else usual
    if src.channels() not in ((1,) if source == "gray" else (3, 4)) or dcn not in (0, channels):
        raise ValueError(f"COLOR_{name} does not make {dcn or usual} channels of {src.channels()}")
    is_reordering = {source, target} <= {"rgb", "bgr"}

    def convert(to: Options) -> None:
        out, order = cast(Array, to["out"]), [0, 1, 2, 3] if source == target else [2, 1, 0, 3]
        if is_reordering and channels <= src.channels():
            cutone.pick_channels(image, order[:channels], **to)
            return
        colors: Options = {**to, "out": out[:, :, :3] if channels == 4 else out}
        if is_reordering or source == "gray":
            cutone.pick_channels(image, order[:3] if is_reordering else [0, 0, 0], **colors)
        else:
            cutone.convert_color(
                image if src.channels() == 3 or channels == 1 else image[:, :, :3], source, target, **colors
            )
        if channels == 4:
            cutone.fill(out[:, :, 3], 1 if "float" in src._dtype else np.iinfo(src._dtype).max, stream=to["stream"])

    return deliver(dst, shape_of(*src.size()[::-1], channels), src._dtype, stream, convert, layout_of(image))


def split(src: GpuMat, dst: Sequence[GpuMat] | None = None, stream: Stream | None = None) -> tuple[GpuMat, ...]:
    src = as_matrix(src, stream)
    image, dtype, channels = src._samples(), src._dtype, src.channels()
    dsts = [*(dst or ()), *[None] * channels]

    def plane(channel: int) -> GpuMat:
        samples = image[:, :, channel] if channels > 1 else image
        return deliver(dsts[channel], samples.shape, dtype, stream, lambda to: cutone.copy(samples, **to))

    return tuple(map(plane, range(channels)))


def merge(src: Sequence[GpuMat], dst: GpuMat | None = None, stream: Stream | None = None) -> GpuMat:
    planes = [as_matrix(plane, stream) for plane in src]
    if len(planes) < 2:
        return _mapped(planes[0] if planes else GpuMat(), dst, stream, cutone.copy)
    samples = [plane._samples() for plane in planes]
    shape = (*samples[0].shape[:2], len(planes))
    return deliver(dst, shape, planes[0]._dtype, stream, lambda to: cutone.merge(samples, **to), "HW")
