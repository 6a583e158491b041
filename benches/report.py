"""Merge benchmark results, and regenerate the tables and the chart.

Later files win, so to replace only some figures name benches/results.json first.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib.figure import Figure

ROOT = Path(__file__).resolve().parents[1]
INPUTS = ("photo", "noise", "flat", "view")
GPU_PEERS = ("NPP", "CUB", "CV-CUDA", "kornia", "kornia-rs", "PyTorch", "CuPy", "cudaMemcpy")
TRANSFERS = ("upload_", "download_")
ABSENT = "-"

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


# One figure of each record: "us" in a full queue, "lone_us" between two events, or by the host's clock "waited_us" with
# the wait, "host_us" without it, and "loop_us" in a Python loop.
Results = dict[Key, float]
Records = dict[Key, dict[str, float]]


def read_records(paths: Sequence[Path]) -> Records:
    records = [record for path in paths for record in json.loads(path.read_text())]
    return {
        Key(*(record[field] for field in Key._fields)): {
            name: round(us, 2) for name, us in record.items() if name not in Key._fields
        }
        for record in records
    }


def write_records(path: Path, records: Records) -> None:
    lines = [json.dumps({**key._asdict(), **figures}) for key, figures in sorted(records.items())]
    path.write_text("[\n" + ",\n".join(lines) + "\n]\n")


def figure_of(records: Records, name: str) -> Results:
    return {key: figures[name] for key, figures in records.items() if name in figures}


def cases_of(results: Results, *implementations: str) -> list[str]:
    return sorted({key.case for key in results if key.implementation in implementations})


def measured_peers(results: Results, case: str) -> list[Peer]:
    """Fastest first."""
    return sorted(Peer(results[key], name) for name in GPU_PEERS if (key := Key(case, "photo", name)) in results)


def quoted_peers(case: str) -> list[Peer]:
    return [Peer(QUOTED_TIMES[case], QUOTED_PEER)] if case in QUOTED_TIMES else []


def best_peer(results: Results, case: str) -> Peer | None:
    return min(measured_peers(results, case) or quoted_peers(case), default=None)


def format_time(us: float | None) -> str:
    return ABSENT if us is None else f"{us:,.{1 if us < 100 else 0}f}"


def format_peers(peers: Sequence[Peer]) -> str:
    return ", ".join(f"{peer.name} {format_time(peer.us)}" for peer in peers) or ABSENT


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
        format_peers(peers),
        format_speed_up(ours[0], best.us if best else None) + quoted_mark,
    ]


def gpu_table(results: Results) -> str:
    rows = [
        ["Case", *(f"{name.title()} (µs)" for name in INPUTS), "Peers, on the photo (µs)", "Speed-up"],
        ["---", *["---:"] * len(INPUTS), "---", "---:"],
        *(gpu_row(results, case) for case in cases_of(results, "cutone", *GPU_PEERS) if not case.startswith(TRANSFERS)),
    ]
    return f"{markdown_table(rows)}\n\n{QUOTED_NOTE}"


def lone_table(lone: Results, waited: Results) -> str:
    """The cases that a peer shares, and those of one small frame."""
    rows = [
        ["Case", "Between events (µs)", "Peers, between events (µs)", "Speed-up", "Call and wait (µs)"],
        ["---", "---:", "---", "---:", "---:"],
    ]
    for case in cases_of(lone, "cutone"):
        key, peers = Key(case, "photo", "cutone"), measured_peers(lone, case)
        if peers or case.endswith("_vga"):
            speed_up = format_speed_up(lone.get(key), peers[0].us if peers else None)
            ours, with_wait = format_time(lone.get(key)), format_time(waited.get(key))
            rows.append([f"`{case}`", ours, format_peers(peers), speed_up, with_wait])
    return markdown_table(rows)


def transfer_table(results: Results) -> str:
    rows = [
        ["Shape", "Upload (µs)", "One plain copy (µs)", "Download (µs)", "One plain copy (µs)"],
        ["---", *["---:"] * 4],
    ]
    for case in cases_of(results, "cutone"):
        if case.startswith("upload_"):
            shape = case.removeprefix("upload_")
            keys = (Key(way + shape, "flat", name) for way in TRANSFERS for name in ("cutone", "cudaMemcpy"))
            rows.append([f"`{shape}`", *(format_time(results.get(key)) for key in keys)])
    return markdown_table(rows)


def cpu_table(results: Results) -> str:
    rows = [["Case", "cutone (µs)", "cv2 (µs)", "Speed-up"], ["---", "---:", "---:", "---:"]]
    for case in cases_of(results, "cutone-cpu", "cv2"):
        ours, theirs = (results.get(Key(case, "photo", name)) for name in ("cutone-cpu", "cv2"))
        rows.append([f"`{case}`", format_time(ours), format_time(theirs), format_speed_up(ours, theirs)])
    return markdown_table(rows)


def python_table(loop: Results, host: Results) -> str:
    rows = [["Case", "Call", "In a loop (µs)", "Host time (µs)"], ["---", "---", "---:", "---:"]]
    for case in sorted({key.case for key in loop}):
        for us, key in sorted((us, key) for key, us in loop.items() if key.case == case):
            rows.append([f"`{case}`", key.implementation, format_time(us), format_time(host.get(key))])
        for ending, name in [("_new", "cutone in Rust"), ("", "cutone in Rust, `_into`")]:
            if rust := host.get(Key(case + ending, "photo", "cutone")):
                rows.append([f"`{case}`", name, ABSENT, format_time(rust)])
    return markdown_table(rows)


def replace_section(page: str, name: str, content: str) -> str:
    opening, closing = f"<!-- {name} -->", f"<!-- /{name} -->"
    if opening not in page or closing not in page:
        raise ValueError(f"the page needs the markers {opening} and {closing}")
    return f"{page[: page.index(opening)]}{opening}\n\n{content}\n\n{page[page.index(closing) :]}"


def draw_chart(path: Path, results: Results) -> None:
    bars = [
        (peer.us / ours, case, f"{format_time(ours)} µs; {peer.name} {format_time(peer.us)}")
        for case in cases_of(results, "cutone")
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

    records = read_records(args.files)
    write_records(args.results, records)
    queued, lone, waited = (figure_of(records, name) for name in ("us", "lone_us", "waited_us"))
    tables = {
        "gpu-table": gpu_table(queued),
        "lone-table": lone_table(lone, waited),
        "transfer-table": transfer_table(queued),
        "python-table": python_table(figure_of(records, "loop_us"), figure_of(records, "host_us")),
        "cpu-table": cpu_table(queued),
    }
    page = args.page.read_text(encoding="utf-8")
    for name, table in tables.items():
        page = replace_section(page, name, table)
    args.page.write_text(page, encoding="utf-8")
    draw_chart(args.chart, queued)


if __name__ == "__main__":
    main()
