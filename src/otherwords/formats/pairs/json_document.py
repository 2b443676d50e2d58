"""Pairs in one JSON document."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from otherwords.errors import InputError
from otherwords.formats.datasets.interface import Reading
from otherwords.formats.datasets.json_lists import Place, example_lists
from otherwords.formats.json_text import parse_json
from otherwords.formats.lines import as_characters, open_bytes
from otherwords.formats.pairs.columns import names_a_pair, no_pair_among
from otherwords.formats.pairs.mscoco import is_mscoco, mscoco_rows
from otherwords.formats.pairs.skipping import Skipped
from otherwords.formats.row import Row, field_name

# MSCOCO's training captions are some 90 million, all on one line.
MAX_DOCUMENT_CHARACTERS = 200_000_000


def read_start(path: Path, encoding: str, characters: int) -> str:
    """The file's first characters, however long its lines are."""
    with open_bytes(path) as stream, as_characters(stream, encoding) as text:
        return text.read(characters).removeprefix("\ufeff")


def json_rows(path: Path, encoding: str, skipped: Skipped) -> Iterator[Row]:
    name, document = str(path), read_document(path, encoding)
    if is_mscoco(document):
        yield from mscoco_rows(document, name, skipped)
    elif isinstance(document, dict) and _is_a_row(document):
        yield _row(document, name)
    else:
        lists = list(example_lists(document, Place(name), Reading()))
        if not lists:
            raise no_pair_among(list(document) if isinstance(document, dict) else [], name)
        for place, items in lists:
            if place.is_held_out:
                for index in range(len(items)):
                    skipped.add("of a dev or test split", place.at(index).where)
            elif place.path[-1:] == ("texts",):
                yield Row({"texts": items}, place.where)
            else:
                yield from (_row(item, place.at(index).where) for index, item in enumerate(items))


def read_document(path: Path, encoding: str) -> Any:
    text = read_start(path, encoding, MAX_DOCUMENT_CHARACTERS + 2)
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise InputError(
            f"{path} has over {MAX_DOCUMENT_CHARACTERS:,} characters. Save it as JSON Lines."
        )
    return parse_json(text, str(path))


def _is_a_row(fields: dict[str, Any]) -> bool:
    return names_a_pair(list(fields)) and any(isinstance(value, str) for value in fields.values())


def _row(item: Any, where: str) -> Row:
    match item:
        case dict():
            return Row({field_name(key): value for key, value in item.items()}, where)
        case [_, _] | [_, _, int()]:
            return Row(dict(zip(("source", "target", "label"), item, strict=False)), where)
    raise InputError(f'{where}: not a pair. Write rows like {{"source": "...", "target": "..."}}.')
