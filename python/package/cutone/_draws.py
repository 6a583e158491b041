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
# Steps, each with its least and its greatest amount
Ranges: TypeAlias = list[tuple[int, float, float]]

# Plain numbers, which a compiled graph can hold
HUE, SOLARIZE, POSTERIZE = int(Step.HUE), int(Step.SOLARIZE), int(Step.POSTERIZE)
MOST_MAGNITUDE = 30
# Seven steps, each falling or rising
TONES = 14

# They stay for good because a CUDA graph may read them, so their settings must be few.
KEPT: dict[Hashable, Draws] = {}


def is_recorded(drawn: Tensor) -> bool:
    """Whether a compiler, a tracer or a transform is at work, whose tensors are good for this call alone."""
    return (
        torch.compiler.is_compiling()
        or type(drawn) is not Tensor
        or torch._C._is_tracing()
        or torch._C._are_functorch_transforms_active()
    )


def tables(make: Callable[[Any, torch.device], Draws], settings: Hashable, drawn: Tensor) -> Draws:
    """What `make` gives for the device of a tensor that was `drawn`."""
    if is_recorded(drawn):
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


def all_orders(steps: tuple[int, ...], device: torch.device) -> Draws:
    codes = torch.arange(factorial(len(steps)), device=device)[:, None]
    places = codes[:, :0]
    # Each step takes any place among those before it.
    for before in range(len(steps)):
        place = codes // factorial(before) % (before + 1)
        places = torch.cat([places + (places >= place), place], 1)
    orders = torch.zeros_like(places)
    for at, step in enumerate(steps):
        orders = orders.masked_fill(places == at, step)
    return (orders,)


def jitter(ranges: Ranges, count: int, device: torch.device) -> Draws:
    picks = torch.randint(factorial(len(ranges)), (count,), device=device)
    steps = tables(all_orders, tuple(step for step, _, _ in ranges), picks)[0].index_select(0, picks)
    # A row for each step's number, as Inductor cannot draw into a column. Most steps have the first one's range.
    amounts = torch.empty(HUE + 1, count, dtype=torch.float32, device=device)
    for at, (step, low, high) in enumerate(ranges):
        if at == 0 or (low, high) != ranges[0][1:]:
            (amounts.select(0, step) if at else amounts).uniform_(low, high)
    return steps, amounts.t().gather(1, steps)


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
    is_whole = magnitude is None or magnitude % 1 == 0
    steps, amounts = tables(tone_tables, magnitude, picks) if is_whole else tone_tables(magnitude, device)
    if magnitude is not None:
        return steps.take(picks), amounts.take(picks)
    rows = torch.randint(MOST_MAGNITUDE + 1, (count, 1), device=device)
    return steps.take(picks), amounts.take(picks.add(rows, alpha=TONES))
