"""The words that a whole model knows."""

from collections import Counter
from collections.abc import Iterable, Sequence

import torch

from otherwords.errors import InputError
from otherwords.formats.vectors import read_vectors
from otherwords.text.tokens import UNKNOWN, tokenize

PAD, UNK, START, END = range(4)
_SPECIAL = ("<pad>", UNKNOWN, "<s>", "</s>")


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self.tokens = [*_SPECIAL, *words]
        self.ids = {token: index for index, token in enumerate(self.tokens)}

    def __len__(self) -> int:
        return len(self.tokens)

    def vectors_from(self, path: str) -> tuple[list[int], torch.Tensor]:
        """The ids of the words that a GloVe or word2vec file has, and their vectors."""
        found, vectors = read_vectors(path, set(self.words))
        if not found:
            raise InputError(
                f"{path} has none of the training data's words, in lower case. "
                "Give vectors of the data's language."
            )
        return [self.ids[word] for word in found], torch.from_numpy(vectors)


def by_frequency(texts: Iterable[str]) -> list[str]:
    counts = Counter(token for text in texts for token in tokenize(text) if token != UNKNOWN)
    return sorted(counts, key=lambda token: (-counts[token], token))
