"""The stages in which the native half runs any operation on a whole that it sees a piece at a time."""

from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from ._frameworks import Shape, dtype_name
from ._types import Array
from ._wrapped import Call, is_instance

Stage: TypeAlias = Literal["plan", "measure", "measure_reference", "conclude", "apply", "result"]
# For each axis of an array, the axis of the source that it follows, if any.
Axes: TypeAlias = tuple[int | None, ...]


@dataclass(frozen=True)
class Outline:
    """An array without its samples."""

    shape: Shape
    dtype: str

    @classmethod
    def of(cls, array: Array) -> "Outline":
        return cls(tuple(map(int, array.shape)), dtype_name(array.dtype))

    def stand_in(self) -> Array:
        return np.broadcast_to(np.zeros((), self.dtype), self.shape)


@dataclass(frozen=True)
class Plan:
    """What a call needs and gives."""

    result: Outline
    is_image: bool
    layout: str
    axes: Axes
    # For each axis of the source, whether blocks along it are wholes of their own
    separate: tuple[bool, ...]
    passes: int
    reference_passes: tuple[int, ...]
    needs_all_channels: bool
    operands: dict[str, Axes]

    def is_pixelwise(self, name: str) -> bool:
        """Whether that array has rows and columns, unlike a range or a table."""
        return {at for at, role in enumerate(self.layout) if role in "HW"} <= set(self.operands[name])

    def at_full_rank(self, name: str, array: Array) -> Array:
        """With every axis of the source, so that no size of a piece can make one pass for another."""
        axes = self.operands[name]
        return array if axes == tuple(range(len(self.layout))) else arranged(array, axes, range(len(self.layout)))


def arranged(array: Array, axes: Any, wanted: Any) -> Array:  # noqa: ANN401
    """A view with the `wanted` axes. Those that it lacks have the size 1, as must those that it loses."""
    kept = [axis for axis in axes if axis is not None and axis in wanted]
    if len(kept) < len(axes):
        array = array[tuple(slice(None) if axis in kept else 0 for axis in axes)]
    if (order := [kept.index(axis) for axis in wanted if axis in kept]) != sorted(order):
        array = array.transpose(order)
    return array[tuple(slice(None) if axis in kept else None for axis in wanted)]


def at_stage(
    call: Call, stage: Stage, whole: Outline, origin: Shape | None = None, state: bytes = b"", tally: bytes = b""
) -> Call:
    if stage in ("plan", "conclude", "result"):
        # These read no samples, so they need no GPU.
        call = replace(call, image=np.zeros((1,) * len(whole.shape), "uint8")).with_options(device=None, stream=None)
    return call.with_options(piece=(stage, whole.shape, whole.dtype, origin or (0,) * len(whole.shape), state, tally))


def stage_of(call: Call) -> Stage | None:
    stage: Stage | None = call.options.get("piece", [None])[0]
    return stage


def plan_of(call: Call, whole: Outline | None = None) -> Plan:
    """It checks all settings and shapes, and reads no array."""
    stand_ins = {name: Outline.of(array).stand_in() for name, array in call.arrays().items() if name != "image"}
    # A chunk of one axis will be numbers, as it is in memory.
    b: Array = call.arguments.get("b")
    if is_instance(b, "dask.array", "Array") and b.ndim < 2 <= call.image.ndim:
        plan = plan_of(call.with_arguments(b=stand_ins["b"].tolist()), whole)
        return replace(plan, operands={**plan.operands, "b": (None,) * b.ndim})
    found = at_stage(call.with_arrays(stand_ins).with_options(out=None), "plan", whole or Outline.of(call.image)).run()
    found = found[0] if call.name == "planes_and_roles" else found
    axes = {id(array): tuple(axes) for array, axes in found["operands"]}
    return Plan(
        Outline(tuple(found["shape"]), found["dtype"]),
        found["is_image"],
        found["layout"],
        tuple(found["axes"]),
        tuple(found["separate"]),
        found["passes"],
        tuple(found["reference_passes"]),
        found["needs_all_channels"],
        {"image": tuple(range(len(found["layout"])))} | {name: axes[id(each)] for name, each in stand_ins.items()},
    )


def measure_from(data: bytes, result: Outline) -> Array:
    return np.frombuffer(data, result.dtype).reshape(result.shape).copy()
