"""CLAHE of whole pictures, volumes and video."""

from collections.abc import Sequence
from typing import Literal

from typing_extensions import Unpack

from . import _native
from ._numbers import plain
from ._types import Array, DType, Image, Numbers, Options


def clahe(
    image: Image,
    clip_limit: Numbers | Array = 40.0,
    grid: tuple[int, int] = (8, 8),
    *,
    color: Literal["lab", "ycrcb"] | None = None,
    order: Literal["rgb", "bgr"] = "rgb",
    keep_alpha: bool | None = None,
    bits: int | None = None,
    shift: int = 0,
    mask: Array | None = None,
    **options: Unpack[Options],
) -> Image:
    """Contrast-limited adaptive histogram equalisation of uint8 or uint16, with cv2's bytes.

    Args:
        image: A picture, a batch, or a list of pictures of any sizes.
        clip_limit: How many times its even share of a tile a bin may hold, for all pictures or for each. Photographs
            want 2 to 4, and 0 means no limit. It may be an array of float32 on the GPU.
        grid: The tiles across and down.
        color: Enhances only the brightness of uint8 colour, in this space. Without it each channel is enhanced alone.
        order: The order of the colours.
        keep_alpha: Whether the last of two or four channels is alpha, and is left alone. By default only the fourth of
            uint8 outside a volume is. With `color` a fourth always is.
        bits: How many bits of a sample hold data. The default is all above the `shift`.
        shift: How many low bits lie under the data.
        mask: Only its pixels are counted and enhanced. The others are copied.
    """
    return _native.clahe(image, mask, options, plain(clip_limit), grid, color, order, keep_alpha, bits, shift)


def clahe_continuous(
    image: Image,
    clip_limit: Numbers | Array = 2.0,
    grid: tuple[int, int] | tuple[int, int, int] = (8, 8),
    *,
    range: Sequence[float] | Array | None = None,
    bins: int = 256,
    color: Literal["lab", "ycrcb"] | None = None,
    order: Literal["rgb", "bgr"] = "rgb",
    keep_alpha: bool | None = None,
    dtype: DType = None,
    mask: Array | None = None,
    **options: Unpack[Options],
) -> Image:
    """CLAHE of any type, in which close values stay apart and the clip limit always matters.

    Args:
        image: A picture, a batch, a volume, or a list of pictures of any sizes.
        clip_limit: As for `clahe`.
        grid: The tiles across and down. A third number is the tiles along the slices, or else along the frames.
        range: The low and the high value, or a result of `tone_range`. The default is each channel's own, which
            leaves out stuck pixels and other samples far from all the rest. With `color` it is black and white.
        bins: Into how many parts the range is cut, from 2 to 4,096.
        color: Enhances only the brightness of colour, in this space. Without it each channel is enhanced alone.
        order: The order of the colours.
        keep_alpha: As for `clahe`. Alpha is only converted to the result's type.
        dtype: uint8, uint16, or a float for 0 to 1. By default floats keep their type, integers of 8 bits give uint8,
            and the others uint16.
        mask: Only its pixels are counted and enhanced. The others are stretched over the range.
    """
    return _native.clahe_continuous(
        image, mask, options, plain(clip_limit), grid, color, order, keep_alpha, plain(range), bins, dtype
    )


class ClaheVideo:
    """The settings of `clahe_video`, and its memory of the latest frame, which stays on the device.

    Each frame moves the range and the tables by the share `smoothing` towards its own. 1 is no smoothing, and 0.1
    settles in about a second of video. The other settings are those of `clahe_continuous`. Threads that share one take
    turns.
    """

    def __init__(
        self,
        clip_limit: float = 2.0,
        grid: tuple[int, int] = (8, 8),
        *,
        bins: int = 256,
        smoothing: float = 0.1,
        color: Literal["lab", "ycrcb"] | None = None,
        order: Literal["rgb", "bgr"] = "rgb",
        keep_alpha: bool | None = None,
    ) -> None:
        self._memory = _native.Video(clip_limit, grid, color, order, keep_alpha, bins, smoothing)
        self._color, self._order, self._keep_alpha = color, order, keep_alpha

    def reset(self) -> None:
        """Forgets the earlier frames, as after a scene cut."""
        self._memory.reset()


def clahe_video(
    image: Image,
    video: ClaheVideo,
    *,
    range: Sequence[float] | Array | None = None,
    color: Literal["lab", "ycrcb"] | None = None,
    order: Literal["rgb", "bgr"] | None = None,
    keep_alpha: bool | None = None,
    dtype: DType = None,
    mask: Array | None = None,
    **options: Unpack[Options],
) -> Image:
    """`clahe_continuous` of a video's next frame, or of a batch of the next ones, without flicker.

    Without a `range`, a blank frame or a single wild one leaves no trace in those that follow. `color`, `order` and
    `keep_alpha` are the video's by default, and can change only after its `reset`.
    """
    if not isinstance(video, ClaheVideo):
        raise TypeError(f"`video` must be a ClaheVideo, not {type(video).__name__}")
    color = video._color if color is None else color
    order = video._order if order is None else order
    keep_alpha = video._keep_alpha if keep_alpha is None else keep_alpha
    return _native.clahe_video(image, mask, options, video._memory, color, order, keep_alpha, plain(range), dtype)
