"""Time every operation on PyTorch tensors over types, layouts, masks and frame sizes, and print the worst first."""

import argparse
import itertools
import json
import math
import re
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch

import cutone

BYTES_PER_US = 2.8e6
ROTATION_BYTES = 128 << 20
CALLS, ROUNDS, BALLAST_FILLS = 8, 3, 6
# One round tells enough of a call that takes so long.
SLOW_US = 500
# Twins are compared only where launches are not most of the time.
LEAST_COMPARED_US = 10
LIMITS = {"layout": 1.5, "mask": 2.0}

# Pictures, rows and columns.
SIZES = {"4k": (1, 2160, 3840), "224": (64, 224, 224), "32": (4096, 32, 32)}
TYPES = {"u8": torch.uint8, "u16": torch.uint16, "f32": torch.float32}
LAYOUTS = {"gray": ("NHW", 1), "planar": ("NCHW", 3), "interleaved": ("NHWC", 3)}


class Operation(NamedTuple):
    """`call` takes a picture, a second one, and the keywords `layout` and perhaps `mask`."""

    call: Callable[..., Any]
    # How many arrays of the source's size it must move.
    traffic: float = 2
    types: tuple[str, ...] = tuple(TYPES)
    takes_mask: bool = True
    needs_color: bool = False


WHOLE = ("u8", "u16")
LEVELS = [k * k / 256 for k in range(257)]
TABLE = torch.arange(255, -1, -1, dtype=torch.uint8, device="cuda")
OPERATIONS = {
    "clahe": Operation(lambda a, _, **k: cutone.clahe(a, 2.0, **k), types=WHOLE),
    "clahe_lab": Operation(lambda a, _, **k: cutone.clahe(a, 2.0, color="lab", **k), 2, ("u8",), needs_color=True),
    "clahe_continuous": Operation(lambda a, _, **k: cutone.clahe_continuous(a, **k)),
    "clahe_given_range": Operation(lambda a, _, **k: cutone.clahe_continuous(a, range=(0, 60_000), **k), 2, ("u16",)),
    "equalize_hist": Operation(lambda a, _, **k: cutone.equalize_hist(a, **k)),
    "stretch_extremes": Operation(lambda a, _, **k: cutone.stretch(a, **k)),
    "stretch": Operation(lambda a, _, **k: cutone.stretch(a, 2, 98, **k)),
    "match_histogram": Operation(lambda a, b, **k: cutone.match_histogram(a, b, **k), 3),
    "otsu_threshold": Operation(lambda a, _, **k: cutone.otsu_threshold(a, **k), 1),
    "percentiles": Operation(lambda a, _, **k: cutone.percentiles(a, (1, 50, 99), **k), 1),
    "statistics": Operation(lambda a, _, **k: cutone.statistics(a, **k), 1),
    "calc_hist": Operation(lambda a, _, **k: cutone.calc_hist(a, **k), 1, ("u8",)),
    "hist_even": Operation(lambda a, _, **k: cutone.hist_even(a, 64, 0, 256, **k), 1),
    "hist_range": Operation(lambda a, _, **k: cutone.hist_range(a, LEVELS, **k), 1, ("f32",)),
    "add": Operation(cutone.add, 3),
    "multiply_by_channel": Operation(lambda a, _, **k: cutone.multiply(a, (0.9, 1.0, 1.1), **k), needs_color=True),
    "divide": Operation(cutone.divide, 3, takes_mask=False),
    "bitwise_and": Operation(cutone.bitwise_and, 3, WHOLE),
    "convert_scale": Operation(lambda a, _, **k: cutone.convert_scale(a, 0.7, 3, **k), takes_mask=False),
    "threshold": Operation(lambda a, _, **k: cutone.threshold(a, 100, **k), takes_mask=False),
    "look_up": Operation(lambda a, _, **k: cutone.look_up(a, TABLE, **k), 2, ("u8",), False),
    "to_gray": Operation(lambda a, _, **k: cutone.convert_color(a, "rgb", "gray", **k), 4 / 3, ("u8",), False, True),
    "to_hsv": Operation(lambda a, _, **k: cutone.convert_color(a, "rgb", "hsv", **k), 2, ("u8",), False, True),
}


@dataclass(frozen=True)
class Case:
    operation: str
    type: str
    size: str
    layout: str
    is_masked: bool

    def __str__(self) -> str:
        return f"{self.operation} {self.type} {self.size} {self.layout}{' masked' * self.is_masked}"


class Figures(NamedTuple):
    us: float
    host_us: float
    bytes_us: float


def pictures(type_name: str, size: str, layout: str) -> torch.Tensor:
    """Parts of a tiled photograph, with noise below its eight bits."""
    count, rows, columns = SIZES[size]
    channels, path = LAYOUTS[layout][1], Path(__file__).parents[1] / "examples/images/coffee.png"
    photo = torch.from_numpy(np.asarray(cv2.imread(str(path))))
    index = torch.arange(count)[:, None]
    y = (index // 16 * rows + torch.arange(rows)) % photo.shape[0]
    x = (index % 16 * columns + torch.arange(columns)) % photo.shape[1]
    values = photo.cuda()[y.cuda()[:, :, None], x.cuda()[:, None, :], :channels].float()
    values = (values + torch.rand_like(values)).mul(256).floor().clamp(max=65_535) / (1 if type_name == "u16" else 256)
    values = {"gray": values[..., 0], "planar": values.permute(0, 3, 1, 2), "interleaved": values}[layout]
    return values.contiguous().to(TYPES[type_name])


def ellipses(size: str) -> torch.Tensor:
    count, rows, columns = SIZES[size]
    y, x = (torch.linspace(-1, 1, length, device="cuda") for length in (rows, columns))
    return (torch.hypot(y[:, None], x) < 1).expand(count, -1, -1).contiguous()


def timed(call: Callable[[], object], ballast: torch.Tensor) -> tuple[float, float]:
    """Microseconds of the device and of the host, for calls that are queued behind a long job."""
    call()
    device, host = [], []
    start, stop = (torch.Event("cuda", enable_timing=True) for _ in range(2))
    for _ in range(ROUNDS):
        for _ in range(BALLAST_FILLS):
            ballast.zero_()
        start.record()
        began = time.perf_counter()
        for _ in range(CALLS):
            call()
        host.append((time.perf_counter() - began) * 1e6 / CALLS)
        stop.record()
        stop.synchronize()
        device.append(start.elapsed_time(stop) * 1e3 / CALLS)
        if device[-1] > SLOW_US:
            break
    return statistics.median(device), statistics.median(host)


def rotating(operation: Operation, copies: list[torch.Tensor], **keywords: object) -> Callable[[], object]:
    pairs = itertools.cycle(zip(copies, copies[len(copies) // 2 :] + copies[: len(copies) // 2], strict=True))
    return lambda: operation.call(*next(pairs), **keywords)


def sweep(wanted: str) -> Iterator[tuple[Case, Figures]]:
    ballast = torch.empty(1 << 30, dtype=torch.uint8, device="cuda")
    for type_name, size, layout in itertools.product(TYPES, SIZES, LAYOUTS):
        source, mask = pictures(type_name, size, layout), ellipses(size)
        copies = [source.clone() for _ in range(math.ceil(ROTATION_BYTES / source.nbytes))]
        for (name, operation), is_masked in itertools.product(OPERATIONS.items(), (False, True)):
            case = Case(name, type_name, size, layout, is_masked)
            is_refused = (is_masked and not operation.takes_mask) or (layout == "gray" and operation.needs_color)
            if type_name in operation.types and not is_refused and re.search(wanted, str(case)):
                call = rotating(operation, copies, layout=LAYOUTS[layout][0], **({"mask": mask} if is_masked else {}))
                moved = operation.traffic * source.nbytes + is_masked * mask.nbytes
                yield case, Figures(*timed(call, ballast), moved / BYTES_PER_US)


def twins(case: Case) -> Iterator[tuple[str, Case]]:
    if case.layout != "gray":
        other = "planar" if case.layout == "interleaved" else "interleaved"
        yield "layout", Case(case.operation, case.type, case.size, other, case.is_masked)
    if case.is_masked:
        yield "mask", Case(case.operation, case.type, case.size, case.layout, False)


def report(found: dict[Case, Figures], lines: int) -> None:
    def worst(title: str, pairs: list[tuple[Case, float]], limit: float) -> None:
        over = [(case, other) for case, other in pairs if found[case].us > limit * other]
        over.sort(key=lambda pair: pair[1] / found[pair[0]].us)
        print(f"\n{len(over)} of {len(pairs)} calls take over {limit} times as long as {title}")
        for case, other in over[:lines]:
            print(f"{found[case].us / other:7.1f}x {found[case].us:9.1f} us against {other:7.1f}  {case}")

    worst("their bytes", [(case, figures.bytes_us) for case, figures in found.items()], 8)
    for kind, limit in LIMITS.items():
        compared = (case for case, figures in found.items() if figures.us >= LEAST_COMPARED_US)
        with_twins = ((case, dict(twins(case)).get(kind)) for case in compared)
        pairs = [(case, found[twin].us) for case, twin in with_twins if twin in found]
        worst(f"their twin by {kind}", pairs, limit)
    deciles = statistics.quantiles((figures.host_us for figures in found.values()), n=10)
    print(f"\nHost time: median {deciles[4]:.1f} us, 90th percentile {deciles[8]:.1f} us")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="?", default="", help="a regular expression, such as 'clahe u16 .* masked'")
    parser.add_argument("--lines", type=int, default=20, help="of each list")
    parser.add_argument("--json", type=argparse.FileType("w"), help="also writes every figure here, a line each")
    args = parser.parse_args()

    torch.manual_seed(0)
    found = {}
    for case, figures in sweep(args.cases):
        found[case] = figures
        if args.json:
            print(json.dumps(asdict(case) | figures._asdict()), file=args.json, flush=True)
    report(found, args.lines)


if __name__ == "__main__":
    main()
