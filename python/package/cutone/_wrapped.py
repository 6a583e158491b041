"""The way out of the native half for arrays that hold more than samples.

Looking at such an array raises `Wrapped`. The native function catches that and gives the whole call to the module for
that kind, whose `run` takes the arrays apart, calls again, and wraps the result.
"""

import sys
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from . import _native
from ._types import Array, Options

# A class by its module and name, and the module that handles it. Each may hold those after it.
WRAPPED_KINDS = [
    ("xarray", "DataArray", "cutone._labelled"),
    ("dask.array", "Array", "cutone._chunked"),
    ("numpy.ma", "MaskedArray", "cutone._masked"),
]
# The arguments that may be arrays, besides the `channels` of `merge`
ARRAY_ARGUMENTS = (
    *("amounts", "b", "clip_limit", "dark", "flat", "level"),
    *("plane", "range", "reference", "reference_mask", "steps", "table"),
)


def is_instance(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def holds(value: object, module: str, name: str) -> bool:
    """Whether it is of that class, or is a list with an entry that is."""
    if isinstance(value, (list, tuple)):
        return any(holds(each, module, name) for each in value)
    return is_instance(value, module, name)


def named_layout(image: Array, options: Options) -> str | None:
    """The one that the call gives, or else that of an xarray's dimensions."""
    layout = options.get("layout")
    if layout is None and is_instance(image, "xarray", "DataArray"):
        layout = import_module("cutone._dimensions").layout_of(image)
    return None if layout is None else str(layout)


@dataclass(frozen=True)
class Call:
    """A call of the native function of this `name`. The `image`, the `mask` and `out` may be lists."""

    name: str
    image: Array
    mask: Array | None
    options: dict[str, Any]
    arguments: dict[str, Any]

    def run(self) -> Any:  # noqa: ANN401
        return getattr(_native, self.name)(self.image, self.mask, self.options, **self.arguments)

    def has(self, module: str, name: str) -> bool:
        return holds([self.image, self.mask, self.options.get("out"), *self.arguments.values()], module, name)

    def arrays(self) -> dict[str, Array]:
        """Those that it reads, by name."""
        named = {"image": self.image, "mask": self.mask, **{name: self.arguments.get(name) for name in ARRAY_ARGUMENTS}}
        if self.name == "merge":
            named |= {f"channels[{at}]": channel for at, channel in enumerate(self.arguments["channels"])}
        plain = (int, float, str, list, tuple, type(None))
        return {name: each for name, each in named.items() if not isinstance(each, plain)}

    def with_arrays(self, arrays: dict[str, Array]) -> "Call":
        arguments = {name: arrays.get(name, value) for name, value in self.arguments.items()}
        if self.name == "merge":
            channels = enumerate(arguments["channels"])
            arguments["channels"] = [arrays.get(f"channels[{at}]", channel) for at, channel in channels]
        image, mask = arrays.get("image", self.image), arrays.get("mask", self.mask)
        return replace(self, image=image, mask=mask, arguments=arguments)

    def with_arguments(self, **arguments: object) -> "Call":
        return replace(self, arguments={**self.arguments, **arguments})

    def with_options(self, **options: object) -> "Call":
        return replace(self, options={**self.options, **options})

    def each_picture(self) -> list["Call"]:
        """A call for each entry of a list."""
        count = len(self.image)

        def entries(name: str, value: Array) -> Array:
            if value is None:
                return [None] * count
            if not isinstance(value, (list, tuple)) or len(value) != count:
                raise ValueError(f"`{name}` must be a list with an entry for each of the {count} pictures")
            return value

        each = zip(self.image, entries("mask", self.mask), entries("out", self.options.get("out")), strict=True)
        calls = [replace(self, image=image, mask=mask).with_options(out=out) for image, mask, out in each]
        limits: Array = self.arguments.get("clip_limit")
        if ((len(limits),) if isinstance(limits, (list, tuple)) else getattr(limits, "shape", ())) == (count,):
            return [call.with_arguments(clip_limit=limits[at : at + 1]) for at, call in enumerate(calls)]
        return calls


class Wrapped(TypeError):
    def __init__(self, kind: type) -> None:
        super().__init__(f"a {kind.__name__} holds more than samples, which would be lost here")

    def run(self, *parts: Any) -> object:  # noqa: ANN401
        call = Call(*parts)
        for module, name, handler in WRAPPED_KINDS:
            if call.has(module, name):
                return import_module(handler).run(call)
        raise self
