"""A dialogue, and the exchanges that a model learns from it."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass

from otherwords.formats.pairs import Record, Wording
from otherwords.text.turns import context_of


@dataclass(frozen=True, slots=True)
class Dialogue:
    turns: Sequence[str]
    where: str
    replies: Container[int] | None = None  # the turns to learn, if not all


@dataclass(frozen=True, slots=True)
class Exchange(Record):
    """The source is a context, one turn a line, and the one wording is the response."""

    following: str | None = None  # the turn after the response


def exchanges(dialogues: Iterable[Dialogue]) -> Iterator[Exchange]:
    for dialogue in dialogues:
        turns = dialogue.turns
        for place in range(1, len(turns)):
            if dialogue.replies is None or place in dialogue.replies:
                yield Exchange(
                    context_of(turns[:place]),
                    [Wording(turns[place])],
                    f"{dialogue.where}, turn {place + 1}",
                    following=turns[place + 1] if place + 1 < len(turns) else None,
                )
