"""On which metrics one variant leads another, and whether by more than seeds differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from otherwords.experiments.standings import Standing


@dataclass(frozen=True)
class Lead:
    size: float  # of the means over seeds
    spread: float | None  # the larger deviation over seeds, unless both have one seed

    @property
    def is_clear(self) -> bool:
        return self.spread is not None and abs(self.size) > self.spread


def leads(own: Standing, rival: Standing, metrics: Sequence[str]) -> dict[str, Lead]:
    """For those of the metrics that both have."""
    found = {}
    for name in metrics:
        if (ours := own.values(name)) and (theirs := rival.values(name)):
            spreads = [stdev(values) for values in (ours, theirs) if len(values) > 1]
            found[name] = Lead(fmean(ours) - fmean(theirs), max(spreads, default=None))
    return found
