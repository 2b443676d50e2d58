"""A source and other wordings of it, as every pair format gives them."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Wording:
    text: str
    usable: bool = True
    move: str | None = None
    is_listed: bool = False  # one of a `paraphrases` list, or of a set


@dataclass(frozen=True, slots=True)
class Record:
    """One row: a source and other wordings of it, good or bad."""

    source: str
    wordings: Sequence[Wording]
    where: str
    is_set: bool = False  # every text paraphrases every other, as an image's captions do
