"""Runs one GPU peer's trials and keeps the fastest for each case."""

import math
import sys
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pictures import Array
from records import write_records
from timing import Stopwatch


@dataclass(frozen=True)
class Workload:
    """Buffers on the device, in `slots` copies, and the call that works on one of them."""

    slots: int
    enqueue: Callable[[int], object]
    download: Callable[[], Array]
    expected: Array


@dataclass(frozen=True)
class Trial:
    """One of a peer's ways to do a case. Nothing is allocated until `prepare` is called."""

    case: str
    way: str
    prepare: Callable[[], Workload]


def run_trials(implementation: str, stream: int, trials: Iterable[Trial], out: Path) -> None:
    """Write the results to `out`. A failed trial costs only its own figure, and the exit status."""
    stopwatch = Stopwatch(stream)
    fastest: dict[str, float] = {}
    failed = []
    for trial in trials:
        label = f"{implementation} {trial.case} ({trial.way})"
        try:
            workload = trial.prepare()
            us = stopwatch.microseconds(workload.enqueue, workload.slots)
            fastest[trial.case] = min(us, fastest.get(trial.case, math.inf))
            write_records(out, implementation, fastest)  # now, in case a later trial kills the process
            differing = np.count_nonzero(workload.download().ravel() != workload.expected.ravel())
            print(f"{label:56} {us:7.1f} us, {differing} values differ from the CPU's", flush=True)
        except Exception:
            traceback.print_exc()
            failed.append(label)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")
