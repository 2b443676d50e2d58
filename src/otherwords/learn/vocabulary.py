"""The words that a whole model knows."""

from collections import Counter
from collections.abc import Iterable, Sequence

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


def by_frequency(texts: Iterable[str]) -> list[str]:
    counts = Counter(token for text in texts for token in tokenize(text) if token != UNKNOWN)
    return sorted(counts, key=lambda token: (-counts[token], token))
