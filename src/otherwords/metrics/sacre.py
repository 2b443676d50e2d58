"""What sacreBLEU's metrics share."""

from collections.abc import Sequence
from typing import Any

_VARIES = -1


def signature(metric: Any, references: Sequence[Sequence[str]]) -> str:
    """The signature that `metric` would have after scoring the whole corpus in one call."""
    counts = set(map(len, references))
    metric.num_refs = counts.pop() if len(counts) == 1 else _VARIES
    return f"sacrebleu|{metric.get_signature()}"
