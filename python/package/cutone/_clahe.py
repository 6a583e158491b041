"""CLAHE of whole pictures, volumes and video."""

from collections.abc import Sequence
from typing import Literal, Unpack

from . import _native
from ._call import Call, Image, Options
from ._frameworks import Array, DType
from ._operands import EACH_PLANE, NO_PLANES, PLANAR_COLOR, Numbers, clip_limits, pair, tone_range

MOST_TILES = MOST_BINS = 4096


def tone_dtype(call: Call[Image], dtype: DType) -> DType:
    """A tone is never negative, so int16 gives uint16 by default."""
    return "uint16" if dtype is None and call.out is None and call.dtype == "int16" else dtype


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
    across, down = grid if type(grid) is tuple and len(grid) == 2 else pair("grid", grid)
    limits = clip_limit if type(clip_limit) is float else clip_limits(clip_limit)
    arguments, planar = (limits, across, down, color, None, shift, bits, order), PLANAR_COLOR if color else EACH_PLANE
    if mask is None and (result := _native.shortcut("clahe", arguments, image, options, planar)) is not None:
        return result
    return Call(image, options, True).run("clahe", arguments, None, mask, planar)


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
        grid: The tiles across and down. With a third number, the frames are a volume with so many tiles along them.
        range: The low and the high value, or a result of `tone_range`. The default is each channel's own extremes.
        bins: Into how many parts the range is cut, from 2 to 4,096.
        dtype: uint8, uint16, or float32 for 0 to 1. The default is the image's, and uint16 for int16.
        mask: Only its pixels are counted and enhanced. The others are stretched over the range.
    """
    call, deep = Call(image, options, True), None
    if isinstance(grid, tuple | list) and len(grid) == 3:
        grid, deep = grid[:2], grid[-1]
        if "N" not in call.layout:
            raise ValueError(f"a `grid` of three numbers needs a volume, but the `layout` is {call.layout}: try NHW")
    arguments = (clip_limits(clip_limit), *pair("grid", grid), None, bins, deep, *tone_range(range, call.layout))
    return call.run("clahe", arguments, tone_dtype(call, dtype), mask, EACH_PLANE if deep is None else NO_PLANES)


class ClaheVideo:
    """The settings of `clahe_video`, and its memory of the latest frame, which stays on the device.

    Each frame moves the range and the tables by the share `smoothing` towards its own. 1 is no smoothing, and 0.1
    settles in about a second of video. The other settings are those of `clahe_continuous`.
    """

    def __init__(
        self, clip_limit: float = 2.0, grid: tuple[int, int] = (8, 8), *, bins: int = 256, smoothing: float = 0.1
    ) -> None:
        across, down = pair("grid", grid)
        if not all(1 <= number <= MOST_TILES for number in (across, down, bins)):
            raise ValueError(f"`grid` is {grid} and `bins` is {bins}, but they must be 1 to {MOST_TILES}")
        self._memory = _native.Video(clip_limit, across, down, bins, smoothing)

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
    if not isinstance(video, ClaheVideo):
        raise TypeError(f"`video` must be a ClaheVideo, not {type(video).__name__}")
    call = Call(image, options)
    arguments = (video._memory, *tone_range(range, call.layout))
    return call.run("clahe_video", arguments, tone_dtype(call, dtype), mask, NO_PLANES)
