"""What the names of an xarray's dimensions mean, and the names and coordinates of a result."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import xarray

from ._pieces import Plan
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
