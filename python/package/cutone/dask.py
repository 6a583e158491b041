"""`cutone.clahe` and `cutone.clahe_continuous` of a Dask array, on each worker's GPU if it has one."""

from typing import Any

import dask.array

import cutone

from ._chunk_tasks import ITS_GPU_IF_ANY
from ._types import Array, Numbers

__all__ = ["clahe", "clahe_continuous"]


def clahe(
    array: dask.array.Array,
    clip_limit: Numbers | Array = 40.0,
    grid: tuple[int, int] = (8, 8),
    *,
    device: str | None = None,
    **settings: Any,  # noqa: ANN401
) -> dask.array.Array:
    """`cutone.clahe`, except for the default `device`."""
    return cutone.clahe(_lazy(array), clip_limit, grid, device=device or ITS_GPU_IF_ANY, **settings)


def clahe_continuous(
    array: dask.array.Array,
    clip_limit: Numbers | Array = 2.0,
    grid: tuple[int, int] | tuple[int, int, int] = (8, 8),
    *,
    device: str | None = None,
    **settings: Any,  # noqa: ANN401
) -> dask.array.Array:
    """`cutone.clahe_continuous`, except for the default `device`."""
    return cutone.clahe_continuous(_lazy(array), clip_limit, grid, device=device or ITS_GPU_IF_ANY, **settings)


def _lazy(array: dask.array.Array) -> dask.array.Array:
    if not isinstance(array, dask.array.Array):
        raise TypeError(f"a Dask array is needed, not {type(array).__name__}")
    return array
