"""What evaluating returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from otherwords.metrics.bootstrap import METHOD, Measure

FORMAT = 1

# (sources, outputs, references) -> the measures by name, and notes
MetricSet = Callable[
    [Sequence[str], Sequence[str], Sequence[Sequence[str]]], tuple[dict[str, Measure], list[str]]
]


@dataclass(frozen=True)
class Evaluation:
    """Figures are in percent. `count` is the rows scored or, for a judge, the pairs."""

    metrics: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    signatures: dict[str, str]
    baseline: dict[str, float]
    count: int
    notes: list[str]
    baseline_name: str = "copy"
    diagnostics: dict[str, float] = field(default_factory=dict)  # of the model, not its outputs
    samples: list[tuple[str, str]] = field(default_factory=list)  # a few queries and replies

    @classmethod
    def from_measures(
        cls,
        measures: Mapping[str, Measure],
        baseline: Mapping[str, Measure],
        baseline_name: str,
        sources: Sequence[str],
        notes: list[str],
    ) -> "Evaluation":
        return cls(
            metrics={name: measure.value() for name, measure in measures.items()},
            intervals={name: m.interval(sources) for name, m in measures.items() if m.has_interval},
            signatures={name: measure.signature for name, measure in measures.items()},
            baseline={name: measure.value() for name, measure in baseline.items()},
            count=len(sources),
            notes=notes,
            baseline_name=baseline_name,
        )

    def to_dict(self) -> dict[str, Any]:
        """The evaluation as `--json` prints it."""
        intervals = {name: list(interval) for name, interval in self.intervals.items()}
        lists = {"intervals": intervals, "samples": list(map(list, self.samples))}
        return {"format": FORMAT, **asdict(self), **lists, "interval_method": METHOD}
