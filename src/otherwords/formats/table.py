"""CSV and TSV with a header row."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from otherwords.errors import InputError
from otherwords.formats.row import Row, field_name

_DELIMITERS = ",\t;|"
_MAX_TITLE_ROWS = 20


def parse_table(lines: Iterable[tuple[int, str]], name: str, column: str) -> Iterator[Row]:
    """The rows under the first line that names `column`; that line also shows the delimiter."""
    remaining = iter(lines)
    header_line, delimiter, header = _find_header(islice(remaining, _MAX_TITLE_ROWS), name, column)
    number, line = header_line, ""

    def fed() -> Iterator[str]:
        nonlocal number, line
        for number, line in remaining:  # noqa: B007
            yield line + "\n"

    feed = fed()
    for first in feed:
        where = f"{name}, line {number}"
        try:
            cells = next(csv.reader(chain([first], feed), delimiter=delimiter, strict=True))
        except csv.Error as error:
            # Most TSV files are written with no quoting at all.
            if delimiter != "\t" or line + "\n" != first:
                raise InputError(f"{where}: {error}. Close or double the quote marks.") from None
            cells = line.split("\t")
        if not any(cell.strip() for cell in cells):
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(
                f"{where}: {len(cells)} cells under {len(header)} headings. "
                f"Put quote marks around a text that holds {delimiter!r}."
            )
        yield Row(dict(zip(header, cells + [""] * len(header), strict=False)), where)


def _find_header(
    lines: Iterable[tuple[int, str]], name: str, column: str
) -> tuple[int, str, list[str]]:
    for number, line in lines:
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            header = [field_name(cell) for cell in cells]
            if column in header:
                if twice := next((h for h in header if h and header.count(h) > 1), None):
                    raise InputError(f"{name}, line {number}: two columns are called {twice!r}.")
                return number, delimiter, header
    raise InputError(f"{name}: no header row names a {column!r} column. Add one as the first line.")
