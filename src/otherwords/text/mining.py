"""Negatives for a corpus that has only paraphrases, found by the words that texts share.

Overlap is Jaccard's, over lower-cased words. Each negative stands in for one paraphrase and comes
as close to its overlap as it safely can, so that overlap says as little as it can of the label.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from otherwords.text.distance import is_near_copy, words

# One story spans components, so a component is passed over if any of its texts is this close to
# the source: by overlap, or by the cosine between its words' idf and the source's story's.
MAX_OVERLAP = 0.5
SAME_STORY = 0.3

# The search for a source's candidates is as wide as its demand.
_LEAST_CANDIDATES = 80
_CANDIDATES_A_NEGATIVE = 10
_POSTINGS_A_CANDIDATE = 30  # read from the source's rarest word on

# A near-copy has most of the shorter text's words, but for those of a contraction.
_COPY_SHARE = 0.8
_CONTRACTION_WORDS = 2

Indexes = NDArray[np.intp]


def mined_negatives(
    pairs: Sequence[tuple[str, str]], count: int, seed: int
) -> list[tuple[str, str]]:
    """Up to `count` distinct pairs of a source and a target that no paraphrases link to it.

    There are fewer if the corpus has too few such texts that share a word with a source.
    """
    if not pairs or count <= 0:
        return []
    corpus, rng = _Corpus(pairs), random.Random(seed)
    rounds, rest = divmod(count, len(pairs))
    overlaps: dict[int, list[float]] = defaultdict(list)
    for source, target in corpus.pairs * rounds + rng.sample(corpus.pairs, rest):
        first, second = corpus.word_sets[source], corpus.word_sets[target]
        overlaps[source].append(len(first & second) / max(len(first | second), 1))
    negatives = [
        (corpus.texts[source], corpus.texts[other])
        for source, wanted in overlaps.items()
        for other in corpus.negatives(source, wanted)
    ]
    rng.shuffle(negatives)
    return negatives


class _Corpus:
    """Texts with the same words in the same order are one text."""

    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self.texts: list[str] = []
        self.word_sets: list[frozenset[int]] = []
        vocabulary: dict[str, int] = {}
        by_words: dict[tuple[int, ...], int] = {}
        index_of = {}
        for text in dict.fromkeys(text for pair in pairs for text in pair):
            key = tuple([vocabulary.setdefault(word, len(vocabulary)) for word in words(text)])
            index_of[text] = by_words.setdefault(key, len(by_words))
            if len(by_words) > len(self.texts):
                self.texts.append(text)
                self.word_sets.append(frozenset(key))
        self.pairs = [(index_of[source], index_of[target]) for source, target in pairs]

        self._linked: list[list[int]] = [[] for _ in self.texts]
        for source, target in self.pairs:
            self._linked[source].append(target)
            self._linked[target].append(source)
        self._component = _components(self._linked)

        # Every text's words end to end: text i has _words[_starts[i] :][: _sizes[i]].
        self._sizes = np.array([len(found) for found in self.word_sets])
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._words = np.array([w for found in self.word_sets for w in found], np.intp)
        self._slack = _CONTRACTION_WORDS * np.array(["'" in t or "’" in t for t in self.texts])
        owners = np.repeat(np.arange(len(self.texts)), self._sizes)
        self._idf = np.log((1 + len(self.texts)) / np.bincount(self._words))
        self._norms = np.bincount(owners, self._idf[self._words] ** 2, len(self.texts)) ** 0.5

        # Only targets are offered: they differ in style from sources, which would be a clue.
        is_offered = np.isin(owners, [target for _, target in self.pairs])
        offered = self._words[is_offered]
        ends = np.cumsum(np.bincount(offered, minlength=len(vocabulary)))
        self._postings = np.split(owners[is_offered][np.argsort(offered, kind="stable")], ends)

    def negatives(self, source: int, wanted: Sequence[float]) -> Iterator[int]:
        """A distinct text for each wanted overlap, while there are any."""
        family = np.array([source, *self._linked[source]])
        width = _LEAST_CANDIDATES + _CANDIDATES_A_NEGATIVE * len(wanted)
        others, overlaps = self._candidates(family, width)
        is_copy = self._copy_test(family)
        for overlap in sorted(wanted, reverse=True):
            while len(others) and overlaps[best := np.abs(overlaps - overlap).argmin()] < np.inf:
                overlaps[best] = np.inf
                if not is_copy(other := int(others[best])):
                    yield other
                    break

    def _candidates(self, family: Indexes, width: int) -> tuple[Indexes, NDArray[np.float64]]:
        """For a source followed by its paraphrases: texts of other stories, and their overlaps."""
        source = family[0]
        own, _ = self._words_of(family[:1])
        others = self._sharing_most(own, self._component[source], width)
        found, rows = self._words_of(others)

        def total(values: NDArray[np.generic]) -> NDArray[np.float64]:
            return np.bincount(rows, values.astype(float), len(others)).astype(float)

        shared = total(np.isin(found, own, kind="table"))
        overlaps = shared / (self._sizes[others] + len(own) - shared)
        # The story: each word's idf, times the number of the family's texts that have it.
        family_words, _ = self._words_of(family)
        uses = np.bincount(family_words, minlength=len(self._idf))
        norm = (uses[family_words] * self._idf[family_words] ** 2).sum() ** 0.5
        cosines = total(uses[found] * self._idf[found] ** 2) / (norm * self._norms[others])

        components = self._component[others]
        is_too_close = (cosines >= SAME_STORY) | (overlaps > MAX_OVERLAP)
        is_passed_over = np.zeros(len(self.texts), bool)
        is_passed_over[components[is_too_close]] = True
        is_safe = ~is_passed_over[components]
        return others[is_safe], overlaps[is_safe]

    def _words_of(self, texts: Indexes) -> tuple[Indexes, Indexes]:
        """These texts' words end to end, and for each word its text's place in `texts`."""
        sizes = self._sizes[texts]
        rows = np.repeat(np.arange(len(texts)), sizes)
        offsets = self._starts[texts] - (np.cumsum(sizes) - sizes)
        return self._words[np.arange(len(rows)) + offsets[rows]], rows

    def _sharing_most(self, own: Indexes, component: int, width: int) -> Indexes:
        """The targets of other components with the most of these words, for their length."""
        postings = sorted((self._postings[word] for word in own), key=len)
        read = np.concatenate([np.empty(0, np.intp), *postings])[: width * _POSTINGS_A_CANDIDATE]
        others, shared = np.unique(read.astype(np.int32), return_counts=True)
        is_outside = self._component[others] != component
        others, shared = others[is_outside], shared[is_outside]
        # In whole percent, as a stable sort of bytes is the fastest.
        distances = 100 - 100 * shared // (self._sizes[others] + len(own) - shared)
        nearest = np.argsort(distances.astype(np.uint8), kind="stable")[:width]
        return np.asarray(others[nearest], np.intp)

    def _copy_test(self, family: Indexes) -> Callable[[int], bool]:
        """`is_near_copy` is slow, so it is kept for the members that share enough words."""
        family_words, members = self._words_of(family)
        holders: dict[int, list[int]] = defaultdict(list)
        for word, member in zip(family_words.tolist(), members.tolist(), strict=True):
            holders[word].append(member)
        sizes, slack = self._sizes[family], self._slack[family]

        def is_copy(other: int) -> bool:
            found = [member for word in self.word_sets[other] for member in holders.get(word, ())]
            shared = np.bincount(np.array(found, np.intp), minlength=len(family))
            shorter = np.minimum(sizes, self._sizes[other])
            close = family[shared + np.maximum(slack, self._slack[other]) >= _COPY_SHARE * shorter]
            return any(is_near_copy(self.texts[other], self.texts[member]) for member in close)

        return is_copy


def _components(linked: Sequence[Sequence[int]]) -> Indexes:
    """For each text, the first text that a chain of paraphrases joins it to."""
    component = [-1] * len(linked)
    for first in range(len(linked)):
        waiting = [first]
        while waiting:
            if component[text := waiting.pop()] < 0:
                component[text] = first
                waiting += linked[text]
    return np.array(component, np.intp)
