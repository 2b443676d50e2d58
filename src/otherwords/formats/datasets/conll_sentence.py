"""One sentence of a token file: read from its lines, or spelt for a new wording."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from otherwords.errors import InputError
from otherwords.formats.datasets.conll_layout import KEYED_COMMENT, NEUTRAL, Layout, Line, Table
from otherwords.formats.datasets.conll_tags import Run, Scheme, is_tag, runs_of
from otherwords.formats.datasets.conll_tokens import Extent, Splitter, joined
from otherwords.formats.datasets.interface import Slot, Utterance


@dataclass(frozen=True)
class Sentence:
    line: int
    notes: dict[str, tuple[str, str]]  # by a comment's key: all up to its value, and the value
    rows: Table
    runs: list[Run]
    extents: list[Extent]
    utterance: Utterance

    def note(self, *keys: str) -> str | None:
        return next((self.notes[key][1] for key in keys if key in self.notes), None)


def read_sentence(block: Sequence[Line], layout: Layout, name: str) -> Sentence | None:
    """None for a block with no tokens."""
    notes, rows = {}, []
    lines = [line for line in block if line != layout.header]
    for number, line in lines:
        if not layout.is_comment(line):
            rows.append(_checked(layout.cells(line), layout, f"{name}, line {number}"))
        elif keyed := KEYED_COMMENT.fullmatch(line):
            notes[keyed[2].lower()] = (keyed[1], keyed[3].strip())
    if not rows:
        return None
    recorded = notes["text"][1] if "text" in notes else None
    text, extents = joined([row[layout.token] for row in rows], recorded)
    runs = runs_of([row[layout.tag] for row in rows])
    slots = [Slot(extents[a][0], extents[b - 1][1], entity) for a, b, entity in runs]
    return Sentence(lines[0][0], notes, rows, runs, extents, Utterance(text, tuple(slots)))


def spell_rows(
    source: Sentence, new: Utterance, layout: Layout, scheme: Scheme, splitter: Splitter
) -> Table:
    known = dict(_words_with_tokens(source))
    blank = [c if n in layout.constant else NEUTRAL for n, c in enumerate(source.rows[0])]

    def rows_for(text: str) -> Table:
        tokens = (t for word in text.split() for t in known.get(word) or splitter.split(word))
        return [[*blank[: layout.token], token, *blank[layout.token + 1 :]] for token in tokens]

    rows: Table = []
    runs, done = [], 0
    for index, slot in sorted(enumerate(new.slots), key=lambda entry: entry[1].start):
        rows += rows_for(new.text[done : slot.start])
        start, words = len(rows), new.words_of(slot)
        if words == source.utterance.words_of(source.utterance.slots[index]):
            first, end, _ = source.runs[index]
            rows += [list(row) for row in source.rows[first:end]]
        else:
            rows += rows_for(words)
        if len(rows) > start:
            runs.append((start, len(rows), slot.entity))
        done = slot.end
    rows += rows_for(new.text[done:])
    first_number = int(layout.index is None or source.rows[0][layout.index] != "0")
    for place, (row, tag) in enumerate(zip(rows, scheme.tags(runs, len(rows)), strict=True)):
        row[layout.tag] = tag
        if layout.index is not None:
            row[layout.index] = str(first_number + place)
    return rows


def _words_with_tokens(sentence: Sentence) -> Iterator[tuple[str, list[str]]]:
    """The source shows best how the file splits the words that it has."""
    text = sentence.utterance.text
    for word in re.finditer(r"\S+", text):
        tokens = [text[a:b] for a, b in sentence.extents if word.start() <= a < word.end()]
        if "".join(tokens) == word[0]:
            yield word[0], tokens


def _checked(cells: list[str], layout: Layout, where: str) -> list[str]:
    if len(cells) != layout.width:
        raise InputError(
            f"{where}: {len(cells)} columns, where other lines have {layout.width}. "
            "Put one token and its tag on each line, and _ in an empty column."
        )
    if not is_tag(cells[layout.tag]):
        raise InputError(
            f"{where}: {cells[layout.tag][:40]!r} is not a tag. Write O, B-name or I-name."
        )
    if not cells[layout.token].strip():
        raise InputError(f"{where}: there is no token. Add it, or delete the line.")
    return cells
