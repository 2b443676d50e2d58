"""CSV and TSV: splitting them into records, and reading those under a header row."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from otherwords.errors import InputError
from otherwords.formats.row import Row, field_name

Lines = Iterator[tuple[int, str]]

DELIMITERS = ",\t;|"
MAX_TITLE_ROWS = 20


@dataclass(frozen=True)
class Record:
    """One row of a table, which may take several lines."""

    cells: list[str]
    written: str  # as it was saved, with its line ends
    where: str


def parse_table(lines: Lines, name: str, column: str, delimiter: str) -> Iterator[Row]:
    """The rows under the first line that names `column`. That line may show another delimiter."""
    delimiter, header = _find_header(islice(lines, MAX_TITLE_ROWS), name, column, delimiter)
    ended = ((number, line + "\n") for number, line in lines)
    for record in parse_records(ended, name, delimiter, len(header)):
        check_width(record, len(header), delimiter)
        if record.written.replace(delimiter, "").strip():
            cells = record.cells + [""] * len(header)
            yield Row(dict(zip(header, cells, strict=False)), record.where)


def parse_records(lines: Lines, name: str, delimiter: str, width: int | None) -> Iterator[Record]:
    """Every record, blank ones too, of lines that have their ends. `width` may be unknown."""
    ahead: list[tuple[int, str]] = []  # a line that was looked at, and is still to be read
    while entry := ahead.pop() if ahead else next(lines, None):
        number, line = entry
        where = f"{name}, line {number}"
        try:
            record = Record(split_cells([line], delimiter), line, where)
        except csv.Error:
            ahead = list(islice(lines, 1))
            # Most TSV files have no quoting at all: there, a quote mark opens nothing.
            tabs = {text.count("\t") for _, text in (entry, *ahead) if text.rstrip("\r\n")}
            if delimiter == "\t" and tabs == {width - 1 if width else line.count("\t")}:
                record = Record(line.rstrip("\r\n").split("\t"), line, where)
            else:
                record = _record_over_lines(chain([entry], ahead, lines), delimiter, where)
                ahead = []
        yield record


def check_width(record: Record, width: int, delimiter: str) -> None:
    if any(cell.strip() for cell in record.cells[width:]):
        plural = "s" * (width > 1)
        raise InputError(
            f"{record.where}: {len(record.cells)} cells under {width} column{plural}. "
            f"Put quote marks around a text that holds {delimiter!r}."
        )


def split_cells(lines: Iterable[str], delimiter: str) -> list[str]:
    return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))


def join_cells(cells: Sequence[str], delimiter: str, quoted: Sequence[bool]) -> str:
    """A record without its end. A cell has quote marks if it needs them, or `quoted` says so."""
    # `csv.writer` would quote every TSV cell with a quote mark in it, which few readers undo.
    special = {delimiter, "\r", "\n"} | (set() if delimiter == "\t" else {'"'})
    return delimiter.join(
        in_quotes(cell) if asked or cell.startswith(('"', " ")) or special & set(cell) else cell
        for cell, asked in zip(cells, quoted, strict=True)
    )


def in_quotes(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _record_over_lines(lines: Lines, delimiter: str, where: str) -> Record:
    taken: list[str] = []

    def taking() -> Iterator[str]:
        for _, line in lines:
            taken.append(line)
            yield line

    try:
        return Record(split_cells(taking(), delimiter), "".join(taken), where)
    except csv.Error as error:
        raise InputError(f"{where}: {error}. Close or double the quote marks.") from None


def _find_header(lines: Lines, name: str, column: str, usual: str) -> tuple[str, list[str]]:
    for number, line in lines:
        for delimiter in usual + DELIMITERS:
            try:
                header = [field_name(cell) for cell in split_cells([line], delimiter)]
            except csv.Error:
                continue
            if column in header:
                if twice := next((h for h in header if h and header.count(h) > 1), None):
                    raise InputError(f"{name}, line {number}: two columns are called {twice!r}.")
                return delimiter, header
    raise InputError(f"{name}: no header row names a {column!r} column. Add one as the first line.")
