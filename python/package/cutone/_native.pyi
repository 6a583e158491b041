from collections.abc import Callable, Mapping, Sequence
from typing import Self, TypeVar, final

__all__ = [
    "VERSION",
    "Array",
    "DeviceError",
    "Video",
    "cuda_count",
    "enable_shortcut",
    "even_levels",
    "inspect",
    "join",
    "note_fork",
    "run",
    "shortcut",
]

_Image = TypeVar("_Image")

VERSION: str

class DeviceError(RuntimeError): ...

@final
class Array:
    def __new__(cls, shape: Sequence[int], dtype: str, ordinal: int, content: object | None = None) -> Self: ...
    def download(self, out: object) -> None: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...
    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object: ...

@final
class Video:
    def __new__(cls, clip_limit: float, across: int, down: int, bins: int, smoothing: float) -> Self: ...
    def reset(self) -> None: ...

def cuda_count() -> int: ...
def even_levels(count: int, lower: int, upper: int) -> list[int]: ...
def inspect(array: object) -> tuple[list[int], str]: ...
def join(ordinal: int, earlier: tuple[int, bool, object], later: tuple[int, bool, object]) -> None: ...
def note_fork() -> None: ...
def enable_shortcut(kind: type, empty_like: Callable[..., object], note_write: Callable[..., object]) -> None: ...
def shortcut(
    name: str, arguments: tuple[object, ...], image: _Image, options: Mapping[str, object], planar: int
) -> _Image | None: ...
def run(
    name: str,
    arguments: tuple[object, ...],
    sources: Sequence[tuple[object, str]],
    results: Sequence[tuple[object, str]],
    masks: Sequence[tuple[object, str] | None],
    are_results_new: bool,
    is_list: bool,
    planar: int,
    dense: tuple[int, int, int, int] | None,
    stream: tuple[int, bool, object] | None,
) -> bool: ...
