"""Time whole Python calls, allocation included, of cutone's package and its peers."""

import argparse
import json
import statistics
import time
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

import cupy
import cv2
import cvcuda
import kornia
import torch
from torchvision.transforms.v2 import ColorJitter, functional

import cutone
from pictures import CLAHE_CLIP, CLAHE_GRID, Array, batch_u8, photo_u8, training_batch
from timing import Stopwatch, slot_count

ROUNDS = 15
ROUND_SECONDS = 0.01
MOST_CALLS = 60

Call = Callable[[Any], object]
# A case, the name of a call, the call, and the inputs that it rotates through.
Row = tuple[str, str, Call, list[Any]]


def tensors(array: Array) -> list[torch.Tensor]:
    return [torch.from_numpy(array).cuda() for _ in range(slot_count(array))]


def through_cv_cuda(operator: Call, layout: str) -> Call:
    def call(tensor: torch.Tensor) -> torch.Tensor:
        result: Any = operator(cvcuda.as_tensor(tensor, layout))
        return torch.as_tensor(result.cuda(), device="cuda")

    return call


def through_floats(operator: Call) -> Call:
    def call(tensor: torch.Tensor) -> torch.Tensor:
        result: torch.Tensor = operator(tensor / 255)
        return result.mul_(255).round_().byte()

    return call


def jitter_rows() -> Iterator[Row]:
    """Every picture has its own draw."""
    batches, spreads, case = tensors(training_batch()), (0.4, 0.4, 0.4, 0.1), "adjust_jitter"
    jitter = ColorJitter(*spreads)
    yield case, "`cutone.torch.ColorJitter`", cutone.torch.ColorJitter(*spreads), batches
    yield case, "kornia, in one order", through_floats(kornia.augmentation.ColorJitter(*spreads, p=1)), batches
    yield case, "torchvision", lambda batch: torch.stack([*map(jitter, batch)]), batches[:1]

    tones: list[Call] = [
        lambda image: functional.adjust_brightness(image, 1.3),
        lambda image: functional.adjust_saturation(image, 1.3),
        lambda image: functional.adjust_contrast(image, 1.3),
        lambda image: functional.posterize(image, 4),
        lambda image: functional.solarize(image, 100),
        functional.autocontrast,
        functional.equalize,
    ]

    def two_tones(batch: torch.Tensor) -> list[object]:
        return [tones[index % 7](tones[index // 7 % 7](image)) for index, image in enumerate(batch)]

    yield "adjust_two_tones", "`cutone.torch.RandomTone`", cutone.torch.RandomTone(), batches
    yield "adjust_two_tones", "torchvision", two_tones, batches[:1]


def rows() -> Iterator[Row]:
    stream, settings = cvcuda.as_stream(0), (CLAHE_CLIP, CLAHE_GRID)
    cv_clahe = through_cv_cuda(lambda image: cvcuda.clahe(image, *settings, stream=stream), "NHWC")
    kornia_clahe = through_floats(lambda image: kornia.enhance.equalize_clahe(image, *settings))

    gray = photo_u8()[..., 0]
    frames = tensors(gray)
    out = torch.empty_like(frames[0])
    yield "clahe_u8", "cutone", lambda image: cutone.clahe(image, CLAHE_CLIP, CLAHE_GRID), frames
    yield "clahe_u8", "cutone with `out`", lambda image: cutone.clahe(image, CLAHE_CLIP, CLAHE_GRID, out=out), frames
    yield "clahe_u8", "cutone on CuPy", lambda image: cutone.clahe(image, *settings), [*map(cupy.asarray, frames)]
    yield "clahe_u8", "CV-CUDA", cv_clahe, [frame[None, ..., None] for frame in frames]
    yield "clahe_u8", "kornia", kornia_clahe, frames
    yield "xor_scalar_u8", "cutone", lambda image: cutone.bitwise_xor(image, 3), frames
    yield "xor_scalar_u8", "PyTorch", lambda image: image ^ 3, frames

    small = tensors(batch_u8(224, 256))
    planar = [batch.permute(0, 3, 1, 2) for batch in small]
    yield "clahe_u8_224", "cutone", lambda batch: cutone.clahe(batch, *settings), small
    yield "clahe_u8_224", "`cutone.torch`, drawing limits", cutone.torch.CLAHE(), planar
    yield "clahe_u8_224", "CV-CUDA", cv_clahe, small
    yield "clahe_u8_224", "kornia", kornia_clahe, planar

    color, case = tensors(batch_u8(512, 64, channels=3)), "equalize_u8c3_batch"
    planar = [batch.permute(0, 3, 1, 2).contiguous() for batch in color]
    yield case, "cutone", cutone.equalize_hist, color
    yield case, "`cutone.torch`, NCHW", cutone.torch.Equalize(), planar
    yield (
        case,
        "CV-CUDA",
        through_cv_cuda(lambda batch: cvcuda.histogrameq(batch, cvcuda.Type.U8, stream=stream), "NHWC"),
        color,
    )
    yield case, "torchvision, NCHW", functional.equalize, planar

    yield from jitter_rows()

    arrays, case = [gray.copy() for _ in range(8)], "clahe_u8_numpy"
    yield case, 'cutone with `device="cuda"`', lambda image: cutone.clahe(image, *settings, device="cuda"), arrays
    yield case, "cutone on the CPU", lambda image: cutone.clahe(image, *settings), arrays
    yield case, "cv2", cv2.createCLAHE(*settings).apply, arrays


def figures(call: Call, inputs: list[Any], stopwatch: Stopwatch) -> dict[str, float]:
    rotation = cycle(inputs)

    def seconds(calls: int, is_waited_for: bool) -> float:
        chosen = [next(rotation) for _ in range(calls)]
        torch.cuda.synchronize()
        if not is_waited_for:
            stopwatch.hold_back()
        start = time.perf_counter()
        for image in chosen:
            call(image)
        if is_waited_for:
            torch.cuda.synchronize()
        return (time.perf_counter() - start) / calls

    seconds(len(inputs), True)
    estimate = seconds(3, True)
    if estimate > ROUND_SECONDS:
        return {"loop_us": 1e6 * statistics.median(seconds(1, True) for _ in range(5))}
    calls = max(3, min(MOST_CALLS, int(ROUND_SECONDS / estimate)))
    found = {"loop_us": 1e6 * statistics.median(seconds(4 * calls, True) for _ in range(ROUNDS))}
    # Slow calls wait for the GPU, or fill its queue.
    if estimate < ROUND_SECONDS / 20:
        found["host_us"] = 1e6 * statistics.median(seconds(calls, False) for _ in range(ROUNDS))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, required=True, help="for cv2")
    parser.add_argument("--json", type=Path, required=True)
    args = parser.parse_args()

    cv2.setNumThreads(args.threads)
    stopwatch, records = Stopwatch(0), []
    for case, name, call, inputs in rows():
        records.append({"case": case, "input": "python", "implementation": name, **figures(call, inputs, stopwatch)})
        print(records[-1], flush=True)
        args.json.write_text(json.dumps(records, indent=1) + "\n")


if __name__ == "__main__":
    main()
