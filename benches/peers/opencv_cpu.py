"""Time cv2 on the CPU, writing into a preallocated image."""

import argparse
import statistics
import timeit
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from pictures import CLAHE_CLIP, CLAHE_GRID, photo_u8
from records import write_records

WARM_UP_CALLS = 3
TIMED_CALLS = 31


def median_microseconds(call: Callable[[], object]) -> float:
    timeit.timeit(call, number=WARM_UP_CALLS)
    return statistics.median(timeit.repeat(call, number=1, repeat=TIMED_CALLS)) * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--json", type=Path, required=True)
    args = parser.parse_args()

    cv2.setNumThreads(args.threads)
    src = photo_u8()[..., 0]
    dst = np.empty_like(src)
    clahe = cv2.createCLAHE(CLAHE_CLIP, CLAHE_GRID)
    times = {
        "clahe_u8": median_microseconds(lambda: clahe.apply(src, dst)),
        "equalize_u8": median_microseconds(lambda: cv2.equalizeHist(src, dst)),
    }
    write_records(args.json, "cv2", times)
    for case, us in times.items():
        print(f"cv2 {cv2.__version__} {case:12} {us:9.1f} us, threads: {args.threads}")


if __name__ == "__main__":
    main()
