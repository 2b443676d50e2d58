"""Rules that a draft must pass before the judge spends time on it."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import regex
from rapidfuzz.distance import OSA

from otherwords.pipeline.protect import Sentence
from otherwords.text import lexicon
from otherwords.text.distance import core_words, is_near_copy, words
from otherwords.text.entities import NUMBER, NUMBER_WORD, find_entities

TOO_CLOSE = "too close to the source"

_CURRENCY = regex.compile(r"\p{Sc}")
# A draft may not bring in a number word, an ordinal or a unit that its source lacks.
_COUNTING = [
    NUMBER_WORD,
    regex.compile(r"(?i)\b(?:third|fourth|fifth|sixth|seventh|eighth|ninth|tenth)\b"),
    regex.compile(r"(?i)(?<=\d\s)(?:[mkc]?[gml]|[kmgt]b|lbs?|oz|ft|mph|[ap]m)\b"),
]
_MEANS_TWO = regex.compile(r"(?i)\b(?:twice|both|double\w*|couple|pair|duplicate\w*|fortnight)\b")
_FULL_STOP = regex.compile(r"(?r)[.?!…][\"'”’)]*$")
_OPPOSITES = [("from", "to"), ("from", "into"), ("before", "after"), ("over", "under")]
_WORD_BEFORE = regex.compile(r"(?r)(\w+) (?:the |my |an? )?$", regex.IGNORECASE)


def find_fault(sentence: Sentence, draft: str, slot_starts: Sequence[int]) -> str | None:
    """Why a restored draft cannot be used, or None."""
    if is_near_copy(sentence.text, draft):
        return TOO_CLOSE
    return (
        _changed_numbers(sentence.text, draft)
        or _invention(sentence, draft)
        or _lost_rare_word(sentence, draft)
        or _swapped_role(sentence, draft, slot_starts)
        or _misplaced_capital(sentence, slot_starts)
        or _bad_shape(sentence.text, draft)
    )


def _changed_numbers(source: str, draft: str) -> str | None:
    before, after = (Counter(NUMBER.findall(t) + _CURRENCY.findall(t)) for t in (source, draft))
    changed = list(before - after) + list(after - before)
    said = {word.lower() for pattern in _COUNTING for word in pattern.findall(source)}
    if _MEANS_TWO.search(source):
        said.add("two")
    changed += [w for pattern in _COUNTING for w in pattern.findall(draft) if w.lower() not in said]
    return f"changed the number {changed[0]}" if changed else None


def _invention(sentence: Sentence, draft: str) -> str | None:
    known = {lexicon.without_clitic(word) for word in words(sentence.text)}
    new = [word for word in words(draft) if lexicon.without_clitic(word) not in known]
    for word in new:
        if not lexicon.is_common(word):
            return f"brought in the name or non-word {word}"
    if sentence.style.casing in ("upper", "title"):
        return None
    for entity in find_entities(draft):
        written = draft[entity.start : entity.end]
        is_new = set(words(written)) & set(new) if entity.kind == "name" else True
        if is_new and entity.kind != "number" and written not in sentence.text:
            return f"brought in {written}"
    return None


def _lost_rare_word(sentence: Sentence, draft: str) -> str | None:
    """A word that English lacks is a name in lower case, which stays, or a slip, which may not."""
    written = [lexicon.without_clitic(word) for word in words(draft)]
    spellings = written + [first + second for first, second in pairwise(written)]
    for word in map(lexicon.without_clitic, sentence.free_words):
        slack = 1 if len(word) > 5 else 0
        if not lexicon.is_known(word) and all(OSA.distance(word, s) > slack for s in spellings):
            return f"lost {word}"
    return None


def _swapped_role(sentence: Sentence, draft: str, slot_starts: Sequence[int]) -> str | None:
    for slot, start in zip(sentence.masked.slots, slot_starts, strict=True):
        before, after = _word_before(sentence.text, slot.entity.start), _word_before(draft, start)
        if (before, after) in _OPPOSITES or (after, before) in _OPPOSITES:
            return f'turned "{before} {slot.original}" into "{after} {slot.original}"'
    return None


def _misplaced_capital(sentence: Sentence, slot_starts: Sequence[int]) -> str | None:
    """An ordinary word that comes back exactly cannot move to or from the sentence's capital."""
    for slot, start in zip(sentence.masked.slots, slot_starts, strict=True):
        first = slot.original.partition(" ")[0]
        is_ordinary = slot.entity.kind in ("number", "asked") and lexicon.is_common(first)
        if is_ordinary and sentence.style.casing == "sentence":
            has_left_the_start = slot.entity.start == 0 < start and slot.original[1:].islower()
            if has_left_the_start or (start == 0 and first.islower()):
                return f"would leave {slot.original} in the wrong case"
    return None


def _word_before(text: str, position: int) -> str:
    match = _WORD_BEFORE.search(text[:position])
    return match[1].lower() if match else ""


def _bad_shape(source: str, draft: str) -> str | None:
    before, after = core_words(source), core_words(draft)
    if len(after) < 0.55 * len(before) - 1:
        return "much shorter than the source"
    if len(after) > 1.5 * len(before) + 4:
        return "much longer than the source"
    if _FULL_STOP.search(source) and not _FULL_STOP.search(draft):
        return "lost the final punctuation"
    doubled = {first for first, second in pairwise(words(draft)) if first == second}
    if doubled - {first for first, second in pairwise(words(source)) if first == second}:
        return "repeats a word"
    if any(draft.count(mark) != source.count(mark) for mark in '"“”') or (
        draft.count("(") - draft.count(")") != source.count("(") - source.count(")")
    ):
        return "changed quote marks or brackets"
    return None
