"""A dialogue's context as one text: its last turns, one a line."""

from collections.abc import Iterable, Sequence

CONTEXT_TURNS = 3


def as_turns(texts: Iterable[str]) -> list[str]:
    """Each text on one line, and none that is blank."""
    return [turn for text in texts if (turn := " ".join(text.split()))]


def context_of(turns: Sequence[str]) -> str:
    return "\n".join(turns[-CONTEXT_TURNS:])


def turns_of(context: str) -> list[str]:
    return context.split("\n")


def query_of(context: str) -> str:
    """The turn that is being answered."""
    return context.rpartition("\n")[2]
