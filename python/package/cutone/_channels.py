"""Channels, colour models, and the planes of a model's input."""

from collections.abc import Sequence
from typing import Literal

from typing_extensions import Unpack

from . import _native
from ._types import DType, Image, Numbers, Options


def pick_channels(image: Image, channels: Sequence[int], **options: Unpack[Options]) -> Image:
    """Some of the image's `channels`, in any order: `[2, 1, 0]` swaps red and blue, and drops alpha."""
    return _native.pick_channels(image, None, options, channels)


def split(image: Image, **options: Unpack[Options]) -> list[Image]:
    """Each channel as a gray image, or a batch of one channel. They are views of (N, C, H, W), which `out` can be."""
    planes, roles = _native.planes_and_roles(image, None, options)
    before = (slice(None),) * roles.count("N")
    gray = [planes[(*before, channel)] for channel in range(planes.shape[len(before)])]
    # Without their C, the frames of a batch would pass for the rows of a picture, unless the axes have names.
    if "C" in roles and len(roles) > len("HWC") and not hasattr(planes, "dims"):
        return [each[(*[slice(None)] * roles.index("C"), None)] for each in gray]
    return gray


def merge(channels: Sequence[Image], **options: Unpack[Options]) -> Image:
    """One image of two or more gray ones."""
    if len(channels) < 2:
        raise ValueError(f"2 or more channels can be merged, not {len(channels)}")
    return _native.merge(channels[0], None, options, list(channels[1:]))


def convert_color(
    image: Image,
    source: Literal["gray", "rgb", "bgr", "hsv", "lab", "ycrcb"],
    target: Literal["gray", "rgb", "bgr", "hsv", "lab", "ycrcb"],
    **options: Unpack[Options],
) -> Image:
    """Converts uint8 between RGB or BGR and another model, by OpenCV's formulas. To gray, HWC becomes HW."""
    return _native.convert_color(image, None, options, source, target)


def to_planar(
    image: Image,
    *,
    channels: Sequence[int] | None = None,
    scale: Numbers = 1.0,
    offset: Numbers = 0.0,
    mean: Numbers = 0.0,
    deviation: Numbers = 1.0,
    dtype: DType = None,
    **options: Unpack[Options],
) -> Image:
    """A model's input, of the shape (N, C, H, W), from uint8, uint16 or float32 in one pass.

    A sample becomes `(sample * scale + offset - mean) / deviation`, as float32, float16 or bfloat16. `channels` are
    picked as by `pick_channels`, and each other setting is one number or one for each of those.
    """
    return _native.to_planar(image, None, options, channels, scale, offset, mean, deviation, dtype)


def from_planar(
    planes: Image,
    *,
    channels: Sequence[int] | None = None,
    scale: Numbers = 1.0,
    offset: Numbers = 0.0,
    mean: Numbers = 0.0,
    deviation: Numbers = 1.0,
    dtype: DType = None,
    **options: Unpack[Options],
) -> Image:
    """Undoes `to_planar` with the same settings: (N, C, H, W) becomes (N, H, W, C), of uint8 by default."""
    return _native.from_planar(planes, None, options, channels, scale, offset, mean, deviation, dtype)
