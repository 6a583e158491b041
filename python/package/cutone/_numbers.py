"""Tells numbers from images, where an argument may be either."""

import numpy as np

from ._frameworks import gpu_of
from ._types import Array, Numbers
from ._wrapped import is_instance


def unlabelled(value: Array) -> Array:
    """An xarray's one number, such as its `max()`, has no coordinates to check."""
    is_one_number = is_instance(value, "xarray", "DataArray") and not value.ndim and isinstance(value.data, np.ndarray)
    return value.data if is_one_number else value


def is_numbers(value: Array) -> bool:
    """Arrays on the host count too, if they have fewer axes than a picture."""
    if isinstance(value, (float, int, list, tuple, np.generic)):
        return True
    return getattr(value, "ndim", 2) < 2 and hasattr(row := unlabelled(value), "__dlpack__") and gpu_of(row) is None


def is_row(value: Array) -> bool:
    return getattr(value, "ndim", 0) == 1


def plain(value: Array | Numbers, beside: Array = None) -> object:
    """Numbers as Python's own, and an image as it is. A row `beside` another row is an image."""
    # Most calls end here.
    if getattr(value, "ndim", 2) >= 2:
        return value
    value = unlabelled(value)
    if not hasattr(value, "tolist") or not is_numbers(value) or (is_row(value) and is_row(beside)):
        return value
    if (listed := value.tolist()) is None:
        raise ValueError("a number is masked, but is needed")
    return listed


def numbers(value: Numbers) -> list[float]:
    value = value.tolist() if hasattr(value, "tolist") else value
    if np.ndim(value) > 1:
        raise ValueError(f"a number or a flat list of them is needed, not one of shape {np.shape(value)}")
    return [float(number) for number in np.ravel(value)]
