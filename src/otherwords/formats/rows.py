"""Reading any supported file as rows."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from otherwords.errors import InputError
from otherwords.formats.jsonl import parse_jsonl
from otherwords.formats.lines import display_name, extension, read_lines
from otherwords.formats.row import Row
from otherwords.formats.table import parse_table

_MAX_LEADING_BLANKS = 100


def read_rows(
    path: str | Path, columns: Sequence[str], encoding: str | None = None
) -> Iterator[Row]:
    """Stream JSON Lines, CSV, TSV, or plain lines that hold `columns` with tabs between."""
    name, kind = display_name(path), extension(path)
    lines = read_lines(path, encoding)
    if kind in (".csv", ".tsv"):
        yield from parse_table(lines, name, columns[0], "\t" if kind == ".tsv" else ",")
        return
    # A pipe has no extension, so its first line with anything on it decides.
    head = []
    for number, line in lines:
        head.append((number, line))
        if line.strip() or len(head) == _MAX_LEADING_BLANKS:
            break
    all_lines = chain(head, lines)
    opens_an_object = any(re.match(r'\s*\{\s*"', line) for _, line in head)
    if kind in (".jsonl", ".ndjson", ".json") or (not kind and opens_an_object):
        yield from parse_jsonl(all_lines, name)
        return
    for number, line in all_lines:
        where = f"{name}, line {number}"
        if len(columns) == 1:
            yield Row({columns[0]: line}, where)
        elif line.strip():
            cells = line.split("\t")
            if len(cells) != len(columns):
                raise InputError(
                    f"{where}: expected {' and '.join(columns)} with one tab between them. "
                    "Mend the line, or use a .jsonl, .csv or .tsv file with named fields."
                )
            yield Row(dict(zip(columns, cells, strict=True)), where)
