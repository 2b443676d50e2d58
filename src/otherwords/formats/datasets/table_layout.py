"""Finding a table's header, and its columns of text, label and origin."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from otherwords.errors import InputError
from otherwords.formats.datasets.columns import (
    choose_columns,
    column_key,
    listed,
    names_a_label,
    names_a_text,
)
from otherwords.formats.datasets.interface import ORIGIN_FIELD, Reading
from otherwords.formats.table import MAX_TITLE_ROWS

Cells = Sequence[str]

ROWS_TO_TELL_BY = 500

# With no header to name the column, each of its cells says what it is.
_HEADLESS_ORIGIN = re.compile(rf"{ORIGIN_FIELD}=\d+")
_MOST_WORDS_IN_A_HEADING = 3


@dataclass(frozen=True)
class Layout:
    """Rows and columns count from 0."""

    header: int | None
    width: int
    text: int
    label: int | None
    origin: int | None

    @property
    def first_row(self) -> int:
        return 0 if self.header is None else self.header + 1

    def origin_cell(self, row_number: int) -> int | str:
        return f"{ORIGIN_FIELD}={row_number}" if self.header is None else row_number


@dataclass(frozen=True)
class Header:
    row: int
    names_the_text: bool
    strength: tuple[bool, bool]  # of two candidates, the greater is the likelier


def cell_at(cells: Cells, column: int | None) -> str:
    return cells[column].strip() if column is not None and column < len(cells) else ""


def find_header(rows: Sequence[Cells], reading: Reading) -> Header | None:
    """The likeliest of the first rows. A title may have a column's usual name, as may a label."""
    by_name = replace(reading, text_column=None) if _number(reading.text_column) else reading
    filled = [index for index, cells in enumerate(rows) if _count(cells)]
    found = []
    for index in filled[: MAX_TITLE_ROWS + 1]:
        cells = rows[index]
        texts = [c for c, name in enumerate(cells) if names_a_text(name, by_name)]
        labels = [c for c, name in enumerate(cells) if _names_the_label(name, reading)]
        is_sure = bool(texts and labels) or bool(texts and by_name.text_column)
        if is_sure or ((texts or labels) and _can_be_header(rows, index, texts + labels)):
            found.append(Header(index, bool(texts), (is_sure, _count(cells) > 1)))
    return max(found, key=lambda header: header.strength, default=None)


def layout_under(names: Cells, row: int, reading: Reading, where: str) -> Layout:
    def named(given: str | None) -> str | None:
        number = None if given in names else _number(given)
        return names[number - 1] if number and number <= len(names) else given

    asked = Reading(named(reading.text_column), named(reading.label_column))
    text, label = choose_columns(names, asked, where)
    origins = (c for c, name in enumerate(names) if column_key(name) == column_key(ORIGIN_FIELD))
    origin = next(origins, None)
    if origin is not None and names[origin] in (text, label):
        raise InputError(f"{where}: {ORIGIN_FIELD!r} marks added rows. Choose another column.")
    label_column = None if label is None else names.index(label)
    return Layout(row, len(names), names.index(text), label_column, origin)


def headless_origin(rows: Iterable[Cells]) -> int | None:
    marks = (c for cells in rows for c, v in enumerate(cells) if _HEADLESS_ORIGIN.fullmatch(v))
    return next(marks, None)


def headless_layout(
    rows: Sequence[Cells], width: int, origin: int | None, reading: Reading, where: str
) -> Layout:
    """Columns by their numbers or, if there are just one or two, by what they hold."""
    rows = [cells for cells in rows if _count(cells)]
    columns = [c for c in range(width) if c != origin and any(cell_at(r, c) for r in rows)]
    text = _given(reading.text_column, "--text-column", columns, rows[0], where)
    label = _given(reading.label_column, "--label-column", columns, rows[0], where)
    is_given = text is not None or label is not None
    if text is None and len(columns) <= 2:
        free = [column for column in columns if column != label]
        text = max(free, key=lambda column: _mean_words(rows, column), default=None)
    if text is not None and label is None and len(columns) == 2:
        other = sum(columns) - text
        label = other if _holds_labels(rows, other, text) else None
    if text is None or not (is_given or _is_plain(rows, text, label, len(columns))):
        raise InputError(
            f"{where}: cannot tell the text and the label in a table that starts "
            f"{listed(rows[0])}. Give --text-column and --label-column, each as a heading or, "
            "if there is no header row, as a number from 1."
        )
    if text == label:
        raise InputError(f"{where}: --text-column and --label-column are the same. Change one.")
    return Layout(None, width, text, label, origin)


def _number(given: str | None) -> int | None:
    return int(given) if given and re.fullmatch(r"[1-9][0-9]{0,4}", given) else None


def _count(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _names_the_label(name: str, reading: Reading) -> bool:
    given = reading.label_column
    is_given = given and not _number(given) and column_key(name) == column_key(given)
    return bool(is_given) or names_a_label(name)


def _can_be_header(rows: Sequence[Cells], index: int, named: Sequence[int]) -> bool:
    cells, below = rows[index], rows[index + 1 :]
    follows_data = any(_count(row) >= max(_count(cells), 2) for row in rows[:index])
    is_a_value = any(cell_at(row, c) == cell_at(cells, c) for row in below for c in named)
    is_alone = len(cells) > 1 and _count(cells) == 1 and bool(cell_at(cells, 0))
    is_a_title = is_alone and any(_count(row) > 1 for row in below)
    return not (follows_data or is_a_value or is_a_title)


def _given(
    given: str | None, option: str, columns: Sequence[int], first: Cells, where: str
) -> int | None:
    if given is None:
        return None
    if (number := _number(given)) and number - 1 in columns:
        return number - 1
    raise InputError(
        f"{where}: there is no column {given!r} in a table that starts {listed(first)}. "
        f"Give {option} a heading, or the number of a filled column, counting from 1."
    )


def _mean_words(rows: Sequence[Cells], column: int) -> float:
    return fmean(len(cell.split()) for row in rows if (cell := cell_at(row, column)))


def _holds_labels(rows: Sequence[Cells], column: int, text: int) -> bool:
    labels = [cell for row in rows if (cell := cell_at(row, column))]
    words = _mean_words(rows, column)
    if len(set(labels)) < len(labels):
        return 1.5 * words <= _mean_words(rows, text)
    # Labels that never repeat cannot be told from ids, unless they are spelt like names.
    return all(re.fullmatch(r"[^\s\d]+", label) for label in labels)


def _is_plain(rows: Sequence[Cells], text: int, label: int | None, columns: int) -> bool:
    """Whether the guess is safe, and the first row is no header of unknown names."""
    if _mean_words(rows, text) < 1.5 or (columns == 2 and label is None):
        return False
    first = cell_at(rows[0], label)
    if label is not None and not first:
        return False
    recurs = bool(first) and any(cell_at(row, label) == first for row in rows[1:])
    return recurs or len(cell_at(rows[0], text).split()) > _MOST_WORDS_IN_A_HEADING
