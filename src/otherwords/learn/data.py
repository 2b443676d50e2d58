"""Reading a recipe's files, with the sampling and the additions that it asks for."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from otherwords.formats.dialogues import Exchange, read_examples
from otherwords.formats.pairs import Record, Wording, read_records, read_sentences
from otherwords.learn.recipe.data import DataFile, TextFile
from otherwords.text.distance import words
from otherwords.text.mining import mined_negatives
from otherwords.text.moves import FREE

Item = TypeVar("Item")


class Pair(NamedTuple):
    """A source or a context, and one output for it."""

    source: str
    target: str
    following: str | None = None  # a dialogue's next turn
    move: str = FREE


def load_records(file: DataFile, seed: int, dialogues: bool = False) -> list[Record]:
    """With `dialogues`, the file may hold those, and then gives its exchanges."""
    read = read_examples if dialogues else read_records
    records = sampled(read(file.path, file.encoding), file, seed)
    if file.paraphrases_per_row:
        records = [_with_first_listed(record, file.paraphrases_per_row) for record in records]
    records = [pair for record in records for pair in _as_pairs(record)]
    if file.mined_negatives:
        pairs = [(r.source, w.text) for r in records for w in r.wordings if w.usable]
        mined = mined_negatives(pairs, round(file.mined_negatives * len(pairs)), seed)
        records += [Record(a, [Wording(b, usable=False)], f"{file.path}, mined") for a, b in mined]
    if file.both_ways:
        # A move does not hold backwards.
        records += [
            Record(wording.text, [Wording(record.source, wording.usable)], record.where)
            for record in records
            for wording in record.wordings
        ]
    return records


def load_sentences(file: TextFile, seed: int) -> list[str]:
    return sampled(read_sentences(file.path, file.encoding), file, seed)


def pairs_in(records: Iterable[Record]) -> list[Pair]:
    """One for each usable wording."""
    return [
        Pair(
            record.source, wording.text, record.following if isinstance(record, Exchange) else None
        )
        for record in records
        for wording in record.wordings
        if wording.usable
    ]


def without_pairs_of(records: Sequence[Record], others: Sequence[Record]) -> list[Record]:
    """The rows that share no pair with `others`, whatever their case, spacing and punctuation."""

    def keys(record: Record) -> Iterator[tuple[str, ...]]:
        return ((*words(record.source), "", *words(w.text)) for w in record.wordings)

    known = {key for record in others for key in keys(record)}
    return [record for record in records if known.isdisjoint(keys(record))]


def texts_of(records: Sequence[Record]) -> list[str]:
    return [text for r in records for text in (r.source, *(w.text for w in r.wordings))]


def sampled(items: list[Item], file: TextFile, seed: int) -> list[Item]:
    if file.sample and file.sample < len(items):
        return random.Random(seed).sample(items, file.sample)
    return items


def _with_first_listed(record: Record, count: int) -> Record:
    surplus = [wording for wording in record.wordings if wording.is_listed][count:]
    kept = [wording for wording in record.wordings if not any(wording is w for w in surplus)]
    return replace(record, wordings=kept)


def _as_pairs(record: Record) -> Iterator[Record]:
    """Each text of a set is the source of the next, round in a ring."""
    if not record.is_set:
        yield record
        return
    texts = texts_of([record])
    for source, target in zip(texts, [*texts[1:], texts[0]], strict=True):
        yield Record(source, [Wording(target)], record.where)
