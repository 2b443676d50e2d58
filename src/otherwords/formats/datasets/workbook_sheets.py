"""Reading the cells of an xlsx workbook, within limits."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import openpyxl

from otherwords.errors import InputError
from otherwords.formats.archives import open_zip

# A workbook is held in memory whole, at many times its size.
MAX_UNPACKED_MB = 100
MAX_CELLS = 1_000_000

# Both an .xls file and a workbook with a password start like this.
_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Sheet:
    title: str
    cells: list[tuple[Any, ...]]  # with a formula's last result in place of the formula
    texts: list[list[str]]
    formulas: set[tuple[int, int]]  # (row, column), from 0

    def is_uncalculated(self, row: int, column: int | None) -> bool:
        if column is None or (row, column) not in self.formulas:
            return False
        # A formula whose result is an empty text has no value either, but has a type.
        cell = self.cells[row][column]
        return cell.value is None and cell.data_type == "n"

    def extent(self) -> tuple[int, int]:
        """The numbers of rows and of columns, without those that only have a style."""
        filled = self.formulas.union(
            (r, c)
            for r, cells in enumerate(self.cells)
            for c, cell in enumerate(cells)
            if cell.value is not None
        )
        return 1 + max(r for r, _ in filled), 1 + max(c for _, c in filled)


@contextmanager
def reading_workbook(path: Path) -> Iterator[list[warnings.WarningMessage]]:
    """Gathers openpyxl's warnings. A damaged part may make it raise any kind of error."""
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            yield caught
    except InputError:
        raise
    except Exception as error:
        reason = str(error.__cause__ or error).partition("\n")[0][:100]
        raise InputError(
            f"{path} is not a sound xlsx workbook ({reason}). "
            "Open it in a spreadsheet program, and save it as .xlsx or CSV."
        ) from None


def read_sheets(path: Path) -> list[Sheet]:
    _check_container(path)
    with reading_workbook(path), path.open("rb") as file:
        results = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        written = openpyxl.load_workbook(file, read_only=True, keep_links=False)
        sheets, count = [], 0
        for result_sheet, written_sheet in zip(results.worksheets, written.worksheets, strict=True):
            sheet = Sheet(result_sheet.title, [], [], set())
            pairs = zip(_rows(result_sheet), _rows(written_sheet), strict=True)
            for row, (cells, as_written) in enumerate(pairs):
                count += len(cells) or 1
                check_cell_count(count, path)
                sheet.cells.append(tuple(cells))
                sheet.texts.append([_text(cell) for cell in cells])
                sheet.formulas.update(
                    (row, column) for column, cell in enumerate(as_written) if cell.data_type == "f"
                )
            sheets.append(sheet)
    return sheets


def check_cell_count(count: int, path: Path) -> None:
    if count > MAX_CELLS:
        raise InputError(f"{path} spans over {MAX_CELLS:,} cells. Save the examples as CSV.")


def _check_container(path: Path) -> None:
    with reading_workbook(path), path.open("rb") as file:
        is_old = file.read(len(_OLD_CONTAINER)) == _OLD_CONTAINER
    if is_old or path.suffix.lower() == ".xls":
        raise InputError(
            f"{path} is in the old .xls format, or has a password. "
            "Save it as .xlsx with no password, or as CSV."
        )
    with open_zip(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MB * 2**20:
            raise InputError(
                f"{path} unpacks to over {MAX_UNPACKED_MB} MB. Save the examples as CSV."
            )


def _rows(sheet: Any) -> Any:
    sheet.reset_dimensions()  # some programs state too few, which would hide rows
    return sheet.iter_rows()


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return re.sub("_x000D_\n?", "\n", str(value))  # Excel's spelling of a carriage return
