"""CLAHE of a chunked Dask array of two axes, with the bytes of the call on the whole.

Tasks count each chunk, sum the counts and apply the tables. A worker uses its GPU if it has one, unless `device` says
otherwise. Each chunk is computed once for each pass, so that none waits in memory for the tables.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import accumulate, product
from typing import Any, TypeVar

import dask.array
import numpy as np
from dask.delayed import Delayed, delayed
from dask.graph_manipulation import bind

import cutone

from ._frameworks import dtype_name, gpu_of
from ._tails import Tails
from ._types import Array, DType

__all__ = ["clahe", "clahe_continuous"]

_PARTS_PER_SUM = 4
_Part = TypeVar("_Part", cutone.TileCounts, Tails)


def clahe(
    array: dask.array.Array,
    clip_limit: float = 40.0,
    grid: tuple[int, int] = (8, 8),
    *,
    keep_alpha: bool | None = None,
    bits: int | None = None,
    shift: int = 0,
    device: str | None = None,
) -> dask.array.Array:
    """`cutone.clahe` in two passes over the chunks."""
    scene = cutone.Scene(_shape(array), array.dtype, clip_limit, grid, keep_alpha=keep_alpha, bits=bits, shift=shift)
    cutone.clahe(np.zeros((1, 1), array.dtype), clip_limit, (1, 1), bits=bits, shift=shift)  # refuses bad settings now
    return _enhanced(array, array, scene, scene.dtype, device)


def clahe_continuous(
    array: dask.array.Array,
    clip_limit: float = 2.0,
    grid: tuple[int, int] = (8, 8),
    *,
    range: Sequence[float] | None = None,
    bins: int = 256,
    keep_alpha: bool | None = None,
    dtype: DType = None,
    device: str | None = None,
) -> dask.array.Array:
    """`cutone.clahe_continuous` in two passes over the chunks. Without a `range`, a third finds CLAHE's own."""
    ends = (0, 1) if range is None else range
    scene = cutone.Scene(_shape(array), array.dtype, clip_limit, grid, range=ends, bins=bins, keep_alpha=keep_alpha)
    sample = cutone.clahe_continuous(
        np.zeros((1, 1), array.dtype), clip_limit, (1, 1), range=range, bins=bins, dtype=dtype
    )
    if range is not None:
        return _enhanced(array, array, scene, sample.dtype, device)
    tails = [delayed(Tails.of)(chunk, array.size) for chunk, _ in _chunks(array)]
    whole = delayed(_over_its_range)(scene, _total(tails))
    return _enhanced(array, bind(array, whole), whole, sample.dtype, device)


def _shape(array: dask.array.Array) -> tuple[int, ...]:
    if not isinstance(array, dask.array.Array):
        raise TypeError(f"a Dask array is needed, not {type(array).__name__}")
    if array.ndim != 2 or not all(side >= 1 for side in array.shape):
        raise ValueError(f"an array of two axes with known sizes is needed, not one of the shape {array.shape}")
    return tuple(map(int, array.shape))


def _chunks(array: dask.array.Array) -> Iterator[tuple[Delayed, tuple[int, ...]]]:
    """Each chunk that has pixels, and its origin."""
    origins = product(*(accumulate(sizes[:-1], initial=0) for sizes in array.chunks))
    for chunk, origin, sizes in zip(array.to_delayed().ravel(), origins, product(*array.chunks), strict=True):
        if all(sizes):
            yield chunk, origin


def _enhanced(
    array: dask.array.Array, to_count: dask.array.Array, scene: cutone.Scene | Delayed, dtype: DType, device: str | None
) -> dask.array.Array:
    scene = delayed(scene, traverse=False)
    counts = [delayed(_on_worker)(cutone.count_tiles, device, *place, scene) for place in _chunks(to_count)]
    tables = delayed(cutone.tile_tables)(_total(counts))
    name, meta = dtype_name(dtype), dask.array.utils.meta_from_array(array, dtype=dtype)
    result: dask.array.Array = bind(array, tables).map_blocks(_applied, tables, name, device, dtype=name, meta=meta)
    return result


def _on_worker(
    function: Callable[..., Any], device: str | None, chunk: Array, *arguments: object, **settings: object
) -> Any:  # noqa: ANN401
    if device is None and gpu_of(chunk) is None and cutone.cuda_count():
        device = "cuda"
    return function(chunk, *arguments, device=device, **settings)


def _total(parts: list[Delayed]) -> Delayed:
    while len(parts) > 1:
        parts = [delayed(_sum)(*parts[at : at + _PARTS_PER_SUM]) for at in range(0, len(parts), _PARTS_PER_SUM)]
    return parts[0]


def _sum(first: _Part, *others: _Part) -> _Part:
    return reduce(lambda total, part: total + part, others, first)


def _applied(chunk: Array, tables: cutone.TileTables, dtype: str, device: str | None, block_info: Any) -> Array:  # noqa: ANN401
    if chunk.size == 0:
        return chunk.astype(dtype)
    origin = [start for start, _ in block_info[0]["array-location"]]
    return _on_worker(cutone.apply_tiles, device, chunk, origin, tables, dtype=dtype)


def _over_its_range(scene: cutone.Scene, tails: Tails) -> cutone.Scene:
    return replace(scene, range=tails.own_range())
