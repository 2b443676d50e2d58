"""Adding rows, and the column that marks them, to one sheet."""

from copy import copy
from typing import Any

from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.table import TableColumn

from otherwords.errors import InputError
from otherwords.formats.datasets.interface import ORIGIN_FIELD
from otherwords.formats.datasets.table_layout import Layout
from otherwords.formats.datasets.workbook_sheets import Sheet

_LAST_ROW = 1_048_576
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_STYLE_PARTS = ("font", "fill", "border", "alignment", "protection", "number_format")


class GrowingSheet:
    """Writes to `page`: the sheet itself, or a blank one. Rows and columns count from 1."""

    def __init__(self, page: Any, sheet: Sheet, layout: Layout, is_blank: bool) -> None:
        self._page, self._sheet, self._layout = page, sheet, layout
        height, self._width = sheet.extent()
        header = layout.first_row
        # Nothing can be written inside a merged range.
        merged = [area for area in page.merged_cells.ranges if area.max_row >= header]
        self._height = max([height, *(area.max_row for area in merged)])
        widest = max([self._width, *(area.max_col for area in merged)])
        self._origin = 1 + (widest if layout.origin is None else layout.origin)
        self._last = 0 if is_blank else self._height
        if header and is_blank:
            self._copy_row(header)
        if header and layout.origin is None:
            heading = page.cell(1 if is_blank else header, self._origin, ORIGIN_FIELD)
            _copy_style(sheet.cells[header - 1][layout.text], heading)

    def add(self, source_row: int, text: str) -> None:
        self._copy_row(source_row)
        _set_text(self._page.cell(self._last, self._layout.text + 1), text)
        self._page.cell(self._last, self._origin, self._layout.origin_cell(source_row))

    def extend_ranges(self) -> None:
        """A table or filter over the examples takes in what was added, so that it sorts as one."""
        if self._page.auto_filter.ref:
            self._page.auto_filter.ref = self._extended(self._page.auto_filter.ref)
        for table in self._page.tables.values():
            if table.totalsRowCount:
                continue
            table.ref = self._extended(table.ref)
            if table.autoFilter:
                table.autoFilter.ref = table.ref
            if CellRange(table.ref).size["columns"] > len(table.tableColumns):
                number = 1 + max(column.id for column in table.tableColumns)
                name = self._page.cell(self._layout.first_row, self._origin).value
                table.tableColumns.append(TableColumn(id=number, name=str(name)))

    def _extended(self, written: str) -> str:
        if not written.rpartition(":")[0][-1:].isdigit():  # whole columns, or a single cell
            return written
        area = CellRange(written)
        has_texts = area.min_col <= self._layout.text + 1 <= area.max_col
        if not has_texts or area.min_row != self._layout.first_row:
            return written
        if area.max_row >= self._height:
            area.max_row = max(area.max_row, self._last)
        if area.max_col == self._origin - 1:
            area.max_col = self._origin
        return area.coord

    def _copy_row(self, row: int) -> None:
        self._last += 1
        if self._last > _LAST_ROW:
            raise InputError(
                f"The sheet {self._sheet.title!r} would pass {_LAST_ROW:,} rows. Save it as CSV."
            )
        for column, source in enumerate(self._sheet.cells[row - 1][: self._width], start=1):
            cell = self._page.cell(self._last, column)
            if isinstance(source.value, str) and source.data_type != "e":
                _set_text(cell, source.value)
            else:
                cell.value = source.value
            _copy_style(source, cell)


def _set_text(cell: Any, text: str) -> None:
    cell.value = text
    cell.data_type = "s"
    # Without the prefix, the text would become a formula when someone edits the cell.
    if text.startswith(_FORMULA_STARTS):
        cell.quotePrefix = True


def _copy_style(source: Any, cell: Any) -> None:
    if getattr(source, "has_style", False):
        for part in _STYLE_PARTS:
            setattr(cell, part, copy(getattr(source, part)))
