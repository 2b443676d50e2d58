"""Entities that a JSON row gives by offsets: objects, or `[start, end, label]` triples."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from otherwords.errors import InputError
from otherwords.formats.datasets.columns import column_key
from otherwords.formats.datasets.interface import Slot, Utterance
from otherwords.formats.lines import is_text

_LISTS = ("entities", "spans", "slots")
_LISTS_IF_THEY_HOLD_OFFSETS = ("label", "labels")  # as doccano exports them
_START = ("start", "startoffset", "startchar")
_END = ("end", "endoffset", "endchar", "exclusiveend")
_NAME = ("entity", "label", "type", "slot", "entitytype", "name")
_WORDS = ("text", "word", "words", "surface", "mention")
_TRIPLE = ("start", "end", "label")
_FORM = '[{"start": 0, "end": 4, "entity": "city"}]'


def holds_entities(name: str, value: Any) -> bool:
    key = column_key(name)
    if key in _LISTS_IF_THEY_HOLD_OFFSETS and isinstance(value, list) and value:
        return isinstance(value[0], list) or (
            isinstance(value[0], dict) and _key(value[0], _START) is not None
        )
    return key in _LISTS and bool(value)


def read_slots(row: Mapping[str, Any], text: str, where: str) -> tuple[Slot, ...]:
    slots = []
    for name, entities in row.items():
        if holds_entities(name, entities):
            for entity in entities if isinstance(entities, list) else [None]:
                slots.append(_read(_fields(entity), text, f"{where}, in {name!r}"))
    return tuple(slots)


def moved_entities(row: Mapping[str, Any], old: Utterance, new: Utterance) -> dict[str, Any]:
    """The row's lists of entities, as they are in `new`."""
    places = iter(range(len(old.slots)))
    return {
        name: [_moved(entity, next(places), old, new) for entity in entities]
        for name, entities in row.items()
        if holds_entities(name, entities)
    }


def slot_from(fields: Mapping[str, Any], start: int, words: str, where: str) -> Slot:
    """A value that only repeats the words says nothing, so the slot has none."""
    name, role, group, value = (
        _get(fields, keys) for keys in (_NAME, ("role", "slotname"), ("group",), ("value",))
    )
    if name is None:
        raise InputError(f"{where}: the entity on {words[:40]!r} has no name. Write {_FORM}.")
    name = str(name)
    role, group = (None if given is None else str(given) for given in (role, group))
    if not all(is_text(part or "") for part in (name, role, group)):
        raise InputError(f"{where}: an entity's name has a broken \\u escape. Type it again.")
    return Slot(start, start + len(words), name, role, group, None if value == words else value)


def reworded(
    fields: Mapping[str, Any], index: int, old: Utterance, new: Utterance
) -> dict[str, Any]:
    """The fields of slot `index`, with its words and value as they are in `new`."""
    before, after = old.slots[index], new.slots[index]
    old_words, words = old.words_of(before), new.words_of(after)
    if (old_words, before.value) == (words, after.value):
        return dict(fields)
    names = (_key(fields, _NAME), *(_key(fields, [key]) for key in ("role", "slotname", "group")))
    changed = {k: words if v == old_words and k not in names else v for k, v in fields.items()}
    value_key = _key(fields, ["value"]) or "value"
    if after.value is not None or fields.get(value_key) is not None:
        changed[value_key] = words if after.value is None else after.value
    return changed


def _read(fields: Mapping[str, Any], text: str, where: str) -> Slot:
    start, end = _offset(_get(fields, _START)), _offset(_get(fields, _END))
    if start is None or end is None:
        raise InputError(
            f"{where}: an entity has no offsets. Write {_FORM}, "
            "or rename the field to have it copied as it is."
        )
    if not (type(start) is int and type(end) is int and 0 <= start < end <= len(text)):
        raise InputError(
            f"{where}: the offsets {start!r:.20}:{end!r:.20} do not fit a text of {len(text)} "
            "characters. Offsets are whole numbers from 0, with the end excluded."
        )
    words, recorded = text[start:end], _get(fields, _WORDS)
    if isinstance(recorded, str) and recorded != words:
        raise InputError(
            f"{where}: the offsets {start}:{end} cover {words[:40]!r}, not {recorded[:40]!r}. "
            "Count characters from 0, with the end excluded."
        )
    return slot_from(fields, start, words, where)


def _offset(written: Any) -> Any:
    """pandas writes 7 as `7.0`, and a converted spreadsheet as `"7"`."""
    is_whole = isinstance(written, float) and written.is_integer()
    is_digits = isinstance(written, str) and re.fullmatch(r"[0-9]{1,9}", written)
    return int(written) if is_whole or is_digits else written


def _moved(entity: Any, index: int, old: Utterance, new: Utterance) -> Any:
    fields, slot = reworded(_fields(entity), index, old, new), new.slots[index]
    offsets = {_key(fields, _START): slot.start, _key(fields, _END): slot.end}
    moved = {k: type(v)(offsets[k]) if k in offsets else v for k, v in fields.items()}
    return moved if isinstance(entity, dict) else [moved[key] for key in _TRIPLE]


def _fields(entity: Any) -> Mapping[str, Any]:
    if isinstance(entity, list) and len(entity) == len(_TRIPLE):
        return dict(zip(_TRIPLE, entity, strict=True))
    return entity if isinstance(entity, dict) else {}


def _key(fields: Mapping[str, Any], wanted: Sequence[str]) -> str | None:
    written = {column_key(name): name for name in fields}
    return next((written[key] for key in wanted if key in written), None)


def _get(fields: Mapping[str, Any], wanted: Sequence[str]) -> Any:
    key = _key(fields, wanted)
    return None if key is None else fields[key]
