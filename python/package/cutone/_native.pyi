from typing import Any, Self, final

from ._types import Image, Options

__all__ = [
    "VERSION",
    "Array",
    "DeviceError",
    "Stream",
    "Video",
    "absdiff",
    "add",
    "add_tallies",
    "add_weighted",
    "adjust",
    "apply_tiles",
    "bitwise_and",
    "bitwise_not",
    "bitwise_or",
    "bitwise_xor",
    "calc_hist",
    "clahe",
    "clahe_continuous",
    "clahe_video",
    "convert_color",
    "convert_scale",
    "copy",
    "count_tiles",
    "cuda_count",
    "divide",
    "divide_by_plane",
    "divide_scalar_by",
    "equalize_hist",
    "even_levels",
    "fill",
    "flat_field",
    "from_planar",
    "hist_even",
    "hist_range",
    "look_up",
    "match_histogram",
    "max",
    "mean_of_frames",
    "merge",
    "min",
    "multiply",
    "note_fork",
    "otsu_from_histogram",
    "otsu_threshold",
    "percentiles",
    "pick_channels",
    "planes_and_roles",
    "scene_layout",
    "statistics",
    "stretch",
    "stretch_over",
    "subtract",
    "subtract_from_scalar",
    "threshold",
    "tile_tables",
    "to_planar",
    "tone_range",
    "transfer",
    "trim",
]

VERSION: str

class DeviceError(RuntimeError): ...

@final
class Stream:
    def __new__(cls, is_default: bool = False) -> Stream: ...
    @property
    def cuda_stream(self) -> int: ...
    def synchronize(self) -> None: ...
    def is_done(self) -> bool: ...

@final
class Array:
    @staticmethod
    def zeros(shape: tuple[int, ...], dtype: str) -> Array: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def strides(self) -> list[int]: ...
    @property
    def address(self) -> int: ...
    def __getitem__(self, key: object, /) -> Array: ...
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
    def __new__(
        cls,
        clip_limit: float,
        grid: tuple[int, int],
        color: object,
        order: object,
        keep_alpha: object,
        bins: int,
        smoothing: float,
    ) -> Self: ...
    def reset(self) -> None: ...

def add_tallies(tallies: list[bytes]) -> bytes: ...
def cuda_count() -> int: ...
def even_levels(count: int, lower: int, upper: int) -> list[int]: ...
def note_fork() -> None: ...
def scene_layout(scene: object) -> str: ...
def trim() -> None: ...

# The operations check their own arguments, and name the one that is wrong.
def add(image: Image, mask: object, options: Options, b: object, dtype: object) -> Image: ...
def subtract(image: Image, mask: object, options: Options, b: object, dtype: object) -> Image: ...
def subtract_from_scalar(image: Image, mask: object, options: Options, a: object, dtype: object) -> Image: ...
def multiply(image: Image, mask: object, options: Options, b: object, scale: object, dtype: object) -> Image: ...
def divide(
    image: Image, mask: object, options: Options, b: object, scale: object, ieee: object, dtype: object
) -> Image: ...
def divide_scalar_by(
    image: Image, mask: object, options: Options, a: object, scale: object, ieee: object, dtype: object
) -> Image: ...
def divide_by_plane(image: Image, mask: object, options: Options, plane: object) -> Image: ...
def absdiff(image: Image, mask: object, options: Options, b: object) -> Image: ...
def min(image: Image, mask: object, options: Options, b: object) -> Image: ...
def max(image: Image, mask: object, options: Options, b: object) -> Image: ...
def add_weighted(
    image: Image, mask: object, options: Options, alpha: object, b: object, beta: object, gamma: object, dtype: object
) -> Image: ...
def flat_field(
    image: Image, mask: object, options: Options, dark: object, flat: object, gain: object, dtype: object
) -> Image: ...
def convert_scale(
    image: Image, mask: object, options: Options, alpha: object, beta: object, dtype: object
) -> Image: ...
def bitwise_and(image: Image, mask: object, options: Options, b: object) -> Image: ...
def bitwise_or(image: Image, mask: object, options: Options, b: object) -> Image: ...
def bitwise_xor(image: Image, mask: object, options: Options, b: object) -> Image: ...
def bitwise_not(image: Image, mask: object, options: Options) -> Image: ...
def copy(image: Image, mask: object, options: Options) -> Image: ...
def transfer(image: Image, mask: object, options: Options) -> Image: ...
def fill(image: Image, mask: object, options: Options, value: object) -> Image: ...
def pick_channels(image: Image, mask: object, options: Options, channels: object) -> Image: ...
def planes_and_roles(image: object, mask: object, options: Options) -> tuple[Any, str]: ...
def merge(image: Image, mask: object, options: Options, channels: object) -> Image: ...
def convert_color(image: Image, mask: object, options: Options, source: object, target: object) -> Image: ...
def to_planar(
    image: Image,
    mask: object,
    options: Options,
    channels: object,
    scale: object,
    offset: object,
    mean: object,
    deviation: object,
    dtype: object,
) -> Image: ...
def from_planar(
    image: Image,
    mask: object,
    options: Options,
    channels: object,
    scale: object,
    offset: object,
    mean: object,
    deviation: object,
    dtype: object,
) -> Image: ...
def clahe(
    image: Image,
    mask: object,
    options: Options,
    clip_limit: object,
    grid: object,
    color: object,
    order: object,
    keep_alpha: object,
    bits: object,
    shift: object,
) -> Image: ...
def clahe_continuous(
    image: Image,
    mask: object,
    options: Options,
    clip_limit: object,
    grid: object,
    color: object,
    order: object,
    keep_alpha: object,
    range: object,
    bins: object,
    dtype: object,
) -> Image: ...
def clahe_video(
    image: Image,
    mask: object,
    options: Options,
    video: object,
    color: object,
    order: object,
    keep_alpha: object,
    range: object,
    dtype: object,
) -> Image: ...
def calc_hist(image: Image, mask: object, options: Options) -> Image: ...
def hist_even(image: Image, mask: object, options: Options, bins: object, lower: object, upper: object) -> Image: ...
def hist_range(image: Image, mask: object, options: Options, levels: object) -> Image: ...
def percentiles(image: Image, mask: object, options: Options, percents: object) -> Image: ...
def tone_range(
    image: Image,
    mask: object,
    options: Options,
    low: object,
    high: object,
    joint_channels: object,
    joint_frames: object,
    keep_alpha: object,
) -> Image: ...
def statistics(image: Image, mask: object, options: Options) -> Image: ...
def mean_of_frames(image: Image, mask: object, options: Options) -> Image: ...
def otsu_threshold(image: Image, mask: object, options: Options) -> Image: ...
def otsu_from_histogram(image: Image, mask: object, options: Options) -> Image: ...
def count_tiles(image: Image, mask: object, options: Options, origin: object, scene: object) -> Image: ...
def tile_tables(image: Image, mask: object, options: Options, scene: object) -> Image: ...
def apply_tiles(
    image: Image, mask: object, options: Options, origin: object, scene: object, tables: object, dtype: object
) -> Image: ...
def equalize_hist(image: Image, mask: object, options: Options, rule: object, keep_alpha: object) -> Image: ...
def stretch(
    image: Image,
    mask: object,
    options: Options,
    low: object,
    high: object,
    joint_channels: object,
    joint_frames: object,
    to: object,
    clip: object,
    keep_alpha: object,
    dtype: object,
) -> Image: ...
def stretch_over(
    image: Image,
    mask: object,
    options: Options,
    range: object,
    to: object,
    clip: object,
    keep_alpha: object,
    dtype: object,
) -> Image: ...
def adjust(
    image: Image,
    mask: object,
    options: Options,
    steps: object,
    amounts: object,
    dtype: object,
    mean: object,
    deviation: object,
    keep_alpha: object,
) -> Image: ...
def match_histogram(
    image: Image, mask: object, options: Options, reference: object, reference_mask: object, keep_alpha: object
) -> Image: ...
def threshold(image: Image, mask: object, options: Options, level: object) -> Image: ...
def look_up(image: Image, mask: object, options: Options, table: object) -> Image: ...
