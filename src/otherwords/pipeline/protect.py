"""Split and protect: from a text to sentences that are ready for the generator."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from otherwords.engine.manifest import Drafting
from otherwords.engine.tokens import MAX_SOURCE_TOKENS
from otherwords.errors import ModelError
from otherwords.pipeline.results import Shortfall
from otherwords.text import lexicon
from otherwords.text.distance import words
from otherwords.text.entities import find_entities, free_words
from otherwords.text.language import is_foreign
from otherwords.text.sentences import find_sentences
from otherwords.text.spans import Span, Text
from otherwords.text.standins import SCHEME, Masked, mask
from otherwords.text.style import Style, with_plain_casing


@dataclass(frozen=True)
class Sentence:
    text: str
    start: int  # within the whole text
    masked: Masked
    style: Style
    free_words: Sequence[str]
    obstacle: Shortfall | None  # why it has to stay as it is

    def restore(self, draft: str) -> tuple[str, list[int]]:
        """A draft in this sentence's style, with the originals back; and where each slot starts."""
        curly = "’" in self.text and "'" not in self.text
        return self.masked.restore(self.style.apply(draft), curly=curly)


def check_stand_ins(model: str | Path, drafting: Drafting) -> None:
    if drafting.stand_ins != SCHEME:
        raise ModelError(f"{model} was trained with later stand-ins. Upgrade otherwords.")


def split_and_protect(source: Text, keep: Sequence[str]) -> list[Sentence]:
    sentences = []
    for start, end in find_sentences(source.text, keep, source.spans):
        inside = [s.shifted(-start) for s in source.spans if start <= s.start and s.end <= end]
        sentences.append(_protect(source.text[start:end], start, keep, inside))
    return sentences


def _protect(text: str, start: int, keep: Sequence[str], spans: Sequence[Span]) -> Sentence:
    if len(words(text)) > MAX_SOURCE_TOKENS:  # sure to be too long: spare the work
        return Sentence(text, start, Masked(text, ()), Style("sentence", ""), (), "too_long")
    plain, casing = with_plain_casing(text)
    entities = find_entities(plain, keep, spans)
    masked = mask(plain, entities, spans)
    slots = [replace(s, original=text[s.entity.start : s.entity.end]) for s in masked.slots]
    free = [word.lower() for word in free_words(plain, entities)]
    obstacle: Shortfall | None = None
    if is_foreign(plain, entities):
        obstacle = "not_english"
    elif not any(lexicon.is_common(word) and len(word) > 1 for word in free):
        obstacle = "nothing_to_reword"
    style = Style.of(masked.text, casing)
    return Sentence(text, start, Masked(masked.text, tuple(slots)), style, free, obstacle)
