"""The forms that one example takes in JSON. Each can be read, and can spell another like it."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from otherwords.errors import InputError
from otherwords.formats.datasets.columns import choose_columns, column_key, listed
from otherwords.formats.datasets.interface import ORIGIN_FIELD, Example, Reading, Utterance
from otherwords.formats.datasets.json_entities import (
    holds_entities,
    moved_entities,
    read_slots,
    reworded,
    slot_from,
)
from otherwords.formats.lines import is_text

ROWS_TO_TELL_BY = 200


class Form(ABC):
    @abstractmethod
    def read(self, item: Any, where: str) -> tuple[Utterance, str | None]:
        """The utterance and its intent."""

    @abstractmethod
    def spell(self, item: Any, old: Utterance, new: Utterance) -> Any:
        """A copy of `item`, which reads as `old`, that reads as `new`."""

    def addition(self, item: Any, old: Utterance, new: Utterance, origin: int) -> Any:
        spelt = self.spell(item, old, new)
        return {**spelt, ORIGIN_FIELD: origin} if isinstance(spelt, dict) else spelt

    def can_hold(self, item: Any, source: Example, new: Utterance) -> bool:
        spelt = json.loads(json.dumps(self.spell(item, source.utterance, new)))
        try:
            back, _ = self.read(spelt, source.where)
        except InputError:
            return False
        # Chunks read back in the order of the text.
        return back.text == new.text and sorted(back.slots, key=repr) == sorted(new.slots, key=repr)


class Strings(Form):
    def read(self, item: Any, where: str) -> tuple[Utterance, str | None]:
        return Utterance(_text(item, where)), None

    def spell(self, item: Any, old: Utterance, new: Utterance) -> Any:
        return new.text


class Pairs(Form):
    """`[text, label]`, or spaCy's `[text, {"entities": [...]}]`."""

    def read(self, item: Any, where: str) -> tuple[Utterance, str | None]:
        if not isinstance(item, list) or len(item) != 2:
            raise InputError(f'{where}: not a pair. Write it as ["text", "label"].')
        text, about = _text(item[0], where), item[1]
        if isinstance(about, dict):
            return Utterance(text, read_slots(about, text, where)), None
        return Utterance(text), intent_from(about, where)

    def spell(self, item: Any, old: Utterance, new: Utterance) -> Any:
        about = item[1]
        if isinstance(about, dict):
            about = about | moved_entities(about, old, new)
        return [new.text, about]


class Chunks(Form):
    """SNIPS's `{"data": [{"text": "fog in "}, {"text": "Leeds", "entity": "city"}]}`."""

    def read(self, item: Any, where: str) -> tuple[Utterance, str | None]:
        if not is_chunked(item):
            raise InputError(
                f'{where}: not in chunks. Write it as {{"data": [{{"text": "..."}}]}}.'
            )
        text, slots = "", []
        for chunk in item["data"]:
            words = _text(chunk["text"], where)
            if _is_a_slot(chunk):
                slots.append(slot_from(chunk, len(text), words, where))
            text += words
        return Utterance(text, tuple(slots)), intent_from(item.get("intent"), where)

    def spell(self, item: Any, old: Utterance, new: Utterance) -> Any:
        marked = list(filter(_is_a_slot, item["data"]))
        chunks, done = [], 0
        for index, slot in sorted(enumerate(new.slots), key=lambda entry: entry[1].start):
            chunks += [{"text": new.text[done : slot.start]}]
            chunks += [reworded(marked[index], index, old, new)]
            done = slot.end
        chunks += [{"text": new.text[done:]}]
        return item | {"data": [chunk for chunk in chunks if chunk["text"]]}


@dataclass(frozen=True)
class Rows(Form):
    text: str
    label: str | None

    @classmethod
    def of(cls, first_rows: Iterable[Any], reading: Reading, where: str) -> "Rows":
        fields = [pair for row in first_rows if isinstance(row, dict) for pair in row.items()]
        taken = {ORIGIN_FIELD} | {name for name, value in fields if holds_entities(name, value)}
        names = list(dict.fromkeys(name for name, _ in fields if name not in taken))
        return cls(*choose_columns(names, reading, where))

    def read(self, item: Any, where: str) -> tuple[Utterance, str | None]:
        if not isinstance(item, dict):
            raise InputError(f'{where}: not a JSON object. Write rows like {{"text": "..."}}.')
        if self.text not in item:
            raise InputError(
                f"{where}: there is no {self.text!r}, only {listed(list(item)) or 'nothing'}. "
                "Rename or add that field."
            )
        if any(column_key(name) == "tokens" and isinstance(item[name], list) for name in item):
            raise InputError(
                f"{where}: 'tokens' would not fit a reworded text. "
                "Remove that field, or save the tokens and their tags as a CoNLL file."
            )
        text = _text(item[self.text], where)
        intent = intent_from(item.get(self.label), where)
        return Utterance(text, read_slots(item, text, where)), intent

    def spell(self, item: Any, old: Utterance, new: Utterance) -> Any:
        return item | {self.text: new.text} | moved_entities(item, old, new)


def form_of(first_items: list[Any], reading: Reading, where: str) -> Form:
    first = first_items[0]
    if isinstance(first, dict) and not is_chunked(first):
        return Rows.of(first_items, reading, where)
    if reading.text_column is not None or reading.label_column is not None:
        raise InputError(
            f"{where}: these examples have no fields to choose from. "
            "Leave out --text-column and --label-column."
        )
    if isinstance(first, list):
        _check_text_comes_first(first_items, where)
        return Pairs()
    return Chunks() if isinstance(first, dict) else Strings()


def is_chunked(item: Any) -> bool:
    chunks = item.get("data") if isinstance(item, dict) and "text" not in item else None
    return isinstance(chunks, list) and all(isinstance(c, dict) and "text" in c for c in chunks)


def is_marked(item: Any) -> bool:
    return isinstance(item, dict) and item.get(ORIGIN_FIELD) not in (None, "")


def intent_from(label: Any, where: str) -> str | None:
    if isinstance(label, dict):
        label = label.get("name", label)
    parts = label if isinstance(label, list) else [label]
    intent = "+".join(p if isinstance(p, str) else json.dumps(p) for p in parts if p is not None)
    return _text(intent, where).strip() or None


def _is_a_slot(chunk: dict[str, Any]) -> bool:
    return bool(chunk["text"] and chunk.get("entity"))


def _text(value: Any, where: str) -> str:
    if value is None:
        return ""
    if not isinstance(value, str) or not is_text(value):
        raise InputError(f"{where}: {ascii(value)[:40]} is not text. Write plain words in quotes.")
    return value


def _check_text_comes_first(items: list[Any], where: str) -> None:
    pairs = [i for i in items if isinstance(i, list) and [type(part) for part in i] == [str, str]]
    first, second = (sum(len(pair[side].split()) for pair in pairs) for side in (0, 1))
    if second > 1.5 * first:
        raise InputError(f'{where}: the labels seem to come first. Write ["text", "label"].')
