"""A figure over a corpus, and how much it would vary with other sources."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 1000
SEED = 0
METHOD = f"95% percentile bootstrap over sources|resamples:{RESAMPLES}|seed:{SEED}"

Counts = NDArray[np.int64]


@dataclass(frozen=True)
class Measure:
    """`figure(counts)` is the score of a corpus that holds row i `counts[i]` times."""

    figure: Callable[[Counts], float]
    rows: int
    signature: str
    has_interval: bool = True

    def value(self) -> float:
        return self.figure(np.ones(self.rows, dtype=np.int64))

    def interval(self, sources: Sequence[str]) -> tuple[float, float]:
        """`sources` has each row's source. A resample whose figure is NaN is passed over."""
        # Rows with one source are not independent, so they are drawn together.
        numbers: dict[str, int] = {}
        owners = np.array([numbers.setdefault(source, len(numbers)) for source in sources])
        generator, size = np.random.default_rng(SEED), len(numbers)
        draws = (generator.integers(size, size=size) for _ in range(RESAMPLES))
        figures = [self.figure(np.bincount(draw, minlength=size)[owners]) for draw in draws]
        low, high = np.nanpercentile(figures, [2.5, 97.5])
        return float(low), float(high)


def from_totals(
    statistics: ArrayLike, figure: Callable[[list[float]], float], signature: str
) -> Measure:
    """A figure of the column totals of `statistics`, which is (rows, columns)."""
    table = np.asarray(statistics, dtype=np.float64)
    return Measure(lambda counts: figure((counts @ table).tolist()), len(table), signature)


def mean_percent(shares: ArrayLike, signature: str) -> Measure:
    """The mean of one share, from 0 to 1, for each row."""
    column = np.asarray(shares, dtype=np.float64)
    return Measure(
        lambda counts: float(100 * (counts @ column) / counts.sum()), len(column), signature
    )
