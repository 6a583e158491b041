"""Time NPP or CUB, through the library that build.sh compiled for it."""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from native import Library
from pictures import Array, photo_f32, photo_u8, photo_u16
from runner import Trial, run_trials

SCALARS = np.array([3, 5, 7], np.uint8)


class Job(NamedTuple):
    case: str
    function: str
    src: Array
    expected: Array
    operand: Array | None = None
    bins: int = 0


def even_histogram(case: str, function: str, src: Array, bins: int) -> Job:
    indices = src // ((np.iinfo(src.dtype).max + 1) // bins)
    counts = [np.bincount(plane.ravel(), minlength=bins) for plane in np.moveaxis(indices, -1, 0)]
    return Job(case, function, src, np.array(counts, np.int32), bins=bins)


def common_jobs() -> Iterator[Job]:
    yield even_histogram("calc_hist_u8", "hist_even_u8", photo_u8(), 256)
    yield even_histogram("hist_even_u8c4", "hist_even_u8c4", photo_u8(channels=4), 256)

    floats = photo_f32()
    levels = (np.arange(257) ** 2 / 256).astype(np.float32)
    counts = np.histogram(floats, levels)[0].astype(np.int32)
    yield Job("hist_range_f32", "hist_range_f32", floats, counts, levels, bins=256)
    yield Job("divide_f32", "divide_f32", floats, np.ones_like(floats), floats)


def look_up_jobs(suffix: str, src: Array) -> Iterator[Job]:
    """NPP has three families of functions that can apply a byte table."""
    channels = np.arange(src.shape[2])
    tables = np.array([np.random.default_rng(channel).permutation(256) for channel in channels], np.uint8)
    levels_and_tables = np.vstack([np.arange(256), tables]).astype(np.int32)
    expected = tables[channels, src]
    yield Job(f"lut_{suffix}", f"lut_palette_{suffix}", src, expected, tables)
    for family in ("step", "linear"):
        yield Job(f"lut_{suffix}", f"lut_{family}_{suffix}", src, expected, levels_and_tables)


def npp_jobs() -> Iterator[Job]:
    gray, color, deep = photo_u8(), photo_u8(channels=3), photo_u16()
    yield from common_jobs()
    yield Job("divide_u8", "divide_u8", gray, np.sign(gray), gray)
    yield Job("divide_scalar_u8c3", "divide_scalar_u8c3", color, np.rint(color / SCALARS).astype(np.uint8))
    yield Job("xor_scalar_u8", "xor_scalar_u8", gray, gray ^ SCALARS[0])
    yield Job("xor_scalar_u8c3", "xor_scalar_u8c3", color, color ^ SCALARS)
    for bins in (256, 4096):
        yield even_histogram(f"hist_even_u16_{bins}", "hist_even_u16", deep, bins)
    yield from look_up_jobs("u8", gray)
    yield from look_up_jobs("u8c3", color)


def cub_jobs() -> Iterator[Job]:
    gray, deep = photo_u8(), photo_u16()
    yield from common_jobs()
    yield Job("divide_u8", "divide_u8", gray, np.sign(gray) * 200, gray)
    for function in ("hist_even_u16", "hist_even_u16_float_levels"):
        for case, bins in [("hist_even_u16_256", 256), ("hist_even_u16_4096", 4096), ("calc_hist_u16", 65536)]:
            yield even_histogram(case, function, deep, bins)


def main() -> None:
    jobs = {"NPP": npp_jobs, "CUB": cub_jobs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("implementation", choices=jobs)
    parser.add_argument("library", type=Path)
    parser.add_argument("--json", type=Path, required=True)
    args = parser.parse_args()

    library = Library(args.library)
    trials = (
        Trial(
            job.case,
            job.function,
            partial(library.workload, job.function, job.src, job.expected, job.operand, job.bins),
        )
        for job in jobs[args.implementation]()
    )
    run_trials(args.implementation, library.stream.ptr, trials, args.json)


if __name__ == "__main__":
    main()
