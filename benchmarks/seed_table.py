"""Results as a Markdown table: means over seeds, and paired differences from a control."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from otherwords.experiments.cells import markdown_table, spread
from otherwords.experiments.results import Row


def seed_table(rows: Sequence[Row], metrics: Sequence[str], control: str) -> str:
    """A cell is the mean ± the sample standard deviation. Differences are taken seed by seed."""
    by_seed: dict[tuple[str, str], dict[int, dict[str, float]]] = defaultdict(dict)
    for row in rows:
        by_seed[row["data"], row["variant"]][row["seed"]] = row["metrics"]
    metrics = [name for name in metrics if any(name in row["metrics"] for row in rows)]
    header = ["Data", "Variant", "Examples"]
    header += [title for name in metrics for title in (name, f"vs {control}")]
    lines = []
    for (data, variant), own in by_seed.items():
        paired = {} if variant == control else by_seed.get((data, control), {})
        cells = [data, variant, f"{fmean(figures['examples'] for figures in own.values()):.0f}"]
        for name in metrics:
            scores = {seed: figures[name] for seed, figures in own.items() if name in figures}
            gains = [score - paired[seed][name] for seed, score in scores.items() if seed in paired]
            cells += [spread(list(scores.values())), spread(gains, signed=True)]
        lines.append(cells)
    return markdown_table(header, lines, labels=2)
