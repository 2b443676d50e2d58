"""The set of metrics for a judge."""

import math
from collections.abc import Sequence

import numpy as np

from otherwords.metrics.bootstrap import Counts, Measure, mean_percent
from otherwords.metrics.ranking import auc

THRESHOLD = 0.5


def measure_verdicts(
    scores: Sequence[float], labels: Sequence[bool]
) -> tuple[dict[str, Measure], list[str]]:
    """The measures by name, and a note on any that cannot be taken."""
    order = np.argsort(scores)  # sorted once, which makes each resample's own sort quick
    values, positive = np.asarray(scores)[order], np.asarray(labels, dtype=bool)[order]

    def area(counts: Counts) -> float:
        drawn_values, drawn_labels = (np.repeat(a, counts[order]) for a in (values, positive))
        if drawn_labels.all() or not drawn_labels.any():
            return math.nan
        return 100 * auc(drawn_values.tolist(), drawn_labels.tolist())

    right = [(score >= THRESHOLD) == label for score, label in zip(scores, labels, strict=True)]
    measures = {"accuracy": mean_percent(right, f"paraphrase if score >= {THRESHOLD}")}
    if len(set(labels)) < 2:
        return measures, ["AUC is left out: all pairs have one label. Add pairs with the other."]
    measures["auc"] = Measure(area, len(scores), "area under the ROC curve|ties:half")
    return measures, []
