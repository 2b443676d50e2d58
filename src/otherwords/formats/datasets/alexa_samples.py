"""An Alexa sample utterance: how it is read, and what Alexa's build accepts."""

from collections.abc import Mapping

import regex

from otherwords.formats.datasets.interface import Slot, Utterance

_PHRASE_TYPES = ("AMAZON.SearchQuery",)

_SLOT = regex.compile(r"\{([^{}]+)\}")
_INITIALS = r"(?<![\w'.])\p{L}\.(?: ?\p{L}\.)+"  # "p.m." and "b. b. c."
_KEPT_OR_MARK = regex.compile(rf"(\{{[^{{}}]*\}}|{_INITIALS})|,|[.;:!?…]++(?!\S)")
_LETTERS = r"[\p{L}\p{M}_]+"
_WORD = regex.compile(rf"(?:\p{{L}}\.)+|{_LETTERS}(?:['-]{_LETTERS})*(?:(?<=s)')?")


def read_sample(sample: str, slot_types: Mapping[str, str]) -> Utterance:
    slots = (
        Slot(*found.span(), slot_types.get(found[1], found[1]), found[1])
        for found in _SLOT.finditer(sample)
    )
    return Utterance(sample, tuple(slots))


def as_sample(text: str) -> str:
    """Without the commas and closing marks that Alexa forbids, and nobody speaks."""
    bare = _KEPT_OR_MARK.sub(lambda found: found[1] or " ", text.replace("’", "'"))
    return " ".join(bare.split())


def is_allowed(sample: Utterance) -> bool:
    """A slot that touches a word leaves a word with a brace in it, and so fails."""
    words = [word for word in sample.text.split() if not _SLOT.fullmatch(word)]
    if any(slot.entity in _PHRASE_TYPES for slot in sample.slots) and (
        len(sample.slots) > 1 or not words
    ):
        return False
    return bool(sample.text) and all(_WORD.fullmatch(word) for word in words)
