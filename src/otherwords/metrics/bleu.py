"""BLEU and iBLEU, by sacreBLEU, in percent and ignoring case."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from sacrebleu.metrics import BLEU

from otherwords.metrics import sacre
from otherwords.metrics.bootstrap import Measure, from_totals

IBLEU_ALPHA = 0.8


def corpus_bleu(outputs: Sequence[str], references: Sequence[Sequence[str]], order: int) -> float:
    """BLEU up to n-grams of `order`. `references[i]` belongs to `outputs[i]`."""
    return measure_bleu(outputs, references, order).value() if outputs else 0.0


def sentence_bleu(output: str, reference: str) -> float:
    """Smoothed BLEU-4. An output of under four words is scored on the n-grams that it has."""
    return float(_sentence_scorer(4).sentence_score(output, [reference]).score)


def measure_bleu(
    outputs: Sequence[str], references: Sequence[Sequence[str]], order: int
) -> Measure:
    scorer, whole = _sentence_scorer(order), BLEU(lowercase=True, max_ngram_order=order)
    scores = (scorer.sentence_score(*row) for row in zip(outputs, references, strict=True))
    statistics = [[s.sys_len, s.ref_len, *s.counts, *s.totals] for s in scores]

    def figure(totals: list[float]) -> float:
        length, reference_length, *ngrams = map(int, totals)
        score = whole.compute_bleu(
            ngrams[:order],
            ngrams[order:],
            length,
            reference_length,
            whole.smooth_method,
            max_ngram_order=order,
        )
        return float(score.score)

    return from_totals(statistics, figure, f"{sacre.signature(whole, references)}|order:{order}")


def measure_ibleu(bleu4: Measure, self_bleu: Measure) -> Measure:
    """Likeness to the references, less likeness to the sources."""
    alpha = IBLEU_ALPHA
    return Measure(
        lambda counts: alpha * bleu4.figure(counts) - (1 - alpha) * self_bleu.figure(counts),
        bleu4.rows,
        f"alpha*bleu4 - (1-alpha)*self_bleu|alpha:{alpha}",
    )


@cache
def _sentence_scorer(order: int) -> Any:
    return BLEU(lowercase=True, max_ngram_order=order, effective_order=True)
