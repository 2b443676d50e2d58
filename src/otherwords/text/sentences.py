"""Finding the sentences of a text."""

from collections.abc import Sequence
from itertools import pairwise

import regex
import sentencex

from otherwords.text.entities import EMOJI, EMOTICON, find_entities
from otherwords.text.spans import Span

_LINE = regex.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
# Space, list marks and emoji around a sentence stay where they are.
_DECORATION = rf"(?:\s|\p{{Cf}}|{EMOJI}|{EMOTICON})"
_LEAD = regex.compile(rf"(?:{_DECORATION}|(?:[-*+•–—>]|#+|\(?\d{{1,2}}[.)]|\[[ x]\])(?=\s))*+")
_TAIL = regex.compile(rf"(?r){_DECORATION}*+")


def find_sentences(
    text: str, keep: Sequence[str] = (), spans: Sequence[Span] = ()
) -> list[tuple[int, int]]:
    """Each sentence's (start, end). A line end ends a sentence; protected text is never cut."""
    cuts = {0, len(text)}
    for line in _LINE.finditer(text):
        lead = _match_length(_LEAD, line.group())
        sentences = sentencex.get_sentence_boundaries("en", line.group()[lead:])
        cuts |= {line.start() + lead + sentence["start_index"] for sentence in sentences[1:]}
        cuts.add(line.start())
    whole = [(entity.start, entity.end) for entity in find_entities(text, keep, spans)]
    cuts = {cut for cut in cuts if not any(start < cut < end for start, end in whole)}

    found = []
    for start, end in pairwise(sorted(cuts)):
        piece = text[start:end]
        first, last = start + _match_length(_LEAD, piece), end - _match_length(_TAIL, piece)
        if first >= last:
            continue
        # A caller's span may reach into the decoration.
        for inner_start, inner_end in whole:
            if inner_start < last and first < inner_end:
                first, last = min(first, inner_start), max(last, inner_end)
        found.append((first, last))
    return found


def _match_length(pattern: regex.Pattern[str], text: str) -> int:
    match = pattern.match(text)
    return len(match.group()) if match else 0
