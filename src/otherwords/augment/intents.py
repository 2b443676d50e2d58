"""Which intent an utterance sits closest to: its nearest example, by TF-IDF cosine."""

import zlib
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from otherwords.formats.datasets.interface import Example, Utterance
from otherwords.text.distance import words

# Shared equally among the intents, so that a larger file takes no more memory.
_MAX_EXAMPLES = 10_000
_MIN_PER_INTENT = 3
_MAX_WORDS = 60
_FEATURES = 1 << 20
_ROUNDING = 1e-6


class IntentIndex:
    def __init__(self, examples: Iterable[Example], intent_count: int) -> None:
        share = max(_MAX_EXAMPLES // max(intent_count, 1), _MIN_PER_INTENT)
        taken: Counter[str] = Counter()
        self._codes: dict[str, int] = {}
        rows, intents = [], []
        for example in examples:
            intent = example.intent
            if intent is not None and not example.is_addition and taken[intent] < share:
                taken[intent] += 1
                rows.append(_features(example.utterance))
                intents.append(self._codes.setdefault(intent, len(self._codes)))
        self._intents = np.array(intents, np.int32)
        features = np.concatenate([np.empty(0, np.int32), *rows])
        frequency = np.bincount(features, minlength=_FEATURES).astype(np.float32)
        self._idf = np.log((1 + len(rows)) / (1 + frequency)) + 1
        # An inverted index: every (feature, example, weight), in the order of the features.
        order = np.argsort(features, kind="stable")
        self._features = features[order]
        self._owners = np.repeat(np.arange(len(rows), dtype=np.int32), list(map(len, rows)))[order]
        self._weights = np.concatenate([np.empty(0, np.float32), *map(self._unit, rows)])[order]

    def has_strayed(self, source: Example, new: Utterance) -> bool:
        """Whether another intent has an example nearer to `new` than any of the source's has."""
        if source.intent is None or len(self._codes) < 2:
            return False
        features = _features(new)
        weights = self._unit(features)
        cosines = np.zeros(len(self._intents), np.float32)
        starts, ends = (np.searchsorted(self._features, features + step) for step in (0, 1))
        for start, end, weight in zip(starts, ends, weights, strict=True):
            cosines[self._owners[start:end]] += weight * self._weights[start:end]
        is_own = self._intents == self._codes[source.intent]
        of_source = _features(source.utterance)  # which a large intent's share may not hold
        _, here, there = np.intersect1d(features, of_source, return_indices=True)
        own = max(cosines[is_own].max(), weights[here] @ self._unit(of_source)[there])
        return bool(cosines[~is_own].max() > own + _ROUNDING)

    def _unit(self, features: NDArray[np.int32]) -> NDArray[np.float32]:
        weights: NDArray[np.float32] = self._idf[features]
        return weights / np.float32(np.linalg.norm(weights) or 1)


def _features(utterance: Utterance) -> NDArray[np.int32]:
    """Hashed words, pairs of words, and stems. A slot counts as its entity, whatever its words."""
    tokens: list[str] = []
    cursor = 0
    for slot in sorted(utterance.slots, key=lambda slot: slot.start):
        tokens += [*words(utterance.text[cursor : slot.start]), f"@{slot.entity}"]
        cursor = max(cursor, slot.end)
    tokens = [*tokens, *words(utterance.text[cursor:])][:_MAX_WORDS]
    stems = [f"{token[:4]}-" for token in tokens if not token.startswith("@")]
    terms = [*tokens, *stems, *map(" ".join, pairwise(tokens))]
    hashes = {zlib.crc32(term.encode()) % _FEATURES for term in terms}
    return np.array(sorted(hashes), np.int32)
