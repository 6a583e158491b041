"""CLAHE of whole pictures, volumes and video."""

from collections.abc import Sequence
from typing import Literal, Unpack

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
        bits: How many bits of a sample hold data. The default is all above the `shift`.
        shift: How many low bits lie under the data.
        mask: Only its pixels are counted and enhanced. The others are copied.
    """
    limits = clip_limit if type(clip_limit) is float else plain(clip_limit)
    return _native.clahe(image, mask, options, limits, grid, color, order, bits, shift)


def clahe_continuous(
    image: Image,
    clip_limit: Numbers | Array = 2.0,
    grid: tuple[int, int] | tuple[int, int, int] = (8, 8),
    *,
    range: Sequence[float] | Array | None = None,
    bins: int = 256,
    dtype: DType = None,
    mask: Array | None = None,
    **options: Unpack[Options],
) -> Image:
    """CLAHE of uint8, uint16, int16 or float32, in which close values stay apart and the clip limit always matters.

    Args:
        image: A picture, a batch, a volume, or a list of pictures of any sizes.
        clip_limit: As for `clahe`.
        grid: The tiles across and down. A third number is the tiles along the slices, or else along the frames.
        range: The low and the high value, or a result of `tone_range`. The default is each channel's own extremes.
        bins: Into how many parts the range is cut, from 2 to 4,096.
        dtype: uint8, uint16, or float32 for 0 to 1. The default is the image's, and uint16 for int16.
        mask: Only its pixels are counted and enhanced. The others are stretched over the range.
    """
    return _native.clahe_continuous(image, mask, options, plain(clip_limit), grid, plain(range), bins, dtype)


class ClaheVideo:
    """The settings of `clahe_video`, and its memory of the latest frame, which stays on the device.

    Each frame moves the range and the tables by the share `smoothing` towards its own. 1 is no smoothing, and 0.1
    settles in about a second of video. The other settings are those of `clahe_continuous`. Threads that share one take
    turns.
    """

    def __init__(
        self, clip_limit: float = 2.0, grid: tuple[int, int] = (8, 8), *, bins: int = 256, smoothing: float = 0.1
    ) -> None:
        self._memory = _native.Video(clip_limit, grid, bins, smoothing)

    def reset(self) -> None:
        """Forgets the earlier frames, as after a scene cut."""
        self._memory.reset()


def clahe_video(
    image: Image,
    video: ClaheVideo,
    *,
    range: Sequence[float] | Array | None = None,
    dtype: DType = None,
    mask: Array | None = None,
    **options: Unpack[Options],
) -> Image:
    """`clahe_continuous` of a video's next frame, or of a batch of the next ones, without flicker."""
    return _native.clahe_video(image, mask, options, video, plain(range), dtype)
