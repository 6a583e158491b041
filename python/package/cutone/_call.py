"""One call: finds memory for the result, and runs the native half on the arrays where they lie or on copies."""

import os
import re
from collections.abc import Sequence
from typing import Generic, Literal, TypedDict, TypeVar, cast

from . import _native
from ._copies import Copies
from ._frameworks import Array, DType, Shape, dtype_name, framework_of, given_stream, gpu_of
from ._operands import EACH_PLANE, LAYOUTS, Form, Operand, checked_channels, plane_like

# An array, or for some functions a list of them. The result is of the same kind.
Image = TypeVar("Image")

DEFAULT_LAYOUTS = {1: "W", 2: "HW", 3: "HWC", 4: "NHWC"}

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_native.note_fork)


class Options(TypedDict, total=False):
    """The keywords that every function takes."""

    layout: Literal["HW", "HWC", "NHWC", "NHW", "CHW", "NCHW"] | None
    out: Array | None
    device: object
    stream: object


class Call(Generic[Image]):
    __slots__ = ("device", "framework", "image", "is_list", "layout", "out", "shape", "sources", "stream")

    def __init__(self, image: Image, options: Options, takes_lists: bool = False, own_layout: str = "") -> None:
        """A source that is no image has its `own_layout`."""
        self.out: Array = None
        layout = self.device = self.stream = None
        if options:
            if unknown := options.keys() - Options.__optional_keys__:
                raise TypeError(f"there is no argument `{min(unknown)}`")
            layout, self.out, self.device = options.get("layout"), options.get("out"), options.get("device")
            if (stream := options.get("stream")) is not None:
                self.stream = given_stream(stream)
        self.is_list = takes_lists and isinstance(image, (list, tuple))
        pictures: Array = image
        if self.is_list and not pictures:
            raise ValueError("the list has no pictures")
        self.image: Array = pictures[0] if self.is_list else image
        self.framework = framework_of(self.image)
        self.shape = self.framework.shape(self.image)
        if own_layout and layout not in (None, own_layout):
            raise ValueError(f"`layout` is {layout!r}, but the axes of this array are {own_layout}")
        self.layout = own_layout or checked_layout(self.shape, layout)
        self.sources = [(self.image, self.layout)]
        if self.is_list:
            if any(type(framework_of(one)) is not type(self.framework) for one in pictures):
                raise TypeError("the pictures of a list must be of one kind of array")
            self.sources += [(one, checked_layout(framework_of(one).shape(one), layout)) for one in pictures[1:]]

    @property
    def dtype(self) -> str:
        return self.framework.dtype(self.image)

    def size(self, letter: str) -> int:
        """The source's size along an axis, which is 1 if it has none."""
        return self.shape[self.layout.index(letter)] if letter in self.layout else 1

    def form(self, layout: str, **sizes: int) -> Form:
        """A result whose axes have the source's sizes, but for those named."""
        return Form(tuple(sizes[letter] if letter in sizes else self.size(letter) for letter in layout), layout)

    def with_channels(self, channels: int) -> Form:
        return self.form(self.layout if "C" in self.layout else self.layout + "C", C=checked_channels(channels))

    def run(
        self,
        name: str,
        arguments: tuple[object, ...] = (),
        dtype: DType = None,
        mask: Array | None = None,
        planar: int = EACH_PLANE,
        form: Form | None = None,
        keeps_content: bool = False,
    ) -> Image:
        """The `dtype` is by default that of `out`, or else the source's. If the operation `keeps_content`, it leaves or
        reads some of its destination, and a new one is zero."""
        if dtype is not None:
            dtype = dtype_name(dtype)
        masks: Sequence[Operand | None] = [None] * len(self.sources) if mask is None else self.masks(mask)
        outs = None if self.out is None else self.outs(dtype, form)
        framework = self.framework
        current = None if framework.shows_its_stream else framework.current_stream(self.image)
        dense = form and form.dense
        gpu = None if self.device is None else self.chosen_gpu()
        if gpu is None:
            results = outs or [
                (framework.new(image, form and form.shape, dtype, keeps_content), form.layout if form else layout)
                for image, layout in self.sources
            ]
            stream, is_list = self.stream or current, self.is_list
            try:
                if _native.run(name, arguments, self.sources, results, masks, not outs, is_list, planar, dense, stream):
                    return (
                        self.written(outs)
                        if outs
                        else self.joined([framework.finished(new, self.image) for new, _ in results])
                    )
            except BufferError:  # NumPy's answer for the other byte order, and for strides that are not whole samples
                pass
        copies = Copies(
            name, arguments, self.sources, outs, masks, self.is_list, planar, form, keeps_content, current, gpu
        )
        arrays = copies.run(dtype or (framework_of(outs[0][0]).dtype(outs[0][0]) if outs else self.dtype), self.stream)
        return self.written(outs) if outs else self.joined(arrays)

    def written(self, outs: list[Operand]) -> Image:
        for out, _ in outs:
            framework_of(out).note_write(out)
        return cast(Image, self.out)

    def joined(self, arrays: list[Array]) -> Image:
        return cast(Image, arrays if self.is_list else arrays[0])

    def each(self, name: str, value: Array) -> list[Array]:
        if not self.is_list:
            return [value]
        if not isinstance(value, list | tuple) or len(value) != len(self.sources):
            raise ValueError(f"`{name}` must be a list with an entry for each of the {len(self.sources)} pictures")
        return list(value)

    def masks(self, mask: Array) -> list[Operand | None]:
        pairs = zip(self.each("mask", mask), self.sources, strict=True)
        return [None if mask is None else plane_like("mask", mask, layout) for mask, (_, layout) in pairs]

    def outs(self, dtype: str | None, form: Form | None) -> list[Operand]:
        outs = []
        for out, (image, layout) in zip(self.each("out", self.out), self.sources, strict=True):
            framework, shape = framework_of(out), form.shape if form else self.framework.shape(image)
            if framework.shape(out) != shape:
                raise ValueError(f"`out` has the shape {tuple(framework.shape(out))}, but the result {tuple(shape)}")
            if dtype is not None and framework.dtype(out) != dtype:
                raise TypeError(f"`out` is of {framework.dtype(out)}, but the result of {dtype}")
            framework.check_writable(out)
            outs.append((out, form.layout if form else layout))
        return outs

    def chosen_gpu(self) -> int | None:
        """The GPU that `device` names, if any."""
        home, named = gpu_of(self.image), re.fullmatch(r"cpu|(cuda)(?::(\d{1,9}))?", str(self.device))
        if not named:
            raise ValueError(f"`device` is {self.device!r}, but must be 'cpu', 'cuda' or such as 'cuda:1'")
        gpu = int(named[2] or home or 0) if named[1] else None
        if home not in (None, gpu):
            raise ValueError(f"`device` is {self.device!r}, but the image is on GPU {home} and is processed there")
        return gpu


def checked_layout(shape: Shape, layout: str | None) -> str:
    if layout is None:
        if len(shape) not in DEFAULT_LAYOUTS:
            raise ValueError(f"an image has 1 to 4 axes, but this array has the shape {tuple(shape)}")
        return DEFAULT_LAYOUTS[len(shape)]
    if layout not in LAYOUTS or len(layout) != len(shape):
        raise ValueError(f"`layout` is {layout!r}, but must be one of {LAYOUTS} that fits the shape {tuple(shape)}")
    return layout
