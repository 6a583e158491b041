"""How cv2 5.1 fits together the operands of a per-pixel function.

One of two may be a scalar, which has a number for each channel and no say in the result's type. Otherwise they are
broadcast as NumPy would, except that each has an axis of channels, if only of one.
"""

from math import prod
from typing import NamedTuple

import numpy as np

import cutone

from .._frameworks import Shape, gpu_of
from .._numbers import numbers
from .._types import Array
from ._matrices import as_type, beside, channels_of, is_empty, layout_for, namespace_of, picture, type_of

SCALAR_CHANNELS = 4
SCALAR_SHAPE = (SCALAR_CHANNELS, 1)


class Extent(NamedTuple):
    """The axes of a result."""

    size: Shape
    channels: int

    @property
    def shape(self) -> Shape:
        return (*self.size, self.channels) if self.channels > 1 else self.size


def extent_of(matrix: Array) -> Extent:
    return Extent(tuple(matrix.shape[:2] if matrix.ndim == 3 else matrix.shape), channels_of(matrix))


def broadcast_extent(*matrices: Array) -> Extent | None:
    first, *others = extents = {extent_of(matrix) for matrix in matrices}
    if not others:
        return first
    try:
        *size, channels = np.broadcast_shapes(*((*size, channels) for size, channels in extents))
    except ValueError:
        return None
    return Extent(tuple(size), channels)


def common_extent(*matrices: Array) -> Extent:
    if (extent := broadcast_extent(*matrices)) is None:
        shapes = " and ".join(str(tuple(matrix.shape)) for matrix in matrices)
        raise ValueError(
            f"the shapes {shapes} do not fit together: give equal sizes, or a number for each of at most "
            f"{SCALAR_CHANNELS} channels"
        )
    return extent


def is_scalar_for(matrix: Array, image: Array) -> bool:
    shape, channels = tuple(matrix.shape), channels_of(image)
    if channels > SCALAR_CHANNELS:
        return False
    if shape == SCALAR_SHAPE and type_of(matrix) == "float64":
        return tuple(image.shape) != SCALAR_SHAPE and prod(image.shape) != 1
    is_one_each = shape in ((channels,), (channels, 1), (1, channels))
    return is_one_each and not is_empty(image) and broadcast_extent(matrix, image) is None


def pixel(scalar: Array, image: Array) -> Array:
    """The scalar as a matrix of one pixel on the host."""
    values = np.array(numbers(scalar.reshape(-1))[: channels_of(image)])
    return values.reshape(1, 1, -1) if len(values) > 1 else values.reshape(())


def paired(a: Array, b: Array) -> tuple[Array, Array, list[str]]:
    """The matrices with a pixel in place of a scalar, and the types of those that are not scalars."""
    if is_scalar_for(b, a):
        return a, pixel(b, a), [type_of(a)]
    if is_scalar_for(a, b):
        return pixel(a, b), b, [type_of(b)]
    return a, b, [type_of(a), type_of(b)]


def are_empty(a: Array, b: Array) -> bool:
    """Whether there is nothing to compute, for which cv2 returns `None`."""
    if not (is_empty(a) or is_empty(b)):
        return False
    if all(is_empty(one) or is_scalar_for(one, other) for one, other in ((a, b), (b, a))):
        return True
    raise ValueError(f"one of the images is empty: they have the shapes {tuple(a.shape)} and {tuple(b.shape)}")


def converted(matrix: Array, dtype: str) -> Array:
    """Rounded and saturated."""
    source = type_of(matrix)
    if source == dtype:
        return matrix
    if dtype == "bool":
        return namespace_of(matrix).asarray(matrix != 0)
    if source == "bool":
        return converted(as_type(matrix, "uint8"), dtype)
    if source == "float64" and dtype in ("uint8", "int8", "uint16", "int16"):
        # The direct way leads through float32, and would round twice.
        matrix = converted(matrix, "int32")
    layout = layout_for(matrix.shape, channels_of(matrix))
    # Adding a positive zero would lose the sign of a negative one.
    result = cutone.convert_scale(picture(matrix), 1.0, -0.0, dtype=dtype, layout=layout)
    return result.reshape(matrix.shape) if matrix.ndim < 2 else result


def spread(matrix: Array, extent: Extent) -> Array:
    """A picture of that extent, which shares the matrix's memory."""
    if extent_of(matrix) != extent:
        lacks_channels = extent.channels > 1 and matrix.ndim != 3
        matrix = namespace_of(matrix).broadcast_to(matrix[..., None] if lacks_channels else matrix, extent.shape)
    return picture(matrix)


def operands(a: Array, b: Array, extent: Extent) -> tuple[Array, Array]:
    """Two pictures, or one and a list with a number for each channel."""
    if is_host_pixel(b):
        return spread(a, extent), numbers(b.reshape(-1))
    if is_host_pixel(a):
        return numbers(a.reshape(-1)), spread(b, extent)
    return spread(joined(a, b), extent), spread(joined(b, a), extent)


def is_host_pixel(matrix: Array) -> bool:
    return prod(matrix.shape) == channels_of(matrix) and gpu_of(matrix) is None


def joined(matrix: Array, image: Array) -> Array:
    """A tuple that cv2 spreads over the rows or columns goes where the image is."""
    is_tuple = isinstance(matrix, np.ndarray) and matrix.size <= SCALAR_CHANNELS
    return beside(matrix.copy(), image) if is_tuple and not isinstance(image, np.ndarray) else matrix
