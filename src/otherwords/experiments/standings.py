"""Where each variant of a study stands: its scored runs, or why it has none."""

from dataclasses import dataclass, field
from itertools import groupby

from otherwords.errors import OtherwordsError
from otherwords.experiments.ledger import Ledger
from otherwords.experiments.plan import Run
from otherwords.experiments.results import DECIMALS, Row, row
from otherwords.learn.metrics_log import read_log

JUDGE_METRICS = ("accuracy", "auc")

Log = list[dict[str, float]]


@dataclass
class Standing:
    """One variant on one data set."""

    data: str
    variant: str
    is_judge: bool = False
    leaks: bool = False
    rows: list[Row] = field(default_factory=list)
    signatures: dict[str, str] = field(default_factory=dict)
    lacking: dict[int, str] = field(default_factory=dict)  # seed -> why it has no row
    logs: list[Log] = field(default_factory=list)
    samples: tuple[tuple[str, str], ...] = ()  # the first scored seed's queries and replies

    @property
    def label(self) -> str:
        return f"{self.variant} (LEAKED)" if self.leaks else self.variant

    def values(self, metric: str) -> list[float]:
        return [entry["metrics"][metric] for entry in self.rows if metric in entry["metrics"]]

    def interval(self, metric: str) -> list[float] | None:
        """The bootstrap's, which stands in for the spread where there is one seed."""
        return self.rows[0]["intervals"].get(metric) if len(self.rows) == 1 else None


def standings(ledger: Ledger) -> list[Standing]:
    """Of the whole study, whichever part of it this process runs."""
    found = []
    for names, runs in groupby(ledger.plan.known_runs(), lambda run: (run.data, run.variant)):
        standing = Standing(*names)
        for run in runs:
            try:
                lack = _add(standing, run, ledger)
            except OtherwordsError:  # a run outside the chosen ones must not stop them
                lack = "cannot be read"
            if lack:
                standing.lacking[run.seed] = lack
        found.append(standing)
    return found


def _add(standing: Standing, run: Run, ledger: Ledger) -> str | None:
    """Add what the run has. If that is not a score, say why."""
    if not run.folder.exists():
        return "not yet run"
    if ledger.change(run):
        return "out of date"
    standing.is_judge, standing.leaks = run.has_judges_table, run.leaks
    if log := read_log(run.folder):
        standing.logs.append(log)
    if not ledger.is_trained(run):
        return "in training"
    scored, trained = ledger.score(run), ledger.training(run)
    if scored is None:
        return "not yet scored"
    details = {
        "intervals": {
            name: [round(end, DECIMALS) for end in ends] for name, ends in scored.intervals.items()
        },
        "count": scored.count,
        "beams": scored.conditions["beams"],
        "steps": trained.steps if trained else 0,
        "training_seconds": trained.seconds if trained else 0,
    }
    if run.leaks:
        details["leaked"] = True
    standing.rows.append(row(run.data, run.variant, run.seed, scored.metrics) | details)
    standing.signatures |= scored.signatures
    standing.samples = standing.samples or scored.samples
    return None
