"""CLAHE's own range of an array that is seen a chunk at a time."""

from dataclasses import dataclass

import numpy as np

from ._measures import tone_range
from ._types import Array

# The percentiles 0.01 and 99.99 each leave out one sample in so many.
SAMPLES_PER_OUTLIER = 10_000


@dataclass(frozen=True, eq=False)
class Tails:
    """The lowest and the highest finite `values` of some chunks with their `counts`, which is all that the range needs.

    There are up to `length` at each end. The innermost of the high ones is also counted for those in between.
    """

    values: Array
    counts: Array
    length: int

    @classmethod
    def of(cls, chunk: Array, whole_size: int) -> "Tails":
        samples = chunk.compressed() if isinstance(chunk, np.ma.MaskedArray) else chunk
        values, counts = np.unique(samples[np.isfinite(samples)], return_counts=True)
        if hasattr(values, "get"):
            values, counts = values.get(), counts.get()  # type: ignore[attr-defined]
        # An extreme, the samples beyond a percentile, that percentile, and the value that stands for the middle
        return cls.trimmed(values, counts, int(whole_size) // SAMPLES_PER_OUTLIER + 3)

    @classmethod
    def trimmed(cls, values: Array, counts: Array, length: int) -> "Tails":
        if len(values) > 2 * length:
            middle = counts[length:-length].sum()
            values, counts = (np.concatenate([each[:length], each[-length:]]) for each in (values, counts))
            counts[length] += middle
        return cls(values, counts, length)

    def __add__(self, other: "Tails") -> "Tails":
        values, places = np.unique(np.concatenate([self.values, other.values]), return_inverse=True)
        counts = np.zeros(len(values), np.int64)
        np.add.at(counts, places, np.concatenate([self.counts, other.counts]))
        return self.trimmed(values, counts, self.length)

    def own_range(self) -> list[float]:
        # With nothing to count, the range is that of a constant.
        values = self.values if len(self.values) else np.zeros(1, self.values.dtype)
        if len(values) > 2:
            exact, totals = values.astype(np.float64), np.cumsum(self.counts[1:-1])
            outliers = totals[-1] // SAMPLES_PER_OUTLIER
            ranks = [outliers + (totals[-1] % SAMPLES_PER_OUTLIER > 0), totals[-1] - outliers]
            low, high = exact[1:-1][np.searchsorted(totals, ranks)].tolist()
            if (width := high - low) > 0:
                values = values[(exact >= low - width) & (exact <= high + width)]
        ends: list[float] = tone_range(values[None]).tolist()
        return ends
