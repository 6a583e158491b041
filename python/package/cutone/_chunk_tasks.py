"""What a Dask worker runs. The `call` of a task has the settings, and gets its arrays from the task's inputs."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from . import _native, _no_data
from ._frameworks import Shape, framework_of
from ._no_data import NoData
from ._pieces import Outline, Stage, at_stage, measure_from
from ._types import Array
from ._wrapped import Call, is_instance

# A `device` that only a worker can resolve
ITS_GPU_IF_ANY = "the worker's GPU"


@dataclass(frozen=True)
class Whole:
    """A part of the array that is measured and mapped without regard to the rest."""

    call: Call
    source: Outline
    no_data: NoData | None
    # Of a reference that is read in pieces
    reference: Outline | None = None

    def with_chunks(self, names: tuple[str, ...], chunks: tuple[Array, ...]) -> Call:
        arrays = dict(zip(names, chunks, strict=True))
        is_on_gpu = is_instance(image := arrays.get("image"), "cupy", "ndarray")
        for name, array in arrays.items():
            # Dask makes a scalar of a chunk with no axes.
            array = np.asarray(array) if isinstance(array, np.generic) else array
            if is_on_gpu and type(array) is np.ndarray:
                array = framework_of(image).carried(array, image)
            arrays[name] = array if is_on_gpu else on_host(array)
        if "b" in arrays and arrays["b"].ndim < 2 <= len(self.source.shape):
            arrays["b"] = arrays["b"].tolist()
        if self.reference is not None:
            arrays["reference"] = self.reference.stand_in()
        call = self.call.with_arrays(arrays)
        if call.options.get("device") != ITS_GPU_IF_ANY:
            return call
        return call.with_options(device="cuda" if not is_on_gpu and _native.cuda_count() else None)


def run_whole(whole: Whole, names: tuple[str, ...], *chunks: Array) -> Array:
    result = _no_data.run(whole.with_chunks(names, chunks), whole.no_data)
    return result[0] if whole.call.name == "planes_and_roles" else result


def run_piece(whole: Whole, stage: Stage, origin: Shape, state: bytes, names: tuple[str, ...], *chunks: Array) -> Any:  # noqa: ANN401
    return _no_data.run(at_stage(whole.with_chunks(names, chunks), stage, whole.source, origin, state), whole.no_data)


def add_tallies(*tallies: bytes) -> bytes:
    return _native.add_tallies(list(tallies))


def conclude(whole: Whole, state: bytes, tally: bytes, names: tuple[str, ...], *operands: Array) -> bytes:
    call = whole.with_chunks(names, tuple(map(on_host, operands)))
    next_state: bytes = at_stage(call, "conclude", whole.source, None, state, tally).run()
    return next_state


def measure(whole: Whole, state: bytes, result: Outline, is_on_gpu: bool) -> Array:
    values = measure_from(at_stage(whole.call, "result", whole.source, None, state).run(), result)
    return beside_chunks(values, is_on_gpu)


def empty(result: Outline, is_on_gpu: bool) -> Array:
    return beside_chunks(np.empty(result.shape, result.dtype), is_on_gpu)


def on_host(array: Array) -> Array:
    return array.get() if is_instance(array, "cupy", "ndarray") else array


def beside_chunks(values: Array, is_on_gpu: bool) -> Array:
    return import_module("cupy").asarray(values) if is_on_gpu else values
