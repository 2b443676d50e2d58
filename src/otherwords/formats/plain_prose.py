"""Finding the prose of a plain text, where a line stands alone unless it is evidently wrapped."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import regex

from otherwords.formats.prose import Passage, Place, around, find_lines, joined
from otherwords.text import lexicon
from otherwords.text.spans import Span

# Text is wrapped at widths between these, and by hand a line may stop a little short.
_NARROWEST, _WIDEST, _SLACK = 30, 132, 12
# From here on, a full line was wrapped even if the next one starts with a capital.
_USUAL_WIDTH = 60

_LINE = regex.compile(
    r"[\s>]*+(?P<bullet>(?:(?:[-*+•◦‣▪–—]|#+|\(?\d{1,3}[.)]|\(?[a-z]\)|\[[ xX]\])\s+)*+)"
)
_COLUMNS = regex.compile(r"\t| {3}")
_STOP = r"""(?<!\b(?:e\.g|i\.e|vs|cf|Mr|Mrs|Ms|Dr|Prof|St))[.!?:…]["'”’)]*"""
_HAS_A_STOP = regex.compile(rf"{_STOP}(?!\S)")
_ENDS_WITH_A_STOP = regex.compile(rf"(?r){_STOP}$")
_HYPHENATED = regex.compile(r"\b\w++-\n\w+")


@dataclass(frozen=True)
class _Line:
    place: Place
    prose: str  # empty for a blank line, or a row of columns
    indent: int  # with any bullet
    has_bullet: bool

    @property
    def width(self) -> int:
        return self.indent + len(self.prose)


def find_passages(text: str) -> list[Passage]:
    passages = []
    for is_prose, block in groupby(_lines(text), lambda line: bool(line.prose)):
        for run in _runs(list(block)) if is_prose else ():
            places = [line.place for line in run]
            prose = joined(text, places)
            spans = [Span(*word.span()) for word in _HYPHENATED.finditer(prose)]
            passages.append(Passage(places, prose, spans))
    return passages


def structure(text: str) -> object:
    """Equal for two texts that differ only in the wording of their prose."""
    return around(text, (line.place for line in _lines(text) if line.prose))


def _lines(text: str) -> Iterator[_Line]:
    for start, end in find_lines(text):
        lead = _LINE.match(text, start, end)
        assert lead, "every part of it is optional"
        prose = text[lead.end() : end].rstrip()
        place = (lead.end(), lead.end() + len(prose))
        yield _Line(place, "" if _COLUMNS.search(prose) else prose, len(lead[0]), bool(lead[1]))


def _runs(block: Sequence[_Line]) -> Iterator[list[_Line]]:
    # A line that is long for want of a space, such as an address, says nothing about the width.
    width = max((line.width for line in block if " " in line.prose), default=0)
    runs = [[block[0]]]
    for line, following in pairwise(block):
        # A paragraph's first line may be indented further than the rest.
        is_aligned = following.indent == line.indent or (
            following.indent < line.indent and (line is block[0] or line.has_bullet)
        )
        if is_aligned and _runs_on(line, following, width):
            runs[-1].append(following)
        else:
            runs.append([following])
    for run in runs:
        # Lines with neither capitals nor stops are a list, however even their lengths.
        is_sentence = not run[0].prose[0].islower() and any(
            _HAS_A_STOP.search(line.prose) for line in run
        )
        hangs = run[0].has_bullet and run[-1].indent == run[0].indent
        yield from [run] if is_sentence or hangs else ([line] for line in run)


def _runs_on(line: _Line, following: _Line, width: int) -> bool:
    if following.has_bullet or _ENDS_WITH_A_STOP.search(line.prose):
        return False
    if width < _NARROWEST or line.width > _WIDEST:
        return False
    needed = line.width + 1 + len(following.prose.split()[0])
    last = line.prose.split()[-1]
    if following.prose[0].islower() or last in lexicon.FUNCTION_WORDS or last.endswith(","):
        return needed > min(width - _SLACK, _USUAL_WIDTH)
    return needed > width >= _USUAL_WIDTH
