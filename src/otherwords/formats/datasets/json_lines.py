"""A training set of one JSON object a line, streamed."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from otherwords.errors import InputError
from otherwords.formats.datasets.columns import names_a_text
from otherwords.formats.datasets.interface import Example, Growth, Reading, Utterance
from otherwords.formats.datasets.json_items import ROWS_TO_TELL_BY, Form, form_of, is_marked
from otherwords.formats.datasets.text_dataset import TextDataset
from otherwords.formats.json_text import JsonStyle, parse_json


def looks_like_json_lines(head: list[str]) -> bool:
    filled = [line for line in head if line.strip()]
    try:
        first = parse_json(filled[0], "") if filled else None
    except InputError:
        return False
    if not isinstance(first, dict):
        return False
    # A lone object is a row if it has a text of its own, or nothing that could hold examples.
    has_text = any(names_a_text(k, Reading()) and isinstance(v, str) for k, v in first.items())
    is_flat = not any(isinstance(value, list | dict) for value in first.values())
    return len(filled) > 1 or has_text or is_flat


class JsonLines(TextDataset):
    @cached_property
    def _form(self) -> Form:
        first = list(islice(self._rows(), ROWS_TO_TELL_BY))
        return form_of([row for *_, row in first], self.reading, f"{self.path}, line {first[0][0]}")

    def examples(self) -> Iterator[Example]:
        for number, line, row in self._rows():
            where = f"{self.path}, line {number}"
            utterance, intent = self._form.read(row, where)
            if utterance.text.strip():
                yield Example(utterance, intent, where, is_marked(row), (number, line, row))

    def can_hold(self, source: Example, new: Utterance) -> bool:
        return self._form.can_hold(source.record[-1], source, new)

    def write(self, target: Path, growth: Iterable[Growth], new_only: bool) -> None:
        originals = () if new_only else self._file.exact_lines()
        self._write_extended(target, originals, self._added_lines(growth))

    def _rows(self) -> Iterator[tuple[int, str, dict[str, Any]]]:
        for number, line in self._file.lines():
            if line.strip():
                row = parse_json(line, str(self.path), number)
                if not isinstance(row, dict):
                    raise InputError(
                        f"{self.path}, line {number}: not a JSON object. "
                        'Put one a line, like {"text": "..."}.'
                    )
                yield number, line, row

    def _added_lines(self, growth: Iterable[Growth]) -> Iterator[str]:
        is_ascii = all(line.isascii() for _, line in self._file.lines())
        for source, added in growth:
            number, line, row = source.record
            style = replace(JsonStyle.of(line), is_ascii=is_ascii)
            for new in added:
                addition = self._form.addition(row, source.utterance, new, number)
                yield style.dumps(addition, encoding=self._file.encoding)
