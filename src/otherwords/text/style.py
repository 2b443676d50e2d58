"""A sentence's casing and final punctuation, which its paraphrases share."""

from dataclasses import dataclass
from typing import Literal

import regex

from otherwords.text import lexicon
from otherwords.text.distance import WORD
from otherwords.text.entities import find_entities, free_words

Casing = Literal["lower", "lower-start", "sentence", "title", "upper"]

_ENDING = regex.compile(r"(?r)\s*[.?!…:;,]*$")
_FIRST_LETTER = regex.compile(r"^\W*\K\p{L}")
_OPENING_CAPITAL = regex.compile(r"\W*\p{Lu}\p{Ll}")
_MINOR_WORDS = frozenset("a an the and or but as at by for from in of on to with".split())


def with_plain_casing(text: str) -> tuple[str, Casing]:
    """The sentence's casing, and the same characters with only meaningful capitals left."""
    words = [word for word in WORD.findall(text) if word.replace("'", "").isalpha()]
    common = {word for word in words if lexicon.is_common(word) and len(word) > 1}
    entities = find_entities(text)
    outside_code = [entity for entity in entities if entity.kind != "name"]
    prose = [word for word in free_words(text, outside_code) if word in common]
    if sum(map(len, prose)) > 3 and "".join(free_words(text, outside_code)).isupper():
        return "".join(map(_lowered, text)), "upper"
    # "Play Dark Side Of The Moon" holds a title; "How To Reset Your Password" is one.
    opens_plainly = words and words[0].lower() in lexicon.FUNCTION_WORDS - _MINOR_WORDS
    major = [word for word in words if word not in _MINOR_WORDS]
    telling = sum(map(_has_only_a_title_capital, major[1:]))
    if opens_plainly and telling >= 2 and all(word[0].isupper() for word in major):
        return text[:1] + WORD.sub(lambda m: _without_title_capital(m[0]), text)[1:], "title"

    free = free_words(text, entities)
    starts_lower = next((c for c in text if c.isalpha()), "").islower()
    opens_with_entity = entities and entities[0].start == 0
    has_capitals = any(not word.islower() for word in free)
    if opens_with_entity and entities[0].kind != "name" and not _OPENING_CAPITAL.match(text):
        ends_plainly = not text.rstrip("\"'”’)").endswith((".", "?", "!"))
        return text, "lower" if ends_plainly and not has_capitals else "sentence"
    if not starts_lower or (opens_with_entity and not text[: entities[0].end].islower()):
        return text, "sentence"
    return text, "lower-start" if has_capitals else "lower"


@dataclass(frozen=True)
class Style:
    casing: Casing
    ending: str

    @classmethod
    def of(cls, masked: str, casing: Casing) -> "Style":
        return cls(casing, _ending(masked))

    def apply(self, draft: str) -> str:
        written = _ending(draft)
        body = draft.removesuffix(written)
        ending = self.ending
        # A question mark follows the draft's grammar: "How do I" may become "Tell me how to".
        if written and regex.search(r"[.?!]", ending) and ("?" in written) != ("?" in ending):
            ending = "?" if "?" in written else "."
        return self._cased(body) + ending

    def _cased(self, text: str) -> str:
        match self.casing:
            case "lower":
                return text.lower()
            case "upper":
                return text.upper()
            case "lower-start":
                is_pronoun = regex.match(r"I\b", text)
                return text if is_pronoun else _FIRST_LETTER.sub(lambda m: m[0].lower(), text)
            case "title":
                text = WORD.sub(lambda m: m[0] if m[0] in _MINOR_WORDS else _capital(m[0]), text)
        return text if text[:1].isdigit() else _FIRST_LETTER.sub(lambda m: m[0].upper(), text)


def _ending(text: str) -> str:
    match = _ENDING.search(text)
    return match.group() if match else ""


def _capital(word: str) -> str:
    return word[0].upper() + word[1:]


def _lowered(character: str) -> str:
    return character.lower() if len(character.lower()) == 1 else character  # İ would grow


def _has_only_a_title_capital(word: str) -> bool:
    if word != word.capitalize() or not word.isascii() or lexicon.without_clitic(word) == "I":
        return False
    is_ordinary = lexicon.is_common(word) and not lexicon.is_listed_name(word)
    return is_ordinary or word.lower() in lexicon.FUNCTION_WORDS


def _without_title_capital(word: str) -> str:
    return word.lower() if _has_only_a_title_capital(word) else word
