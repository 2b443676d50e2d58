"""How good a parser's trees are, and what shape they have."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from otherwords.metrics.bootstrap import Measure, from_totals
from otherwords.text.trees import Merges, depth, spans

# For each row: its texts' trees, each beside its reference, if it has one.
Parses = Sequence[Sequence[tuple[Merges, Merges | None]]]

_LENGTH_BINS = (10, 20, 40, 80, 130, 200, 300, 400, 500, 600, 700, 800, 900, 1000)
_SIGNATURES = {
    "span_f1": "unlabelled spans of the whole corpus, without single tokens and whole texts",
    "left_branching": "wholly left-branching trees, among those of three tokens or more",
    "depth": "mean merges from the root to the deepest token; no percentage",
}


def measure_trees(rows: Parses) -> dict[str, Measure]:
    """Those of the measures that these rows allow. Binary trees have precision = recall = F1."""
    counts: dict[str, list[tuple[int, int]]] = {name: [] for name in _SIGNATURES}
    for row in rows:
        known = [(spans(own), spans(other)) for own, other in row if other is not None]
        shaped = [own for own, _ in row if len(own) > 1]
        shared = sum(len(own & other) for own, other in known)
        counts["span_f1"].append((100 * shared, sum(len(own) for own, _ in known)))
        counts["left_branching"].append((100 * sum(not any(own) for own in shaped), len(shaped)))
        counts["depth"].append((sum(depth(own) for own, _ in row), len(row)))
    return {
        name: from_totals(counts[name], _ratio, signature)
        for name, signature in _SIGNATURES.items()
        if any(whole for _, whole in counts[name])
    }


def accuracy_by(groups: Iterable[str], right: Iterable[bool]) -> dict[str, float]:
    """In percent, in the order in which the groups first come."""
    members = defaultdict(list)
    for group, is_right in zip(groups, right, strict=True):
        members[group].append(is_right)
    return {f"accuracy_{group}": 100 * fmean(own) for group, own in members.items()}


def accuracy_by_length(lengths: Iterable[int], right: Iterable[bool]) -> dict[str, float]:
    rows = sorted(zip(lengths, right, strict=True))
    return accuracy_by((_bin_of(length) for length, _ in rows), (own for _, own in rows))


def _bin_of(length: int) -> str:
    low = 1 + max((edge for edge in _LENGTH_BINS if edge < length), default=0)
    return f"{low}_to_{next((edge for edge in _LENGTH_BINS if edge >= length), 'any')}"


def _ratio(totals: list[float]) -> float:
    return totals[0] / totals[1] if totals[1] else float("nan")
