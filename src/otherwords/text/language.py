"""Telling English from other languages, in texts as short as one word."""

from collections.abc import Sequence

import regex

from otherwords.text import lexicon
from otherwords.text.distance import WORD
from otherwords.text.entities import Entity

_OTHER_LANGUAGES = "es fr de it pt nl sv da no pl cs ro hu fi tr id vi tl sw".split()
_OTHER_SCRIPT = regex.compile(r"(?=\p{L})\P{Latin}")


def is_foreign(text: str, entities: Sequence[Entity]) -> bool:
    """Whether the sentence is in another language. Names, quotes and code do not count."""
    for entity in entities:
        is_words = _OTHER_SCRIPT.match(text, entity.start) and entity.kind == "literal"
        if entity.kind != "name" and not is_words:
            text = text[: entity.start] + " " * (entity.end - entity.start) + text[entity.end :]
    latin = WORD.findall(_OTHER_SCRIPT.sub(" ", text))
    words = [word.lower() for index, word in enumerate(latin) if index == 0 or word.islower()]
    common = [word for word in words if lexicon.is_common(word)]
    if _OTHER_SCRIPT.search(text) and not common:
        return True
    if len(common) >= 0.8 * len(words):
        return False

    from stopwordsiso import stopwords  # most sentences are plainly English, and never need it

    if all(len(word) <= 2 for word in words):
        return False
    return any(_outvotes_english(words, stopwords(language)) for language in _OTHER_LANGUAGES)


def _outvotes_english(words: Sequence[str], small_words: set[str]) -> bool:
    """A language's small words and any accented word vote for it; other English words, against."""
    theirs = [word for word in words if word in small_words or not word.replace("’", "").isascii()]
    ours = [word for word in words if word not in theirs and lexicon.is_common(word)]
    # "con" and "die" are English too, and say little where most words are.
    is_mostly_english = 2 * sum(map(lexicon.is_common, words)) >= len(words)
    doubt = is_mostly_english and all(map(lexicon.is_common, theirs))
    return len(theirs) > len(ours) + doubt
