"""Swapping what a generator would garble for words that it copies well, and swapping back.

A generator is trained with these stand-ins, so a change to them needs a new `SCHEME`.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import regex

from otherwords.text.entities import WRITABLE, Entity
from otherwords.text.spans import Span

SCHEME = 1

_THINGS = "Delta Nova Atlas Omega Alpha Phoenix Luna Apollo Oscar Victor Sierra Max".split()
_NUMBERS = "14 17 23 26 32 38 43 47 54 58 62 67".split()
_EASY_NUMBER = regex.compile(
    r"[$£€]?\d{1,2}0{0,2}(?:%|st|nd|rd|th|s|am|pm)?|(?:19|20)\d\d|\d\d?:\d\d(?:am|pm)?"
    r"|[A-Za-z -]+|\d\d?\w* [A-Z][a-z]+,?(?: \d{4})?|[A-Z][a-z]+ \d\d?\w*,?(?: \d{4})?"
)
_AMOUNT = regex.compile(r"[-+−±~]?(\p{Sc}?)[\d.,]+(%|\p{Sc}?)")
_PLAIN = regex.compile(rf"(?! )[{WRITABLE}]+(?<! )")
_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "…": "..."})


class DamagedError(Exception):
    """A draft lost or repeated something protected."""


@dataclass(frozen=True)
class Slot:
    entity: Entity
    original: str
    shown: str


@dataclass(frozen=True)
class Masked:
    """A sentence as the generator sees it, and the way back."""

    text: str
    slots: tuple[Slot, ...]

    def locate(self, draft: str) -> list[tuple[int, int]]:
        """Where each slot stands in a draft. Raises `DamagedError` unless each stands once."""
        wanted: dict[str, list[int]] = defaultdict(list)
        for index, slot in enumerate(self.slots):
            wanted[slot.shown].append(index)
        places: dict[int, tuple[int, int]] = {}
        # Longest first, so that "York" is not found inside "New York".
        for shown in sorted(wanted, key=len, reverse=True):
            found = _find(shown, draft, places.values()) or _find(
                shown, draft, places.values(), regex.IGNORECASE
            )
            if len(found) != len(wanted[shown]):
                fault = "lost" if len(found) < len(wanted[shown]) else "repeated"
                raise DamagedError(f"{fault} {self.slots[wanted[shown][0]].original}")
            places.update(zip(wanted[shown], found, strict=True))
        return [places[index] for index in range(len(self.slots))]

    def restore(self, draft: str, *, curly: bool = False) -> tuple[str, list[int]]:
        """The draft with the originals put back, and where each slot now starts."""
        apostrophe = "’" if curly else "'"
        restored, cursor, starts = "", 0, [0] * len(self.slots)
        for (start, end), index in sorted((p, i) for i, p in enumerate(self.locate(draft))):
            restored += draft[cursor:start].replace("'", apostrophe)
            starts[index] = len(restored)
            restored += self.slots[index].original
            cursor = end
        return restored + draft[cursor:].replace("'", apostrophe), starts

    def mask_alike(self, target: str) -> str:
        """Another wording of the sentence, with the same stand-ins."""
        swapped = Masked("", tuple(Slot(s.entity, s.shown, s.original) for s in self.slots))
        return _plain(swapped.restore(target)[0]).strip()


def mask(text: str, entities: Sequence[Entity], tracked: Sequence[Span] = ()) -> Masked:
    """Put stand-ins where they are needed. `tracked` spans can each be told from any twin."""
    folded = _folded(text)
    pool = _Pool(folded)
    slots, masked, cursor = [], "", 0
    for entity in entities:
        original = text[entity.start : entity.end]
        shown = _natural_form(original, entity)
        if shown is not None:
            twins = len(_find(shown, folded, (), regex.IGNORECASE)) - 1
            is_tracked = any(s.start < entity.end and entity.start < s.end for s in tracked)
            same = sum(text[other.start : other.end] == original for other in entities) - 1
            if twins > same or (twins and is_tracked):
                shown = None
        slots.append(Slot(entity, original, shown or pool.stand_in(original, entity)))
        masked += text[cursor : entity.start] + slots[-1].shown
        cursor = entity.end
    return Masked(_plain(masked + text[cursor:]).strip(), tuple(slots))


class _Pool:
    """Hands out stand-ins that the sentence does not already hold."""

    def __init__(self, text: str) -> None:
        self._taken = text.lower()

    def stand_in(self, original: str, entity: Entity) -> str:
        if amount := _AMOUNT.fullmatch(original):
            currency, unit = amount.groups()
            number = self._unused(_NUMBERS, "{}")
            return f"{number}%" if unit == "%" else f"${number}" if currency or unit else number
        thing = self._unused(_THINGS, "K{}")
        return f'"{thing}"' if entity.kind == "quote" else thing

    def _unused(self, choices: list[str], overflow: str) -> str:
        spare = (overflow.format(number) for number in range(101, 100_000))
        for group in (choices, spare):
            for choice in group:
                if choice.lower() not in self._taken:
                    self._taken += f" {choice.lower()}"
                    return choice
        raise AssertionError("more entities than any accepted text can hold")


def _natural_form(original: str, entity: Entity) -> str | None:
    """The entity as a generator can copy it, if it can: real words give it more to go on."""
    if entity.kind in ("literal", "quote"):
        return None
    if entity.kind == "number":
        return original if _EASY_NUMBER.fullmatch(original) else None
    folded = _folded(original)
    is_easy = _PLAIN.fullmatch(folded) and not regex.search(r'\d{5}|\d[.,]\d|"|  ', folded)
    return folded if is_easy and any(character.isalnum() for character in folded) else None


def _folded(text: str) -> str:
    return str(regex.sub(r"\p{M}", "", unicodedata.normalize("NFD", text.translate(_TYPOGRAPHY))))


def _plain(text: str) -> str:
    return str(regex.sub(r"\s+", " ", text.translate(_TYPOGRAPHY)))


def _find(
    shown: str, text: str, taken: Iterable[tuple[int, int]], flags: int = 0
) -> list[tuple[int, int]]:
    taken = list(taken)
    matches = regex.finditer(rf"(?<![^\W_]){regex.escape(shown)}(?![^\W_])", text, flags)
    return [
        match.span()
        for match in matches
        if not any(match.start() < end and start < match.end() for start, end in taken)
    ]
