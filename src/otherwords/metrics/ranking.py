"""How well scores separate good from bad."""

from collections.abc import Sequence

import numpy as np


def auc(scores: Sequence[float], labels: Sequence[bool]) -> float:
    """The chance that a random positive outscores a random negative; ties count half."""
    values, positive = np.asarray(scores), np.asarray(labels, dtype=bool)
    negatives = np.sort(values[~positive])
    below = np.searchsorted(negatives, values[positive], side="left")
    not_above = np.searchsorted(negatives, values[positive], side="right")
    return float((below + not_above).mean() / (2 * len(negatives)))
