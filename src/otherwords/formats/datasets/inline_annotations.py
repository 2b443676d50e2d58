"""Slots written inside a cell or a line: `[date : tomorrow]` as in HWU64, or as in Rasa."""

import re
from collections import Counter
from dataclasses import dataclass

from otherwords.errors import InputError
from otherwords.formats.datasets.interface import Slot, Utterance
from otherwords.formats.datasets.rasa_annotations import (
    Annotated,
    parse_annotated,
    render_annotated,
)

# The spaces around the colon tell a slot from prose such as `[note: see below]`.
_NAME_FIRST = re.compile(r"(?P<opening>\[(?P<entity>[^\W\d][\w.-]*+) ++: ++)(?P<words>[^\[\]]++)\]")
_RASA_JOINT = re.compile(r"\][({\[]")


@dataclass(frozen=True)
class Inline:
    utterance: Utterance
    openings: tuple[str, ...] = ()  # for each slot, its `[date : `
    rasa: Annotated | None = None

    def spell(self, new: Utterance) -> str:
        """`new`, annotated in the same way. `reads_back` tells whether that worked."""
        if self.rasa:
            return render_annotated(new, self.rasa)
        written, position = "", 0
        marks = zip(new.slots, self.openings, strict=True)
        for slot, opening in sorted(marks, key=lambda mark: mark[0].start):
            written += f"{new.text[position : slot.start]}{opening}{new.words_of(slot)}]"
            position = slot.end
        return written + new.text[position:]


def read_annotated(written: str, where: str) -> Inline:
    if _NAME_FIRST.search(written):
        return _read_name_first(written)
    if _RASA_JOINT.search(written):
        annotated = parse_annotated(written, where)
        if annotated.utterance.slots:  # otherwise the brackets are text, as in `grid[1][2]`
            return Inline(annotated.utterance, rasa=annotated)
    return Inline(Utterance(written))


def reads_back(written: str, new: Utterance) -> bool:
    try:
        found = read_annotated(written.strip(), "").utterance
    except InputError:
        return False
    # Slots are read in the order of the text, which a paraphrase may change.
    same_slots = Counter(map(repr, found.slots)) == Counter(map(repr, new.slots))
    return bool(found.text) and found.text == new.text and same_slots


def _read_name_first(written: str) -> Inline:
    text, position = "", 0
    slots, openings = [], []
    for match in _NAME_FIRST.finditer(written):
        words = match["words"].rstrip() or match["words"]
        text += written[position : match.start()] + words
        position = match.end()
        slots.append(Slot(len(text) - len(words), len(text), match["entity"]))
        openings.append(match["opening"])
    return Inline(Utterance(text + written[position:], tuple(slots)), tuple(openings))
