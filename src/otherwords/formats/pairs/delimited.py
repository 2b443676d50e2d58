"""Pairs in CSV, TSV or plain lines: under a header, or in the order of a known format."""

from collections.abc import Iterator
from itertools import dropwhile, islice

from otherwords.formats.lines import extension
from otherwords.formats.pairs.columns import names_a_pair, no_pair_among
from otherwords.formats.pairs.quora import is_quora, quora_tsv_rows
from otherwords.formats.pairs.skipping import Skipped
from otherwords.formats.pairs.twitter import is_twitter, twitter_rows
from otherwords.formats.row import Row
from otherwords.formats.rows import read_rows
from otherwords.formats.table import DELIMITERS, MAX_TITLE_ROWS, find_header, rows_under
from otherwords.formats.textfile import TextFile


def delimited_rows(file: TextFile, skipped: Skipped) -> Iterator[Row]:
    name, kind = str(file.path), extension(file.path)
    filled = ((number, line) for number, line in file.lines() if line.strip(DELIMITERS + ' "'))
    top = list(islice(filled, MAX_TITLE_ROWS + 1))
    if not top:
        return iter(())
    if header := find_header(iter(top), "," if kind == ".csv" else "\t", names_a_pair):
        lines = dropwhile(lambda entry: entry[0] <= header.line, file.lines())
        if header.delimiter == "\t" and is_quora(header.names):
            return quora_tsv_rows(header, lines, name, skipped)
        return rows_under(header, lines, name)
    if is_twitter(top[0][1]):
        return twitter_rows(file.lines(), name, skipped)
    if kind not in (".csv", ".tsv") and top[0][1].count("\t") < 2:
        return read_rows(file.path, ("source", "target"), file.encoding)
    # What would be the header: the first line that is wider than a title.
    wide = find_header(iter(top), "," if kind == ".csv" else "\t", _has_two_names)
    number, names = (wide.line, wide.names) if wide else (top[0][0], [top[0][1]])
    raise no_pair_among(names, f"{name}, line {number}")


def _has_two_names(names: list[str]) -> bool:
    return sum(map(bool, names)) > 1
