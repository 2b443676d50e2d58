"""An origin must not become a destination."""

from itertools import combinations

import regex

from otherwords.formats.datasets.interface import Slot, Utterance

_CUES = {
    "origin": "from|out of|off|leaving|departing|leave|depart|starting (?:at|in|on)|since",
    "goal": "to|into|onto|towards?|until|till|bound for|arriving (?:at|in)|landing in",
    "via": "via|through|by way of",
    "refused": "not|without|no|except|instead of|rather than|in place of",
}
_CUE_BEFORE = regex.compile(
    r"(?i)\b(?:{}) (?:(?:the|my|our|your|an?) )?[$€£]?$".format(
        "|".join(f"(?P<{role}>{cues})" for role, cues in _CUES.items())
    )
)
_WORD_BEFORE = regex.compile(r"(?i)(\w+) (?:(?:the|my|our|your|an?) )?$")
_JOINED = regex.compile(r"(?i),? (?:and|or) |, ")
_LOOK_BACK = 40


def keeps_roles(source: Utterance, new: Utterance) -> bool:
    """`new.slots[i]` is `source.slots[i]`, moved. In doubt between two slots, the answer is no."""
    pairs = list(zip(source.slots, new.slots, strict=True))
    for old, moved in pairs:
        if {_cue(source, old), _cue(new, moved)} == {"origin", "goal"}:
            return False
    return all(
        _can_be_told_apart(source, new, *zip(one, other, strict=True))
        for one, other in combinations(pairs, 2)
        if _are_rivals(source, one[0], other[0])
    )


def _are_rivals(source: Utterance, one: Slot, other: Slot) -> bool:
    """Whether each could be taken for the other, and it would matter."""
    if one.start < other.end and other.start < one.end:
        return False
    if {_cue(source, one), _cue(source, other)} == {"origin", "goal"}:
        return True
    if one.entity != other.entity:
        return False
    between = _single_spaced(source.text[min(one.end, other.end) : max(one.start, other.start)])
    return (one.role, one.group) != (other.role, other.group) or not _JOINED.fullmatch(between)


def _can_be_told_apart(
    source: Utterance, new: Utterance, before: tuple[Slot, ...], after: tuple[Slot, ...]
) -> bool:
    """Each keeps its cue. If they change places, each takes along the word that marks it."""
    cues = [_cue(source, slot) for slot in before]
    new_cues = [_cue(new, slot) for slot in after]
    keeps_order = (before[0].start < before[1].start) == (after[0].start < after[1].start)
    if keeps_order:  # "Leeds to York" may become "from Leeds to York"
        return all(
            now == cue or (cue is None and now not in cues)
            for cue, now in zip(cues, new_cues, strict=True)
        )
    if any(cues):
        return cues == new_cues and cues[0] != cues[1]
    marks = [_word_before(source, slot) for slot in before]
    return marks[0] != marks[1] and marks == [_word_before(new, slot) for slot in after]


def _cue(utterance: Utterance, slot: Slot) -> str | None:
    match = _CUE_BEFORE.search(_lead(utterance, slot))
    return match.lastgroup if match else None


def _word_before(utterance: Utterance, slot: Slot) -> str:
    match = _WORD_BEFORE.search(_lead(utterance, slot))
    return match[1].lower() if match else ""


def _lead(utterance: Utterance, slot: Slot) -> str:
    return _single_spaced(utterance.text[max(slot.start - _LOOK_BACK, 0) : slot.start])


def _single_spaced(text: str) -> str:
    return regex.sub(r"\s+", " ", text)
