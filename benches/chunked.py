"""Times cutone on a Zarr scene of four times the memory of a local Dask cluster, and prints tables in Markdown."""

import argparse
import math
import os
import resource
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import dask.array
import numpy as np
from distributed import Client, LocalCluster

import cutone

Array = Any

MEGABYTE = 10**6
SCENE_PER_MEMORY = 4
GRID = 8
PERCENTS = [0.1, 2, 50, 98, 99.9]
# Nothing may go to disk, so that a run which finishes has kept within the limit.
NO_SPILLING = {f"distributed.worker.memory.{name}": False for name in ("target", "spill", "pause")}


def made_up_chunk(side: int, block_info: Any) -> Array:  # noqa: ANN401
    """Ripples and noise on a slope, in 16 bits."""
    (top, bottom), (left, right) = block_info[None]["array-location"]
    rows, columns = np.arange(top, bottom, dtype="float32")[:, None], np.arange(left, right, dtype="float32")
    noise = np.random.default_rng([top, left]).integers(0, 200, (bottom - top, right - left), "uint16")
    slope, ripples = 20_000 / side * (rows + columns), 300 * np.sin(rows / 23) * np.cos(columns / 31)
    return (1000 + slope + ripples).astype("uint16") + noise


def noted(chunk: Array, log: Path) -> Array:
    with log.open("ab") as file:
        file.write(b"+")
    return chunk


def timed(function: Callable[[], Array]) -> tuple[Array, float]:
    start = time.perf_counter()
    return function(), time.perf_counter() - start


def print_table(heads: list[str], rows: Iterable[list[str]]) -> None:
    print()
    for row in (heads, ["---"] * len(heads)):
        print(f"| {' | '.join(row)} |")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def operations(scene: Array, log: Path, device: str | None) -> Iterable[list[str]]:
    """Each result is reduced to its maximum, so the times include no writing."""
    counted = scene.map_blocks(noted, log, meta=scene)
    derived = counted[5:, 7:].rechunk(scene.chunksize[0] * 3 // 4, method="tasks")
    clahe = partial(cutone.clahe_continuous, grid=(GRID, GRID), dtype="uint8")
    cases: dict[str, tuple[Callable[..., Array], Array]] = {
        "`clahe`": (partial(cutone.clahe, clip_limit=2.0, grid=(GRID, GRID), shift=4), counted),
        "`clahe_continuous`": (clahe, counted),
        "The same, sliced and rechunked": (clahe, derived),
        "`equalize_hist`": (cutone.equalize_hist, counted),
        "`stretch`": (partial(cutone.stretch, low=2, high=98), counted),
        "`match_histogram`": (partial(cutone.match_histogram, reference=scene[:999, :999].compute()), counted),
        "`percentiles`": (partial(cutone.percentiles, percents=PERCENTS), counted),
        "The same of `float32`": (partial(cutone.percentiles, percents=PERCENTS), counted.astype("float32")),
        "`otsu_threshold`": (cutone.otsu_threshold, counted),
        "`statistics`": (cutone.statistics, counted),
        "Dask's `max`, for the cost of reading": (lambda array, device: array, counted),
    }
    for name, (function, source) in cases.items():
        log.write_bytes(b"")
        _, seconds = timed(function(source, device=device).max().compute)
        yield [name, f"{log.stat().st_size / scene.npartitions:g}", f"{seconds:.1f} s"]


def percentiles(scene: Array, device: str | None) -> Iterable[list[str]]:
    """The truth comes from NumPy's counts. Dask's percentile takes one axis, so it gets the chunks end to end."""
    chunks = [chunk.ravel() for chunk in scene.blocks.ravel()]
    counts = dask.array.bincount(dask.array.concatenate(chunks), minlength=2**16, split_every=4).compute()
    exact = np.searchsorted(np.cumsum(counts), np.ceil(np.multiply(PERCENTS, scene.size) / 100))
    for name, result in {
        "`cutone.percentiles`": cutone.percentiles(scene, PERCENTS, device=device),
        "`dask.array.percentile`": dask.array.percentile(dask.array.concatenate(chunks), PERCENTS),
    }.items():
        found, seconds = timed(result.compute)
        yield [name, f"{seconds:.1f} s", f"{np.abs(found - exact).max():.0f}"]


def scikit_clahe(image: Array, tile: int) -> Array:
    # Imported here, so that it takes no memory in the workers before their peak is noted.
    from skimage.exposure import equalize_adapthist

    return np.rint(equalize_adapthist(image, tile, 2 / 256) * 255).astype("uint8")


def clahe_errors(crop: Array, device: str | None) -> Iterable[list[str]]:
    """Each library is compared with its own result on the whole crop."""
    tile, whole = crop.shape[0] // GRID, crop.compute()
    ours = partial(cutone.clahe_continuous, grid=(GRID, GRID), dtype="uint8")
    theirs = partial(scikit_clahe, tile=tile)
    overlapped = crop.map_overlap(theirs, depth=tile, boundary="none", meta=np.empty((0, 0), "uint8"))
    for name, result, expected in [
        ("`cutone.clahe_continuous`", ours(crop, device=device), ours(whole)),
        ("`equalize_adapthist` under `map_overlap`", overlapped, theirs(whole)),
    ]:
        found, seconds = timed(result.compute)
        errors = np.abs(found.astype("int16") - expected)
        yield [name, f"{seconds:.1f} s", f"{errors.max()}", f"{errors.mean():.3g}"]


def graph_building() -> Iterable[list[str]]:
    for rows in (10, 100):
        source = dask.array.ones((rows * 512, 100 * 512), dtype="uint16", chunks=512)[5:]
        runs = [timed(partial(cutone.clahe_continuous, source)) for _ in range(3)]
        yield [f"{source.npartitions:,}", f"{len(runs[0][0].dask):,}", f"{min(each for _, each in runs):.2f} s"]


def peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def on_scene(args: argparse.Namespace, folder: Path) -> None:
    limit = args.memory * MEGABYTE
    side = args.side or math.ceil(math.sqrt(SCENE_PER_MEMORY * args.workers * limit / 2) / args.chunk) * args.chunk
    settings = {"n_workers": args.workers, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**settings, memory_limit=limit) as cluster, Client(cluster) as client:
        workers = client.run(os.getpid)
        chunks = dask.array.core.normalize_chunks(args.chunk, (side, side))
        made_up = dask.array.map_blocks(made_up_chunk, side, chunks=chunks, meta=np.empty((0, 0), "uint16"))
        made_up.to_zarr(folder / "scene.zarr", compressors=None)
        scene = dask.array.from_zarr(folder / "scene.zarr")
        print(f"{side:,} x {side:,} of uint16, {scene.nbytes / MEGABYTE:,.0f} MB in {scene.npartitions:,} chunks")
        print_table(["Operation", "Passes", "Time"], operations(scene, folder / "readings", args.device))
        peak = max(client.run(peak_memory).values())
        print(f"\nThe peak of a worker was {peak / MEGABYTE:.0f} of {args.memory} MB.")
        if client.run(os.getpid) != workers or peak > limit:
            raise SystemExit("a worker went beyond its memory limit")

    # The peers get all the memory that they want.
    with LocalCluster(**settings, memory_limit=None) as cluster, Client(cluster):
        print_table(["Percentiles", "Time", "Largest error"], percentiles(scene, args.device))
        crop = scene[: args.crop, : args.crop]
        print_table([f"CLAHE of {crop.shape}", "Time", "Largest error", "Mean error"], clahe_errors(crop, args.device))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--workers", type=int, default=2, help="processes, which share the cores")
    parser.add_argument("--memory", type=int, default=400, help="the limit of each worker, in MB")
    parser.add_argument("--side", type=int, help="of the scene, in place of the one that follows from the memory")
    parser.add_argument("--chunk", type=int, default=2048, help="the side of a chunk")
    parser.add_argument("--crop", type=int, default=6144, help="the side of the part that scikit-image gets")
    parser.add_argument("--device", help="such as cuda, to send the chunks there")
    parser.add_argument("--folder", type=Path, help="where the scene is stored during the run")
    args = parser.parse_args()

    os.environ.setdefault("RAYON_NUM_THREADS", str(max((os.cpu_count() or 1) // args.workers, 1)))
    with tempfile.TemporaryDirectory(dir=args.folder) as folder, dask.config.set(NO_SPILLING):
        on_scene(args, Path(folder))
    print_table(["Chunks", "Tasks", "Building the graph"], graph_building())


if __name__ == "__main__":
    main()
