"""The prose of a document, by position, and putting other words in its place."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import regex

from otherwords.text.spans import Span

# (start, end), with the end excluded.
Place = tuple[int, int]

_LINE_END = regex.compile(r"\r\n?|\n")


@dataclass(frozen=True, eq=False)
class Passage:
    """Lines that a sentence may run across, without their marks, indentation and ends."""

    lines: Sequence[Place]  # in the document
    text: str  # the lines, joined by "\n"
    spans: Sequence[Span] = ()  # in `text`: what must come back exactly
    asides: Sequence[Place] = ()  # in `text`: what stands between sentences, as a footnote mark
    breaks: Sequence[Place] = ()  # in `text`: what ends a sentence within a line, as `<br>`


def find_lines(text: str) -> list[Place]:
    """Every line, without its end."""
    ends = list(_LINE_END.finditer(text))
    starts = [0, *(end.end() for end in ends)]
    return list(zip(starts, [*(end.start() for end in ends), len(text)], strict=True))


def joined(text: str, lines: Sequence[Place]) -> str:
    return "\n".join(text[start:end] for start, end in lines)


def around(text: str, lines: Iterable[Place]) -> list[str]:
    """All of `text` that is not in `lines`."""
    edges = [0, *(edge for line in lines for edge in line), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def replaced(text: str, changes: Iterable[tuple[Place, str]]) -> str:
    """`text` with new words at each place. The places are in order, and do not overlap."""
    pieces, cursor = [], 0
    for (start, end), new in changes:
        pieces += [text[cursor:start], new]
        cursor = end
    return "".join(pieces) + text[cursor:]


def blanked(text: str, places: Iterable[Place]) -> str:
    """`text` with spaces at each place, so that every position and line stays."""
    return replaced(text, ((p, regex.sub(r"[^\r\n]", " ", text[p[0] : p[1]])) for p in places))
