"""Time CuPy's percentiles, which sort the image, and its histogram."""

import argparse
import math
from functools import partial
from pathlib import Path

import cupy
import numpy as np

from pictures import Array, bands_u16, photo_f32
from runner import Trial, Workload, run_trials
from timing import slot_count

PERCENTS = [1.0, 99.0]


def percentiles() -> Workload:
    """`cupy.percentile` waits for the GPU to check its arguments, so this does its work without that."""
    image = photo_f32()
    sources = [cupy.asarray(image).ravel() for _ in range(slot_count(image))]
    places = cupy.asarray([int(np.ceil(percent * image.size / 100)) - 1 for percent in PERCENTS])
    found = cupy.empty(len(PERCENTS), image.dtype)
    expected = np.percentile(image, PERCENTS, method="inverted_cdf")
    return Workload(len(sources), lambda slot: cupy.sort(sources[slot]).take(places, out=found), found.get, expected)


def hist_even() -> Workload:
    """`cupy.histogram` waits for the GPU to check its edges, so this counts the bins' numbers."""
    image = photo_f32()
    sources, counts = [cupy.asarray(image).ravel() for _ in range(slot_count(image))], cupy.empty(256, cupy.int32)
    count = cupy.ElementwiseKernel(
        "float32 value", "raw int32 counts", "if (value >= 0 && value < 256) atomicAdd(&counts[(int) value], 1)"
    )

    def enqueue(slot: int) -> None:
        counts.fill(0)
        count(sources[slot], counts)

    return Workload(len(sources), enqueue, counts.get, np.histogram(image, 256, (0, 256))[0])


def stretched(scene: Array, axis: int) -> Array:
    """Of a NumPy or a CuPy array."""
    bands = np.moveaxis(scene, axis, 0)
    ordered = [np.sort(band, axis=None) for band in bands]
    ranks = [math.ceil(share * ordered[0].size) - 1 for share in (0.02, 0.98)]
    low, high = (np.stack([band[rank] for band in ordered]).astype(np.float32)[:, None, None] for rank in ranks)
    tones = np.clip(np.rint((bands - low) * (255 / (high - low))), 0, 255).astype(np.uint8)
    return np.moveaxis(tones, 0, axis).copy(order="C")


def stretch_bands(axis: int) -> Workload:
    scene = np.moveaxis(bands_u16(), 0, axis).copy()
    sources, results = [cupy.asarray(scene) for _ in range(slot_count(scene))], {}

    def enqueue(slot: int) -> None:
        results[slot] = stretched(sources[slot], axis)

    return Workload(len(sources), enqueue, lambda: cupy.asnumpy(results[0]), stretched(scene, axis))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path, required=True)
    args = parser.parse_args()

    trials = [
        Trial("percentiles_f32", "sort", percentiles),
        Trial("hist_even_f32", "atomic additions", hist_even),
        Trial("stretch_bands", "sort", partial(stretch_bands, 0)),
        Trial("stretch_bands_last", "sort", partial(stretch_bands, 2)),
    ]
    with cupy.cuda.Stream() as stream:
        run_trials("CuPy", stream.ptr, trials, args.json)


if __name__ == "__main__":
    main()
