"""The ways in which a generator can be asked to reword a sentence."""

from typing import Literal

from otherwords.text.distance import change, moved_words, new_word_share

Change = Literal["words", "order", "any"]

# Each move, and the value of `change` that it answers to.
MOVES: dict[str, Change] = {"light": "words", "words": "words", "order": "order", "both": "any"}


def classify_move(source: str, target: str) -> str:
    """The move that best describes a given paraphrase."""
    new = new_word_share(source, target)
    if moved_words(source, target) or change(source, target) - new > 0.25:
        return "order" if new < 0.33 else "both"
    return "light" if new < 0.36 else "words" if new < 0.62 else "both"
