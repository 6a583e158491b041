"""Draws the steps and the amounts of `cutone.torch`'s modules.

Each call of PyTorch costs the host more than it costs the GPU, so a draw picks rows of tables. Those are computed on
their device, since a CUDA graph cannot hold an upload.
"""

from collections.abc import Callable, Hashable
from math import factorial
from typing import Any, TypeAlias

import torch
from torch import Tensor

from ._adjust import Step

Draws: TypeAlias = tuple[Tensor, ...]
# Steps by rising number, each with its least and its greatest amount
Ranges: TypeAlias = tuple[tuple[int, float, float], ...]

# Plain numbers, which a compiled graph can hold
SOLARIZE, POSTERIZE = int(Step.SOLARIZE), int(Step.POSTERIZE)
MOST_MAGNITUDE = 30
# Seven steps, each falling or rising
TONES = 14

# They are small, and stay for good because a CUDA graph may read them.
KEPT: dict[Hashable, Draws] = {}


def tables(make: Callable[[Any, torch.device], Draws], settings: Hashable, drawn: Tensor) -> Draws:
    """What `make` gives for the device of a tensor that was `drawn`."""
    if torch.compiler.is_compiling() or type(drawn) is not Tensor:
        return make(settings, drawn.device)
    key = (make, settings, drawn.device)
    if key in KEPT:
        return KEPT[key]
    made = make(settings, drawn.device)
    if drawn.is_cuda:
        # Captured work has not run, and other streams must find the tables complete.
        if torch.cuda.is_current_stream_capturing():
            return made
        torch.cuda.current_stream(drawn.device).synchronize()
    return KEPT.setdefault(key, made)


def jitter_tables(ranges: Ranges, device: torch.device) -> Draws:
    """A row for each order of the steps, and the two ends of the amounts by a step's number."""
    codes = torch.arange(factorial(len(ranges)), device=device)[:, None]
    places = codes[:, :0]
    # Each step takes any place among those before it.
    for before in range(len(ranges)):
        place = codes // factorial(before) % (before + 1)
        places = torch.cat([places + (places >= place), place], 1)
    orders, numbers = torch.zeros_like(places), torch.arange(ranges[-1][0] + 1 if ranges else 0, device=device)
    lows = highs = torch.zeros_like(numbers, dtype=torch.float32)
    for at, (step, low, high) in enumerate(ranges):
        orders = orders.masked_fill(places == at, step)
        lows, highs = lows.masked_fill(numbers == step, low), highs.masked_fill(numbers == step, high)
    return orders, lows, highs


def jitter(ranges: Ranges, count: int, device: torch.device) -> Draws:
    picks = torch.randint(factorial(len(ranges)), (count,), device=device)
    orders, lows, highs = tables(jitter_tables, ranges, picks)
    steps = orders.index_select(0, picks)
    shares = torch.rand(count, lows.shape[0], dtype=torch.float32, device=device)
    return steps, torch.lerp(lows, highs, shares).gather(1, steps)


def tone_tables(magnitude: float | None, device: torch.device) -> Draws:
    """The step of each tone, and its amount at the `magnitude`, or else in a row for each."""
    tones = torch.arange(TONES, device=device)
    # Steps 1 to 3 stay, and 4 to 7 become solarize to equalize.
    steps = tones // 2 + 1
    steps = steps + (steps & 4)
    magnitudes = torch.arange(MOST_MAGNITUDE + 1, dtype=torch.float32, device=device)[:, None]
    shares = (magnitudes if magnitude is None else torch.full_like(magnitudes[0], magnitude)) / MOST_MAGNITUDE
    amounts = torch.where(steps == POSTERIZE, (8 - 4 * shares).round(), 1 + 0.9 * shares * (tones % 2 * 2 - 1))
    return steps, torch.where(steps == SOLARIZE, 1 - shares, amounts)


def tones(length: int, magnitude: float | None, count: int, device: torch.device) -> Draws:
    """Solarize has its threshold from 0 to 1."""
    picks = torch.randint(TONES, (count, length), device=device)
    steps, amounts = tables(tone_tables, magnitude, picks)
    if magnitude is not None:
        return steps.take(picks), amounts.take(picks)
    rows = torch.randint(MOST_MAGNITUDE + 1, (count, 1), device=device)
    return steps.take(picks), amounts.take(picks.add(rows, alpha=TONES))
