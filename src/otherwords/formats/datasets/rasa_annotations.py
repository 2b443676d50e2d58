"""Entity annotations in one example, read as Rasa reads them: no escaping and no nesting."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from otherwords.errors import InputError
from otherwords.formats.datasets.interface import Slot, Utterance
from otherwords.formats.lines import is_text

# The search for annotations takes quadratic time on a run of open brackets.
MAX_EXAMPLE_CHARACTERS = 10_000

_OBJECT = re.compile(r"\{[^}]++\}")
_ANNOTATION = re.compile(
    r"\[(?P<words>[^\]]++)\]"
    rf"(?P<spelling>\((?P<entity>[^:)]++)(?::(?P<value>[^)]++))?\)|{_OBJECT.pattern}|\[.*?\])"
)


@dataclass(frozen=True)
class Annotated:
    utterance: Utterance
    spellings: tuple[str, ...]  # for each slot, what follows its `[words]`


def parse_annotated(written: str, where: str) -> Annotated:
    if len(written) > MAX_EXAMPLE_CHARACTERS:
        raise InputError(
            f"{where}: an example of over {MAX_EXAMPLE_CHARACTERS:,} characters. Split it up."
        )
    text, position = "", 0
    slots: list[Slot] = []
    spellings: list[str] = []
    for match in _ANNOTATION.finditer(written):
        text += written[position : match.start()] + match["words"]
        position = match.end()
        start, end = len(text) - len(match["words"]), len(text)
        if match["entity"]:
            found = [Slot(start, end, match["entity"], value=match["value"])]
        else:
            found = [_slot(start, end, one, where) for one in _OBJECT.findall(match["spelling"])]
        slots += found
        spellings += [match["spelling"]] * len(found)
    return Annotated(Utterance(text + written[position:], tuple(slots)), tuple(spellings))


def render_annotated(new: Utterance, source: Annotated) -> str:
    """`new`, spelled as its source is. Not every text can be: parse the result to know."""
    by_range = defaultdict(list)
    for index, slot in enumerate(new.slots):
        by_range[slot.start, slot.end].append(index)
    written, position = "", 0
    for (start, end), indexes in sorted(by_range.items()):
        slots = [new.slots[index] for index in indexes]
        before = [replace(source.utterance.slots[index], start=start, end=end) for index in indexes]
        spelling = source.spellings[indexes[0]]
        if slots != before:
            spelling = _spelled_like(spelling, slots)
        written += f"{new.text[position:start]}[{new.text[start:end]}]{spelling}"
        position = end
    return written + new.text[position:]


def _slot(start: int, end: int, written: str, where: str) -> Slot:
    try:
        fields = json.loads(written)
    except (ValueError, RecursionError):
        raise InputError(
            f"{where}: the annotation {written[:60]} is not JSON. "
            'Write it like [Leeds]{"entity": "city", "role": "origin"}.'
        ) from None
    names = [fields.get("entity"), fields.get("role", ""), fields.get("group", "")]
    if not all(map(_is_string, names)) or not _is_value(fields.get("value", "")):
        raise InputError(
            f'{where}: Rasa refuses the annotation {written[:60]}. Give it an "entity". Put '
            'that, any "role" and any "group" in quotes, and make "value" a text or a number.'
        )
    return Slot(start, end, *(fields.get(key) for key in ("entity", "role", "group", "value")))


def _is_string(value: Any) -> bool:
    return isinstance(value, str) and is_text(value)


def _is_value(value: Any) -> bool:
    return (
        _is_string(value) or type(value) is int or (type(value) is float and math.isfinite(value))
    )


def _spelled_like(spelling: str, slots: Sequence[Slot]) -> str:
    if spelling.startswith("[") or len(slots) > 1:
        return f"[{', '.join(map(_as_json, slots))}]"
    slot = slots[0]
    if spelling.startswith("("):
        if slot.value is None:
            return f"({slot.entity})"
        if isinstance(slot.value, str) and slot.value and ")" not in slot.value:
            return f"({slot.entity}:{slot.value})"
    return _as_json(slot)


def _as_json(slot: Slot) -> str:
    fields = {"entity": slot.entity, "role": slot.role, "group": slot.group, "value": slot.value}
    return json.dumps({k: v for k, v in fields.items() if v is not None}, ensure_ascii=False)
