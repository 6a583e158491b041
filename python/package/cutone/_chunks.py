"""Cuts the arrays of a call alike, and finds the chunks that belong together."""

from dataclasses import dataclass
from itertools import accumulate, product
from math import prod
from typing import Any, TypeAlias

import dask.array

from ._frameworks import Shape
from ._pieces import Axes, Outline, Plan
from ._rereading import Key
from ._types import Array

Chunks: TypeAlias = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Blocks:
    """An array of the call, in blocks that belong to those of the source."""

    array: dask.array.Array
    axes: Axes
    is_pixelwise: bool
    # Whether it is small and lazy, and so may have to read the source before anything else does
    is_awaited: bool = False

    def place(self, index: Shape) -> Shape:
        each = zip(self.axes, self.array.numblocks, strict=True)
        return tuple(0 if axis is None or count == 1 else index[axis] for axis, count in each)

    def key(self, index: Shape) -> Key:
        return (self.array.name, *self.place(index))


class Cuts:
    """The chunks of the source or the reference that are not empty. A whole has the index of its first chunk."""

    def __init__(self, blocks: Blocks, separate: tuple[bool, ...]) -> None:
        self.blocks, self.chunks, self.separate = blocks, blocks.array.chunks, separate
        self.starts = [list(accumulate(map(int, sizes), initial=0)) for sizes in self.chunks]
        self.filled = [[at for at, size in enumerate(sizes) if size] for sizes in self.chunks]

    def wholes(self) -> list[Shape]:
        return list(product(*(each if own else [0] for each, own in zip(self.filled, self.separate, strict=True))))

    def pieces(self, whole: Shape) -> list[Shape]:
        each = zip(self.blocks.place(whole), self.filled, self.separate, strict=True)
        return list(product(*([at] if own else filled for at, filled, own in each)))

    def whole_of(self, piece: Shape) -> Shape:
        return tuple(at if own else 0 for at, own in zip(piece, self.separate, strict=True))

    def origin(self, piece: Shape) -> Shape:
        each = zip(piece, self.starts, self.separate, strict=True)
        return tuple(0 if own else starts[at] for at, starts, own in each)

    def spans(self, whole: Shape) -> list[range]:
        each = zip(self.blocks.place(whole), self.starts, self.separate, strict=True)
        return [range(starts[at], starts[at + 1]) if own else range(starts[-1]) for at, starts, own in each]

    def outline(self, whole: Shape) -> Outline:
        return Outline(tuple(map(len, self.spans(whole))), self.blocks.array.dtype.name)


def cut_alike(arrays: dict[str, Array], plan: Plan) -> dict[str, Blocks]:
    source = arrays["image"]
    chunks = source_chunks(source, plan)
    every_axis = tuple(range(source.ndim))
    # The cuts of the wholes alone
    outer = tuple(sizes if plan.separate[at] else (sum(sizes),) for at, sizes in enumerate(chunks))
    blocks: dict[str, Blocks] = {}
    for name, array in arrays.items():
        if not plan.is_pixelwise(name):
            axes = plan.operands[name]
            is_awaited = isinstance(array, dask.array.Array)
            blocks[name] = Blocks(cut(array, following(array, axes, outer)), axes, False, is_awaited)
            continue
        array = plan.at_full_rank(name, array)
        if name == "reference":
            wanted = reference_chunks(array, outer, plan)
        else:
            wanted = following(array, every_axis, blocks["reference"].array.chunks if "reference" in name else chunks)
        blocks[name] = Blocks(cut(array, wanted), every_axis, True)
    return blocks


def source_chunks(source: Array, plan: Plan) -> Chunks:
    if not isinstance(source, dask.array.Array):
        return tuple((size,) for size in source.shape)
    joined = [
        at
        for at, role in enumerate(plan.layout)
        if source.numblocks[at] > 1
        and not plan.separate[at]
        and (not plan.passes or (role == "C" and plan.needs_all_channels))
    ]
    wanted: list[Any] = [(source.shape[at],) if at in joined else sizes for at, sizes in enumerate(source.chunks)]
    if any(plan.layout[at] != "C" for at in joined) and prod(source.shape):
        # All frames of a chunk's area may be more than a worker can hold.
        wanted = ["auto" if role in "HW" and plan.separate[at] else wanted[at] for at, role in enumerate(plan.layout)]
        wanted = dask.array.core.normalize_chunks(tuple(wanted), source.shape, dtype=source.dtype)
    return tuple(wanted)


def reference_chunks(reference: Array, outer: Chunks, plan: Plan) -> Chunks:
    """Its own, except that it is cut with the wholes."""
    own = getattr(reference, "chunks", [(size,) for size in reference.shape])
    shared = following(reference, tuple(range(reference.ndim)), outer)
    return tuple(
        shared[at] if plan.separate[at] or (role == "C" and plan.needs_all_channels) else own[at]
        for at, role in enumerate(plan.layout)
    )


def following(array: Array, axes: Axes, chunks: Chunks) -> Chunks:
    """An axis of its own, or one that is broadcast, is one chunk."""
    return tuple(
        chunks[axis] if axis is not None and sum(chunks[axis]) == size else (size,)
        for size, axis in zip(array.shape, axes, strict=True)
    )


def cut(array: Array, chunks: Chunks) -> dask.array.Array:
    if isinstance(array, dask.array.Array):
        # Only tasks can be run again in a later pass.
        result: dask.array.Array = array if array.chunks == chunks else array.rechunk(chunks, method="tasks")
    else:
        result = dask.array.from_array(array, chunks, asarray=False)
    return result
