"""Calls on NumPy or CuPy arrays in which a value marks no-data. They may be the pieces of a whole."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _native
from ._masks import COUNTING, COUNTING_TONES, MEASURES, is_by_pixel
from ._pieces import Axes, arranged, stage_of
from ._types import Array, DType
from ._wrapped import Call

TONES = COUNTING_TONES | {"look_up", "stretch_over"}
# They move samples as they are, and so the marks with them.
MOVES = {"copy", "fill", "merge", "pick_channels", "planes_and_roles"}


@dataclass(frozen=True)
class NoData:
    """The value in each array that has one, by name, and the image's axes that those of the result follow."""

    values: dict[str, Any]
    axes: Axes

    def marker(self, name: str, dtype: DType) -> Any:  # noqa: ANN401
        """The value in a result of that function and type, if it has one."""
        dtype = np.dtype(dtype)
        value = next((value for array, value in self.values.items() if array != "reference"), None)
        if value is None or name in MEASURES or name == "threshold":
            return None
        if name in MOVES:
            return value
        if dtype.kind not in "iu":
            return dtype.type(np.nan)
        return dtype.type(np.iinfo(dtype).min if name in TONES or not fits(value, dtype) else value)


def fits(value: float, dtype: DType) -> bool:
    if np.dtype(dtype).kind not in "iu":
        return True
    return bool(np.iinfo(dtype).min <= value <= np.iinfo(dtype).max and value == int(value))


def run(call: Call, no_data: NoData | None) -> Any:  # noqa: ANN401
    """The `layout` has the letters of a plan, and the arrays with no-data have every axis of the image."""
    stage = stage_of(call)
    if no_data is None or call.name in MOVES or stage in ("conclude", "result"):
        return call.run()
    values = no_data.values
    if stage == "measure_reference":
        values = {"image": values["reference"]} if "reference" in values else {}
    arrays = call.arrays()
    # A piece has only a stand-in for the reference.
    marks = {name: marked(arrays[name], value) for name, value in values.items() if not stage or name != "reference"}
    if "reference" in marks:
        call = call.with_arguments(reference_mask=without(marks.pop("reference"), arrays.get("reference_mask"), call))
    if "image" in marks and mixes_colors(call):
        colors = marks["image"][channels(call, slice(3))]
        colors[...] = colors.any(call.options["layout"].index("C"), keepdims=True)
    if "image" in marks and call.name in COUNTING:
        # The colour rules take one mask for all channels.
        uncounted = marks["image"][channels(call, slice(1))] if mixes_colors(call) else marks["image"]
        call = call.with_arrays({"mask": without(uncounted, call.mask, call)})
    result = call.run()
    if marks and call.name not in MEASURES and stage in (None, "apply"):
        mark(result, [in_result(each, call, no_data.axes, result) for each in marks.values()], call, no_data)
    return result


def marked(array: Array, value: Any) -> Array:  # noqa: ANN401
    return array != array if value != value else array == value


def channels(call: Call, which: slice | list[int]) -> tuple[slice | list[int], ...]:
    return (*[slice(None)] * call.options["layout"].index("C"), which)


def mixes_colors(call: Call) -> bool:
    models = {call.arguments.get("source"), call.arguments.get("target")}
    return "C" in call.options["layout"] and (is_by_pixel(call) or (len(models) == 2 and models != {"rgb", "bgr"}))


def without(marks: Array, given: Array | None, call: Call) -> Array:
    valid = (~marks).view(np.uint8)
    return valid if given is None else selected(valid, given, call)


def selected(marks: Array, mask: Array, call: Call) -> Array:
    return _native.copy(marks, mask, {"layout": call.options["layout"], "device": call.options.get("device")})


def in_result(marks: Array, call: Call, axes: Axes, result: Array) -> Array:
    """The marks, to be broadcast over the result."""
    layout = call.options["layout"]
    if call.mask is not None and call.name not in COUNTING:
        everywhere = np.broadcast_to(marks, call.image.shape)
        marks = selected(everywhere.view(np.uint8), call.mask, call).view(bool)
    if "C" in layout and call.arguments.get("channels") is not None:
        marks = marks[channels(call, [int(at) for at in np.ravel(call.arguments["channels"])])]
    if "C" in layout and {call.arguments.get("source"), call.arguments.get("target")} == {"rgb", "bgr"}:
        marks = marks[channels(call, [2, 1, 0, 3][: marks.shape[layout.index("C")]])]
    for axis, size in enumerate(marks.shape):
        if size > 1 and (axis not in axes or result.shape[axes.index(axis)] != size):
            marks = (marks[channels(call, slice(3))] if layout[axis] == "C" else marks).any(axis, keepdims=True)
    return arranged(marks, range(marks.ndim), axes)


def mark(result: Array, marks: list[Array], call: Call, no_data: NoData) -> None:
    marker = no_data.marker(call.name, result.dtype)
    if call.name in TONES and result.dtype.kind in "iu":
        np.maximum(result, int(marker) + 1, out=result)
    for each in marks:
        # No-data is not above any threshold.
        np.copyto(result, np.zeros_like(result, shape=()) + (0 if marker is None else marker), where=each)
