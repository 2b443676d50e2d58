"""The 13 metrics of a dialogue model's replies. All are in percent, but Ent, which is in bits."""

import math
import re
import string
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from otherwords.metrics.bootstrap import Counts, Measure, from_totals, mean_percent
from otherwords.metrics.word_vectors import Vectors, unit_rows
from otherwords.metrics.yardstick import ORDERS, SIF_WEIGHT, Floats, Yardstick, cosines
from otherwords.text.tokens import tokenize
from otherwords.text.turns import query_of

RATIOS = ("bleu", "dist1", "dist2", "dist3", "intra1", "intra2", "intra3")
COSINES = ("avg", "ext", "gre", "coh")
THIRTEEN = (*RATIOS, *COSINES, "ent1", "ent2")

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}’]")
_ARTICLES = ("a", "an", "the")
_NO_MATCH = 1e-12


def measure_replies(
    contexts: Sequence[str], outputs: Sequence[str], references: Sequence[str], against: Yardstick
) -> dict[str, Measure]:
    bleu = list(map(reply_bleu, outputs, references))
    measures = {"bleu": mean_percent(bleu, "sentence BLEU-4|no articles or punctuation")}
    tokens = list(map(tokenize, outputs))
    grams = {order: [_ngrams(words, order) for words in tokens] for order in ORDERS}
    measures |= {f"dist{order}": _distinct(own) for order, own in grams.items()}
    for order, own in grams.items():
        shares = [len(set(row)) / len(row) if row else 1 for row in own]
        measures[f"intra{order}"] = mean_percent(shares, "distinct n-grams within a reply")
    measures |= _by_vectors(contexts, outputs, references, against)
    for order in (1, 2):
        rows = [[bits, 1] for bits in against.surprisals(outputs, order)]
        signature = f"bits|corpus:{against.corpus_name}"
        measures[f"ent{order}"] = from_totals(rows, lambda t: t[0] / t[1], signature)
    return measures


def scaled_sum(figures: Mapping[str, float], against: Yardstick) -> float:
    """S: the 13 metrics, each scaled to run from 0 to 1."""
    ratios = sum(figures[name] / 100 for name in RATIOS)
    angles = sum((1 + figures[name] / 100) / 2 for name in COSINES)
    bits = sum(figures[f"ent{n}"] / math.log2(max(against.total(n), 2)) for n in (1, 2))
    return ratios + angles + bits


def reply_bleu(output: str, reference: str) -> float:
    """From 0 to 1. An order without a match counts as 1e-12 matches, so most replies score ~0."""
    written, wanted = (
        [word for word in _PUNCTUATION.sub(" ", text.lower()).split() if word not in _ARTICLES]
        for text in (output, reference)
    )
    if not set(written) & set(wanted):
        return 0.0
    product = 1.0
    for order in range(1, 5):
        own = Counter(_ngrams(written, order))
        matches = (own & Counter(_ngrams(wanted, order))).total()
        product *= (matches or _NO_MATCH) / max(own.total(), 1)
    return float(min(1, math.exp(1 - len(wanted) / len(written))) * product**0.25)


def _ngrams(words: Sequence[str], order: int) -> list[tuple[str, ...]]:
    return list(zip(*(words[start:] for start in range(order)), strict=False))


def _distinct(rows: Sequence[Sequence[tuple[str, ...]]]) -> Measure:
    def figure(counts: Counts) -> float:
        pooled = [gram for row, count in zip(rows, counts, strict=True) for gram in [*row] * count]
        return 100 * len(set(pooled)) / max(len(pooled), 1)

    # A resample repeats replies, so every one would score below the figure itself.
    return Measure(figure, len(rows), f"pooled over replies:{len(rows)}", has_interval=False)


def _by_vectors(
    contexts: Sequence[str], outputs: Sequence[str], references: Sequence[str], against: Yardstick
) -> dict[str, Measure]:
    queries = list(map(query_of, contexts))
    written, wanted, asked = map(against.sentence_vectors, (outputs, references, queries))
    words = [list(map(against.word_vectors, texts)) for texts in (outputs, references)]
    extrema = [np.stack(list(map(_extrema, own))) for own in words]
    signature = f"vectors:{against.vectors_name}|corpus:{against.corpus_name}"
    weighted = f"{signature}|a:{SIF_WEIGHT}"
    return {
        "avg": _mean_cosine(cosines(written, wanted), wanted, weighted),
        "ext": _mean_cosine(cosines(extrema[0], extrema[1]), wanted, signature),
        "gre": mean_percent(list(map(_greedy, *words)), signature),
        "coh": _mean_cosine(cosines(written, asked), asked, weighted),
    }


def _mean_cosine(values: Floats, others: Vectors, signature: str) -> Measure:
    """A reply with no vector scores 0, unless the other text has none and the row is left out."""
    rows = np.stack([np.nan_to_num(values), others.any(axis=1)], axis=1)
    return from_totals(rows, lambda totals: 100 * totals[0] / max(totals[1], 1), signature)


def _extrema(vectors: Vectors) -> Vectors:
    highest, lowest = vectors.max(axis=0, initial=0), vectors.min(axis=0, initial=0)
    return np.asarray(np.where(highest >= -lowest, highest, lowest))


def _greedy(first: Vectors, second: Vectors) -> float:
    if not (len(first) and len(second)):
        return 0.0
    table = unit_rows(first) @ unit_rows(second).T
    return float(table.max(axis=1).mean() + table.max(axis=0).mean()) / 2
