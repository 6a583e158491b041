"""Calls a function of the libraries that build.sh compiles."""

import ctypes
from pathlib import Path

import cupy

from pictures import Array
from runner import Workload
from timing import slot_count

SCRATCH_BYTES = 512 << 20


class Call(ctypes.Structure):
    """The layout of `Call` in call.h."""

    _fields_ = (
        ("stream", ctypes.c_void_p),
        ("src", ctypes.c_void_p),
        ("operand", ctypes.c_void_p),
        ("dst", ctypes.c_void_p),
        ("scratch", ctypes.c_void_p),
        ("scratch_bytes", ctypes.c_size_t),
        ("width", ctypes.c_int),
        ("height", ctypes.c_int),
        ("bins", ctypes.c_int),
    )


class Library:
    def __init__(self, path: Path) -> None:
        self.functions = ctypes.CDLL(str(path.resolve()))
        self.stream = cupy.cuda.Stream(non_blocking=True)
        self.scratch = cupy.empty(SCRATCH_BYTES, "uint8")

    def workload(self, function: str, src: Array, expected: Array, operand: Array | None, bins: int) -> Workload:
        slots = slot_count(src)
        sources = [cupy.asarray(src) for _ in range(slots)]
        outputs = [cupy.zeros(expected.shape, expected.dtype) for _ in range(slots)]
        # A second image rotates like the first. Tables and levels stay put, as they would in use.
        operand_slots = slots if operand is not None and operand.shape == src.shape else 1
        operands = [] if operand is None else [cupy.asarray(operand) for _ in range(operand_slots)]

        def enqueue(slot: int) -> None:
            call = Call(
                stream=self.stream.ptr,
                src=sources[slot].data.ptr,
                operand=operands[slot % operand_slots].data.ptr if operands else None,
                dst=outputs[slot].data.ptr,
                scratch=self.scratch.data.ptr,
                scratch_bytes=SCRATCH_BYTES,
                width=src.shape[1],
                height=src.shape[0],
                bins=bins,
            )
            if status := getattr(self.functions, function)(ctypes.byref(call)):
                raise RuntimeError(f"{function} returned status {status}")

        return Workload(slots, enqueue, outputs[0].get, expected)
