"""Undoing an augmenter's edits inside slots, so that it can be given whole sentences."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from benchmarks.few_shot import Labelled
from benchmarks.tokens import tokens_of, touches

# The old tokens from `start` up to `end` become these words.
Edit = tuple[int, int, Sequence[str]]


def edited_outside_slots(source: Labelled, edited: str) -> Labelled:
    """`source` with those changes of `edited` that split or alter no slot. Case is no change."""
    if not source.slots:
        return Labelled(edited, source.intent)
    tokens = tokens_of(source.text)
    covered = [[i for i, t in enumerate(tokens) if touches(t, slot)] for slot in source.slots]
    # A word that was moved out of a slot would be a value with no label.
    in_slots = {index for own in covered for index in own}
    values = {tokens[i][0].lower() for i in in_slots}
    values -= {token[0].lower() for i, token in enumerate(tokens) if i not in in_slots}
    text, slots = source.text, source.slots
    edits = list(_edits([t[0] for t in tokens], [t[0] for t in tokens_of(edited)]))
    # Each token with the space before it. From the right, so that these places stay true.
    borders = [0, *(token.end() for token in tokens)]
    for start, end, words in reversed(edits):
        if any(own and start <= own[-1] and own[0] < end for own in covered):
            continue
        before, after = text[: borders[start]], text[borders[end] :]
        new = " ".join(filter(None, [before, *(w for w in words if w.lower() not in values)]))
        if new and after[:1].isalnum():
            new += " "
        new = (new + after).lstrip()
        shift = len(new) - len(text)
        slots = tuple(s.shifted(shift) if s.start >= borders[end] else s for s in slots)
        text = new
    return Labelled(text, source.intent, slots)


def _edits(old: Sequence[str], new: Sequence[str]) -> Iterator[Edit]:
    matcher = SequenceMatcher(None, [w.lower() for w in old], [w.lower() for w in new], False)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind == "equal":
            continue
        # Word by word, so that a run of changes which reaches into a slot is not lost whole.
        words = new[new_start:new_end]
        if not words or len(words) == end - start:
            yield from ((start + i, start + i + 1, words[i : i + 1]) for i in range(end - start))
        else:
            yield start, end, words
