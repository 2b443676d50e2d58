"""Translation edit rate, by sacreBLEU, in percent and ignoring case. Lower is closer."""

from collections.abc import Sequence

from sacrebleu.metrics import TER

from otherwords.metrics import sacre
from otherwords.metrics.bootstrap import Measure, from_totals


def measure_ter(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> Measure:
    """The edits to each output's nearest reference, over its references' mean length."""
    # Normalising splits punctuation off, so that "why?" and "why ?" are the same.
    scorer = TER(normalized=True)
    scores = (scorer.sentence_score(*row) for row in zip(outputs, references, strict=True))
    statistics = [[score.num_edits, score.ref_length] for score in scores]
    return from_totals(statistics, _rate, sacre.signature(scorer, references))


def _rate(totals: list[float]) -> float:
    edits, length = totals
    return 100 * edits / length if length else 100.0 * bool(edits)
