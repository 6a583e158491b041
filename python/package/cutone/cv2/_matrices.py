"""How cv2 reads an array, and where it puts a result.

A matrix is an array that has channels if it has three axes, and otherwise has one channel.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._frameworks import Module, NumPy, Shape, dtype_name, framework_of, own_view
from .._numbers import numbers
from .._types import Array
from .._wrapped import is_instance

MOST_CHANNELS = 128
NUMBER = (int, float, np.generic)


def type_of(array: Array) -> str:
    return dtype_name(array.dtype)


def channels_of(matrix: Array) -> int:
    return int(matrix.shape[2]) if matrix.ndim == 3 else 1


def is_empty(matrix: Array) -> bool:
    return 0 in matrix.shape


def namespace_of(array: Array) -> Module:
    return array.__array_namespace__() if hasattr(array, "__array_namespace__") else framework_of(array).module


def as_type(array: Array, name: str) -> Array:
    """The same bits as another type of the same size."""
    if type_of(array) == name:
        return array
    if is_instance(array, "torch", "Tensor"):
        return array.view(getattr(namespace_of(array), name))
    return array.view(np.dtype(name).newbyteorder(array.dtype.byteorder))


def beside(host: Array, image: Array) -> Array:
    """A NumPy array as one of the image's kind, on its device."""
    if is_instance(image, "cupy", "ndarray"):
        with image.device:
            return namespace_of(image).asarray(host)
    if isinstance(image, np.ndarray):
        return host
    return namespace_of(image).asarray(host, device=image.device)


def column(values: Sequence[Any]) -> Array:
    return np.array(numbers(values), np.float64).reshape(-1, 1)


def without_lone_channel(array: Array) -> Array:
    return array[..., 0] if array.ndim == 3 and array.shape[2] == 1 else array


def matrix(value: Array) -> Array:
    """`None` is empty, a tuple is a column, and so is a number, with three zeros below it."""
    if isinstance(value, np.ndarray):
        array = np.asarray(value)
    elif value is None:
        return np.empty(0, np.uint8)
    elif isinstance(value, NUMBER):
        return column((value, 0, 0, 0))
    elif isinstance(value, (tuple, list)):
        return column(value)
    else:
        array = framework_of(value).viewed(value)
    if not hasattr(array, "ndim"):
        raise TypeError(f"an array is needed, not a {type(value).__name__}: a GpuMat is for `cutone.cv2.cuda`")
    if channels_of(array) > MOST_CHANNELS:
        raise ValueError(
            f"an image has at most {MOST_CHANNELS} channels, on the last of three axes, but the shape is "
            f"{tuple(array.shape)}"
        )
    # cv2 narrows NumPy's default integers where no value changes.
    if isinstance(array, np.ndarray) and type_of(array) == "int64":
        narrow = array.astype(np.int32)
        array = narrow if np.array_equal(narrow, array) else array
    return without_lone_channel(array)


def mask_matrix(mask: Array | None, types: tuple[str, ...]) -> Array | None:
    """An empty mask is none."""
    if mask is None or is_empty(mask := matrix(mask)):
        return None
    if type_of(mask) not in types:
        raise TypeError(f"`mask` is of {type_of(mask)}, but must be of one of {', '.join(types)}")
    if mask.ndim == 3:
        raise ValueError(f"`mask` has the shape {tuple(mask.shape)}, but must have one channel")
    return as_type(mask, "uint8") if type_of(mask) == "int8" else mask


def picture(matrix: Array) -> Array:
    """With rows and columns: a matrix of fewer axes is one row."""
    return matrix if matrix.ndim >= 2 else matrix[(None,) * (2 - matrix.ndim)]


def layout_for(shape: Shape, channels: int, has_mask: bool = False) -> str:
    # To cv2 a batch of colour pictures has one channel, and a mask for each sample. Rows of three would be slow.
    is_batch = len(shape) > 3 and shape[-1] <= 4 and not has_mask
    return "...HWC" if channels > 1 or is_batch else "...HW"


def fitting(dst: Array | None, shape: Shape, dtype: str) -> Array | None:
    """A view of `dst` as a matrix, if it has that shape and type. cv2 leaves any other alone."""
    if dst is None or isinstance(dst, (*NUMBER, tuple)):
        return None
    is_numpy = isinstance(dst, np.ndarray) or isinstance(framework_of(dst), NumPy)
    if (view := own_view(dst) if is_numpy else dst) is None:
        raise ValueError(f"`dst` is a {type(dst).__name__}, of which NumPy can only make a copy")
    view = without_lone_channel(view)
    return view if tuple(view.shape) == shape and type_of(view) == dtype else None


def deliver(compute: Callable[[Array | None], Array], dst: Array | None, shape: Shape, dtype: str) -> Array:
    """`dst` itself if it fits, or else a new matrix. `compute` is given a picture to write, or `None`."""
    if (out := fitting(dst, shape, dtype)) is not None:
        compute(picture(out))
        return dst
    result = compute(None)
    if len(shape) < 2:
        result = result.reshape(shape)
    # cutone keeps the order of the source's axes in memory, but cv2 can draw only on rows.
    return np.asarray(result, order="C") if isinstance(result, np.ndarray) else result
