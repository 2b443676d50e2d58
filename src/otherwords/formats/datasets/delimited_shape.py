"""Telling a CSV or TSV file's delimiter and layout from its first rows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from otherwords.errors import InputError
from otherwords.formats.datasets.interface import Reading
from otherwords.formats.datasets.table_layout import (
    ROWS_TO_TELL_BY,
    Layout,
    find_header,
    headless_layout,
    headless_origin,
    layout_under,
)
from otherwords.formats.lines import extension
from otherwords.formats.table import DELIMITERS, Record, parse_records
from otherwords.formats.textfile import TextFile

# Excel reads this first line as a setting, and does not show it as a row.
_SEP_LINE = re.compile(r'"?sep=([^\w"\r\n])"?[,;\t]*[\r\n]*', re.IGNORECASE)


@dataclass(frozen=True)
class Shape:
    sep_line: str
    delimiter: str
    layout: Layout


def records_of(
    file: TextFile, sep_line: str, delimiter: str, width: int | None = None
) -> Iterator[Record]:
    lines = islice(enumerate(file.exact_lines(), start=1), int(bool(sep_line)), None)
    return parse_records(lines, str(file.path), delimiter, width)


def find_shape(file: TextFile, reading: Reading) -> Shape:
    stated = _SEP_LINE.fullmatch(next(file.exact_lines(), ""))
    sep_line = stated[0] if stated else ""
    usual = "," if extension(file.path) == ".csv" else "\t"
    delimiters = dict.fromkeys(stated[1] if stated else usual + DELIMITERS)
    samples = {delimiter: _sample(file, sep_line, delimiter) for delimiter in delimiters}
    rows = {delimiter: [record.cells for record in samples[delimiter]] for delimiter in delimiters}

    headers = {d: header for d in delimiters if (header := find_header(rows[d], reading))}
    if headers:
        delimiter = max(headers, key=lambda d: headers[d].strength)
        row = headers[delimiter].row
        record = samples[delimiter][row]
        return Shape(sep_line, delimiter, layout_under(record.cells, row, reading, record.where))

    delimiter = max(delimiters, key=lambda d: _regularity(rows[d]))
    origin = headless_origin(record.cells for record in records_of(file, sep_line, delimiter))
    width, _ = _usual_width(rows[delimiter])
    if not width:
        raise InputError(f"{file.path} has no rows at its top. Give a table that holds examples.")
    width = width if origin is None else max(width, origin + 1)
    layout = headless_layout(rows[delimiter], width, origin, reading, str(file.path))
    return Shape(sep_line, delimiter, layout)


def _sample(file: TextFile, sep_line: str, delimiter: str) -> list[Record]:
    """The rows before any fault, which a wrong delimiter may cause. A real one shows later."""
    sample = []
    with suppress(InputError):
        for record in islice(records_of(file, sep_line, delimiter), ROWS_TO_TELL_BY):
            sample.append(record)
    return sample


def _usual_width(rows: Sequence[Sequence[str]]) -> tuple[int, int]:
    """The commonest number of cells in a filled row, and how many rows have it."""
    widths = Counter(len(cells) for cells in rows if any(map(str.strip, cells)))
    return widths.most_common(1)[0] if widths else (0, 0)


def _regularity(rows: Sequence[Sequence[str]]) -> int:
    width, count = _usual_width(rows)
    return count if width > 1 else 0
