"""A paraphraser with a scripted generator and judge."""

from otherwords import Paraphraser
from otherwords.engine.generator import Hypothesis


class Scripted(Paraphraser):
    """`write(text, move)` gives the drafts. A draft that says "never" has lost its meaning."""

    def __init__(self, write):
        super().__init__()
        self.write, self.judged = write, []

    def load(self):
        return self, self

    def can_read(self, item):
        return len(item) < 600

    def draft(self, requests, beams):
        return [
            [Hypothesis(text, -rank) for rank, text in enumerate(self.write(*request[:2])[:beams])]
            for request in requests
        ]

    def score(self, pairs):
        self.judged += pairs
        return [0.1 if "never" in target else 0.99 for _, target in pairs]


def offering(*drafts):
    return Scripted(lambda text, move: list(drafts))


def rotating():
    """Moves a sentence's first words to its end: another number of them for each move."""

    def write(text, move):
        words, count = text.rstrip(".?").split(), ["light", "words", "order", "both"].index(move)
        return [" ".join(words[count + 1 :] + words[: count + 1])]

    return Scripted(write)
