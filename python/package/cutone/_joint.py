"""One range for a list of pictures of any sizes, which are the pieces of one batch."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from importlib import import_module
from typing import Any

import numpy as np

from . import _native, _no_data
from ._frameworks import described, framework_of
from ._no_data import NoData
from ._pieces import Outline, Plan, Stage, at_stage, measure_from, plan_of
from ._types import Array
from ._wrapped import Call


def run(call: Call) -> Any:  # noqa: ANN401
    if not call.image:
        raise ValueError("the list has no pictures")
    if call.options.get("out") is not None:
        raise TypeError("a list with `joint_frames` takes no `out`: find its `tone_range`, and stretch each over that")
    pieces = [Piece.of(picture) for picture in call.each_picture()]
    whole = whole_of(pieces)
    plan = plan_of(replace(pieces[0].call, mask=None), whole)
    if any(piece.call.has("dask.array", "Array") for piece in pieces):
        calls = [(piece.call, piece.no_data) for piece in pieces]
        results = import_module("cutone._chunked").run_jointly(calls, whole, plan)
    else:
        results = in_memory(pieces, whole, plan)
    if not plan.is_image:
        return pieces[0].wrapped(results[0])
    return [piece.wrapped(result[0]) for piece, result in zip(pieces, results, strict=True)]


def in_memory(pieces: list["Piece"], whole: Outline, plan: Plan) -> list[Array]:
    """A measure is a list of one."""

    def on_each(stage: Stage, state: bytes) -> Iterator[Any]:
        for at, piece in enumerate(pieces):
            origin = (at, *[0] * (len(whole.shape) - 1))
            yield _no_data.run(at_stage(piece.call, stage, whole, origin, state), piece.no_data)

    first, state = replace(pieces[0].call, mask=None), b""
    for _ in range(plan.passes):
        total = reduce(lambda total, tally: _native.add_tallies([total, tally]), on_each("measure", state))
        state = at_stage(first, "conclude", whole, None, state, total).run()
    if plan.is_image:
        return list(on_each("apply", state))
    values = measure_from(at_stage(first, "result", whole, None, state).run(), plan.result)
    return [values if isinstance(first.image, np.ndarray) else framework_of(first.image).carried(values, first.image)]


@dataclass(frozen=True)
class Piece:
    """The `call` on a picture as a batch of one, and what gives its result the picture's kind."""

    call: Call
    no_data: NoData | None
    wrapped: Callable[[Array], Array]

    @classmethod
    def of(cls, call: Call) -> "Piece":
        no_data, wrapped = None, lambda result: result
        if call.has("xarray", "DataArray"):
            taken = import_module("cutone._labelled").Unwrapped.of(call)
            call, no_data, wrapped = taken.call, taken.no_data, taken.wrapped
        if call.has("dask.array", "Array"):
            import_module("cutone._chunked").check(call)
        call = call.with_arrays({name: described(array) for name, array in call.arrays().items()})
        plan = plan_of(call)
        call = call.with_arrays({name: plan.at_full_rank(name, array)[None] for name, array in call.arrays().items()})
        no_data = no_data and replace(no_data, axes=tuple(range(len(plan.layout) + 1)))
        return cls(call.with_options(layout=f"N{plan.layout}"), no_data, wrapped)


def whole_of(pieces: list[Piece]) -> Outline:
    def traits(piece: Piece) -> tuple[str, str, int]:
        outline, layout = Outline.of(piece.call.image), piece.call.options["layout"]
        return (outline.dtype, layout[1:], outline.shape[layout.index("C")] if "C" in layout else 1)

    for at, piece in enumerate(pieces):
        if traits(piece) != traits(pieces[0]):
            raise ValueError(
                "pictures that share a range need the same type, layout and number of channels, but the first has "
                f"{traits(pieces[0])} and picture {at} has {traits(piece)}"
            )
    sizes = zip(*(piece.call.image.shape[1:] for piece in pieces), strict=True)
    return Outline((len(pieces), *(int(max(each)) for each in sizes)), traits(pieces[0])[0])
