"""Calls that have a Dask array among their arrays. They are checked, and their arrays are cut alike."""

import re
from copy import deepcopy
from dataclasses import replace
from math import isnan
from typing import Any

import dask.array
import numpy as np
from dask.tokenize import tokenize

from ._chunk_graph import Graph, results_of
from ._chunk_tasks import ITS_GPU_IF_ANY
from ._chunks import cut_alike
from ._frameworks import NumPy, framework_of, gpu_of
from ._no_data import NoData
from ._pieces import Outline, Plan, plan_of
from ._types import Array
from ._wrapped import Call, holds, is_instance

STAGES = "takes one patch in memory: pass the Dask array to `clahe` or `clahe_continuous`, or compute the patch"
REFUSED = {
    "clahe_video": "is video, whose frames must come in order: compute a few frames at a time, or use "
    "`clahe_continuous` with a grid of three numbers",
    "fill": "works in place, which a Dask array does not allow: use `dask.array.where`",
    **dict.fromkeys(["apply_tiles", "count_tiles", "tile_tables"], STAGES),
}


def run(call: Call, no_data: NoData | None = None) -> Any:  # noqa: ANN401
    check(call)
    if isinstance(call.image, (list, tuple)):
        return [picture.run() for picture in call.each_picture()]
    settings, arrays = taken_apart(call)
    plan = with_joined_pictures(plan_of(call.with_arrays(arrays)), arrays.get("clip_limit"))
    plan = with_joined_channels(plan) if "steps" in arrays else plan
    (result,) = results_of([Graph(settings.with_options(layout=plan.layout), plan, cut_alike(arrays, plan), no_data)])
    return (result, plan.layout) if call.name == "planes_and_roles" else result


def run_jointly(pieces: list[tuple[Call, NoData | None]], whole: Outline, plan: Plan) -> list[dask.array.Array]:
    """Each call has a batch of one picture of the `whole`. A measure is a list of one."""
    parts = [(*taken_apart(call), no_data) for call, no_data in pieces]
    token, graphs = tokenize([(arrays, no_data) for _, arrays, no_data in parts]), []
    every_axis = plan.operands["image"]
    plan = replace(plan, separate=(False,) * len(every_axis), operands={"image": every_axis, "mask": every_axis})
    for at, (settings, arrays, no_data) in enumerate(parts):
        own = replace(plan, result=Outline(arrays["image"].shape, plan.result.dtype)) if plan.is_image else plan
        graphs.append(Graph(settings, own, cut_alike(arrays, own), no_data, (whole, at, token)))
    return results_of(graphs)


def taken_apart(call: Call) -> tuple[Call, dict[str, Array]]:
    """Its settings alone, and its arrays."""
    arrays = {name: checked(name, array) for name, array in call.arrays().items()}
    settings = call.with_arrays(dict.fromkeys(arrays))
    for name, value in settings.arguments.items():
        if holds(value, "dask.array", "Array"):
            raise TypeError(f"`{name}` must be numbers, not Dask arrays: compute them first")
    # A list that the caller changes later must not change the result.
    return deepcopy(settings), arrays


def check(call: Call) -> None:
    if dask.array.array_expr_enabled():
        raise ValueError(
            "Dask's `array.query-planning` is on, and has no public way to make an array of tasks: "
            "turn it off before `dask.array` is imported"
        )
    if call.name in REFUSED:
        raise TypeError(f"`{call.name}` {REFUSED[call.name]}")
    if call.options.get("out") is not None:
        raise TypeError("a call with Dask arrays is lazy, and takes no `out`: `store` its result")
    if call.options.get("stream") is not None:
        raise TypeError("a call with Dask arrays takes no `stream`, as its workers have their own")
    for name, array in call.arrays().items():
        if isinstance(array, dask.array.Array) and any(map(isnan, array.shape)):
            raise ValueError(f"`{name}` needs chunks of known sizes: call its `compute_chunk_sizes()` first")
    # Only a worker knows which GPUs there are.
    device = call.options.get("device")
    if device not in (None, ITS_GPU_IF_ANY) and not re.fullmatch(r"cpu|cuda(:\d+)?", str(device)):
        raise ValueError(f"`device` is '{device}', but must be 'cpu', 'cuda' or such as 'cuda:1'")


def checked(name: str, array: Array) -> Array:
    """An array of Dask, NumPy or CuPy."""
    if isinstance(array, (dask.array.Array, np.ma.MaskedArray)) or is_instance(array, "cupy", "ndarray"):
        return array
    framework = framework_of(array)
    if isinstance(framework, NumPy):
        return framework.viewed(array)
    if gpu_of(array) is not None:
        raise TypeError(f"`{name}` is a {type(array).__name__} on a GPU, where Dask needs CuPy: use `cupy.from_dlpack`")
    return np.from_dlpack(framework.readable(array))


def with_joined_channels(plan: Plan) -> Plan:
    """To a step in an array, one or three of many bands would pass for gray or RGB."""
    separate = (is_separate and role != "C" for is_separate, role in zip(plan.separate, plan.layout, strict=True))
    return replace(plan, separate=tuple(separate))


def with_joined_pictures(plan: Plan, limits: Array | None) -> Plan:
    """One row of limits for several axes of pictures cannot be cut along them."""
    if limits is None or limits.size == 1 or None not in plan.operands["clip_limit"]:
        return plan
    separate = (is_separate and role == "C" for is_separate, role in zip(plan.separate, plan.layout, strict=True))
    return replace(plan, separate=tuple(separate))
