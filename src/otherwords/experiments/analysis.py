"""What analyzing returns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from otherwords.learn.data import Pair
from otherwords.metrics.yardstick import Floats


@dataclass(frozen=True)
class Analysis:
    pairs: Sequence[Pair]
    places: Sequence[str]  # each pair's file and line
    scores: dict[str, Floats]  # by attribute, one for each pair
    correlations: dict[tuple[str, str], float]  # Kendall's τ-b; NaN if it is undefined
    notes: list[str]

    def is_known(self, name: str) -> NDArray[np.bool_]:
        """Which pairs have this score. An undefined cosine is -1, and an unjudged pair is NaN."""
        is_known: NDArray[np.bool_] = ~np.isnan(self.scores[name]) & (self.scores[name] != -1)
        return is_known

    def correlation_rows(self) -> list[tuple[str, str, str]]:
        return [
            (*names, "undefined" if math.isnan(tau) else f"{tau:+z.3f}")
            for names, tau in self.correlations.items()
        ]
