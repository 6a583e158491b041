"""The way out of the native half for arrays that hold more than samples.

Looking at such an array raises `Wrapped`. The native function catches that and gives the whole call to the module for
that kind, whose `run` takes the arrays apart, calls again, and wraps the result.
"""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

from . import _native
from ._types import Array

# A class by its module and name, and the module that handles it.
WRAPPED_KINDS = [("numpy.ma", "MaskedArray", "cutone._masked")]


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


class Wrapped(TypeError):
    def __init__(self, kind: type, handler: str) -> None:
        super().__init__(f"a {kind.__name__} holds more than samples, which would be lost here")
        self.handler = handler

    def run(self, *call: Any) -> object:  # noqa: ANN401
        return import_module(self.handler).run(Call(*call))
