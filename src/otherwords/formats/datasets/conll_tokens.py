"""From tokens to natural text, and back in the way that a file does it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import regex

Extent = tuple[int, int]

_ENDING = r"(?i:s|re|ve|ll|d|m)"
_CLITIC = regex.compile(rf"(?i:n['’]t)|['’]{_ENDING}")
_WITH_CLITIC = regex.compile(rf"(.*?\w)({_CLITIC.pattern})")
_AFTER_APOSTROPHE = regex.compile(rf"{_ENDING}|[tT]")
_APOSTROPHES = ("'", "’")
_CLOSING = regex.compile(r"[.,!?;:%)\]}…”»]+|''")
_OPENING = regex.compile(r"[(\[{$£€#¿¡“‘«]|``")
_WITH_PUNCTUATION = regex.compile(r".*\w[,!?]|\w{4,}\.")
# Marks before a word, the word, and marks after it.
_WORD = regex.compile(r"""([(\[{"'$£€¿¡“‘«]*+)(.*?)([.,!?;:%)\]}"'…”’»]*+)""")
_MARK = regex.compile(r"\.+|.")
_ABBREVIATION = regex.compile(r"(?i)(\pL\.)+\pL|mrs?|ms|dr|st|mt|ft|jr|sr|vs|etc|inc|ltd")


def joined(tokens: Sequence[str], recorded: str | None = None) -> tuple[str, list[Extent]]:
    """The text, and where each token is in it. A `recorded` text is used if the tokens fit it."""
    if recorded and (extents := _found_in(recorded, tokens)):
        return recorded, extents
    text, extents = "", []
    is_tied, quote = True, None
    for index, token in enumerate(tokens):
        before, after = text[-1:], tokens[index + 1] if index + 1 < len(tokens) else ""
        is_inner = (token == ":" and before.isdigit() and after[:1].isdigit()) or (
            token in _APOSTROPHES and bool(_AFTER_APOSTROPHE.fullmatch(after))
        )
        is_possessive = token == "'" and before == "s" and "'" not in tokens[index + 1 :]
        opens = token in ('"', "'") and quote is None and not (is_inner or is_possessive)
        closes = token == quote and not is_inner
        leans = is_inner or is_possessive or closes or token == "’"
        if not (is_tied or leans or _CLOSING.fullmatch(token) or _CLITIC.fullmatch(token)):
            text += " "
        extents.append((len(text), len(text) + len(token)))
        text += token
        is_tied = opens or is_inner or bool(_OPENING.fullmatch(token))
        quote = token if opens else None if closes else quote
    return text, extents


def signs_of_splitting(tokens: Sequence[str]) -> Counter[str]:
    signs: Counter[str] = Counter()
    for token, after in pairwise([*tokens, ""]):
        if token in (".", ",", "!", "?"):
            signs["lone mark"] += 1
        elif _WITH_PUNCTUATION.fullmatch(token):
            signs["attached mark"] += 1
        elif token in _APOSTROPHES and _AFTER_APOSTROPHE.fullmatch(after):
            signs["lone apostrophe"] += 1
        elif _CLITIC.fullmatch(token):
            signs["lone clitic"] += 1
        elif _WITH_CLITIC.fullmatch(token):
            signs["attached clitic"] += 1
    return signs


@dataclass(frozen=True)
class Splitter:
    parts_marks: bool
    clitics: str  # the commonest sign of how "don't" is written

    @classmethod
    def shown_by(cls, signs: Counter[str]) -> "Splitter":
        ways = ("attached clitic", "lone clitic", "lone apostrophe")
        return cls(signs["lone mark"] >= signs["attached mark"], max(ways, key=lambda w: signs[w]))

    def split(self, word: str) -> list[str]:
        """The tokens of some characters that have no space among them."""
        before, core, after = "", word, ""
        if self.parts_marks and not _CLITIC.match(word) and (parts := _WORD.fullmatch(word)):
            before, core, after = parts.groups()
        elif self.parts_marks and (clitic := regex.fullmatch(r"(.+?)([.,!?;:]*)", word)):
            core, after = clitic.groups()
        if after.startswith(".") and _ABBREVIATION.fullmatch(core):
            core, after = core + ".", after[1:]
        cores = [core]
        if self.clitics == "lone apostrophe":
            cores = regex.split(r"(['’])", core)
        elif self.clitics == "lone clitic" and (halves := _WITH_CLITIC.fullmatch(core)):
            cores = list(halves.groups())
        return [*before, *filter(None, cores), *_MARK.findall(after)]


def _found_in(text: str, tokens: Sequence[str]) -> list[Extent]:
    extents, end = [], 0
    for token in tokens:
        start = text.find(token, end)
        if start < 0 or text[end:start].strip():
            return []
        end = start + len(token)
        extents.append((start, end))
    return [] if text[end:].strip() else extents
