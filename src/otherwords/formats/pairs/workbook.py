"""Pairs in an xlsx workbook."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from otherwords.errors import InputError
from otherwords.formats.datasets.table_layout import cell_at
from otherwords.formats.datasets.workbook_sheets import Sheet, read_sheets
from otherwords.formats.pairs.columns import names_a_pair, no_pair_among
from otherwords.formats.pairs.fields import columns_of
from otherwords.formats.row import Row, field_name
from otherwords.formats.table import MAX_TITLE_ROWS, check_distinct


def workbook_rows(path: Path, encoding: str | None) -> Iterator[Row]:
    """The rows of every sheet whose header names a pair."""
    if encoding is not None:
        raise InputError(f"{path} is a workbook, which has no encoding. Leave out the encoding.")
    sheets = read_sheets(path)
    headed = [(sheet, row) for sheet in sheets if (row := _header(sheet)) is not None]
    if not headed:
        tops = [sheet.texts[row] for sheet in sheets for row in _top_rows(sheet)]
        raise no_pair_among(max(tops, key=lambda c: sum(map(bool, c)), default=[]), str(path))
    for sheet, header in headed:
        yield from _rows_under(sheet, header, f"{path}, sheet {sheet.title!r}")


def _filled_rows(sheet: Sheet) -> Iterator[int]:
    with_formulas = {row for row, _ in sheet.formulas}
    return (
        r for r, texts in enumerate(sheet.texts) if "".join(texts).strip() or r in with_formulas
    )


def _top_rows(sheet: Sheet) -> Iterator[int]:
    return islice(_filled_rows(sheet), MAX_TITLE_ROWS + 1)


def _header(sheet: Sheet) -> int | None:
    return next((row for row in _top_rows(sheet) if names_a_pair(sheet.texts[row])), None)


def _rows_under(sheet: Sheet, header: int, name: str) -> Iterator[Row]:
    names = [field_name(cell) for cell in sheet.texts[header]]
    check_distinct(names, f"{name}, row {header + 1}")
    for index in (index for index in _filled_rows(sheet) if index > header):
        cells = {name: cell_at(sheet.texts[index], column) for column, name in enumerate(names)}
        row = Row(cells, f"{name}, row {index + 1}")
        columns = columns_of(row)
        for column, cell in enumerate(sheet.cells[index][: len(names)]):
            is_read = names[column] in (columns.source, columns.target, columns.label)
            if is_read and (sheet.is_uncalculated(index, column) or cell.data_type == "e"):
                raise row.error(
                    f"the formula under {names[column]!r} has failed, or has no saved result. "
                    "Open the workbook in a spreadsheet program, mend it, and save it."
                )
        if any(cells.values()):
            yield row
