"""CSV and TSV with a header row."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from otherwords.errors import InputError
from otherwords.formats.row import Row, field_name

Lines = Iterator[tuple[int, str]]

_DELIMITERS = ",\t;|"
_MAX_TITLE_ROWS = 20


def parse_table(lines: Lines, name: str, column: str, delimiter: str) -> Iterator[Row]:
    """The rows under the first line that names `column`. That line may show another delimiter."""
    delimiter, header = _find_header(islice(lines, _MAX_TITLE_ROWS), name, column, delimiter)
    ahead: list[tuple[int, str]] = []  # a line that was looked at, and is still to be read
    while entry := ahead.pop() if ahead else next(lines, None):
        number, line = entry
        where = f"{name}, line {number}"
        try:
            cells = _cells([line], delimiter)
        except csv.Error:
            ahead = list(islice(lines, 1))
            # Most TSV files have no quoting at all: there, a quote mark opens nothing.
            tabs = {text.count("\t") for _, text in (entry, *ahead) if text}
            if delimiter == "\t" and tabs == {len(header) - 1}:
                cells = line.split("\t")
            else:
                cells = _cells_over_lines(chain([entry], ahead, lines), delimiter, where)
                ahead = []
        if any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(
                f"{where}: {len(cells)} cells under {len(header)} headings. "
                f"Put quote marks around a text that holds {delimiter!r}."
            )
        if line.replace(delimiter, "").strip():
            yield Row(dict(zip(header, cells + [""] * len(header), strict=False)), where)


def _cells(lines: Iterable[str], delimiter: str) -> list[str]:
    return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))


def _cells_over_lines(lines: Lines, delimiter: str, where: str) -> list[str]:
    try:
        return _cells((line + "\n" for _, line in lines), delimiter)
    except csv.Error as error:
        raise InputError(f"{where}: {error}. Close or double the quote marks.") from None


def _find_header(lines: Lines, name: str, column: str, usual: str) -> tuple[str, list[str]]:
    for number, line in lines:
        for delimiter in usual + _DELIMITERS:
            try:
                header = [field_name(cell) for cell in _cells([line], delimiter)]
            except csv.Error:
                continue
            if column in header:
                if twice := next((h for h in header if h and header.count(h) > 1), None):
                    raise InputError(f"{name}, line {number}: two columns are called {twice!r}.")
                return delimiter, header
    raise InputError(f"{name}: no header row names a {column!r} column. Add one as the first line.")
