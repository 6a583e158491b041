"""The slow way of a call: through dense copies of its arrays, which for `device` go to a GPU and back."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from . import _native
from ._frameworks import Array, Stream, framework_of, gpu_of
from ._operands import NO_PLANES, ONLY_PLANES, Form, Operand, without


def order(layout: str, wanted: str) -> list[int]:
    return list(range(len(layout))) if layout == wanted else [layout.index(letter) for letter in wanted]


def copied_layout(layout: str, is_interleaving: bool) -> str:
    return without(layout, "C") + "C" if is_interleaving and "C" in layout else layout


def is_operand(argument: tuple[object, ...]) -> bool:
    return len(argument) == 2 and isinstance(argument[1], str)


@dataclass
class Copies:
    name: str
    arguments: tuple[object, ...]
    sources: list[Operand]
    outs: list[Operand] | None
    masks: Sequence[Operand | None]
    is_list: bool
    planar: int
    form: Form | None
    keeps_content: bool
    # The framework's current stream, unless the native half finds that by itself.
    stream: Stream | None
    # Where host arrays go.
    gpu: int | None

    def run(self, dtype: str, given: Stream | None) -> list[Array]:
        """The framework copies on its current stream, so all the work goes there, between that of a `given` one."""
        image = self.sources[0][0]
        gpu = gpu_of(image) if self.gpu is None else self.gpu
        if gpu is None or given is None:
            return self.results(dtype)
        current = framework_of(image).current_stream(image)
        _native.join(gpu, given, current)
        results = self.results(dtype)
        _native.join(gpu, current, given)
        return results

    def results(self, dtype: str) -> list[Array]:
        try:
            self.check_outs()
            # On the way to a GPU, keeping the planes spares the host a slow copy. Only the attempt shows if they fit.
            tries_planes = self.gpu is not None and self.planar not in (NO_PLANES, ONLY_PLANES)
            for is_interleaving in [False, True] if tries_planes else [self.planar != ONLY_PLANES]:
                results = [self.destination(index, dtype, is_interleaving) for index in range(len(self.sources))]
                if self.attempt(results, is_interleaving):
                    return [self.delivered(index, result) for index, result in enumerate(results)]
        except BufferError as error:
            raise TypeError(f"an array cannot be read: {error}") from None
        raise ValueError("an array's strides need a copy, which its framework did not make")

    def check_outs(self) -> None:
        """The copies would hide that `out` is read-only, overlaps the image or is on another device."""
        if self.outs and self.gpu is not None:
            # NumPy does not lend some arrays. Their copies give the right result even where they overlap.
            with suppress(BufferError):
                _native.run("", (), self.sources, self.outs, [], False, self.is_list, NO_PLANES, None, self.stream)

    def copied(self, operand: Operand, is_interleaving: bool, is_copy: bool = False) -> Operand:
        (array, layout), wanted = operand, copied_layout(operand[1], is_interleaving)
        array = framework_of(array).dense(array, order(layout, wanted), is_copy)
        if self.gpu is not None and gpu_of(array) is None:
            array = _native.Array(*_native.inspect(array), self.gpu, array)
        return (array, wanted)

    def destination(self, index: int, dtype: str, is_interleaving: bool) -> Operand:
        image, layout = self.sources[index]
        framework = framework_of(image)
        if self.outs and self.keeps_content:
            return self.copied(self.outs[index], is_interleaving, is_copy=True)
        shape, layout = self.form[:2] if self.form else (framework.shape(image), layout)
        wanted = copied_layout(layout, is_interleaving)
        shape = tuple(shape[axis] for axis in order(layout, wanted))
        if self.gpu is not None and gpu_of(image) is None:
            return (_native.Array(shape, dtype, self.gpu), wanted)
        return (framework.new(image, shape, dtype, self.keeps_content), wanted)

    def attempt(self, results: list[Operand], is_interleaving: bool) -> bool:
        copied = partial(self.copied, is_interleaving=is_interleaving)
        arguments = tuple(
            copied(value) if isinstance(value, tuple) and is_operand(value) else value for value in self.arguments
        )
        sources = [copied(source) for source in self.sources]
        masks = [mask and copied(mask) for mask in self.masks]
        dense = self.form and self.form.dense
        return _native.run(
            self.name, arguments, sources, results, masks, True, self.is_list, self.planar, dense, self.stream
        )

    def delivered(self, index: int, result: Operand) -> Array:
        (memory, written_layout), (image, layout) = result, self.sources[index]
        framework, layout = framework_of(image), self.form.layout if self.form else layout
        out, gpu = self.outs[index][0] if self.outs else None, gpu_of(image)
        if gpu is None and isinstance(memory, _native.Array):
            if layout == written_layout and isinstance(out, np.ndarray) and out.flags.carray and out.dtype.isnative:
                memory.download(out)
                return out
            on_gpu, (shape, dtype) = memory, _native.inspect(memory)
            memory = framework.new(image, tuple(shape), dtype, False)
            on_gpu.download(memory)
        values = framework.finished(memory, image)
        if layout != written_layout:
            axes = order(written_layout, layout)
            values = framework_of(values).dense(values, axes)
            if type(values) is not type(image):
                values = framework.finished(values, image)
        if out is not None:
            framework_of(out).assign(out, values)
        return values
