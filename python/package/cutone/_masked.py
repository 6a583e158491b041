"""Calls that have a `numpy.ma.MaskedArray` among their arrays."""

from typing import TypeGuard

import numpy as np

from . import _native
from ._frameworks import NumPy, framework_of
from ._masks import COUNTING, MEASURES, Marks, beside, marks_of, of_counted_samples, of_result
from ._pieces import stage_of
from ._types import Array
from ._wrapped import Call

# The arguments that are images, or a table, and so have a way to pass their masks on. The others are settings.
OPERANDS = ("b", "channels", "dark", "flat", "level", "plane", "reference", "reference_mask", "table")


def run(call: Call) -> Array:
    if stage_of(call) not in (None, "apply"):
        return Call(call.name, samples(call.image), selection(call), call.options, plain(call)).run()
    # The masks are worked out first, so that any error comes before anything is written.
    is_list = isinstance(call.image, (list, tuple))
    pictures = call.each_picture() if is_list else [call]
    marks = [result_marks(picture) for picture in pictures]
    selections = [selection(picture) for picture in pictures]
    options = {**call.options, "out": samples(call.options.get("out"))}
    results = Call(call.name, samples(call.image), selections if is_list else selections[0], options, plain(call)).run()

    if call.name == "planes_and_roles":
        return (masked(results[0], marks[0], call), results[1])
    if not is_list:
        return masked(results, marks[0], call)
    results = [masked(*each) for each in zip(results, marks, pictures, strict=True)]
    return call.options.get("out") or results


def is_masked(value: object) -> TypeGuard[Array]:
    return isinstance(value, np.ma.MaskedArray)


def samples(value: Array) -> Array:
    if isinstance(value, (list, tuple)):
        return [each if each is np.ma.masked else samples(each) for each in value]
    return np.asarray(value) if is_masked(value) else value


def plain(call: Call) -> dict[str, object]:
    """The arguments without their masks."""
    for name, value in call.arguments.items():
        if name not in OPERANDS and np.ma.is_masked(value):
            raise ValueError(f"`{name}` has masked entries, but each is needed: use its `filled`")
    arguments = {name: samples(value) for name, value in call.arguments.items()}
    if call.name == "match_histogram":
        reference, given = call.arguments["reference"], call.arguments["reference_mask"]
        arguments["reference_mask"] = without(marks_of(reference) if is_masked(reference) else None, given, call)
    return arguments


def selection(call: Call) -> Array | None:
    """The `mask` to run with. Operations that count nothing may as well compute the masked samples."""
    is_counted = call.name in COUNTING and is_masked(call.image)
    return without(of_counted_samples(call) if is_counted else None, call.mask, call)


def without(marks: Marks | None, given: Array | None, call: Call) -> Array | None:
    """What the `given` mask selects, less the marked samples. Its own masked entries select nothing."""
    given = np.ma.filled(given, 0) if is_masked(given) else given
    if marks is None or not marks.any():
        return given
    valid = (marks == 0).view(np.uint8)
    return valid if given is None else _native.copy(valid, given, beside(call, given))


def result_marks(call: Call) -> Marks | None:
    """`None` where the result has no masked samples by its nature."""
    out = call.options.get("out")
    if is_masked(out) and not np.ma.getmaskarray(out).flags.writeable:
        raise ValueError("the mask of `out` is read-only")
    if call.name in MEASURES:
        if call.name not in COUNTING and np.ma.is_masked(call.image):
            raise ValueError("the counts have masked entries, but each is needed: use their `filled`")
        return None
    operands = [call.arguments.get(name) for name in OPERANDS if not name.startswith("reference")]
    inputs = [call.image, *(each for value in operands for each in (value if isinstance(value, list) else [value]))]
    if not any(map(is_masked, inputs)):
        if not is_masked(out):
            return None
        marks = np.zeros(np.shape(out), np.uint8)
    elif out is not None and not is_masked(out):
        raise TypeError("`out` cannot hold the result's mask: make it a masked array, or pass arrays without masks")
    elif not is_masked(call.image) and not isinstance(framework_of(call.image), NumPy):
        raise TypeError(f"a {type(call.image).__name__} cannot hold the mask of another operand: use its `filled`")
    else:
        marks = of_result(call)
    if out is None or call.mask is None or call.name in COUNTING:
        return marks
    # Outside the `mask` of a per-pixel operation, `out` keeps its marks along with its samples.
    selected = selection(call)
    return _native.copy(marks, selected, {**beside(call, selected), "out": marks_of(out).copy()})


def masked(result: Array, marks: Marks | None, call: Call) -> Array:
    if (out := call.options.get("out")) is not None:
        if is_masked(out):
            out.mask = False if marks is None else marks.view(bool)
        return out
    if marks is None:
        return result
    return np.ma.MaskedArray(result, marks.astype(bool), fill_value=chosen_fill_value(call.image, result))


def chosen_fill_value(image: Array, result: Array) -> float | None:
    """One of another type might pass for a sample, and NumPy's default does not fit the narrow types."""
    if not is_masked(image) or image.dtype.type is not result.dtype.type or image.dtype.kind not in "iuf":
        return None
    return None if float(image.fill_value) == np.ma.default_fill_value(image.dtype) else image.fill_value
