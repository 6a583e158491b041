"""Time a plain device copy: the floor for anything that reads and writes a whole image."""

import argparse
from functools import partial
from pathlib import Path

import cupy
from cupy.cuda import runtime

from pictures import photo_u8
from runner import Trial, Workload, run_trials
from timing import slot_count


def copy(stream: int, channels: int) -> Workload:
    src = photo_u8(channels=channels)
    slots = slot_count(src)
    sources = [cupy.asarray(src) for _ in range(slots)]
    outputs = [cupy.zeros(src.shape, src.dtype) for _ in range(slots)]

    def enqueue(slot: int) -> None:
        to, origin = outputs[slot].data.ptr, sources[slot].data.ptr
        runtime.memcpyAsync(to, origin, src.nbytes, runtime.memcpyDeviceToDevice, stream)

    return Workload(slots, enqueue, outputs[0].get, src)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path, required=True)
    args = parser.parse_args()

    stream = cupy.cuda.Stream(non_blocking=True)
    trials = [
        Trial(case, "cudaMemcpyAsync", partial(copy, stream.ptr, channels))
        for case, channels in [("copy_u8", 1), ("copy_u8c3", 3)]
    ]
    run_trials("cudaMemcpy", stream.ptr, trials, args.json)


if __name__ == "__main__":
    main()
