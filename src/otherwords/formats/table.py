"""CSV and TSV: splitting them into records, and reading those under a header row."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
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


@dataclass(frozen=True)
class Header:
    names: list[str]
    delimiter: str
    line: int


def parse_table(lines: Lines, name: str, column: str, delimiter: str) -> Iterator[Row]:
    """The rows under the first line that names `column`. That line may show another delimiter."""
    found = find_header(islice(lines, MAX_TITLE_ROWS), delimiter, lambda names: column in names)
    if not found:
        raise InputError(
            f"{name}: no header row names a {column!r} column. Add one as the first line."
        )
    yield from rows_under(found, lines, name)


def find_header(lines: Lines, usual: str, fits: Callable[[list[str]], bool]) -> Header | None:
    """The first line whose names fit, when split at `usual` or else at another delimiter."""
    for number, line in lines:
        for delimiter in usual + DELIMITERS:
            try:
                names = [field_name(cell) for cell in split_cells([line], delimiter)]
            except csv.Error:
                continue
            if fits(names):
                return Header(names, delimiter, number)
    return None


def check_distinct(names: Sequence[str], where: str) -> None:
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise InputError(f"{where}: two columns are called {twice!r}.")


def rows_under(header: Header, lines: Lines, name: str) -> Iterator[Row]:
    """The filled rows of the lines that follow the header."""
    names, delimiter = header.names, header.delimiter
    check_distinct(names, f"{name}, line {header.line}")
    ended = ((number, line + "\n") for number, line in lines)
    for record in parse_records(ended, name, delimiter, len(names)):
        check_width(record, len(names), delimiter)
        if record.written.replace(delimiter, "").strip():
            cells = record.cells + [""] * len(names)
            yield Row(dict(zip(names, cells, strict=False)), record.where)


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
        else:
            # Nor does a quote mark that opens one cell, and happens to close a later one.
            if delimiter == "\t" and len(record.cells) < line.count("\t") + 1 == width:
                record = Record(line.rstrip("\r\n").split("\t"), line, where)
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
