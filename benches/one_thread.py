"""Time cutone beside cv2 and torchvision on one thread, as a `DataLoader` worker has, and print Markdown tables."""

import os
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torchvision.io import decode_image
from torchvision.transforms import v2

import cutone

ROUNDS, ROUND_SECONDS = 15, 0.01
IMAGES = Path(__file__).parents[1] / "examples/images"

Call = Callable[[], object]


def calls(a: Any, b: Any) -> Iterator[tuple[str, Call, Call]]:  # noqa: ANN401
    """Each name, with cutone's call and cv2's. Both write into an existing array."""
    out, shown, (rows, columns) = np.empty_like(a), np.empty_like(a, "uint8"), a.shape
    y, x = np.ogrid[-1 : 1 : rows * 1j, -1 : 1 : columns * 1j]
    mask, level = (np.hypot(y, x) < 1).view("uint8"), float(a.mean().round())
    yield "add", lambda: cutone.add(a, b, out=out), lambda: cv2.add(a, b, out)
    yield "absdiff", lambda: cutone.absdiff(a, b, out=out), lambda: cv2.absdiff(a, b, out)
    yield "divide", lambda: cutone.divide(a, b, scale=200, out=out), lambda: cv2.divide(a, b, out, 200)
    yield "threshold", lambda: cutone.threshold(a, level, out=shown), lambda: cv2.threshold(a, level, 255, 0, out)
    yield (
        "masked and",
        lambda: cutone.bitwise_and(a, b, mask=mask, out=out),
        lambda: cv2.bitwise_and(a, b, out, mask),
    )
    yield (
        "min-max stretch",
        lambda: cutone.stretch(a, out=shown),
        lambda: cv2.normalize(a, shown, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U),
    )


def microseconds(call: Call) -> float:
    """The least of some rounds, since other work on the machine can only add to a figure."""
    number = max(1, int(ROUND_SECONDS / min(timeit.repeat(call, number=1, repeat=3))))
    return 1e6 * min(timeit.repeat(call, number=number, repeat=ROUNDS)) / number


def jitter() -> None:
    torch.set_num_threads(1)
    crops = [decode_image(IMAGES / "coffee.png")[:, :224, left : left + 224].contiguous() for left in range(0, 384, 16)]

    def each(module: Callable[[torch.Tensor], object]) -> float:
        def call() -> object:
            torch.default_generator.manual_seed(0)
            return [*map(module, crops)]

        return microseconds(call) / len(crops)

    ours, theirs = (each(module.ColorJitter(0.4, 0.4, 0.4, 0.1)) for module in (cutone.torch, v2))
    print("\n| Call | Input | cutone (µs) | torchvision (µs) | Speed-up |\n| --- | --- | ---: | ---: | ---: |")
    print(f"| `ColorJitter` | 3x224x224, u8 | {ours:,.0f} | {theirs:,.0f} | {theirs / ours:.1f}x |")


def main() -> None:
    os.environ["RAYON_NUM_THREADS"] = "1"
    cv2.setNumThreads(1)
    photo = np.asarray(cv2.imread(str(IMAGES / "camera.png"), cv2.IMREAD_GRAYSCALE))
    frame = np.tile(photo, (3, 4))[:1080, :1920] // 2 + 20
    inputs = {"1080p, u8": frame, "1080p, u16": frame.astype("uint16") * 200, "32x32, u8": frame[:32, :32].copy()}
    print("| Call | Input | cutone (µs) | cv2 (µs) | Times cv2's |\n| --- | --- | ---: | ---: | ---: |")
    for input_name, picture in inputs.items():
        for name, *both in calls(picture, picture[::-1].copy()):
            if name == "add" or picture.size > 32 * 32:
                ours, theirs = map(microseconds, both)
                print(f"| {name} | {input_name} | {ours:,.1f} | {theirs:,.1f} | {ours / theirs:.2f} |")
    jitter()


if __name__ == "__main__":
    main()
