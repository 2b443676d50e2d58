"""Decomposable attention: align the words of two texts, compare each with its match, and sum."""

import math
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from otherwords.learn.evaluators.interface import Evaluator
from otherwords.learn.recipe.models import DecomposableModel, StoredDecomposableModel
from otherwords.learn.tensors import padded
from otherwords.learn.vocabulary import PAD, START, Vocabulary, by_frequency
from otherwords.learn.whole_model import save_whole
from otherwords.text.tokens import tokenize

MAX_TOKENS = 400
# Position encodings are this loud beside a word, so that like words still align across places.
_POSITION_SHARE = 0.2


class _Texts(NamedTuple):
    words: Tensor  # a: [texts, tokens, hidden]
    keys: Tensor  # F(a)
    is_word: Tensor  # [texts, tokens]


class DecomposableAttention(Evaluator):
    pairs_at_once = 256

    def __init__(self, settings: StoredDecomposableModel, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.settings, self.vocabulary = settings, vocabulary
        size, hidden, dropout = (
            len(vocabulary) + settings.buckets,
            settings.hidden,
            settings.dropout,
        )
        # A word with no vector keeps a random one, its own or its bucket's, and so matches itself.
        self.frozen = nn.Buffer(nn.functional.normalize(torch.randn(size, settings.vector_width)))
        self.learned = nn.Parameter(
            torch.randn(size, settings.embedding) / math.sqrt(settings.embedding or 1)
        )
        self.project = nn.Linear(self.frozen.shape[1] + settings.embedding, hidden, bias=False)
        nn.init.normal_(self.project.weight, std=0.5)
        self.positions = nn.Buffer(_sinusoids(MAX_TOKENS + 1, hidden), persistent=False)
        self.attend = _network(hidden, hidden, dropout)  # F
        self.compare = _network(2 * hidden, hidden, dropout)  # G
        self.aggregate = nn.Sequential(  # H
            _network(2 * hidden, hidden, dropout), nn.Linear(hidden, 1)
        )

    @classmethod
    def for_texts(
        cls, settings: DecomposableModel, texts: Sequence[str]
    ) -> "DecomposableAttention":
        vocabulary = Vocabulary(by_frequency(texts)[: settings.vocabulary])
        if not settings.vectors:
            return cls(StoredDecomposableModel(**settings.model_dump()), vocabulary)
        rows, vectors = vocabulary.vectors_from(settings.vectors)
        stored = StoredDecomposableModel(**settings.model_dump(), vector_width=vectors.shape[1])
        model = cls(stored, vocabulary)
        model.frozen[rows] = nn.functional.normalize(vectors)
        return model

    def logits(self, pairs: Sequence[tuple[str, str]]) -> Tensor:
        a, b = (self._read(texts) for texts in zip(*pairs, strict=True))
        scores = torch.bmm(a.keys, b.keys.transpose(1, 2))  # e_ij: [pairs, tokens, tokens]
        summed = [self._compared(a, b, scores), self._compared(b, a, scores.transpose(1, 2))]
        logits: Tensor = self.aggregate(torch.cat(summed, 1)).squeeze(1)
        return logits

    def can_read(self, pair: tuple[str, str]) -> bool:
        return all(len(text) <= MAX_TOKENS or len(tokenize(text)) <= MAX_TOKENS for text in pair)

    def save(self, folder: Path) -> None:
        save_whole(folder, self, self.settings, self.vocabulary)

    def _read(self, texts: Sequence[str]) -> _Texts:
        """A source with many outputs is read once."""
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        # START stands in front as the NULL token, which a word with no match can attend to.
        rows = [[START, *map(self._id, tokenize(text))] for text in places]
        ids = padded(rows, PAD, self.frozen.device)
        vectors = torch.cat([self.frozen[ids], nn.functional.embedding(ids, self.learned)], 2)
        words = self.project(vectors) + _POSITION_SHARE * self.positions[: ids.shape[1]]
        read = _Texts(words, _on_words(self.attend, words, ids != PAD), ids != PAD)
        if len(places) == len(texts):
            return read
        return _Texts(*(part[[places[text] for text in texts]] for part in read))

    def _id(self, token: str) -> int:
        bucket = zlib.crc32(token.encode()) % self.settings.buckets
        return self.vocabulary.ids.get(token, len(self.vocabulary) + bucket)

    def _compared(self, own: _Texts, other: _Texts, scores: Tensor) -> Tensor:
        """Σ_i G([a_i; β_i]), where β_i = Σ_j softmax_j(e_ij) b_j"""
        weights = scores.masked_fill(~other.is_word[:, None], -torch.inf).softmax(2)
        aligned = torch.cat([own.words, torch.bmm(weights, other.words)], 2)
        return _on_words(self.compare, aligned, own.is_word).sum(1)


def _network(inputs: int, hidden: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        nn.Dropout(dropout),
        nn.Linear(inputs, hidden),
        nn.ReLU(),
        nn.Dropout(dropout),
        nn.Linear(hidden, hidden),
        nn.ReLU(),
    )


def _on_words(network: nn.Module, vectors: Tensor, is_word: Tensor) -> Tensor:
    """The network's output at each word, and zeros at padding."""
    outputs: Tensor = network(vectors[is_word])
    return outputs.new_zeros(*is_word.shape, outputs.shape[1]).index_put((is_word,), outputs)


def _sinusoids(count: int, width: int) -> Tensor:
    dimensions = torch.arange(width)
    angles = torch.arange(count)[:, None] / 10_000 ** (dimensions // 2 * 2 / width)
    return torch.where(dimensions % 2 == 0, angles.sin(), angles.cos())
