"""The ways in which a generator can be asked to reword a sentence."""

from typing import Literal

import regex

from otherwords.text.distance import change, moved_words, new_word_share

Change = Literal["words", "order", "any"]

# Each move, and the value of `change` that it answers to.
MOVES: dict[str, Change] = {"light": "words", "words": "words", "order": "order", "both": "any"}
# The one move of a generator that is not told what to change.
FREE = "free"

_COULD_LEAD = regex.compile(
    r"(?<= )(?:after|although|at|because|before|during|for|if|in|on|once|since|unless|until"
    r"|when|whenever|while|with|within|without) \w+"
)
_MAX_OPENINGS = 2


def openings(text: str) -> list[str]:
    """Other ways to begin: the first two words of the last clauses or phrases that could lead."""
    found = [match.group() for match in _COULD_LEAD.finditer(text)][-_MAX_OPENINGS:]
    return [
        opening if text[:1].islower() else opening[0].upper() + opening[1:] for opening in found
    ]


def classify_move(source: str, target: str) -> str:
    """The move that best describes a given paraphrase."""
    new = new_word_share(source, target)
    if moved_words(source, target) or change(source, target) - new > 0.25:
        return "order" if new < 0.33 else "both"
    return "light" if new < 0.36 else "words" if new < 0.62 else "both"
