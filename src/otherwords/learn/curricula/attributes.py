"""The measures of difficulty that need no model, and the orderings that any measure gives."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike

from otherwords.errors import InputError
from otherwords.learn.data import Pair
from otherwords.learn.yardsticks import build_yardstick
from otherwords.metrics.word_vectors import Integers
from otherwords.metrics.yardstick import Floats, Yardstick, cosines
from otherwords.text.distance import change
from otherwords.text.tokens import tokenize
from otherwords.text.turns import query_of

OF_DIALOGUES = ("specificity", "repetitiveness", "relatedness", "continuity", "confidence")
OF_PARAPHRASES = ("specificity", "repetitiveness", "relatedness", "distance", "judge", "confidence")
BY_MODELS = ("judge", "confidence")
BY_VECTORS = ("relatedness", "continuity")
EASY_IF_HIGH = (*BY_VECTORS, *BY_MODELS)


def attributes_of(pairs: Sequence[Pair], are_replies: bool) -> tuple[str, ...]:
    """Those that the data has. Continuity needs the turn after a response."""
    if not are_replies:
        return OF_PARAPHRASES
    goes_on = any(pair.following for pair in pairs)
    return tuple(name for name in OF_DIALOGUES if goes_on or name != "continuity")


def score_pairs(
    pairs: Sequence[tuple[str, str] | tuple[str, str, str | None] | Pair],
    names: Iterable[str] | None = None,
    yardstick: Yardstick | None = None,
) -> dict[str, Floats]:
    """Score (source, target) or (context, response, following turn) rows, by attribute.

    By default, by all that need no model. Without a `yardstick`, vectors are fitted on the rows.
    """
    rows = [Pair(*pair) for pair in pairs]
    if not rows:
        raise InputError("There are no pairs to score. Give rows like (source, target).")
    if names is None:
        names = attributes_of(rows, any(pair.following for pair in rows))
        names = [name for name in names if name not in BY_MODELS]
    names, targets = list(names), [pair.target for pair in rows]
    tokens = list(map(tokenize, targets))
    scores: dict[str, ArrayLike] = {}
    for name in names:
        if name == "specificity":
            scores[name] = _specificity(tokens)
        elif name == "repetitiveness":
            scores[name] = [1 - len(set(own)) / len(own) if own else 0 for own in tokens]
        elif name == "distance":
            scores[name] = [change(pair.source, pair.target) for pair in rows]
        elif name in BY_VECTORS:
            yardstick = yardstick or build_yardstick(rows)
            others = [
                query_of(pair.source) if name == "relatedness" else pair.following or ""
                for pair in rows
            ]
            # In one call, since most turns are in both lists.
            vectors = np.split(yardstick.sentence_vectors([*targets, *others]), 2)
            scores[name] = np.nan_to_num(cosines(*vectors), nan=-1)
        else:
            raise InputError(f"{name!r} is no attribute that can be scored without a model.")
    return {name: np.asarray(values, np.float64) for name, values in scores.items()}


def easiest_first(
    scores: Mapping[str, ArrayLike], seed: int = 0, easy_if_high: Iterable[str] = EASY_IF_HIGH
) -> dict[str, Integers]:
    """For each attribute, the rows' indices. Ties are broken at random, and NaN comes last."""
    orderings, chance, falling = {}, np.random.default_rng(seed), set(easy_if_high)
    for name, values in scores.items():
        keys = np.asarray(values, np.float64) * (-1 if name in falling else 1)
        shuffled = chance.permutation(len(keys))
        orderings[name] = shuffled[keys[shuffled].argsort(kind="stable")]
    return orderings


def _specificity(responses: Sequence[Sequence[str]]) -> list[float]:
    """The mean over a response's tokens of (IDF - min) / (max - min)."""
    holders = Counter(word for own in responses for word in set(own))
    most, fewest = max(holders.values(), default=1), min(holders.values(), default=1)
    span = math.log(most / fewest) or 1
    rarity = {word: math.log(most / count) / span for word, count in holders.items()}
    return [fmean([rarity[word] for word in own]) if own else 1 for own in responses]
