"""Labelled sentences or pairs: ListOps, SST, SNLI and MultiNLI as published, or any table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from otherwords.errors import InputError
from otherwords.formats.brackets import has_labels, read_tree
from otherwords.formats.datasets.columns import column_key, listed, names_a_text
from otherwords.formats.datasets.interface import Reading
from otherwords.formats.jsonl import parse_jsonl
from otherwords.formats.lines import extension, is_text, read_lines
from otherwords.formats.pairs import Record, read_records
from otherwords.formats.pairs.columns import columns_among
from otherwords.formats.pairs.quora import is_quora
from otherwords.formats.pairs.skipping import Skipped
from otherwords.formats.row import Row
from otherwords.formats.table import MAX_TITLE_ROWS, find_header, rows_under
from otherwords.text.trees import Tree

_LABELS = (
    "goldlabel", "label", "labels", "isduplicate", "isparaphrase", "sentiment", "intent", "class",
    "category",
)  # fmt: skip
_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0{1,2}")  # as spreadsheets and pandas may write it
_LISTOPS_LINE = re.compile(r"\d\t(\d\s*$|[( ]*\[[A-Z]+ )")
_NAMING = "Name the columns or fields 'text' and 'label', or 'source', 'target' and 'label'."


class Labelled(NamedTuple):
    texts: tuple[str, ...]  # one, or a pair
    label: str
    where: str
    trees: tuple[Tree, ...] = ()  # one for each text, if the file has them


class _Columns(NamedTuple):
    texts: tuple[str, ...]
    trees: tuple[str, ...]
    label: str


def read_labelled(
    path: str | Path, encoding: str | None = None, phrases: bool = False
) -> list[Labelled]:
    """Every row, in order. With `phrases`, every distinct labelled phrase of its trees instead."""
    skipped, found = Skipped(), []
    for row in _rows(path, encoding):
        if is_quora(list(row.fields)):
            return labelled_pairs(read_records(path, encoding))
        if row.fields.get("gold_label") == "-":
            skipped.add("on which the annotators did not agree", row.where)
        else:
            found += _labelled(row, phrases)
    skipped.warn(str(path))
    if not found:
        raise InputError(f"{path} has no labelled rows. {_NAMING}")
    _check_spelling(found)
    return list({row[:2]: row for row in found}.values()) if phrases else found


def labelled_pairs(records: Iterable[Record]) -> list[Labelled]:
    return [
        Labelled((record.source, wording.text), str(int(wording.usable)), record.where)
        for record in records
        for wording in record.wordings
    ]


def _check_spelling(rows: Iterable[Labelled]) -> None:
    """A slip would otherwise become a class of its own."""
    firsts: dict[str, Labelled] = {}
    for row in rows:
        first = firsts.setdefault(row.label.casefold().rstrip("."), row)
        if first.label != row.label:
            raise InputError(
                f"{row.where}: the label {row.label[:40]!r} is written {first.label[:40]!r} in "
                f"{first.where}. Spell it one way."
            )


def _rows(path: str | Path, encoding: str | None) -> Iterator[Row]:
    name, kind = str(path), extension(path)
    if kind in (".xlsx", ".xlsm", ".xls"):
        raise InputError(f"{name} is a workbook, which a tree classifier cannot read. Save as CSV.")
    lines = dropwhile(lambda entry: not entry[1].strip(), read_lines(path, encoding))
    top = list(islice(lines, MAX_TITLE_ROWS))
    lines_again, first = chain(top, lines), top[0][1].lstrip() if top else "{"
    if kind in (".jsonl", ".ndjson", ".json") or first.startswith("{"):
        yield from parse_jsonl(lines_again, name)
    elif has_labels(first) or _LISTOPS_LINE.match(first):
        filled = (entry for entry in lines_again if entry[1].strip())
        yield from (_tree_row(line.strip(), f"{name}, line {number}") for number, line in filled)
    elif header := find_header(iter(top), "," if kind == ".csv" else "\t", _is_header):
        below = dropwhile(lambda entry: entry[0] <= header.line, lines_again)
        yield from rows_under(header, below, name)
    else:
        raise InputError(f"{name}: no header row names a text and its label. {_NAMING}")


def _tree_row(line: str, where: str) -> Row:
    """SST's line is a labelled tree; that of ListOps, a label, a tab and a tree."""
    label, _, tree = (line[1:].split()[0], "", line) if has_labels(line) else line.partition("\t")
    if not tree:
        raise InputError(f"{where}: this is no labelled tree, as the first line is. Mend it.")
    if "(" not in tree:
        return Row({"text": tree, "label": label}, where)
    return Row(
        {"text": " ".join(read_tree(tree, where)[0].tokens), "label": label, "tree": tree}, where
    )


def _labelled(row: Row, phrases: bool) -> list[Labelled]:
    columns = _columns(tuple(row.fields))
    if columns is None:
        raise row.error(
            f"cannot tell a text and its label among {listed([*row.fields])}. {_NAMING}"
        )
    texts, label = (
        tuple(row.text(name).strip() for name in columns.texts),
        row.fields[columns.label],
    )
    if not isinstance(label, str | int | float) or not is_text(str(label)):
        raise row.error(f"the label {ascii(label)[:40]} is neither text nor a number. Mend it.")
    label = str(label).lower() if isinstance(label, bool) else normalize("NFKC", str(label)).strip()
    label = whole[1] if (whole := _WHOLE_NUMBER.fullmatch(label)) else label
    if not (label and all(texts)):
        raise row.error("a text or the label is blank. Fill it in or remove the row.")
    has_trees = all(row.fields[name] for name in columns.trees)
    trees = [read_tree(row.text(name), row.where) for name in columns.trees if has_trees]
    if not phrases:
        return [Labelled(texts, label, row.where, tuple(tree for tree, _ in trees))]
    if len(trees) != 1 or not trees[0][1]:
        raise row.error("there is no tree with labelled phrases. Remove objective.phrases.")
    return [
        Labelled((" ".join(tree.tokens),), own, row.where, (tree,)) for tree, own in trees[0][1]
    ]


def _is_header(names: Sequence[str]) -> bool:
    return _columns(tuple(names)) is not None


@lru_cache(64)  # most rows of a file have the same names
def _columns(names: tuple[str, ...]) -> _Columns | None:
    written = {column_key(name): name for name in names}
    label = next((written[key] for key in (*_LABELS, "target") if key in written), None)
    others = tuple(name for name in names if name != label)
    try:
        pair = columns_among(others)
    except InputError:
        return None
    if "premise" in written and "hypothesis" in written:
        texts: tuple[str, ...] = written["premise"], written["hypothesis"]
    elif pair.source and pair.target:
        texts = pair.source, pair.target
    else:
        texts = (
            ("text",)
            if "text" in others
            else tuple(n for n in others if names_a_text(n, Reading()))
        )
        if len(texts) != 1:
            return None
    trees = tuple(
        written[key]
        for text in map(column_key, texts)
        for key in (f"{text}tree", f"{text}binaryparse", "tree" * (len(texts) == 1))
        if key and key in written
    )
    return _Columns(texts, trees if len(trees) == len(texts) else (), label) if label else None
