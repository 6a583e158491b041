"""Time CuPy's percentiles, which sort the image."""

import argparse
from pathlib import Path

import cupy
import numpy as np

from pictures import photo_f32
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path, required=True)
    args = parser.parse_args()

    with cupy.cuda.Stream() as stream:
        run_trials("CuPy", stream.ptr, [Trial("percentiles_f32", "sort", percentiles)], args.json)


if __name__ == "__main__":
    main()
