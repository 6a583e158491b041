"""Where each function takes the masks of masked arrays.

A mask moves through the library's own operations, so it meets the same rules for axes as its samples.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, cast

import numpy as np

from . import _native
from ._adjust import may_need_color
from ._types import Array, Options
from ._wrapped import Call

# 1 for a masked sample and 0 for any other. It may be a view of a caller's mask.
Marks: TypeAlias = np.ndarray[Any, np.dtype[np.uint8]]


def marks_of(array: Array) -> Marks:
    return np.ma.getmaskarray(array).view(np.uint8)


def beside(call: Call, operand: Array = None) -> Options:
    """The options for work on marks, which stays on the host unless a caller's `operand` might be elsewhere."""
    options: Options = {"layout": call.options.get("layout")}
    if operand is None or isinstance(operand, np.ndarray):
        return options
    return {**options, "device": call.options.get("device"), "stream": call.options.get("stream")}


def on_marks(call: Call, marks: Marks, **arguments: object) -> Marks:
    """The call's own function on `marks`, with some other `arguments`."""
    return cast(Marks, Call(call.name, marks, None, dict(beside(call)), {**call.arguments, **arguments}).run())


def channel_axis(call: Call, marks: Marks) -> int | None:
    """`None` without the three or four channels of a colour. The function itself then says what is wrong."""
    layout = call.options.get("layout") or "HWC"
    if not isinstance(layout, str) or "C" not in layout or marks.ndim < len(layout.removeprefix("...")):
        return None
    axis = layout.index("C") - len(layout)
    return axis if marks.shape[axis] in (3, 4) else None


def has_color(call: Call) -> bool:
    settings = vars(call.arguments["scene"]) if "scene" in call.arguments else call.arguments
    return settings.get("color") is not None


def is_by_pixel(call: Call) -> bool:
    """Whether the three colours of a pixel are counted and mapped together."""
    if call.name != "adjust":
        return has_color(call)
    axis, keep_alpha = channel_axis(call, call.image), call.arguments["keep_alpha"]
    if keep_alpha is None:
        keep_alpha = call.image.dtype == np.uint8 and not {"D", "Z"} & set(call.options.get("layout") or "")
    is_rgb = axis is not None and (call.image.shape[axis] == 3 or bool(keep_alpha))
    return is_rgb and may_need_color(call.arguments["steps"])


def over_colors(call: Call) -> Marks:
    """A pixel with one masked colour has none. Alpha keeps its own marks."""
    marks = marks_of(call.image).copy("K")
    if (axis := channel_axis(call, marks)) is not None:
        colors = np.moveaxis(marks, axis, 0)[:3]
        colors[...] = colors[0] | colors[1] | colors[2]
    return marks


def of_tones(call: Call) -> Marks:
    return over_colors(call) if is_by_pixel(call) else marks_of(call.image)


def of_counted_samples(call: Call) -> Marks:
    """The colour rules take one mask for all channels."""
    marks = of_tones(call)
    axis = channel_axis(call, marks) if is_by_pixel(call) else None
    return marks if axis is None else marks.take([0], axis)


def masked_operands(call: Call, *names: str) -> list[Marks]:
    operands = (call.arguments.get(name) for name in names)
    return [marks_of(operand) for operand in operands if isinstance(operand, np.ma.MaskedArray)]


def of_arithmetic(call: Call) -> Marks:
    marks = marks_of(call.image).copy("K")
    options: Options = {**beside(call), "out": marks}
    for operand in masked_operands(call, "b", "dark", "flat"):
        _native.bitwise_or(marks, None, options, operand)
    for plane in masked_operands(call, "plane"):
        _native.fill(marks, plane, options, 1)
    return marks


def of_threshold(call: Call) -> Marks:
    marks = marks_of(call.image)
    for level in masked_operands(call, "level"):
        # Only an unmasked sample is above an unmasked level.
        marks = (on_marks(call, 1 - marks, level=level) == 0).view(np.uint8)
    return marks


def of_look_up(call: Call) -> Marks:
    shape = list(np.shape(call.arguments["table"])) or [1]
    entries = max(len(shape) - 2, 0)
    shape[entries] = 2
    marks = on_marks(call, marks_of(call.image), table=np.indices(shape, np.uint8)[entries])
    for table in masked_operands(call, "table"):
        marks |= on_marks(call, np.asarray(call.image), table=table)
    return marks


def of_moved_channels(call: Call) -> Marks:
    return on_marks(call, marks_of(call.image))


def of_split(call: Call) -> Marks:
    return cast(Marks, _native.planes_and_roles(marks_of(call.image), None, beside(call))[0])


def of_merge(call: Call) -> Marks:
    def of_channel(channel: Array) -> Marks:
        return marks_of(channel) if isinstance(channel, np.ndarray) else np.zeros(np.shape(call.image), np.uint8)

    return on_marks(call, marks_of(call.image), channels=list(map(of_channel, call.arguments["channels"])))


def of_planar(call: Call) -> Marks:
    return on_marks(call, marks_of(call.image), scale=1, offset=0, mean=0, deviation=1, dtype="uint8")


def of_convert_color(call: Call) -> Marks:
    source, target = call.arguments["source"], call.arguments["target"]
    if source in (target, "gray") or {source, target} == {"rgb", "bgr"}:
        return of_moved_channels(call)
    return on_marks(call, over_colors(call)) if target == "gray" else over_colors(call)


def of_mean_of_frames(call: Call) -> Marks:
    share = _native.mean_of_frames(marks_of(call.image), None, beside(call))
    if ((share > 0) & (share < 1)).any():
        raise ValueError(
            "some samples are masked in only some of the frames, and `mean_of_frames` cannot leave those out: "
            "use the masked array's own `mean`"
        )
    return share.astype(np.uint8)


COUNTING_MEASURES = {
    *("calc_hist", "count_tiles", "hist_even", "hist_range"),
    *("otsu_threshold", "percentiles", "statistics", "tone_range"),
}
COUNTING_TONES = {
    *("adjust", "apply_tiles", "clahe", "clahe_continuous", "clahe_video"),
    *("equalize_hist", "match_histogram", "stretch"),
}
ARITHMETIC = {
    *("absdiff", "add", "add_weighted", "bitwise_and", "bitwise_not", "bitwise_or", "bitwise_xor", "convert_scale"),
    *("copy", "divide", "divide_by_plane", "divide_scalar_by", "fill", "flat_field", "max", "min", "multiply"),
    *("stretch_over", "subtract", "subtract_from_scalar", "transfer"),
}
# Those whose `mask` selects what is counted, and those whose result is no image.
COUNTING = COUNTING_MEASURES | COUNTING_TONES
MEASURES = COUNTING_MEASURES | {"otsu_from_histogram", "tile_tables"}
RESULTS: dict[str, Callable[[Call], Marks]] = {
    **dict.fromkeys(COUNTING_TONES, of_tones),
    **dict.fromkeys(ARITHMETIC, of_arithmetic),
    "convert_color": of_convert_color,
    "from_planar": of_planar,
    "look_up": of_look_up,
    "mean_of_frames": of_mean_of_frames,
    "merge": of_merge,
    "pick_channels": of_moved_channels,
    "planes_and_roles": of_split,
    "threshold": of_threshold,
    "to_planar": of_planar,
}


def of_result(call: Call) -> Marks:
    return RESULTS[call.name](call)
