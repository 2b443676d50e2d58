"""Telling a pair file's format, and reading it."""

from pathlib import Path

from otherwords.errors import InputError
from otherwords.formats.pairs.fields import record_of
from otherwords.formats.pairs.record import Record
from otherwords.formats.rows import read_rows


def read_records(path: str | Path, encoding: str | None = None) -> list[Record]:
    records = [record_of(row) for row in read_rows(path, ("source", "target"), encoding)]
    if not records:
        raise InputError(f"{path} has no rows. Give it rows with a source and a target.")
    return records
