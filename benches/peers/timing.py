"""Device time per call, with neither the host nor the L2 cache in the figure."""

import math
import statistics
import sys
from collections.abc import Callable, Iterator
from itertools import cycle

import cupy
from cupy.cuda import runtime

from pictures import Array
from records import Times

ROTATION_BYTES = 256 << 20
ROUNDS = 7
# A call made of many launches fills the driver's queue, which stalls the host; fewer calls then fit.
CALLS_PER_ROUND = (60, 20, 6)
LONE_CALLS = 31
BALLAST_BYTES = 1 << 30
BALLAST_FILLS = 48


def slot_count(src: Array) -> int:
    """How many copies of the input it takes for each to leave the cache before its next use."""
    return math.ceil(ROTATION_BYTES / src.nbytes)


class Stopwatch:
    """Times the work that a function queues on one stream, given as a raw CUDA handle."""

    def __init__(self, stream: int) -> None:
        self.stream = stream
        self.ballast = cupy.empty(BALLAST_BYTES, "uint8")
        self.start, self.stop = runtime.eventCreate(), runtime.eventCreate()
        self.lone_events = [(runtime.eventCreate(), runtime.eventCreate()) for _ in range(LONE_CALLS)]

    def times(self, enqueue: Callable[[int], object], slots: int) -> Times:
        """The median times of `enqueue(slot)`, as the slot rotates."""
        runtime.deviceSynchronize()  # uploads ran on another stream
        for slot in range(slots):
            enqueue(slot)
        runtime.deviceSynchronize()

        rotation = cycle(range(slots))
        return Times(self._queued(enqueue, rotation), self._lone(enqueue, rotation))

    def _lone(self, enqueue: Callable[[int], object], rotation: Iterator[int]) -> float:
        self.hold_back()
        for before, after in self.lone_events:
            runtime.eventRecord(before, self.stream)
            enqueue(next(rotation))
            runtime.eventRecord(after, self.stream)
        runtime.deviceSynchronize()
        return 1000 * statistics.median(float(runtime.eventElapsedTime(*pair)) for pair in self.lone_events)

    def _queued(self, enqueue: Callable[[int], object], rotation: Iterator[int]) -> float:
        medians = []
        for calls in CALLS_PER_ROUND:
            rounds = [self._round(enqueue, rotation, calls) for _ in range(ROUNDS)]
            medians.append(statistics.median(us for us, _ in rounds))
            if sum(host_was_ahead for _, host_was_ahead in rounds) > ROUNDS // 2:
                return medians[-1]
        print("warning: the host did not stay ahead of the GPU, so the next figure may be high", file=sys.stderr)
        return min(medians)

    def _round(self, enqueue: Callable[[int], object], rotation: Iterator[int], calls: int) -> tuple[float, bool]:
        """Microseconds per call, and whether every call was queued before the first one started."""
        self.hold_back()
        runtime.eventRecord(self.start, self.stream)
        for _ in range(calls):
            enqueue(next(rotation))
        runtime.eventRecord(self.stop, self.stream)
        host_was_ahead = runtime.eventQuery(self.start) != 0
        runtime.eventSynchronize(self.stop)
        return runtime.eventElapsedTime(self.start, self.stop) * 1000 / calls, host_was_ahead

    def hold_back(self) -> None:
        """Queue a long job, so that the host stays ahead of the GPU."""
        for _ in range(BALLAST_FILLS):
            runtime.memsetAsync(self.ballast.data.ptr, 1, BALLAST_BYTES, self.stream)
