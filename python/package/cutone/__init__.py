"""CLAHE, histograms and the steps around them on NumPy, PyTorch, CuPy and JAX arrays, with OpenCV's bytes.

An array is processed where it lives, and the result is of its kind. Anything else that NumPy can view, such as a PIL
image, gives a NumPy array. The masked samples of a masked array are not counted, and stay masked. On a GPU nothing is
waited for.

The types are uint8, int8, uint16, int16, uint32, int32, int64, float16, bfloat16, float32 and float64. Four channels of
uint8 outside a volume are colour and alpha, and any others are bands, unless `keep_alpha` says otherwise.

Every function on arrays also takes these keywords:

    layout: A letter for each axis: H or Y is rows, W or X columns, C channels, D or Z the slices of a volume, and
        any other capital separate pictures. A leading `...` is any number of those. Without it, two axes are HW,
        three HWC and four NHWC, with up to four channels.
    out: The array to write, which may be the image itself.
    device: "cuda", or such as "cuda:1", takes host arrays to that GPU and the result back.
    stream: A CUDA stream to work on, in place of the framework's current one.

`cutone.cv2`, `cutone.torch` and `cutone.dask` fit the functions to those libraries.
"""

import importlib
import os
from types import ModuleType

from . import _native
from ._adjust import Step, adjust
from ._arithmetic import (
    absdiff,
    add,
    add_weighted,
    bitwise_and,
    bitwise_not,
    bitwise_or,
    bitwise_xor,
    convert_scale,
    copy,
    divide,
    divide_by_plane,
    fill,
    flat_field,
    max,
    min,
    multiply,
    subtract,
)
from ._channels import convert_color, from_planar, merge, pick_channels, split, to_planar
from ._clahe import ClaheVideo, clahe, clahe_continuous, clahe_video
from ._measures import (
    calc_hist,
    even_levels,
    hist_even,
    hist_range,
    mean_of_frames,
    otsu_from_histogram,
    otsu_threshold,
    percentiles,
    statistics,
    tone_range,
)
from ._native import DeviceError, cuda_count, trim
from ._stages import Scene, TileCounts, TileTables, apply_tiles, count_tiles, tile_tables
from ._tones import equalize_hist, look_up, match_histogram, stretch, threshold

__all__ = [
    "ClaheVideo",
    "DeviceError",
    "Scene",
    "Step",
    "TileCounts",
    "TileTables",
    "absdiff",
    "add",
    "add_weighted",
    "adjust",
    "apply_tiles",
    "bitwise_and",
    "bitwise_not",
    "bitwise_or",
    "bitwise_xor",
    "calc_hist",
    "clahe",
    "clahe_continuous",
    "clahe_video",
    "convert_color",
    "convert_scale",
    "copy",
    "count_tiles",
    "cuda_count",
    "divide",
    "divide_by_plane",
    "equalize_hist",
    "even_levels",
    "fill",
    "flat_field",
    "from_planar",
    "hist_even",
    "hist_range",
    "look_up",
    "match_histogram",
    "max",
    "mean_of_frames",
    "merge",
    "min",
    "multiply",
    "otsu_from_histogram",
    "otsu_threshold",
    "percentiles",
    "pick_channels",
    "split",
    "statistics",
    "stretch",
    "subtract",
    "threshold",
    "tile_tables",
    "to_planar",
    "tone_range",
    "trim",
]
__version__ = _native.VERSION
# A pickle names its class's module, and only this one is sure to stay.
ClaheVideo.__module__ = Scene.__module__ = TileCounts.__module__ = TileTables.__module__ = Step.__module__ = __name__

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_native.note_fork)


def __getattr__(name: str) -> ModuleType:
    """The modules that need another library are imported when they are first used."""
    if name not in ("cv2", "dask", "torch"):
        raise AttributeError(f"module 'cutone' has no attribute {name!r}")
    return importlib.import_module(f"cutone.{name}")
