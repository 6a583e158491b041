"""What the names of an xarray's dimensions mean, for an image, its operands and its result."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import xarray

from ._pieces import Plan, arranged
from ._types import Array
from ._wrapped import Call

ROLES = {"x": "W", "y": "H", "z": "D", "band": "C", "c": "C", "channel": "C"}
STATISTICS = ["count", "minimum", "maximum", "sum", "mean", "deviation"]
# The axis that a measure adds
OWN_DIMENSIONS = {
    **dict.fromkeys(["calc_hist", "hist_even", "hist_range"], "bin"),
    "percentiles": "percent",
    "statistics": "statistic",
    "tone_range": "end",
}
# The roles of the axes of an operand that is no picture, in their order, with a star for the one that is its own
OPERAND_ROLES = {"amounts": "N*", "clip_limit": "N", "counts": "NC*", "level": "NC", "steps": "N*", "table": "N*C"}


def layout_of(image: xarray.DataArray) -> str | None:
    """`None` if the names say nothing, which leaves the default."""
    layout = "".join(ROLES.get(str(name).lower(), "N") for name in image.dims)
    if set(layout) <= {"N"}:
        return None
    if layout.count("H") != 1 or layout.count("W") != 1 or layout.count("C") > 1 or layout.count("D") > 1:
        raise ValueError(
            f"the dimensions {image.dims} must have one `y` and one `x`, and at most one `z` and one of `band`, `c` "
            "and `channel`: `rename` them, or give a `layout`"
        )
    return layout


def has_bands(image: xarray.DataArray, plan: Plan) -> bool:
    return "C" in plan.layout and str(image.dims[plan.layout.index("C")]).lower() == "band"


def matched(name: str, operand: xarray.DataArray, image: xarray.DataArray, layout: str) -> Array:
    """The operand's samples with its axes where the function expects them, if their names tell that."""
    if not name.startswith("reference"):
        check_aligned(name, operand, image)
    roles, own = dict(zip(image.dims, layout, strict=True)), [each for each in operand.dims if each not in image.dims]
    shared = {roles[each] for each in operand.dims if each in roles}
    form = OPERAND_ROLES.get("counts" if "bin" in own else name)
    # It gets all its axes, as sizes alone may not tell which it lacks.
    wanted: list[Hashable]
    if name == "range":
        wanted = [own[0] if role == "W" and own else each for each, role in roles.items() if role not in "DH"]
    elif form is None or (name == "level" and "W" in shared):
        wanted = list(operand.dims if name == "b" and shared == {"C"} else image.dims)
    else:
        roles |= dict.fromkeys(own[:1] or [None], "*")
        wanted = [each for role in form for each in roles if roles[each] == role]
    if not shared or not set(own) <= set(wanted):
        return operand.data
    if others := [each for each, size in operand.sizes.items() if each not in wanted and size > 1]:
        raise ValueError(f"`{name}` cannot vary along `{others[0]}`")
    return arranged(operand.data, operand.dims, wanted)


def check_aligned(name: str, array: xarray.DataArray, image: xarray.DataArray) -> None:
    for dimension in array.dims:
        ours, theirs = array.indexes.get(dimension), image.indexes.get(dimension)
        if ours is not None and theirs is not None and len(ours) == len(theirs) and not ours.equals(theirs):
            raise ValueError(f"`{name}` has other `{dimension}` coordinates than the image: `reindex_like` the image")


def result_dimensions(image: xarray.DataArray, call: Call, plan: Plan) -> list[Hashable]:
    own = OWN_DIMENSIONS.get(call.name, "channel")
    while own in image.dims:
        own += "_"
    return [own if axis is None else image.dims[axis] for axis in plan.axes]


def result_coordinates(image: xarray.DataArray, call: Call, plan: Plan, dimensions: list[Hashable]) -> Any:  # noqa: ANN401
    """Those of the image that still hold, and labels for a measure's own axis."""
    labels, stale = image.coords.to_dataset(), set()
    if "C" in plan.layout:
        channel = image.dims[plan.layout.index("C")]
        if call.name != "merge" and (picked := call.arguments.get("channels")) is not None:
            labels = labels.isel({channel: np.ravel(picked).astype(int)}, missing_dims="ignore")
        elif call.arguments.get("source") != call.arguments.get("target"):
            stale.add(channel)
    sizes = dict(zip(dimensions, plan.result.shape, strict=True))
    stale |= {name for name, size in labels.sizes.items() if sizes.get(name) != size}
    labels = labels.drop_dims(stale, errors="ignore")
    own = {"percentiles": np.ravel(call.arguments.get("percents", ())), "statistics": STATISTICS}
    own["tone_range"] = ["low", "high"]
    if call.name in own:
        labels = labels.assign_coords({dimensions[plan.axes.index(None)]: own[call.name]})
    return labels.coords
