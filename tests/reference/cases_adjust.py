"""Cases of `adjust`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

import model_adjust as adjusting
import model_types as types
from model import Array
from samples import Case, Samples, chosen, expect

EXACT = [
    "brightness",
    "contrast",
    "saturation",
    "invert",
    "grayscale",
    "solarize",
    "posterize",
    "autocontrast",
    "equalize",
]
ROUGH = ["hue", "gamma"]
MIXING = ["saturation", "hue", "grayscale"]
# Of white
ERROR = 1e-6


def drawn_amount(io: Samples, step: str, depth: str) -> float:
    low, high = {"hue": (-0.5, 0.5), "solarize": (0, adjusting.white(depth))}.get(step, (0.2, 2))
    return float(io.rng.integers(2, 9) if step == "posterize" else io.rng.uniform(low, high))


def chain_case(io: Samples, src: Array, steps: Sequence[str], keep_alpha: bool | None = None) -> Case:
    """Only the last step may be rough."""
    depth, mask, has_alpha = src.dtype.name, io.mask(src), types.has_alpha(src, keep_alpha)
    amounts = [drawn_amount(io, step, depth) for step in steps]
    image = src[..., : src.shape[-1] - has_alpha]
    for step, amount in zip(steps, amounts, strict=True):
        values = adjusting.unsettled(image, step, amount, chosen(mask))
        image = adjusting.settled(values, depth)
    error = ERROR * adjusting.white(depth) if values.dtype == np.float64 else 0
    least, most = (adjusting.settled(values + side, depth) for side in (-error, error))
    results = expect(
        adjusting.settled(src, depth), has_alpha, lambda channel: (least[..., channel], most[..., channel])
    )
    return {"src": src, "mask": mask, "steps": steps, "amounts": amounts, "keep_alpha": keep_alpha, **results}


def adjust_types(io: Samples) -> Iterator[Case]:
    for step, depth in product([*EXACT, *ROUGH], types.TONES):
        channels = 3 if step in MIXING else io.pick(1, 3)
        yield chain_case(io, io.image(depth, "photo", io.shape(channels, 24 if step == "equalize" else 10)), [step])
    for step, content in product(
        ["contrast", "autocontrast", "equalize", "solarize", "posterize"], ["holes", "nan", "flat"]
    ):
        yield chain_case(io, io.image("float32", content, io.shape(1, 24)), [step])
    for depth, channels in product(["uint8", *types.TONES], [1, 3, 4]):
        steps = [*(io.pick(*EXACT) for _ in range(io.pick(2, 4, 7))), io.pick(*ROUGH, "equalize")]
        yield chain_case(io, io.image(depth, "photo", io.shape(channels, 24)), steps, channels == 4 or None)


FILES = [adjust_types]
