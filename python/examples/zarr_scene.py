"""Enhances a Zarr image that need not fit in memory, through Dask. Without a source it first makes one up."""

import argparse
from pathlib import Path

import dask.array
import numpy as np
from dask.diagnostics.progress import ProgressBar

import cutone

FOLDER = Path("example-output")


def made_up_scene(side: int) -> Path:
    """Faint ripples on a steep slope, in 16 bits."""
    path, steps = FOLDER / "scene.zarr", dask.array.arange(side, chunks=2048, dtype="float32")
    rows, columns = steps[:, None], steps[None, :]
    scene = 1000 + 20_000 / side * (rows + columns) + 300 * np.sin(rows / 23) * np.cos(columns / 31)
    scene.astype("uint16").to_zarr(path, mode="w")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", type=Path, help="a Zarr array of rows and columns, and maybe channels")
    parser.add_argument("destination", nargs="?", type=Path, help="a Zarr array that does not exist yet")
    parser.add_argument("--side", type=int, default=16_384, help="of the made-up scene")
    args = parser.parse_args()

    with ProgressBar():
        scene = dask.array.from_zarr(args.source or made_up_scene(args.side))
        enhanced = cutone.dask.clahe_continuous(scene, clip_limit=3.0, grid=(16, 16), dtype="uint8")
        destination = args.destination or FOLDER / "enhanced.zarr"
        enhanced.to_zarr(destination, mode="w-" if args.destination else "w")
    print(f"{scene.shape} of {scene.dtype} in {scene.npartitions} chunks, written to {destination}")


if __name__ == "__main__":
    main()
