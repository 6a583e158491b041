"""Time CV-CUDA, writing into preallocated tensors."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cupy
import cv2
import cvcuda
import numpy as np

from pictures import (
    CLAHE_BATCHES,
    CLAHE_CLIP,
    CLAHE_GRID,
    CLAHE_SIZES,
    Array,
    batch_u8,
    mixed_u8,
    photo_color,
    photo_u8,
    training_batch,
)
from runner import Trial, Workload, run_trials
from timing import slot_count

Operator = Callable[[cvcuda.Tensor, cvcuda.Tensor], object]
ROW_ALIGNMENT = 128


def workload(operator: Operator, batch: Array, expected: Array, row_alignment: int = 1) -> Workload:
    """`operator(dst, src)` over an NHWC batch. `expected` is NHWC, or HWC for a histogram."""

    def upload(array: Array) -> cupy.ndarray:
        width = array.shape[-2]
        padded = np.zeros((*array.shape[:-2], width + -width % row_alignment, array.shape[-1]), array.dtype)
        padded[..., :width, :] = array
        return cupy.asarray(padded)[..., :width, :]

    slots = slot_count(batch)
    sources = [upload(batch) for _ in range(slots)]
    outputs = [upload(np.zeros_like(expected)) for _ in range(slots)]
    tensors = [
        (cvcuda.as_tensor(dst, "NHWC"[-dst.ndim :]), cvcuda.as_tensor(src, "NHWC"))
        for dst, src in zip(outputs, sources, strict=True)
    ]
    return Workload(slots, lambda slot: operator(*tensors[slot]), outputs[0].get, expected)


def clahe(stream: cvcuda.Stream, batch: Array, row_alignment: int = 1) -> Workload:
    operator = partial(cvcuda.clahe_into, clip_limit=CLAHE_CLIP, tile_grid_size=CLAHE_GRID, stream=stream)
    expected = np.stack([cv2.createCLAHE(CLAHE_CLIP, CLAHE_GRID).apply(image) for image in batch])
    return workload(operator, batch, expected[..., None], row_alignment)


def mixed_clahe(stream: cvcuda.Stream) -> Workload:
    pictures = [picture[..., 0] for picture in mixed_u8()]
    expected = np.concatenate([cv2.createCLAHE(CLAHE_CLIP, CLAHE_GRID).apply(picture).ravel() for picture in pictures])
    slots = slot_count(expected)
    arrays = [[[cupy.asarray(picture) for picture in pictures] for _ in ("dst", "src")] for _ in range(slots)]
    batches = [[cvcuda.as_images(images, cvcuda.Format.U8) for images in pair] for pair in arrays]
    operator = partial(cvcuda.clahe_into, clip_limit=CLAHE_CLIP, tile_grid_size=CLAHE_GRID, stream=stream)

    def download() -> Array:
        return np.concatenate([image.get().ravel() for image in arrays[0][0]])

    return Workload(slots, lambda slot: operator(*batches[slot]), download, expected)


def equalize(stream: cvcuda.Stream, batch: Array) -> Workload:
    expected = np.stack([np.dstack([cv2.equalizeHist(plane) for plane in cv2.split(image)]) for image in batch])
    return workload(partial(cvcuda.histogrameq_into, stream=stream), batch, expected)


def convert_color(stream: cvcuda.Stream, conversion: str) -> Workload:
    operator = partial(cvcuda.cvtcolor_into, code=getattr(cvcuda.ColorConversion, conversion), stream=stream)
    expected = np.atleast_3d(cv2.cvtColor(photo_color(), getattr(cv2, f"COLOR_{conversion}")))
    return workload(operator, photo_color()[None], expected[None])


def histogram(stream: cvcuda.Stream, image: Array) -> Workload:
    expected = np.bincount(image.ravel(), minlength=256).astype(np.int32)[None, :, None]
    return workload(partial(cvcuda.histogram_into, stream=stream), image[None], expected)


def jitter(stream: cvcuda.Stream) -> Workload:
    """Its steps take one amount for the whole batch. The result is not compared."""
    batch = training_batch().transpose(0, 2, 3, 1)
    between = cvcuda.as_tensor(cupy.empty(batch.shape, "uint8"), "NHWC")

    def operator(dst: cvcuda.Tensor, src: cvcuda.Tensor) -> None:
        cut = cvcuda.Round.TRUNCATE
        cvcuda.brightness_contrast_into(between, src, 1.2, 1.0, 0.0, 0.0, clamp=True, round=cut, stream=stream)
        cvcuda.adjust_contrast_into(dst, between, 0.8, round=cut, stream=stream)
        cvcuda.adjust_saturation_into(between, dst, 1.3, stream=stream)
        cvcuda.adjust_hue_into(dst, between, 0.07, stream=stream)

    return workload(operator, batch, batch)


def trials(stream: cvcuda.Stream) -> Iterator[Trial]:
    for case, (width, height) in CLAHE_SIZES.items():
        yield Trial(case, "packed rows", partial(clahe, stream, photo_u8(width, height)[None]))
    for case, (side, frames) in CLAHE_BATCHES.items():
        yield Trial(case, "one tensor", partial(clahe, stream, batch_u8(side, frames)))
    yield Trial("clahe_u8_mixed", "one list", partial(mixed_clahe, stream))
    yield Trial("equalize_u8", "packed rows", partial(equalize, stream, photo_u8()[None]))
    yield Trial("equalize_u8_vga", "packed rows", partial(equalize, stream, photo_u8(640, 480)[None]))
    yield Trial("equalize_u8_224", "one tensor", partial(equalize, stream, batch_u8(224, 256)))
    yield Trial("equalize_u8c3_batch", "one tensor", partial(equalize, stream, batch_u8(512, 64, channels=3)))
    for case, conversion in {"swap_channels": "RGB2BGR", "to_gray": "RGB2GRAY", "to_hsv": "RGB2HSV"}.items():
        yield Trial(f"{case}_u8c3", "packed rows", partial(convert_color, stream, conversion))
    yield Trial("adjust_jitter", "one draw", partial(jitter, stream))
    yield Trial("calc_hist_u8", "packed rows", partial(histogram, stream, photo_u8()))
    # The other sizes have aligned rows as they are.
    yield Trial("clahe_u8_1001x777", "aligned rows", partial(clahe, stream, photo_u8(1001, 777)[None], ROW_ALIGNMENT))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path, required=True)
    args = parser.parse_args()

    stream = cvcuda.Stream()
    run_trials("CV-CUDA", stream.handle, trials(stream), args.json)


if __name__ == "__main__":
    main()
