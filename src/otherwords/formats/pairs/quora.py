"""Quora Question Pairs: Quora's release, which is quoted, and GLUE's copy, which is not."""

import csv
from collections.abc import Iterator, Sequence

from otherwords.formats.pairs.fields import columns_of
from otherwords.formats.pairs.skipping import Skipped
from otherwords.formats.row import Row
from otherwords.formats.table import Header, Lines, check_distinct, split_cells

_TEXTS = ({"question1", "question2"}, {"sentence1", "sentence2"})
_MAX_LINES_A_ROW = 20


def is_quora(names: Sequence[str]) -> bool:
    return "is_duplicate" in names and any(pair <= set(names) for pair in _TEXTS)


def has_both_questions(row: Row, skipped: Skipped) -> bool:
    columns = columns_of(row)
    texts = (row.fields[name] for name in (columns.source, columns.target) if name)
    if any(text is None or not str(text).strip() for text in texts):
        skipped.add("with an empty question", row.where)
        return False
    return True


def quora_tsv_rows(header: Header, lines: Lines, name: str, skipped: Skipped) -> Iterator[Row]:
    """A whole line is always a row, so that a stray quote mark cannot swallow the next ones.

    A few questions hold a line break. GLUE's copy has the halves of such rows far apart.
    """
    check_distinct(header.names, f"{name}, line {header.line}")
    width = len(header.names)
    pieces: list[tuple[int, str]] = []  # short lines, which may yet make a row

    def drop_pieces() -> None:
        for number, piece in pieces:
            if piece.strip():
                skipped.add("cut short", f"{name}, line {number}")
        pieces.clear()

    for number, line in lines:
        if line.count("\t") >= width - 1:
            drop_pieces()
            cells = _unquoted([line], width) or line.split("\t")
        elif pieces or line.strip():
            if len(pieces) == _MAX_LINES_A_ROW or (pieces and not _is_open(pieces[0][1])):
                drop_pieces()
            pieces.append((number, line + "\n"))
            if not (cells := _unquoted([piece for _, piece in pieces], width)):
                continue
            number = pieces[0][0]
            pieces.clear()
        else:
            continue
        if "".join(cells[width:]).strip():
            skipped.add("with too many cells", f"{name}, line {number}")
        elif "".join(cells).strip():
            yield Row(dict(zip(header.names, cells, strict=False)), f"{name}, line {number}")
    drop_pieces()


def _unquoted(lines: list[str], width: int) -> list[str]:
    """No cells, unless the lines are one properly quoted row."""
    try:
        cells = split_cells(lines, "\t")
    except csv.Error:
        return []
    return cells if len(cells) == width else []


def _is_open(line: str) -> bool:
    """Whether the line ends inside quote marks."""
    return line.count('"') % 2 == 1
