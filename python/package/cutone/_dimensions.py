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
# The name of new channels
CHANNELS = "channel"
# The roles of the axes of an operand that is no picture, in their order, with a star for the one that is its own
OPERAND_ROLES = {"amounts": "N*", "clip_limit": "N", "counts": "NC*", "steps": "N*", "table": "N*C"}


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
    roles, is_unnamed = dict(zip(image.dims, layout, strict=True)), str(image.dims[0]) == "dim_0"
    if is_unnamed or (operand.ndim and not roles.keys() & set(operand.dims)):
        return operand.data
    channel = next((each for each in roles if roles[each] == "C"), CHANNELS)
    if channel not in operand.dims:
        # One band of an array keeps its label.
        operand = operand.reset_coords(drop=True)
        aliases = [each for each in operand.dims if each not in roles and ROLES.get(str(each).lower()) == "C"]
        operand = operand.rename(dict.fromkeys(aliases[:1], channel))
    if not name.startswith("reference"):
        check_aligned(name, operand, image)
    elif has_same_labels(operand, image, channel):
        operand = operand.sel({channel: image.indexes[channel]})
    # The core takes a level for each channel, not one for all.
    if name == "level" and channel in roles and channel not in operand.dims:
        operand = operand.expand_dims({channel: image.sizes[channel]})
    wanted = wanted_dimensions(name, operand, roles, channel)
    if others := [each for each, size in operand.sizes.items() if each not in wanted and size > 1]:
        raise ValueError(f"`{name}` cannot vary along `{others[0]}`, beside an image of the dimensions {image.dims}")
    return arranged(operand.data, operand.dims, wanted)


def wanted_dimensions(
    name: str, operand: xarray.DataArray, roles: dict[Hashable, str], channel: Hashable
) -> list[Hashable]:
    """All that it may have, as sizes alone may not tell which it lacks. Numbers for the channels stay as they are."""
    if name in ("b", "clip_limit", "level") and not operand.ndim:
        return []
    if name in ("b", "level") and operand.dims == (channel,) and channel in roles:
        return [channel]
    foreign = (each for each in operand.dims if each not in roles and each != channel)
    own = max(foreign, key=operand.sizes.__getitem__, default=None)
    if name == "range":
        return [own if role == "W" and own else each for each, role in roles.items() if role not in "DH"]
    if (form := OPERAND_ROLES.get("counts" if (name, own) == ("reference", "bin") else name)) is None:
        return list(roles)
    roles = {**roles, own: "*", **({channel: "C"} if name == "table" else {})}
    return [each for role in form for each in roles if roles[each] == role]


def has_same_labels(array: xarray.DataArray, image: xarray.DataArray, dimension: Hashable) -> bool:
    """In any order. Another sensor's bands have other names, and go by position."""
    ours, theirs = array.indexes.get(dimension), image.indexes.get(dimension)
    return ours is not None and theirs is not None and ours.is_unique and set(ours) == set(theirs)


def check_aligned(name: str, array: xarray.DataArray, image: xarray.DataArray | xarray.Coordinates) -> None:
    for dimension in array.dims:
        ours, theirs = array.indexes.get(dimension), image.indexes.get(dimension)
        if ours is not None and theirs is not None and len(ours) == len(theirs) and not ours.equals(theirs):
            raise ValueError(f"`{name}` has other `{dimension}` coordinates than the image: `reindex_like` the image")


def result_dimensions(image: xarray.DataArray, call: Call, plan: Plan) -> list[Hashable]:
    own = OWN_DIMENSIONS.get(call.name, CHANNELS)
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
