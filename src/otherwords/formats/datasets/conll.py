"""A training set of one token a line, with BIO tags, streamed."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice
from pathlib import Path

from otherwords.errors import InputError
from otherwords.formats.datasets.conll_layout import (
    NEUTRAL,
    Layout,
    Line,
    blocks_of,
    find_layout,
    looks_like_conll,
)
from otherwords.formats.datasets.conll_sentence import Sentence, read_sentence, spell_rows
from otherwords.formats.datasets.conll_tags import Scheme, signs_of_scheme
from otherwords.formats.datasets.conll_tokens import Splitter, signs_of_splitting
from otherwords.formats.datasets.interface import ORIGIN_FIELD, Example, Growth, Utterance
from otherwords.formats.datasets.text_dataset import TextDataset

__all__ = ["Conll", "looks_like_conll"]

_SENTENCES_TO_TELL_BY = 200
_IDS = ("id", "sent_id")
_NUMBER = re.compile(r"[0-9]{1,18}")
# Comments that would be untrue of a new wording.
_NOT_COPIED = re.compile(r"text.+|slots|tokens|new(doc|par).*|global\..*")


@dataclass(frozen=True)
class _Habits:
    """What the whole file shows of how it was written."""

    scheme: Scheme
    splitter: Splitter
    has_comments: bool
    ends_with_a_gap: bool
    unused_id: int


class Conll(TextDataset):
    @cached_property
    def _layout(self) -> Layout:
        first = list(islice(self._blocks(), _SENTENCES_TO_TELL_BY))
        if layout := find_layout(first, self.reading, str(self.path)):
            return layout
        where = f"{self.path}, line {first[0][0][0]}" if first else self.path
        raise InputError(
            f"{where}: no column holds tags such as O and B-city. "
            "Put one token and its tag on each line, and a blank line after each sentence."
        )

    @cached_property
    def _habits(self) -> _Habits:
        layout, highest_id = self._layout, 0
        signs: Counter[str] = Counter()
        for sentence in self._sentences():
            signs.update(signs_of_scheme([row[layout.tag] for row in sentence.rows]))
            signs.update(signs_of_splitting([row[layout.token] for row in sentence.rows]))
            own = sentence.note(*_IDS) or ""
            highest_id = max(highest_id, int(own) if _NUMBER.fullmatch(own) else highest_id + 1)
        has_comments, line = False, ""
        for _, line in self._file.lines():
            has_comments = has_comments or layout.is_comment(line)
        scheme, splitter = Scheme.shown_by(signs), Splitter.shown_by(signs)
        return _Habits(scheme, splitter, has_comments, not line.strip(), highest_id + 1)

    def examples(self) -> Iterator[Example]:
        for sentence in self._sentences():
            column = self._layout.intent
            in_column = None if column is None else sentence.rows[0][column]
            noted = sentence.note("intent", "label")
            intent = in_column if self.reading.label_column else noted or in_column
            yield Example(
                sentence.utterance,
                None if intent in ("", NEUTRAL) else intent,
                f"{self.path}, line {sentence.line}",
                ORIGIN_FIELD in sentence.notes,
                sentence,
            )

    def can_hold(self, source: Example, new: Utterance) -> bool:
        written = "\n".join(self._lines_for(source.record, new, self._habits.unused_id))
        lines = enumerate(re.split(r"[\r\n]", written), start=1)
        try:
            back = [read_sentence(block, self._layout, "") for block in blocks_of(lines, "")]
        except InputError:
            return False
        held = [sentence and _what_tokens_hold(sentence.utterance) for sentence in back]
        return held == [_what_tokens_hold(new)] and self._file.can_encode(written)

    def write(self, target: Path, growth: Iterable[Growth], new_only: bool) -> None:
        originals = () if new_only else self._file.exact_lines()
        self._write_extended(target, originals, self._added_lines(growth, new_only))

    def _blocks(self) -> Iterator[list[Line]]:
        return blocks_of(self._file.lines(), str(self.path))

    def _sentences(self) -> Iterator[Sentence]:
        for block in self._blocks():
            if sentence := read_sentence(block, self._layout, str(self.path)):
                yield sentence

    def _added_lines(self, growth: Iterable[Growth], new_only: bool) -> Iterator[str]:
        habits, header = self._habits, self._layout.header
        if new_only and header:
            yield header[1]
        ids = count(habits.unused_id)
        needs_a_gap = not (new_only or habits.ends_with_a_gap)
        for source, added in growth:
            for new in added:
                yield from [""] * needs_a_gap
                yield from self._lines_for(source.record, new, next(ids))
                yield from [""] * habits.ends_with_a_gap
                needs_a_gap = not habits.ends_with_a_gap

    def _lines_for(self, source: Sentence, new: Utterance, unused_id: int) -> Iterator[str]:
        habits = self._habits
        for key, (opening, value) in source.notes.items():
            if key in _IDS:
                yield f"{opening}{'' if _NUMBER.fullmatch(value) else value + '-'}{unused_id}"
            elif not _NOT_COPIED.fullmatch(key):
                yield opening + (new.text if key == "text" else value)
        if habits.has_comments:
            yield f"# {ORIGIN_FIELD} = {source.line}"
        rows = spell_rows(source, new, self._layout, habits.scheme, habits.splitter)
        yield from map(self._layout.separator.join, rows)


def _what_tokens_hold(utterance: Utterance) -> object:
    """All but the spaces around punctuation."""

    def squeezed(end: int | None = None) -> str:
        return "".join(utterance.text[:end].split())

    slots = sorted((squeezed(s.start), squeezed(s.end), s.entity) for s in utterance.slots)
    return squeezed(), re.findall(r"\w+", utterance.text), slots
