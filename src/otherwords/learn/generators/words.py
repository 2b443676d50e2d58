"""What the generators that are trained from nothing share: words in, words out, stored whole."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn

from otherwords.errors import RecipeError
from otherwords.learn.generators.interface import Generator, new_drafting
from otherwords.learn.layers.margins import margins
from otherwords.learn.recipe.models import WordModel
from otherwords.learn.tensors import padded
from otherwords.learn.vocabulary import END, PAD, START, UNK, Vocabulary, by_frequency
from otherwords.learn.whole_model import save_whole
from otherwords.text.moves import FREE
from otherwords.text.tokens import first_tokens, join_like, tokenize

NO_TOKEN = -1


class WordGenerator(Generator):
    def __init__(self, settings: WordModel, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.settings, self.vocabulary = settings, vocabulary
        self.drafting = new_drafting("{text}", {FREE: ""})
        self.embedding = nn.Embedding(len(vocabulary), settings.embedding)
        self.embedding.requires_grad_(not settings.vectors)

    @classmethod
    def for_texts(cls, settings: WordModel, texts: Sequence[str]) -> Self:
        vocabulary = Vocabulary(by_frequency(texts)[: settings.vocabulary])
        if not settings.vectors:
            return cls(settings, vocabulary)
        rows, vectors = vocabulary.vectors_from(settings.vectors)
        if vectors.shape[1] != settings.embedding:
            raise RecipeError(
                f"{settings.vectors} has {vectors.shape[1]} dimensions. Set model.embedding so."
            )
        model = cls(settings, vocabulary)
        model.embedding.weight.mul_(vectors.std(correction=0))[rows] = (
            vectors  # the rest stay random
        )
        return model

    @property
    def device(self) -> torch.device:
        return self.embedding.weight.device

    def extra_words(self, source: str) -> list[str]:
        """The words that can be written for this source alone. Their ids are V, V + 1, ..."""
        return []

    def encode(self, source: str, text: str) -> list[int]:
        extra = {word: len(self.vocabulary) + n for n, word in enumerate(self.extra_words(source))}
        known = self.vocabulary.ids
        return [*(known.get(word) or extra.get(word, UNK) for word in tokenize(text)), END]

    def decode(self, source: str, ids: Sequence[int]) -> str:
        known, size = self.vocabulary.tokens, len(self.vocabulary)
        extra = self.extra_words(source) if max(ids) >= size else []
        written = [index for index in ids if index not in (PAD, START, END)]
        return join_like([known[i] if i < size else extra[i - size] for i in written], source)

    def new_words(self, source: str, ids: Sequence[int]) -> list[bool]:
        known = set(self.encode(source, source))
        return [index not in known and self.vocabulary.tokens[index].isalpha() for index in ids]

    def fitted(self, text: str) -> str:
        return first_tokens(text, self.settings.max_tokens)

    def save(self, folder: Path, moves: set[str]) -> None:
        save_whole(folder, self, self.settings, self.vocabulary, self.drafting)

    def source_ids(self, sources: Sequence[str]) -> Tensor:
        """[sources, tokens], with no end token."""
        return padded([self.encode(s, s)[:-1] or [UNK] for s in sources], PAD, self.device)

    def limits(self, source_ids: Tensor) -> list[int]:
        lengths = (source_ids != PAD).sum(1).tolist()
        return [max(length, self.settings.max_tokens) + 1 for length in lengths]

    def embed(self, ids: Tensor) -> Tensor:
        vectors: Tensor = self.embedding(ids.masked_fill(ids >= len(self.vocabulary), UNK))
        return vectors

    def scored(self, logits: Tensor, targets: Tensor, smoothing: float = 0.0) -> Tensor:
        """The targets' log-probabilities [rows, tokens], from logits for all but their padding.

        With `smoothing`, that share of each is the mean over all words.
        """
        is_token = targets >= 0
        of_words, wanted = logits.log_softmax(1), targets[is_token]
        own = -nn.functional.nll_loss(of_words, wanted, reduction="none")
        log_p = own.new_zeros(targets.shape).masked_scatter(is_token, own)
        self.tell_watcher(log_p, is_token.sum(1), lambda: margins(of_words, wanted))
        if not smoothing:
            return log_p
        return log_p.masked_scatter(is_token, own.lerp(of_words.mean(1), smoothing))

    def embed_previous(self, targets: Tensor) -> Tensor:
        """What a decoder is fed to write these [rows, tokens], whose padding is below 0."""
        return self.embed(nn.functional.pad(targets[:, :-1].clamp(min=0), (1, 0), value=START))
