"""What texts are measured against: a training corpus's n-gram counts, and its words' vectors."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from otherwords.metrics.word_vectors import FITTED, Integers, Vectors, fitted_vectors
from otherwords.text.tokens import tokenize

Floats = NDArray[np.float64]
# Takes words, and gives a vector for each, 0 if it has none, and the vectors' name.
VectorSource = Callable[[Sequence[str]], tuple[Vectors, str]]

ORDERS = (1, 2, 3)
SIF_WEIGHT = 0.001  # a

_UNSEEN = -1


@dataclass(frozen=True, eq=False)
class Yardstick:
    words: Sequence[str]
    keys: Sequence[Integers]  # for each order, its n-grams as numbers in base len(words), sorted
    counts: Sequence[Integers]  # beside the keys
    texts: int
    vectors: Vectors  # [words, dimensions], 0 for a word without one
    vectors_name: str

    @classmethod
    def of(cls, texts: Iterable[str], source: VectorSource | None = None) -> Self:
        """Without a `source`, the vectors are fitted on the texts."""
        repeats = Counter(texts)
        tokens = list(map(tokenize, repeats))
        words = sorted(set(chain.from_iterable(tokens)))
        ids, owners = _flat(tokens, {word: index for index, word in enumerate(words)})
        weights = np.array(list(repeats.values()))
        keys, counts = [], []
        for order in ORDERS:
            grams, own = _ngrams(ids, owners, order, len(words))
            distinct, places = np.unique(grams, return_inverse=True)
            keys.append(distinct)
            counts.append(np.bincount(places, weights[own]).astype(np.int64))
        vectors = source(words) if source else (fitted_vectors(ids, owners, len(words)), FITTED)
        return cls(words, keys, counts, repeats.total(), *vectors)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    @cached_property
    def shares(self) -> Floats:
        """p(w)"""
        return np.asarray(self.counts[0] / self.total(1))

    @cached_property
    def corpus_name(self) -> str:
        """Equal for equal training data, so that a signature tells what can be compared."""
        content = " ".join(self.words).encode() + self.counts[0].tobytes()
        return hashlib.sha256(content).hexdigest()[:8]

    def total(self, order: int) -> int:
        return int(self.counts[order - 1].sum())

    def word_vectors(self, text: str) -> Vectors:
        """[the text's words that have a vector, dimensions]"""
        found = self.vectors[[self.ids[word] for word in tokenize(text) if word in self.ids]]
        return found[found.any(axis=1)]

    def sentence_vectors(self, texts: Sequence[str]) -> Vectors:
        """[texts, dimensions]: sif(s) = (1 / |s|) Σ a / (a + p(w)) e(w)"""
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        ids, owners = _flat(list(map(tokenize, rows)), self.ids)
        is_kept = (ids != _UNSEEN) & np.asarray(self.vectors.any(axis=1))[ids]
        ids, owners = ids[is_kept], owners[is_kept]
        weights = SIF_WEIGHT / (SIF_WEIGHT + self.shares[ids]) / np.bincount(owners)[owners]
        shape = len(rows), len(self.words)
        mixing = sparse.csr_array((weights.astype(np.float32), (owners, ids)), shape)
        return np.asarray((mixing @ self.vectors)[[rows[text] for text in texts]])

    def surprisals(self, texts: Sequence[str], order: int) -> Floats:
        """For each text, the mean of -log2 P(g) over its n-grams. An unseen one adds 0."""
        flat = _flat(list(map(tokenize, texts)), self.ids)
        grams, owners = _ngrams(*flat, order, len(self.words))
        keys, counts = self.keys[order - 1], self.counts[order - 1]
        places = keys.searchsorted(grams)
        is_seen = keys.searchsorted(grams, side="right") > places
        bits = -np.log2(counts[places[is_seen]] / max(self.total(order), 1))
        sums = np.bincount(owners[is_seen], bits, len(texts))
        return np.asarray(sums / np.bincount(owners, minlength=len(texts)).clip(min=1))


def cosines(first: Vectors, second: Vectors) -> Floats:
    """Row by row. NaN where either has no length."""
    lengths = np.linalg.norm(first, axis=1).astype(float) * np.linalg.norm(second, axis=1)
    dots = np.einsum("ij,ij->i", first, second)
    return np.asarray((dots / np.where(lengths > 0, lengths, np.nan)).clip(-1, 1))


def _flat(texts: Sequence[Sequence[str]], known: dict[str, int]) -> tuple[Integers, Integers]:
    """Every token's id, and the number of its text."""
    ids = np.array([known.get(word, _UNSEEN) for text in texts for word in text], np.int64)
    return ids, np.repeat(np.arange(len(texts)), [len(text) for text in texts])


def _ngrams(ids: Integers, owners: Integers, order: int, base: int) -> tuple[Integers, Integers]:
    """Each n-gram's key, and the number of its text. None crosses from one text to the next."""
    count = max(len(ids) - order + 1, 0)
    columns = np.stack([ids[start : start + count] for start in range(order)])
    keys = np.where((columns == _UNSEEN).any(axis=0), _UNSEEN, base ** np.arange(order) @ columns)
    is_whole = owners[:count] == owners[order - 1 : order - 1 + count]
    return keys[is_whole], owners[:count][is_whole]
