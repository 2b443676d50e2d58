"""Other values for a slot, from the file's own annotations and lookup tables."""

import random
from collections import defaultdict
from dataclasses import replace
from typing import Any

import regex

from otherwords.formats.datasets.interface import Dataset, Slot, Utterance

_MAX_VALUES = 500
_ARTICLE = regex.compile(r"(?r)\b([Aa])n?(\s+)$")
_TAKES_AN = regex.compile(r"(?i)(?!uni|us[eu]|eu|one\b)[aeiou]|hour|honest|8|1[18]\b")


class SlotValues:
    def __init__(self, dataset: Dataset) -> None:
        # Words and what they stand for, by (entity, role). No role means any role.
        self._values: dict[tuple[str, str | None], dict[str, Any]] = defaultdict(dict)
        for example in dataset.examples():
            for slot in filter(
                dataset.can_swap, () if example.is_addition else example.utterance.slots
            ):
                for role in {slot.role, None}:
                    self._note(slot.entity, role, example.utterance.words_of(slot), slot.value)
        lookups = dataset.lookups()
        # An annotation may leave its value to the file's synonyms, as Dialogflow's always do.
        self._synonyms = {
            (entity, words.casefold()): value
            for entity, listed in lookups.items()
            for words, value in listed
            if value is not None
        }
        for entity, role in list(self._values):
            for words, value in lookups.get(entity, ()):
                self._note(entity, role, words, value)

    def has_choices(self) -> bool:
        return any(len(values) > 1 for values in self._values.values())

    def swapped(self, utterance: Utterance, chance: random.Random) -> Utterance:
        """Each slot with other words, if there are any. No two slots come to mean the same."""
        taken = {self._meaning(s.entity, utterance.words_of(s), s.value) for s in utterance.slots}
        for index in range(len(utterance.slots)):
            slot = utterance.slots[index]
            overlapping = [s for s in utterance.slots if s.start < slot.end and slot.start < s.end]
            if any(
                (s.start, s.end, s.entity) != (slot.start, slot.end, slot.entity)
                for s in overlapping
            ):
                continue
            for role in (slot.role, None):
                values = self._values.get((slot.entity, role), {}).items()
                if choices := [v for v in values if self._meaning(slot.entity, *v) not in taken]:
                    words, value = chance.choice(choices)
                    taken.add(self._meaning(slot.entity, words, value))
                    utterance = _with_words(utterance, slot, words, value)
                    break
        return utterance

    def _note(self, entity: str, role: str | None, words: str, value: Any) -> None:
        values = self._values[entity, role]
        if len(values) < _MAX_VALUES and words.strip():
            values.setdefault(words.strip(), value)

    def _meaning(self, entity: str, words: str, value: Any) -> str:
        if value is None:
            value = self._synonyms.get((entity, words.strip().casefold()), words.strip())
        return str(value).casefold()


def _with_words(utterance: Utterance, slot: Slot, words: str, value: Any) -> Utterance:
    old = utterance.words_of(slot)
    # A span made by hand often takes in a space, which must still part the words.
    old_start, old_end = slot.end - len(old.lstrip()), slot.start + len(old.rstrip())
    head, tail = utterance.text[:old_start], utterance.text[old_end:]
    article = _ARTICLE.search(head)
    if article and not any(article.start() < s.end <= slot.start for s in utterance.slots):
        head = head[: article.end(1)] + "n" * bool(_TAKES_AN.match(words)) + article[2]
    end = len(head) + len(words)

    def placed(other: Slot) -> Slot:
        if other.start == slot.start:
            return replace(other, start=len(head), end=end, value=value)
        shift = end - old_end if other.start > slot.start else 0
        return replace(other, start=other.start + shift, end=other.end + shift)

    return Utterance(head + words + tail, tuple(map(placed, utterance.slots)))
