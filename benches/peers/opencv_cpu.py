"""Time cv2 on the CPU, in every operation that it shares with cutone, writing into preallocated arrays."""

import argparse
import statistics
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from pictures import CLAHE_CLIP, CLAHE_GRID, Array, photo_color, photo_f32, photo_u8, photo_u16
from records import Times, write_records

WARM_UP_CALLS = 3
TIMED_CALLS = 31
SCALARS = (3.0, 5.0, 7.0, 0.0)

Call = Callable[[], object]


def median_microseconds(call: Call) -> float:
    timeit.timeit(call, number=WARM_UP_CALLS)
    return statistics.median(timeit.repeat(call, number=1, repeat=TIMED_CALLS)) * 1e6


def clahe(src: Array) -> Call:
    return partial(cv2.createCLAHE(CLAHE_CLIP, CLAHE_GRID).apply, src, np.empty_like(src))


def clahe_lab(src: Array) -> Call:
    lab, dst, lightness = np.empty_like(src), np.empty_like(src), np.empty(src.shape[:2], src.dtype)
    enhanced, operator = np.empty_like(lightness), cv2.createCLAHE(CLAHE_CLIP, CLAHE_GRID)

    def call() -> None:
        cv2.extractChannel(cv2.cvtColor(src, cv2.COLOR_RGB2LAB, lab), 0, lightness)
        cv2.insertChannel(operator.apply(lightness, enhanced), lab, 0)
        cv2.cvtColor(lab, cv2.COLOR_LAB2RGB, dst)

    return call


def histograms(src: Array, bins: int) -> Call:
    """cv2 counts one channel in a call."""
    ends = [0, np.iinfo(src.dtype).max + 1]
    return lambda: [cv2.calcHist([src], [channel], None, [bins], ends) for channel in range(src.shape[2])]


def threshold(src: Array, kind: int) -> Call:
    return partial(cv2.threshold, src, 100, 255, kind, np.empty_like(src))


def calls() -> dict[str, Call]:
    gray, color, deep, floats = photo_u8(), photo_u8(channels=3), photo_u16(), photo_f32()
    gray_dst, color_dst = np.empty_like(gray), np.empty_like(color)
    table = (np.arange(256) * 167).astype(np.uint8)
    return {
        "clahe_u8": clahe(gray),
        "clahe_u16": clahe(deep),
        "clahe_color_lab": clahe_lab(photo_color()),
        "equalize_u8": partial(cv2.equalizeHist, gray, gray_dst),
        "calc_hist_u8": histograms(gray, 256),
        "calc_hist_u16": histograms(deep, 65536),
        "hist_even_u8c4": histograms(photo_u8(channels=4), 256),
        "hist_even_u16_256": histograms(deep, 256),
        "lut_u8": partial(cv2.LUT, gray, table, gray_dst),
        "lut_u8c3": partial(cv2.LUT, color, np.dstack([table, ~table, table ^ 85]), color_dst),
        "divide_u8": partial(cv2.divide, gray, gray.copy(), gray_dst, 200.0),
        "divide_f32": partial(cv2.divide, floats, floats.copy(), np.empty_like(floats)),
        "divide_scalar_u8c3": partial(cv2.divide, color, SCALARS, color_dst),
        "xor_scalar_u8": partial(cv2.bitwise_xor, gray, SCALARS, gray_dst),
        "xor_scalar_u8c3": partial(cv2.bitwise_xor, color, SCALARS, color_dst),
        "convert_scale_u16_u8": partial(cv2.convertScaleAbs, deep, gray_dst, 0.003, 1.0),
        "threshold_u8": threshold(gray, cv2.THRESH_BINARY),
        "threshold_otsu_u8": threshold(gray, cv2.THRESH_OTSU),
        "threshold_otsu_u16": threshold(deep, cv2.THRESH_OTSU),
        "add_u8": partial(cv2.add, gray, gray.copy(), gray_dst),
        "split_u8c3": partial(cv2.split, color, [np.empty_like(gray) for _ in range(3)]),
        "to_gray_u8c3": partial(cv2.cvtColor, photo_color(), cv2.COLOR_RGB2GRAY, gray_dst),
        "to_hsv_u8c3": partial(cv2.cvtColor, photo_color(), cv2.COLOR_RGB2HSV, color_dst),
        "to_lab_u8c3": partial(cv2.cvtColor, photo_color(), cv2.COLOR_RGB2LAB, color_dst),
        "statistics_u8": lambda: (cv2.minMaxLoc(gray), cv2.meanStdDev(gray)),
        "statistics_f32": lambda: (cv2.minMaxLoc(floats), cv2.meanStdDev(floats)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--json", type=Path, required=True)
    args = parser.parse_args()

    cv2.setNumThreads(args.threads)
    times = {}
    for case, call in calls().items():
        us = median_microseconds(call)
        times[case] = Times(us, us)
        print(f"cv2 {cv2.__version__} {case:20} {us:9.1f} us, threads: {args.threads}")
    write_records(args.json, "cv2", times)


if __name__ == "__main__":
    main()
