"""Telling English from other languages, in texts as short as one word."""

import math
from collections.abc import Sequence

import regex

from otherwords.text import lexicon
from otherwords.text.distance import WORD
from otherwords.text.entities import Entity

_OTHER_LANGUAGES = "es fr de it pt nl sv da pl cs ro hu fi tr id vi fil".split()
_OTHER_SCRIPT = regex.compile(r"(?=\p{L})\P{Latin}")
_UNSEEN = 1e-7
# In powers of ten: how much more often a word must occur in one language to speak for it.
_DECISIVE = 1.2


def is_foreign(text: str, entities: Sequence[Entity]) -> bool:
    """Whether the sentence is in another language. Names, quotes and code do not count."""
    for entity in entities:
        is_words = _OTHER_SCRIPT.match(text, entity.start) and entity.kind == "literal"
        if entity.kind != "name" and not is_words:
            text = text[: entity.start] + " " * (entity.end - entity.start) + text[entity.end :]
    latin = WORD.findall(_OTHER_SCRIPT.sub(" ", text))
    words = [word.lower() for i, word in enumerate(latin) if i == 0 or word.islower()]
    words = [word.replace("’", "'") for word in words if word.isalpha() or lexicon.is_common(word)]
    common = [word for word in words if lexicon.is_common(word)]
    if _OTHER_SCRIPT.search(text) and not common:
        return True
    telling = {word for word in common if len(word) > 2} & lexicon.FUNCTION_WORDS
    if len(common) == len(words) or (telling and len(common) >= 0.6 * len(words)):
        return False

    english = _log_frequencies(words, "en")
    other = max((_log_frequencies(words, language) for language in _OTHER_LANGUAGES), key=sum)
    leads = [theirs - ours for ours, theirs in zip(english, other, strict=True)]
    return sum(leads) > _DECISIVE and min(leads) > -_DECISIVE


def _log_frequencies(words: Sequence[str], language: str) -> list[float]:
    import wordfreq  # slow to load, and most sentences are plainly English

    frequencies = wordfreq.get_frequency_dict(language, "small")
    return [math.log10(frequencies.get(word.casefold(), _UNSEEN)) for word in words]
