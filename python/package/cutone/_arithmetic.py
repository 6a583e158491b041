"""Per-pixel arithmetic and bitwise operations, which round and saturate as OpenCV does.

The other operand is an image of the same type, one frame of it for a whole batch, a number, or one for each channel.
Arithmetic takes every type but int64.
"""

from typing_extensions import Unpack

from . import _native
from ._numbers import is_numbers, is_row, plain
from ._types import Array, DType, Image, Numbers, Options


def are_numbers_first(a: Array, b: Array) -> bool:
    """An array of one axis is numbers only beside a picture."""
    return is_numbers(a) and not (is_row(a) and (is_numbers(b) or is_row(b)))


def add(
    a: Image, b: Array | Numbers, *, dtype: DType = None, mask: Array | None = None, **options: Unpack[Options]
) -> Image:
    """`a + b`, where `b` is an image, a number or one for each channel. Outside the `mask`, `out` is kept."""
    return _native.add(a, mask, options, plain(b, a), dtype)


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
        return _native.subtract_from_scalar(b, mask, options, a, dtype)
    return _native.subtract(a, mask, options, plain(b, a), dtype)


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
    return _native.multiply(a, mask, options, plain(b, a), scale, dtype)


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
        return _native.divide_scalar_by(b, None, options, a, scale, ieee, dtype)
    return _native.divide(a, None, options, plain(b, a), scale, ieee, dtype)


def divide_by_plane(image: Image, plane: Array, **options: Unpack[Options]) -> Image:
    """Divides every channel by one `plane` of float32, and gives 0 where that is zero."""
    return _native.divide_by_plane(image, None, options, plane)


def absdiff(a: Image, b: Array | Numbers, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """`abs(a - b)`, like `add`."""
    return _native.absdiff(a, mask, options, plain(b, a))


def min(a: Image, b: Array | Numbers, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """The lower of each two samples, like `add`."""
    return _native.min(a, mask, options, plain(b, a))


def max(a: Image, b: Array | Numbers, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """The higher of each two samples, like `add`."""
    return _native.max(a, mask, options, plain(b, a))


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
    return _native.add_weighted(a, mask, options, alpha, plain(b, a), beta, gamma, dtype)


def flat_field(
    raw: Image, dark: Array, flat: Array, gain: Numbers, *, dtype: DType = None, **options: Unpack[Options]
) -> Image:
    """`(raw - dark) * gain / (flat - dark)`, and 0 where `flat` is not above `dark`.

    `raw` is of uint8, uint16, int16 or float32. The other two both have its type, or are both of float32.
    """
    return _native.flat_field(raw, None, options, dark, flat, gain, dtype)


def convert_scale(
    image: Image, alpha: Numbers = 1.0, beta: Numbers = 0.0, *, dtype: DType = None, **options: Unpack[Options]
) -> Image:
    """`image * alpha + beta` in any type, with one number for all channels or one for each."""
    return _native.convert_scale(image, None, options, alpha, beta, dtype)


def bitwise_and(a: Image, b: Array | Numbers, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """`a & b` on the bits of any type, like `add`. A number must be a value of that type."""
    return _native.bitwise_and(a, mask, options, plain(b, a))


def bitwise_or(a: Image, b: Array | Numbers, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """`a | b`, like `bitwise_and`."""
    return _native.bitwise_or(a, mask, options, plain(b, a))


def bitwise_xor(a: Image, b: Array | Numbers, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """`a ^ b`, like `bitwise_and`."""
    return _native.bitwise_xor(a, mask, options, plain(b, a))


def bitwise_not(image: Image, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """`~image`, like `bitwise_and`."""
    return _native.bitwise_not(image, mask, options)


def copy(image: Image, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """The pixels under the `mask`. Elsewhere `out` is kept, or is zero."""
    return _native.copy(image, mask, options)


def fill(image: Image, value: Numbers, *, mask: Array | None = None, **options: Unpack[Options]) -> Image:
    """Sets the pixels under the `mask` to a `value`, **in place**."""
    if options.get("out") is not None:
        raise TypeError("`fill` works in place, and takes no `out`")
    options["out"] = image
    return _native.fill(image, mask, options, value)
