"""The types in the functions' signatures."""

from collections.abc import Sequence
from typing import Any, TypeAlias, TypedDict, TypeVar

# An array of any framework, and a type as any of them spells it.
Array: TypeAlias = Any
DType: TypeAlias = Any
# One for all channels, or one for each.
Numbers: TypeAlias = float | Sequence[float]
# An array, or for some functions a list of them. The result is of the same kind.
Image = TypeVar("Image")


class Options(TypedDict, total=False):
    """The keywords that every function takes."""

    layout: str | None
    out: Array | None
    device: object
    stream: object
