"""Per-pixel arithmetic and bitwise operations, which round and saturate as OpenCV does.

The other operand is an image of the same type, one frame of it for a whole batch, a number, or one for each channel.
"""

from typing import Unpack

from . import _native
from ._call import Call, Image, Options
from ._frameworks import Array, DType
from ._operands import (
    EACH_PLANE,
    Numbers,
    image_like,
    image_or_numbers,
    is_numbers,
    is_row,
    numbers,
    plane_like,
    planes_for,
)


def combine(
    name: str,
    image: Image,
    other: Array,
    settings: tuple[object, ...],
    dtype: DType,
    mask: Array | None,
    options: Options,
) -> Image:
    if mask is None is dtype and (kind := type(other)) in (int, float, type(image)):
        arguments = ((other,) if kind is type(image) else other, *settings)
        if (result := _native.shortcut(name, arguments, image, options, EACH_PLANE)) is not None:
            return result
    call = Call(image, options)
    operand = image_or_numbers("b", other, call.layout)
    return call.run(name, (operand, *settings), dtype, mask, planes_for(operand), None, mask is not None)


def are_numbers_first(a: Array, b: Array) -> bool:
    """An array of one axis is numbers only beside a picture."""
    return is_numbers(a) and not (is_row(a) and (is_numbers(b) or is_row(b)))


def add(
    a: Image, b: Array | Numbers, *, dtype: DType = None, mask: Array | None = None, **options: Unpack[Options]
) -> Image:
    """`a + b`, where `b` is an image, a number or one for each channel. Outside the `mask`, `out` is kept."""
    return combine("add", a, b, (), dtype, mask, options)


def subtract(
    a: Array | Numbers,
    b: Array | Numbers,
    *,
    dtype: DType = None,
    mask: Array | None = None,
    **options: Unpack[Options],
) -> Array:
    """`a - b`, like `add`. Either may be the numbers."""
    if are_numbers_first(a, b):
        return combine("subtract_from_scalar", b, a, (), dtype, mask, options)
    return combine("subtract", a, b, (), dtype, mask, options)


def multiply(
    a: Image,
    b: Array | Numbers,
    *,
    scale: float = 1.0,
    dtype: DType = None,
    mask: Array | None = None,
    **options: Unpack[Options],
) -> Image:
    """`a * scale * b`, like `add`."""
    return combine("multiply", a, b, (scale,), dtype, mask, options)


def divide(
    a: Array | Numbers,
    b: Array | Numbers,
    *,
    scale: float = 1.0,
    ieee: bool = False,
    dtype: DType = None,
    **options: Unpack[Options],
) -> Array:
    """`a * scale / b`, of which either may be numbers. A zero divisor gives 0, or with `ieee` an infinity or NaN."""
    if are_numbers_first(a, b):
        return combine("divide_scalar_by", b, a, (scale, ieee), dtype, None, options)
    return combine("divide", a, b, (scale, ieee), dtype, None, options)


def divide_by_plane(image: Image, plane: Array, **options: Unpack[Options]) -> Image:
    """Divides every channel by one `plane` of float32, and gives 0 where that is zero."""
    call = Call(image, options)
    return call.run("divide_by_plane", (plane_like("plane", plane, call.layout),))


def absdiff(a: Image, b: Array | Numbers, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """`abs(a - b)`, like `add`."""
    return combine("absdiff", a, b, (), None, mask, options)


def min(a: Image, b: Array | Numbers, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """The lower of each two samples, like `add`."""
    return combine("min", a, b, (), None, mask, options)


def max(a: Image, b: Array | Numbers, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """The higher of each two samples, like `add`."""
    return combine("max", a, b, (), None, mask, options)


def add_weighted(
    a: Image,
    alpha: float,
    b: Array | Numbers,
    beta: float,
    gamma: float = 0.0,
    *,
    dtype: DType = None,
    mask: Array | None = None,
    **options: Unpack[Options],
) -> Image:
    """`a * alpha + b * beta + gamma`, like `add`."""
    return combine("add_weighted", a, b, (alpha, beta, gamma), dtype, mask, options)


def flat_field(
    raw: Image, dark: Array, flat: Array, gain: Numbers, *, dtype: DType = None, **options: Unpack[Options]
) -> Image:
    """`(raw - dark) * gain / (flat - dark)`, and 0 where `flat` is not above `dark`.

    `raw` is of uint8, uint16, int16 or float32. The other two both have its type, or are both of float32.
    """
    call, gain = Call(raw, options), numbers(gain)
    arguments = (image_like("dark", dark, call.layout), image_like("flat", flat, call.layout), gain)
    return call.run("flat_field", arguments, dtype, None, planes_for(gain))


def convert_scale(
    image: Image, alpha: Numbers = 1.0, beta: Numbers = 0.0, *, dtype: DType = None, **options: Unpack[Options]
) -> Image:
    """`image * alpha + beta` in any type, with one number for all channels or one for each."""
    arguments = (numbers(alpha), numbers(beta))
    return Call(image, options).run("convert_scale", arguments, dtype, None, planes_for(*arguments))


def bitwise_and(a: Image, b: Array | Numbers, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """`a & b` on the bits of any type, like `add`. A number must be a value of that type."""
    return combine("bitwise_and", a, b, (), None, mask, options)


def bitwise_or(a: Image, b: Array | Numbers, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """`a | b`, like `bitwise_and`."""
    return combine("bitwise_or", a, b, (), None, mask, options)


def bitwise_xor(a: Image, b: Array | Numbers, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """`a ^ b`, like `bitwise_and`."""
    return combine("bitwise_xor", a, b, (), None, mask, options)


def bitwise_not(image: Image, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """`~image`, like `bitwise_and`."""
    return Call(image, options).run("bitwise_not", mask=mask, keeps_content=mask is not None)


def copy(image: Image, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """The pixels under the `mask`. Elsewhere `out` is kept, or is zero."""
    return Call(image, options).run("copy", mask=mask, keeps_content=mask is not None)


def fill(image: Image, value: Numbers, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """Sets the pixels under the `mask` to a `value`, **in place**."""
    if options.get("out") is not None:
        raise TypeError("`fill` works in place, and takes no `out`")
    options["out"] = image
    return combine("fill", image, numbers(value), (), None, mask, options)
