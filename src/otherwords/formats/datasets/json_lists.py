"""Finding the lists of examples in a JSON document, and the intents that their places give."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from otherwords.errors import InputError
from otherwords.formats.datasets.columns import column_key, names_a_label, names_a_text
from otherwords.formats.datasets.interface import Reading
from otherwords.formats.datasets.json_items import intent_from, is_chunked
from otherwords.formats.json_text import JsonPath

_TRAINING = {"train", "training"}
_HELD_OUT = set("val valid validate validation dev development test testing eval".split())
_RASA = ("rasa_nlu_data", "common_examples")
_HOLDERS = set("data dataset rows records items intents patterns nlu".split())
# Beside a list of examples, these are about the set.
_NOT_EXAMPLES = set(
    "answers authors classes context contexts entities features languages lookups meta metadata "
    "responses slots synonyms".split()
)


@dataclass(frozen=True)
class Place:
    file: str
    path: JsonPath = ()
    intent: str | None = None
    is_held_out: bool = False

    @property
    def where(self) -> str:
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path)
        return f"{self.file}, {''.join(steps).removeprefix('.')}" if self.path else self.file

    def at(self, step: str | int) -> "Place":
        return replace(self, path=(*self.path, step))


def example_lists(value: Any, place: Place, reading: Reading) -> Iterator[tuple[Place, list[Any]]]:
    if isinstance(value, dict):
        for key, inner in _places_in(value, place):
            yield from example_lists(value[key], inner, reading)
    elif isinstance(value, list) and value and all(_is_a_group(i, reading) for i in value):
        for index, group in enumerate(value):
            inner = replace(place.at(index), intent=_name_of(group, place) or place.intent)
            for key in _holders(group):
                yield from example_lists(group[key], inner.at(key), reading)
    elif isinstance(value, list):
        yield place, value


def _places_in(fields: Mapping[str, Any], place: Place) -> Iterator[tuple[str, Place]]:
    nested = {key: value for key, value in fields.items() if isinstance(value, list | dict)}
    _check_is_not_by_column(nested, place)
    training, held_out = ([k for k in nested if _words(k) & s] for s in (_TRAINING, _HELD_OUT))
    holders = [key for key in _RASA if key in nested]
    if holders or _are_splits(nested, training, held_out):
        for key in holders or [key for key in nested if key in training + held_out]:
            yield key, replace(place.at(key), is_held_out=place.is_held_out or key in held_out)
    elif holders := _holders_alone(nested):
        intent = _name_of(fields, place) if place.path else None
        yield from ((k, replace(place.at(k), intent=intent or place.intent)) for k in holders)
    else:
        for key in nested:
            if isinstance(nested[key], list) or column_key(key) not in _NOT_EXAMPLES:
                yield key, replace(place.at(key), intent=intent_from(key, place.where))


def _are_splits(nested: Mapping[str, Any], training: list[str], held_out: list[str]) -> bool:
    """`book_train` and `test_drive` are intents, unless their examples have labels already."""
    if not (training and held_out):
        return False
    is_bare = any(column_key(key) in _TRAINING for key in training)
    return is_bare or all(_kind(nested[key]) not in ("str", "chunks") for key in training)


def _holders_alone(nested: Mapping[str, Any]) -> list[str]:
    """None, if a name such as `data` or `train` is one intent's among others."""
    holders = _holders(nested) or [k for k in nested if column_key(k) in _TRAINING | _HELD_OUT]
    kinds = {_kind(nested[key]) for key in holders}
    others = [k for k in nested if k not in holders and column_key(k) not in _NOT_EXAMPLES]
    has_peers = any(_kind(nested[key]) in kinds and not names_a_label(key) for key in others)
    if len(kinds) > 1:  # beside the examples, `intents` only lists the names
        holders = [k for k in holders if not (names_a_label(k) and _kind(nested[k]) == "str")]
    return [] if has_peers else holders


def _holders(fields: Mapping[str, Any]) -> list[str]:
    return [
        key
        for key, value in fields.items()
        if isinstance(value, list | dict)
        and (column_key(key) in _HOLDERS or names_a_text(key, Reading()))
    ]


def _is_a_group(item: Any, reading: Reading) -> bool:
    """Such as `{"tag": "greet", "patterns": ["hi", "hello"]}`."""
    if not isinstance(item, dict) or is_chunked(item):
        return False
    has_text = any(names_a_text(k, reading) and isinstance(v, str) for k, v in item.items())
    return not has_text and any(isinstance(item[key], list) for key in _holders(item))


def _name_of(group: Mapping[str, Any], place: Place) -> str | None:
    keys = [*filter(names_a_label, group), "name"]
    names = (group[key] for key in keys if isinstance(group.get(key), str | int))
    return intent_from(next(names, None), place.where)


def _check_is_not_by_column(nested: Mapping[str, Any], place: Place) -> None:
    texts = [key for key in _holders(nested) if not names_a_label(key)]
    labels = [key for key in nested if names_a_label(key)]
    if len(texts) == len(labels) == 1:
        text, label = nested[texts[0]], nested[labels[0]]
        if _kind(text) == "str" and len(text) == len(label):
            raise InputError(
                f"{place.where}: the texts and the labels are in two lists. "
                'Save them as rows, like [{"text": "...", "intent": "..."}].'
            )


def _kind(value: Any) -> str:
    if isinstance(value, dict) or not value:
        return "object" if value else "empty"
    return "chunks" if is_chunked(value[0]) else type(value[0]).__name__


def _words(key: str) -> set[str]:
    return set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key).lower()))
