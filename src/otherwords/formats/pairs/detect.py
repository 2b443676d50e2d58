"""Telling a pair file's format from its content, and reading it."""

import gc
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

from otherwords.errors import InputError
from otherwords.formats.datasets.json_lines import looks_like_json_lines
from otherwords.formats.jsonl import parse_jsonl
from otherwords.formats.lines import MAX_LINE_CHARACTERS, detect_encoding, extension, read_lines
from otherwords.formats.pairs.delimited import delimited_rows
from otherwords.formats.pairs.fields import columns_of, record_of, verdict_of
from otherwords.formats.pairs.json_document import json_rows, read_start
from otherwords.formats.pairs.quora import has_both_questions, is_quora
from otherwords.formats.pairs.record import Record
from otherwords.formats.pairs.skipping import Skipped
from otherwords.formats.pairs.workbook import workbook_rows
from otherwords.formats.row import Row
from otherwords.formats.textfile import TextFile

_log = logging.getLogger("otherwords")

_OPENS_JSON = re.compile(r'\s*(\{\s*"|\[\s*(\{\s*"|\[\s*"))')
_ROWS_TO_TELL_BY = 500


def read_records(path: str | Path, encoding: str | None = None) -> list[Record]:
    """Every row of a pair file or a published corpus, in order."""
    skipped = Skipped()
    rows = _rows(Path(path), encoding, skipped)
    first = list(islice(rows, _ROWS_TO_TELL_BY))
    rows = chain(first, rows)
    if first and is_quora(names := list(first[0].fields)):
        rows = (r for r in rows if list(r.fields) != names or has_both_questions(r, skipped))
    with _collector_paused():
        records = [record_of(row) for row in rows]
    skipped.warn(str(Path(path)))
    if not records:
        raise InputError(f"{path} has no rows. Give it rows with a source and a target.")
    _warn_of_unread_labels(first, str(path))
    return records


def _rows(path: Path, encoding: str | None, skipped: Skipped) -> Iterator[Row]:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a folder or a pipe. Give the path of a file of pairs.")
    kind = extension(path)
    if kind in (".xlsx", ".xlsm", ".xls"):
        return workbook_rows(path, encoding)
    encoding = encoding or detect_encoding(path)
    start = read_start(path, encoding, MAX_LINE_CHARACTERS).lstrip()
    is_named_lines = kind in (".jsonl", ".ndjson")
    if not (start and (is_named_lines or kind == ".json" or _OPENS_JSON.match(start))):
        return delimited_rows(TextFile(path, encoding), skipped)
    head = re.split(r"[\r\n]+", start, maxsplit=2)[:2]
    if looks_like_json_lines(head) or (is_named_lines and not start.startswith("[")):
        return parse_jsonl(read_lines(path, encoding), str(path))
    return json_rows(path, encoding, skipped)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Records hold no cycles, and searching them for some would take a fifth of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _warn_of_unread_labels(rows: Sequence[Row], name: str) -> None:
    """Labels under a name that we do not know would make every bad pair a good one."""
    if columns_of(rows[0]).label or not columns_of(rows[0]).target:
        return
    for field in rows[0].fields:
        verdicts = {verdict_of(str(row.fields.get(field)).strip()) for row in rows}
        if verdicts == {True, False} and len(rows) > 2:  # two rows may be numbered 0 and 1
            _log.warning(
                f"{name}: every pair is taken as a paraphrase. "
                f"If {field!r} says which are, rename it 'label'."
            )
