"""A training set in an xlsx workbook."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import openpyxl

from otherwords.errors import InputError
from otherwords.formats.datasets.inline_annotations import read_annotated, reads_back
from otherwords.formats.datasets.interface import Dataset, Example, Growth, Reading, Utterance
from otherwords.formats.datasets.table_layout import (
    ROWS_TO_TELL_BY,
    Layout,
    cell_at,
    find_header,
    headless_layout,
    headless_origin,
    layout_under,
)
from otherwords.formats.datasets.workbook_rows import GrowingSheet
from otherwords.formats.datasets.workbook_saving import open_to_change, save
from otherwords.formats.datasets.workbook_sheets import Sheet, read_sheets

_MAX_CELL_CHARACTERS = 32_767
# XML has no place for these characters, and Excel reads `_x0041_` as `A`.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_x[0-9A-Fa-f]{4}_")


class Workbook(Dataset):
    def __init__(self, path: Path, reading: Reading) -> None:
        super().__init__(path, reading)
        if reading.encoding is not None:
            raise InputError(f"{path} is a workbook, which has no encoding. Leave out --encoding.")

    @cached_property
    def _sheets(self) -> dict[str, Sheet]:
        return {sheet.title: sheet for sheet in read_sheets(self.path)}

    @cached_property
    def _layouts(self) -> dict[str, Layout]:
        """The sheets whose header names a text. Failing those, any with a header, or else all."""
        filled = [s for s in self._sheets.values() if any("".join(row).strip() for row in s.texts)]
        if not filled:
            raise InputError(f"{self.path} is empty. Give a workbook that holds examples.")
        found = ((s, find_header(s.texts[:ROWS_TO_TELL_BY], self.reading)) for s in filled)
        headed = [(sheet, header) for sheet, header in found if header]
        layouts = {
            sheet.title: layout_under(
                sheet.texts[header.row], header.row, self.reading, self._where(sheet, header.row)
            )
            for sheet, header in [pair for pair in headed if pair[1].names_the_text] or headed
        }
        return layouts or {sheet.title: self._headless_layout(sheet) for sheet in filled}

    def examples(self) -> Iterator[Example]:
        for title, layout in self._layouts.items():
            sheet = self._sheets[title]
            for row in range(layout.first_row, len(sheet.texts)):
                cells, where = sheet.texts[row], self._where(sheet, row)
                if any(sheet.is_uncalculated(row, c) for c in (layout.text, layout.label)):
                    raise InputError(
                        f"{where}: a formula has no saved result. "
                        "Open the workbook in a spreadsheet program, and save it."
                    )
                text = cell_at(cells, layout.text)
                if text and sheet.cells[row][layout.text].data_type != "e":
                    annotated = read_annotated(text, where)
                    intent = cell_at(cells, layout.label) or None
                    is_addition = bool(cell_at(cells, layout.origin))
                    record = (title, row + 1, annotated)
                    yield Example(annotated.utterance, intent, where, is_addition, record)

    def can_hold(self, source: Example, new: Utterance) -> bool:
        _, _, annotated = source.record
        text = annotated.spell(new)
        fits = len(text) <= _MAX_CELL_CHARACTERS and not _UNWRITABLE.search(text)
        return fits and reads_back(text, new)

    def check_can_write(self, new_only: bool) -> None:
        if self._sheets and not new_only:  # reading the sheets checks the limits first
            open_to_change(self.path)

    def write(self, target: Path, growth: Iterable[Growth], new_only: bool) -> None:
        layouts = self._layouts
        if new_only:
            book = openpyxl.Workbook()
            book.remove(book.worksheets[0])
            for title in layouts:
                book.create_sheet(title)
        else:
            book = open_to_change(self.path)
        growing = {
            title: GrowingSheet(book[title], self._sheets[title], layout, is_blank=new_only)
            for title, layout in layouts.items()
        }
        for source, added in growth:
            title, row, annotated = source.record
            for new in added:
                growing[title].add(row, annotated.spell(new))
        for sheet in growing.values():
            sheet.extend_ranges()
        save(book, target, self.path, {} if new_only else self._sheets)

    def _headless_layout(self, sheet: Sheet) -> Layout:
        rows = [cells for cells in sheet.texts if "".join(cells).strip()][:ROWS_TO_TELL_BY]
        where = f"{self.path}, sheet {sheet.title!r}"
        _, width = sheet.extent()
        return headless_layout(rows, width, headless_origin(sheet.texts), self.reading, where)

    def _where(self, sheet: Sheet, row: int) -> str:
        return f"{self.path}, sheet {sheet.title!r}, row {row + 1}"
