"""ROUGE, by rouge-score: F1 over unstemmed, lower-cased words."""

from collections.abc import Sequence
from importlib.metadata import version

from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenizers import DefaultTokenizer

from otherwords.metrics.bootstrap import Measure, mean_percent

KINDS = ("rouge1", "rouge2", "rougeL")

# Left to pick its tokenizer, the library logs that, which adds a handler to the root logger.
_SCORERS = {kind: RougeScorer([kind], tokenizer=DefaultTokenizer()) for kind in KINDS}


def rouge(kind: str, output: str, reference: str) -> float:
    """F1, from 0 to 1. `kind` is one of KINDS."""
    return float(_SCORERS[kind].score(reference, output)[kind].fmeasure)


def measure_rouge(
    kind: str, outputs: Sequence[str], references: Sequence[Sequence[str]]
) -> Measure:
    """The mean over outputs, each against the reference that suits it best."""
    best = [
        max(rouge(kind, output, reference) for reference in own)
        for output, own in zip(outputs, references, strict=True)
    ]
    settings = f"{kind}|f1|refs:best|case:lc|stem:no|version:{version('rouge-score')}"
    return mean_percent(best, f"rouge-score|{settings}")
