"""CLAHE a stage at a time, on patches of a scene that need never be in memory."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from typing_extensions import Unpack

from . import _native
from ._arithmetic import add
from ._frameworks import dtype_name
from ._numbers import numbers
from ._types import Array, DType, Image, Numbers, Options


@dataclass(frozen=True)
class Scene:
    """The `shape`, `dtype` and `layout` of a whole array, and the settings of its CLAHE.

    The settings are those of `clahe` or, if there is a `range`, of `clahe_continuous`. They are plain numbers.
    """

    shape: Sequence[int]
    dtype: DType
    clip_limit: Numbers
    grid: tuple[int, int] | tuple[int, int, int] = (8, 8)
    _: KW_ONLY
    color: Literal["lab", "ycrcb"] | None = None
    order: Literal["rgb", "bgr"] = "rgb"
    keep_alpha: bool | None = None
    bits: int | None = None
    shift: int = 0
    range: Sequence[float] | None = None
    bins: int = 256
    layout: str | None = None

    def __post_init__(self) -> None:
        # Equal settings compare equal, however they were spelt.
        plain = {
            "shape": tuple(self.shape),
            "dtype": dtype_name(self.dtype),
            "clip_limit": tuple(numbers(self.clip_limit)),
            "grid": tuple(self.grid),
            "range": None if self.range is None else tuple(numbers(self.range)),
            "layout": _native.scene_layout(self),
        }
        for name, value in plain.items():
            object.__setattr__(self, name, value)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "keep_alpha" not in state:
            # It was stored when all channels were bands. Where that is still the default, it equals a new scene.
            layout, shape = state["layout"], state["shape"]
            has_four = "C" in layout and shape[layout.index("C") - len(layout)] == 4
            would_be_alpha = has_four and state["dtype"] == "uint8" and state["color"] is None
            state = {**state, "keep_alpha": False if would_be_alpha else None}
        self.__dict__.update(state)


@dataclass(frozen=True, eq=False)
class TileCounts:
    """What `count_tiles` has counted of a `scene`. Counts can be added with `+`, and pickled."""

    scene: Scene
    values: Array

    def __add__(self, other: "TileCounts") -> "TileCounts":
        check_kind("other", other, TileCounts)
        check_same(self.scene, other)
        return TileCounts(self.scene, add(self.values, other.values, layout="NHW"))

    def __radd__(self, zero: int) -> "TileCounts":
        """`sum` starts from 0."""
        return self if zero == 0 else NotImplemented

    def __sizeof__(self) -> int:
        return size_with_values(self)


@dataclass(frozen=True, eq=False)
class TileTables:
    """The tables that `tile_tables` has made for a `scene`. They can be pickled."""

    scene: Scene
    values: Array

    def __sizeof__(self) -> int:
        return size_with_values(self)


def size_with_values(stage: TileCounts | TileTables) -> int:
    """Schedulers such as Dask's go by it when they move or spill results."""
    return object.__sizeof__(stage) + int(getattr(stage.values, "nbytes", 0))


def check_kind(name: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"`{name}` must be {kind.__name__}, not {type(value).__name__}")


def check_same(scene: Scene, other: TileCounts | TileTables) -> None:
    if other.scene != scene:
        raise ValueError(f"the {type(other).__name__} are of other settings: {other.scene}, not {scene}")


def values_as_out(options: Options, scene: Scene, kind: type[TileCounts | TileTables]) -> Options:
    if (out := options.get("out")) is None:
        return options
    check_kind("out", out, kind)
    check_same(scene, out)
    return {**options, "out": out.values}


def laid_out(options: Options, scene: Scene) -> Options:
    """A patch has its scene's layout, unless it names its own."""
    return {**options, "layout": options.get("layout") or scene.layout}


def count_tiles(
    patch: Array, origin: Sequence[int], scene: Scene, *, mask: Array | None = None, **options: Unpack[Options]
) -> TileCounts:
    """Counts the pixels of a patch for each tile of the scene. With earlier counts as `out`, it **adds** to those.

    The `origin` is the index of the patch's first pixel in the scene, such as `(row, column)`. If each pixel is counted
    once, in any order, `apply_tiles` gives the bytes of the call on the whole.
    """
    check_kind("scene", scene, Scene)
    values = _native.count_tiles(patch, mask, laid_out(values_as_out(options, scene, TileCounts), scene), origin, scene)
    return options.get("out") or TileCounts(scene, values)


def tile_tables(counts: TileCounts, **options: Unpack[Options]) -> TileTables:
    """Clips the counts of a whole scene, and turns them into tables."""
    check_kind("counts", counts, TileCounts)
    scene = counts.scene
    values = _native.tile_tables(
        counts.values, None, {**values_as_out(options, scene, TileTables), "layout": "NHW"}, scene
    )
    return options.get("out") or TileTables(scene, values)


def apply_tiles(
    patch: Image,
    origin: Sequence[int],
    tables: TileTables,
    *,
    dtype: DType = None,
    mask: Array | None = None,
    **options: Unpack[Options],
) -> Image:
    """Enhances a patch at `origin` with its scene's tables. Those of one picture also serve other frames."""
    check_kind("tables", tables, TileTables)
    return _native.apply_tiles(patch, mask, laid_out(options, tables.scene), origin, tables.scene, tables.values, dtype)
