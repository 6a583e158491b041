"""Calls that have an `xarray.DataArray` among their arrays."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, TypeGuard

import numpy as np
import xarray

from . import _no_data
from ._dimensions import check_aligned, has_bands, layout_of, matched, result_coordinates, result_dimensions
from ._frameworks import described
from ._masks import COUNTING, has_color
from ._no_data import TONES, NoData, fits
from ._numbers import plain
from ._pieces import Plan, plan_of
from ._types import Array
from ._wrapped import Call

NO_DATA = ("_FillValue", "nodata")
# They describe the samples as they were, and a writer or reader would apply them to the tones.
OF_THE_SAMPLES = ("add_offset", "scale_factor", "units", "valid_max", "valid_min", "valid_range")
# Their samples are pixels, so they have no-data.
IMAGES = ("image", "b", "channels", "dark", "flat", "out", "plane", "reference")
# These have no plan of their own. That of a copy tells the roles of their axes.
UNPLANNED = ("apply_tiles", "clahe_video", "count_tiles", "tile_tables")


def run(call: Call) -> Any:  # noqa: ANN401
    if isinstance(call.image, (list, tuple)):
        results = [picture.run() for picture in call.each_picture()]
        return call.options.get("out") or results
    taken = Unwrapped.of(call)
    if not taken.call.has("dask.array", "Array"):
        return taken.wrapped(_no_data.run(taken.call, taken.no_data))
    return taken.wrapped(import_module("cutone._chunked").run(taken.call, taken.no_data))


@dataclass(frozen=True)
class Unwrapped:
    """The `call` on bare arrays that stands for the one that was `given`."""

    given: Call
    call: Call
    plan: Plan
    no_data: NoData | None

    @classmethod
    def of(cls, given: Call) -> "Unwrapped":
        image, out = given.image, given.options.get("out")
        labelled = {name: array for name, array in given.arrays().items() if is_labelled(array)}
        call = given.with_arrays({name: array.data for name, array in labelled.items()})
        if is_labelled(image) and given.options.get("layout") is None and given.name != "otsu_from_histogram":
            call = call.with_options(layout=layout_of(image))
        if call.has("dask.array", "Array"):
            import_module("cutone._chunked").check(call)
        if operands := {name: array for name, array in labelled.items() if array is not image}:
            call = with_operands(call, image, operands)
        plan = planned(call)
        if is_labelled(image) and has_bands(image, plan) and is_alpha_open(call):
            plan = planned(call := call.with_arguments(keep_alpha=False))
        if is_labelled(out):
            call = call.with_options(out=matched_out(out, image, call, plan))

        values = {
            name: value for name, array in given.arrays().items() if (value := no_data_of(name, array)) is not None
        }
        if not values:
            return cls(given, call, plan, None)
        check_no_data(given, values)
        arrays = {name: plan.at_full_rank(name, array) for name, array in call.arrays().items() if name in values}
        no_data = NoData(values, plan.axes)
        own = no_data_of("out", out) if keeps_part_of_out(call) else None
        if own is not None and str(marker := no_data.marker(call.name, plan.result.dtype)) != str(own):
            raise ValueError(f"`out` marks no-data with {own} outside the `mask`, but the result does with {marker}")
        return cls(given, call.with_arrays(arrays).with_options(layout=plan.layout), plan, no_data)

    def wrapped(self, result: Any) -> Any:  # noqa: ANN401
        if self.call.name == "planes_and_roles":
            return (self.labelled(result[0]), result[1])
        return result if self.call.name in ("count_tiles", "tile_tables") else self.labelled(result)

    def labelled(self, result: Array) -> Array:
        image, out = self.given.image, self.given.options.get("out")
        if is_labelled(out) and (self.no_data or not keeps_part_of_out(self.call)):
            out.attrs = self.attributes_for(out.attrs, result)
        if out is not None or not is_labelled(image):
            return result if out is None else out
        dimensions = result_dimensions(image, self.call, self.plan)
        coordinates = result_coordinates(image, self.call, self.plan, dimensions)
        labelled = xarray.DataArray(result, coordinates, dimensions)
        # The constructor would take a Dask array's name in place of none.
        labelled.name = image.name
        if self.plan.is_image:
            labelled.attrs = self.attributes_for(image.attrs, result)
            labelled.encoding = {name: value for name, value in image.encoding.items() if name == "grid_mapping"}
        return labelled

    def attributes_for(self, attributes: dict[Any, Any], result: Array) -> dict[Any, Any]:
        """Those that still hold. The result's no-data goes under the names that the call's arrays use for theirs."""
        stale = NO_DATA + (OF_THE_SAMPLES if self.call.name in TONES | {"threshold"} else ())
        others = {name: value for name, value in attributes.items() if name not in stale}
        if (marker := self.no_data and self.no_data.marker(self.call.name, result.dtype)) is None:
            return others
        used = [attributes, *(array.attrs for array in self.given.arrays().values() if is_labelled(array))]
        return others | {name: marker for name in NO_DATA if any(name in each for each in used)}


def is_labelled(value: object) -> TypeGuard[Array]:
    return isinstance(value, xarray.DataArray)


def is_alpha_open(call: Call) -> bool:
    return call.arguments.get("keep_alpha", False) is None and not has_color(call)


def planned(call: Call) -> Plan:
    call = as_copy(call) if call.name in UNPLANNED else call
    return plan_of(call.with_arrays({name: described(array) for name, array in call.arrays().items()}))


def as_copy(call: Call) -> Call:
    return Call("copy", call.image, None, call.options, {})


def with_operands(call: Call, image: Array, operands: dict[str, Array]) -> Call:
    """Where both have names, an operand's axes are matched to the image's by those."""
    layout = planned(as_copy(call)).layout if is_labelled(image) else None
    arrays = {
        name: each.data if layout is None else matched(name, each, image, layout) for name, each in operands.items()
    }
    numbers = {name: plain(arrays[name], call.image) for name in ("b", "clip_limit", "level") if name in arrays}
    return call.with_arrays(arrays | numbers)


def matched_out(out: Array, image: Array, call: Call, plan: Plan) -> Array:
    if not is_labelled(image):
        return out.data
    names = result_dimensions(image, call, plan)
    check_aligned("out", out, result_coordinates(image, call, plan, names))
    # A dimension that the result lacks takes the place of one that `out` lacks.
    others = (each for each in out.dims if each not in names)
    order = [each if each in out.dims else next(others, None) for each in names]
    return (out.transpose(*order) if set(order) == set(out.dims) else out).data


def keeps_part_of_out(call: Call) -> bool:
    return call.mask is not None and call.name not in COUNTING


def no_data_of(name: str, array: Array) -> Any:  # noqa: ANN401
    """As a sample, or `None` if no sample can have that value."""
    if not is_labelled(array) or name.partition("[")[0] not in IMAGES:
        return None
    for attribute in NO_DATA:
        if (value := array.attrs.get(attribute)) is not None:
            if np.size(value) != 1 or np.asarray(value).dtype.kind not in "iufV":
                raise ValueError(f"the `{attribute}` of `{name}` must be one number, not {value!r}")
            value = np.asarray(value).item()
            return array.dtype.type(value) if fits(value, array.dtype) else None
    return None


def check_no_data(call: Call, values: dict[str, Any]) -> None:
    if call.options.get("stream") is not None:
        raise ValueError("no-data is marked on the current stream: make `stream` the current one, and leave it out")
    if call.name == "merge" and len({str(value) for value in values.values()}) > 1:
        raise ValueError(
            f"the channels mark no-data with different values, {[each.item() for each in values.values()]}"
        )
    if not is_labelled(call.image) and values.keys() != {"reference"}:
        raise TypeError(f"a {type(call.image).__name__} cannot hold the no-data of another operand: use a DataArray")
