"""CLAHE a stage at a time, on patches of a scene that need never be in memory."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal, Unpack

from ._arithmetic import add
from ._call import Call, Image, Options, checked_layout
from ._clahe import MOST_BINS, MOST_TILES, tone_dtype
from ._frameworks import Array, DType, dtype_name
from ._operands import NO_PLANES, Form, Numbers, numbers, pair, within, without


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
            "range": None if self.range is None else tuple(numbers(pair("range", self.range))),
            "layout": checked_layout(tuple(self.shape), self.layout),
        }
        for name, value in plain.items():
            object.__setattr__(self, name, value)
        if len(self.grid) != 3 or self.range is None or "N" not in str(self.layout):
            pair("grid", self.grid)
        if self.range is not None and (self.color or self.bits is not None or self.shift):
            raise ValueError("`color`, `bits` and `shift` are settings of `clahe`, and do not go with a `range`")

    def _size(self, letter: str) -> int:
        return dict(zip(str(self.layout), self.shape, strict=True)).get(letter, 1)

    def _sides(self) -> tuple[int, ...]:
        return tuple(map(self._size, "WHN"))

    def _rule(self) -> tuple[object, ...]:
        shared = (numbers(self.clip_limit), *self.grid[:2], self.color)
        if self.range is None:
            return (*shared, None, self.shift, self.bits, self.order)
        return (*shared, self.bins, self.grid[2] if len(self.grid) == 3 else None, list(self.range))

    def _rows(self, leading_entries: int) -> Form:
        """A row for each tile, in layers along the frames."""
        width = 8 if self.dtype == "uint8" else 16
        bits = width - self.shift if self.bits is None else self.bits
        entries = 1 << within(bits, width) if self.range is None else within(self.bins, MOST_BINS) + leading_entries
        across, down, *deep = (within(tiles, MOST_TILES) for tiles in self.grid)
        channels = 1 if self.color else self._size("C")
        return Form((min([*deep, self._size("N")]), across * down, channels * entries), "NHW")

    def _call(self, patch: Image, origin: Sequence[int], options: Options) -> tuple[Call[Image], tuple[object, ...]]:
        """The call on a patch, and the arguments that place it."""
        call = Call(patch, {"layout": self.layout, **options})  # type: ignore[typeddict-item]
        found, wanted = (call.dtype, call.size("C")), (self.dtype, self._size("C"))
        if found != wanted:
            raise TypeError(f"the patch has the type and channels {found}, but the scene {wanted}")
        axes = without(str(self.layout), "C")
        if len(origin) != len(axes):
            raise ValueError(f"`origin` is {origin}, but must have an index for each of the axes {axes}")
        place = dict(zip(axes, origin, strict=True))
        return call, (*self._sides(), *(place.get(letter, 0) for letter in "WHN"))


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


@dataclass(frozen=True, eq=False)
class TileTables:
    """The tables that `tile_tables` has made for a `scene`. They can be pickled."""

    scene: Scene
    values: Array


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


def count_tiles(
    patch: Array, origin: Sequence[int], scene: Scene, *, mask: Array | None = None, **options: Unpack[Options]
) -> TileCounts:
    """Counts the pixels of a patch for each tile of the scene. With earlier counts as `out`, it **adds** to those.

    The `origin` is the index of the patch's first pixel in the scene, such as `(row, column)`. If each pixel is counted
    once, in any order, `apply_tiles` gives the bytes of the call on the whole.
    """
    check_kind("scene", scene, Scene)
    call, place = scene._call(patch, origin, values_as_out(options, scene, TileCounts))
    values = call.run("count_tiles", (*place, *scene._rule()), "int32", mask, NO_PLANES, scene._rows(0), True)
    return options.get("out") or TileCounts(scene, values)


def tile_tables(counts: TileCounts, **options: Unpack[Options]) -> TileTables:
    """Clips the counts of a whole scene, and turns them into tables."""
    check_kind("counts", counts, TileCounts)
    scene = counts.scene
    call = Call(counts.values, {**values_as_out(options, scene, TileTables), "layout": "NHW"})
    arguments = (*scene._sides(), scene.dtype, scene._size("C"), *scene._rule())
    dtype = scene.dtype if scene.range is None else "float32"
    values = call.run("tile_tables", arguments, dtype, None, NO_PLANES, scene._rows(1))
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
    call, place = tables.scene._call(patch, origin, options)
    arguments = (*place, (tables.values, "NHW"), *tables.scene._rule())
    return call.run("apply_tiles", arguments, tone_dtype(call, dtype), mask, NO_PLANES)
