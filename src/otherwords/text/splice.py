"""Carrying one draft's changes of wording over to another draft."""

from collections.abc import Iterator
from difflib import SequenceMatcher

import regex

from otherwords.text import lexicon
from otherwords.text.distance import WORD, moved_words, words


def splice(source: str, donor: str, recipient: str) -> str:
    """`recipient`, with each phrase of `source` that it still has worded as `donor` words it."""
    if moved_words(source, donor):
        return recipient  # its differences are not substitutions
    for old, new in _substitutions(source, donor):
        phrase = regex.compile(rf"(?<![\w'-]){regex.escape(old)}(?![\w'-])", regex.IGNORECASE)
        places = list(phrase.finditer(recipient))
        if len(places) == 1 == len(phrase.findall(source)):
            recipient = recipient[: places[0].start()] + new + recipient[places[0].end() :]
    return recipient


def _substitutions(source: str, donor: str) -> Iterator[tuple[str, str]]:
    before, after = list(WORD.finditer(source)), list(WORD.finditer(donor))
    matcher = SequenceMatcher(None, words(source), words(donor), autojunk=False)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind == "equal" or (kind != "replace" and (start == 0 or end == len(before))):
            continue
        if kind != "replace":  # an added or dropped word fits only between the same neighbours
            start, end, new_start, new_end = start - 1, end + 1, new_start - 1, new_end + 1
        new = donor[after[new_start].start() : after[new_end - 1].end()]
        first = lexicon.without_clitic(after[new_start].group())
        if new_start == 0 and first != "I" and lexicon.is_common(first):
            new = new[0].lower() + new[1:]
        yield source[before[start].start() : before[end - 1].end()], new
