"""A training set in CSV or TSV, streamed."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from otherwords.formats.datasets.delimited_shape import Shape, find_shape, records_of
from otherwords.formats.datasets.inline_annotations import Inline, read_annotated, reads_back
from otherwords.formats.datasets.interface import ORIGIN_FIELD, Example, Growth, Utterance
from otherwords.formats.datasets.table_layout import cell_at
from otherwords.formats.datasets.text_dataset import TextDataset
from otherwords.formats.table import Record, check_width, in_quotes, join_cells, split_cells

# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_NUMBER = re.compile(r"\s*[+-]?[0-9]*[.,]?[0-9]+([eE][+-]?[0-9]+)?%?\s*")


class Delimited(TextDataset):
    @cached_property
    def _shape(self) -> Shape:
        return find_shape(self._file, self.reading)

    def examples(self) -> Iterator[Example]:
        layout = self._shape.layout
        for row, record in islice(enumerate(self._records(), start=1), layout.first_row, None):
            check_width(record, layout.width, self._shape.delimiter)
            if text := _unguarded(cell_at(record.cells, layout.text)):
                annotated = read_annotated(text, record.where)
                intent = _unguarded(cell_at(record.cells, layout.label)) or None
                is_addition = bool(cell_at(record.cells, layout.origin))
                kept = (row, record, annotated)
                yield Example(annotated.utterance, intent, record.where, is_addition, kept)

    def can_hold(self, source: Example, new: Utterance) -> bool:
        line = self._added_row(source, new)
        try:
            cells = split_cells([line], self._shape.delimiter)
        except csv.Error:
            return False
        text = _unguarded(cell_at(cells, self._shape.layout.text))
        return self._file.can_encode(line) and reads_back(text, new)

    def write(self, target: Path, growth: Iterable[Growth], new_only: bool) -> None:
        rows = (self._added_row(source, new) for source, added in growth for new in added)
        self._write_extended(target, self._originals(new_only), rows)

    def _records(self) -> Iterator[Record]:
        shape = self._shape
        return records_of(self._file, shape.sep_line, shape.delimiter, shape.layout.width)

    def _originals(self, header_only: bool) -> Iterator[str]:
        shape, layout = self._shape, self._shape.layout
        yield shape.sep_line
        start, stop = (layout.header or 0, layout.first_row) if header_only else (0, None)
        for index, record in islice(enumerate(self._records()), start, stop):
            body = record.written.rstrip("\r\n")
            if layout.origin is not None or index < (layout.header or 0) or not body:
                yield record.written
            else:
                cell = ORIGIN_FIELD if index == layout.header else ""
                yield body + shape.delimiter + cell + record.written[len(body) :]

    def _added_row(self, source: Example, new: Utterance) -> str:
        row: int
        record: Record
        annotated: Inline
        row, record, annotated = source.record
        layout = self._shape.layout
        origin = layout.width if layout.origin is None else layout.origin
        width = max(layout.width, origin + 1)
        copied = (record.cells + [""] * width)[:width]
        quoted = [bool(cell) and in_quotes(cell) in record.written for cell in copied]
        cells = [cell if _NUMBER.fullmatch(cell) else guarded(cell) for cell in copied]
        cells[layout.text] = guarded(annotated.spell(new))
        cells[origin] = str(layout.origin_cell(row))
        return join_cells(cells, self._shape.delimiter, quoted)


def guarded(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:].strip() if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
