"""Time the CUDA path of kornia-rs. Its Python calls allocate their output, from the stream's pool."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import kornia_rs
import numpy as np

from pictures import CLAHE_CLIP, CLAHE_GRID, CLAHE_SIZES, Array, photo_u8
from runner import Trial, Workload, run_trials
from timing import slot_count

Operator = Callable[[kornia_rs.image.Image], kornia_rs.image.Image]


def workload(stream: kornia_rs.cuda.Stream, operator: Operator, src: Array, expected: Array) -> Workload:
    slots = slot_count(src)
    sources = [kornia_rs.image.Image.from_numpy(src).to_cuda(stream) for _ in range(slots)]
    outputs = {}

    def enqueue(slot: int) -> None:
        # Holding each result makes the pool rotate, instead of handing back one cached block.
        outputs[slot] = operator(sources[slot])

    return Workload(slots, enqueue, lambda: np.array(outputs[0].numpy()), expected)


def trials(stream: kornia_rs.cuda.Stream) -> Iterator[Trial]:
    clahe = partial(kornia_rs.imgproc.clahe, clip_limit=CLAHE_CLIP, grid_size=CLAHE_GRID)
    for case, (width, height) in CLAHE_SIZES.items():
        src = photo_u8(width, height)
        expected = cv2.createCLAHE(CLAHE_CLIP, CLAHE_GRID).apply(src)
        yield Trial(case, "clahe", partial(workload, stream, clahe, src, expected))
    src = photo_u8()
    equalize = kornia_rs.imgproc.equalize_hist
    yield Trial("equalize_u8", "equalize_hist", partial(workload, stream, equalize, src, cv2.equalizeHist(src)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path, required=True)
    args = parser.parse_args()

    stream = kornia_rs.cuda.Stream.new()
    run_trials("kornia-rs", stream.cuda_stream_ptr, trials(stream), args.json)


if __name__ == "__main__":
    main()
