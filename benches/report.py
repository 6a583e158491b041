"""Merge benchmark results, regenerate the tables and the chart, and print every missed target.

Later files win, so to replace only some figures name benches/results.json first.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib.figure import Figure

ROOT = Path(__file__).resolve().parents[1]
INPUTS = ("photo", "noise", "flat", "view")
GPU_PEERS = ("NPP", "CUB", "CV-CUDA", "kornia-rs", "cudaMemcpy")
ABSENT = "-"

# Microseconds per call on an H100, for the photo.
TARGETS = {
    "clahe_u8": 24,
    "clahe_u8_1080p": 15,
    "clahe_u8_8k": 70,
    "clahe_u8_1001x777": 14,
    "clahe_u8_batch": 170,
    "calc_hist_u8": 8.2,
    "equalize_u8": 18,
    "lut_u8": 10,
    "lut_u8c3": 22,
    "divide_u8": 13.5,
    "divide_f32": 37,
    "divide_scalar_u8c3": 23,
    "xor_scalar_u8": 9.1,
    "xor_scalar_u8c3": 21,
    "hist_even_u8c4": 20,
    "hist_even_u16_256": 13,
    "hist_even_u16_4096": 20,
    "calc_hist_u16": 50,
    "hist_range_f32": 32,
    "clahe_u16": 160,
    "clahe_u16_12bit": 60,
    "clahe_color_lab": 110,
    "stretch_u16_u8": 50,
}

QUOTED_PEER = "OpenCV CUDA†"
QUOTED_TIMES = {
    "clahe_u8": 203,
    "clahe_u8_1080p": 59.1,
    "clahe_u8_8k": 767,
    "calc_hist_u8": 17.9,
    "equalize_u8": 38.7,
    "clahe_u16": 634,
    "clahe_u16_12bit": 634,
}
QUOTED_NOTE = (
    "† Quoted, not rerun, because no package offers OpenCV with CUDA: its kernels of June 2026 were measured\n"
    "separately, on an H100 80GB HBM3 and by the same method. It treats 12-bit data as 16-bit, with 65,536 bins.\n"
    "A speed-up uses a quoted figure only where no peer was measured."
)


class Key(NamedTuple):
    case: str
    input: str
    implementation: str


class Peer(NamedTuple):
    us: float
    name: str


Results = dict[Key, float]


def read_results(paths: Sequence[Path]) -> Results:
    records = [record for path in paths for record in json.loads(path.read_text())]
    return {Key(record["case"], record["input"], record["implementation"]): record["us"] for record in records}


def write_results(path: Path, results: Results) -> None:
    lines = [json.dumps({**key._asdict(), "us": round(us, 2)}) for key, us in sorted(results.items())]
    path.write_text("[\n" + ",\n".join(lines) + "\n]\n")


def cases_of(results: Results, *implementations: str) -> list[str]:
    """Cases with a target come first, in the order of the targets."""
    cases = {key.case for key in results if key.implementation in implementations}
    return [case for case in TARGETS if case in cases] + sorted(cases - TARGETS.keys())


def measured_peers(results: Results, case: str) -> list[Peer]:
    """Fastest first."""
    return sorted(Peer(results[key], name) for name in GPU_PEERS if (key := Key(case, "photo", name)) in results)


def quoted_peers(case: str) -> list[Peer]:
    return [Peer(QUOTED_TIMES[case], QUOTED_PEER)] if case in QUOTED_TIMES else []


def best_peer(results: Results, case: str) -> Peer | None:
    return min(measured_peers(results, case) or quoted_peers(case), default=None)


def allowance(case: str, input_name: str) -> float:
    """How far above its target a case may run on this input, as a factor."""
    content = 1.30 if "u16" in case else 1.15
    return {"photo": 1.0, "noise": content, "flat": content, "view": 1.25}[input_name]


def missed_targets(results: Results) -> Iterator[str]:
    for case, target in TARGETS.items():
        for input_name in INPUTS:
            us, limit = results.get(Key(case, input_name, "cutone")), round(target * allowance(case, input_name), 2)
            if us is None:
                yield f"not measured: {case} on {input_name}"
            elif us > limit:
                yield f"missed: {case} on {input_name} takes {us:.2f} us, {us / limit - 1:.1%} over {limit:g}"


def format_time(us: float | None) -> str:
    return ABSENT if us is None else f"{us:,.{1 if us < 100 else 0}f}"


def format_speed_up(ours: float | None, theirs: float | None) -> str:
    return ABSENT if ours is None or theirs is None else f"{theirs / ours:.2f}x"


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def gpu_row(results: Results, case: str) -> list[str]:
    ours = [results.get(Key(case, input_name, "cutone")) for input_name in INPUTS]
    peers = measured_peers(results, case) + quoted_peers(case)
    best = best_peer(results, case)
    quoted_mark = "†" if best and best.name == QUOTED_PEER else ""
    return [
        f"`{case}`",
        *map(format_time, ours),
        str(TARGETS.get(case, ABSENT)),
        ", ".join(f"{peer.name} {format_time(peer.us)}" for peer in peers) or ABSENT,
        format_speed_up(ours[0], best.us if best else None) + quoted_mark,
    ]


def gpu_table(results: Results) -> str:
    rows = [
        ["Case", *(f"{name.title()} (µs)" for name in INPUTS), "Target (µs)", "Peers, on the photo (µs)", "Speed-up"],
        ["---", *["---:"] * (len(INPUTS) + 1), "---", "---:"],
        *(gpu_row(results, case) for case in cases_of(results, "cutone", *GPU_PEERS)),
    ]
    return f"{markdown_table(rows)}\n\n{QUOTED_NOTE}"


def cpu_table(results: Results) -> str:
    rows = [["Case", "cutone (µs)", "cv2 (µs)", "Speed-up"], ["---", "---:", "---:", "---:"]]
    for case in cases_of(results, "cutone-cpu", "cv2"):
        ours, theirs = (results.get(Key(case, "photo", name)) for name in ("cutone-cpu", "cv2"))
        rows.append([f"`{case}`", format_time(ours), format_time(theirs), format_speed_up(ours, theirs)])
    return markdown_table(rows)


def replace_section(page: str, name: str, content: str) -> str:
    opening, closing = f"<!-- {name} -->", f"<!-- /{name} -->"
    if opening not in page or closing not in page:
        raise ValueError(f"the page needs the markers {opening} and {closing}")
    return f"{page[: page.index(opening)]}{opening}\n\n{content}\n\n{page[page.index(closing) :]}"


def draw_chart(path: Path, results: Results) -> None:
    bars = [
        (peer.us / ours, case, f"{format_time(ours)} µs; {peer.name} {format_time(peer.us)}")
        for case in TARGETS
        if (ours := results.get(Key(case, "photo", "cutone"))) and (peer := best_peer(results, case))
    ]
    ink, blue = "#737d88", "#3b8ad9"  # mid-tones, legible on a white page and on a black one
    # A fixed salt and no date make the file a function of the results alone.
    with matplotlib.rc_context({"svg.hashsalt": "cutone", "font.size": 10}):
        figure = Figure(figsize=(7, 0.3 * len(bars) + 0.6))
        axes = figure.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        axes.set_title("Speed-up over the fastest peer (dotted line: level)", loc="left", color=ink, weight="bold")
        axes.vlines(1, -0.6, len(bars) - 0.4, color=ink, linewidth=1, linestyle=":")
        for row, (speed_up, case, times) in enumerate(sorted(bars)):
            axes.barh(row, speed_up, height=0.68, color=blue)
            for text, x, offset, side, weight in [
                (case, 0, -6, "right", "normal"),
                (f"{speed_up:.1f}x", max(speed_up, 1), 6, "left", "bold"),
                (times, max(speed_up, 1), 44, "left", "normal"),
            ]:
                axes.annotate(
                    text,
                    (x, row),
                    (offset, 0),
                    textcoords="offset points",
                    ha=side,
                    va="center",
                    color=ink,
                    weight=weight,
                )
        axes.margins(y=0.01)
        figure.text(0, 0, "† quoted from a separate measurement", va="top", color=ink, size=9)
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, transparent=True, bbox_inches="tight", metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", metavar="JSON")
    parser.add_argument("--results", type=Path, default=ROOT / "benches/results.json")
    parser.add_argument("--page", type=Path, default=ROOT / "docs/benchmarks.md")
    parser.add_argument("--chart", type=Path, default=ROOT / "docs/images/benchmarks.svg")
    args = parser.parse_args()

    write_results(args.results, read_results(args.files))
    results = read_results([args.results])  # as rounded, so that this file alone reproduces the report
    page = replace_section(args.page.read_text(encoding="utf-8"), "gpu-table", gpu_table(results))
    args.page.write_text(replace_section(page, "cpu-table", cpu_table(results)), encoding="utf-8")
    draw_chart(args.chart, results)
    print("\n".join(missed_targets(results)) or "every target is met")


if __name__ == "__main__":
    main()
