"""Cutting a token file into sentences, and telling what its columns hold."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from otherwords.errors import InputError
from otherwords.formats.datasets.columns import column_key
from otherwords.formats.datasets.conll_tags import OUTSIDE, is_tag
from otherwords.formats.datasets.interface import Reading

MAX_SENTENCE_LINES = 5000
NEUTRAL = "_"

# `# intent = x` or `# intent: x`: all up to the value, the key, and the value.
KEYED_COMMENT = re.compile(r"(# *([\w.-]+(?: id)?) *(?:= *|:(?: +|$)))(.*)")

_TOKEN_HEADINGS = {"token", "tokens", "word", "words", "form", "text"}
_NEARLY_ALL = 0.9  # so that one broken line gets its own message

Line = tuple[int, str]
Table = list[list[str]]


def blocks_of(lines: Iterable[Line], name: str) -> Iterator[list[Line]]:
    """The runs of lines between blank ones."""
    block: list[Line] = []
    for number, line in lines:
        if line.strip() and not line.startswith("-DOCSTART-"):
            block.append((number, line))
        elif block:
            yield block
            block = []
        if len(block) > MAX_SENTENCE_LINES:
            raise InputError(
                f"{name}, line {block[0][0]}: a sentence of over {MAX_SENTENCE_LINES:,} lines. "
                "Put a blank line after each sentence."
            )
    if block:
        yield block


@dataclass(frozen=True)
class Layout:
    """Columns count from 0."""

    separator: str
    width: int
    token: int
    tag: int
    index: int | None
    intent: int | None
    constant: frozenset[int]  # the same all through a sentence
    header: Line | None

    def cells(self, line: str) -> list[str]:
        return _cells(line, self.separator)

    def is_comment(self, line: str) -> bool:
        """`#` may be a token too."""
        if not line.startswith("#"):
            return False
        cells = self.cells(line)
        is_a_row = len(cells) == self.width and is_tag(cells[self.tag])
        return not is_a_row or bool(line[1] == " " and KEYED_COMMENT.fullmatch(line))


def looks_like_conll(head: list[str]) -> bool:
    blocks = list(blocks_of(enumerate(head[:MAX_SENTENCE_LINES], start=1), ""))
    layout = find_layout(blocks, Reading(), "")
    if layout is None:
        return False
    tables = _tables(blocks, layout.separator, layout.header)
    rows = [row for table in tables for row in table]
    whole = [row for row in rows if len(row) == layout.width]
    letters = {row[layout.tag][:1] for row in whole}
    # A table's labels may be spelt like tags, as `E-mail` is.
    has_scheme = {"B", "I"} <= letters or (
        OUTSIDE in letters and (len(letters) > 1 or len(tables) > 1)
    )
    return has_scheme and _nearly_all([" " not in row[layout.token] for row in whole])


def find_layout(blocks: Sequence[list[Line]], reading: Reading, name: str) -> Layout | None:
    """None if no column holds tags."""
    lines = [line for block in blocks for line in block if not line[1].startswith("#")]
    if not lines:
        return None
    separator = "\t" if 2 * sum("\t" in text.strip() for _, text in lines) > len(lines) else " "
    first = _cells(lines[0][1], separator)
    is_header = _TOKEN_HEADINGS & set(map(column_key, first)) and not any(map(is_tag, first))
    header = lines[0] if is_header else None
    tables = _tables(blocks, separator, header)
    rows = [row for table in tables for row in table]
    if not rows:
        return None
    width = Counter(map(len, rows)).most_common(1)[0][0]
    tagged = [c for c in range(width) if _nearly_all([c < len(r) and is_tag(r[c]) for r in rows])]
    tables = [whole for table in tables if (whole := [row for row in table if len(row) == width])]
    in_use = [c for c in tagged if any(row[c] != OUTSIDE for table in tables for row in table)]
    free = [c for c in range(width) if c not in tagged]
    if not (tagged and free):
        return None
    tag = (in_use or tagged)[-1]
    long = [table for table in tables if len(table) > 1]
    constant = [c for c in free if long and all(len({row[c] for row in t}) == 1 for t in long)]
    index = next((c for c in free[:-1] if all(_counts_up(t, c) for t in tables)), None)
    token = _given(reading.text_column, "--text-column", free, name)
    if token is None:
        token = min(free, key=lambda c: (c == index, c in constant))
    others = [c for c in free if c not in (token, index)]
    intent = _given(reading.label_column, "--label-column", others, name)
    if intent is None:
        intent = next((c for c in others if c in constant and _holds_intents(tables, c)), None)
    copied = frozenset(c for c in others if c in constant or c == intent)
    index = None if index == token else index
    return Layout(separator, width, token, tag, index, intent, copied, header)


def _cells(line: str, separator: str) -> list[str]:
    if separator == "\t":
        return [cell.strip(" ") for cell in line.rstrip(" \t").split("\t")]
    return re.split(r"[ \t]+", line.strip(" \t"))


def _tables(blocks: Sequence[list[Line]], separator: str, header: Line | None) -> list[Table]:
    lines = ([line for line in b if line != header and not line[1].startswith("#")] for b in blocks)
    return [[_cells(text, separator) for _, text in block] for block in lines if block]


def _nearly_all(facts: Sequence[bool]) -> bool:
    allowed = max((1 - _NEARLY_ALL) * len(facts), len(facts) > 3)
    return facts.count(False) <= allowed


def _counts_up(table: Table, column: int) -> bool:
    cells = [row[column] for row in table]
    numbers = [int(cell) for cell in cells if re.fullmatch(r"[0-9]{1,9}", cell)]
    return len(numbers) == len(cells) and numbers == sorted(set(numbers))


def _holds_intents(tables: Sequence[Table], column: int) -> bool:
    """Not a sentence's id, and not a column that is left empty."""
    values = [table[0][column] for table in tables]
    is_named = any(re.search(r"[^\W\d_]", value) for value in values)
    is_an_id = len(set(values)) == len(values) and all(re.search(r"\d", v) for v in values)
    return is_named and not is_an_id


def _given(given: str | None, option: str, columns: Sequence[int], name: str) -> int | None:
    if given is None:
        return None
    numbers = [str(column + 1) for column in columns]
    if given not in numbers:
        choice = f"Give it one of {', '.join(numbers)}, or leave" if numbers else "Leave"
        raise InputError(
            f"{name}: in a token file, {option} is the number of a column without tags, "
            f"not {given!r}. {choice} it out."
        )
    return int(given) - 1
