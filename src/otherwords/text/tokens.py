"""Lower-case word tokens for models that are trained from nothing, and the way back to text."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import regex

UNKNOWN = "<unk>"

_TOKEN = regex.compile(
    rf"{UNKNOWN}|[@#]?\w+(?:['-]\w+|(?<=\d)[.,:]\d+)*(?:\+\+|#)?|\S", regex.IGNORECASE
)
_CLOSING = set(".,?!;:%)]/")
_OPENING = set("([$£€₹/")
_REMEMBERED = 4096


def tokenize(text: str) -> list[str]:
    return list(_tokens(text))


def first_tokens(text: str, count: int) -> str:
    """The text as far as its first `count` tokens reach."""
    return text if len(_tokens(text)) <= count else text[: _matches(text)[count - 1].end()]


def join_like(tokens: Sequence[str], source: str) -> str:
    """A text from tokens, with the source's capitals and spacing wherever it shows them."""
    spellings, gaps = _habits(source)
    text, previous, is_quoting = "", "", False
    for token in tokens:
        closes = token in _CLOSING or (token == '"' and is_quoting)
        opens = previous in _OPENING or (previous == '"' and is_quoting)
        is_spaced = gaps.get((previous, token), not (closes or opens))
        text += " " * (is_spaced and bool(text)) + spellings.get(token, token)
        previous, is_quoting = token, is_quoting != (token == '"')
    starts_small = not source[:1].isupper() or (tokens[:1] and not text.split()[0].islower())
    return text if starts_small else text[:1].upper() + text[1:]


@lru_cache(_REMEMBERED)  # a step reads each of its texts several times
def _tokens(text: str) -> tuple[str, ...]:
    return tuple(token.lower() for token in _TOKEN.findall(text.replace("’", "'")))


def _matches(text: str) -> list[regex.Match[str]]:
    return list(_TOKEN.finditer(text.replace("’", "'")))


@lru_cache(_REMEMBERED)
def _habits(source: str) -> tuple[dict[str, str], dict[tuple[str, str], bool]]:
    matches = _matches(source)
    # The first word's capital belongs to its place, not to the word.
    own = [m[0] for m in matches if m.start() or not m[0].istitle()]
    spellings = {word.lower(): word for word in reversed(own)}
    if not source.islower():
        spellings |= {word.lower(): word for word in ("I", "I'm", "I've", "I'll", "I'd")}
    gaps = {(a[0].lower(), b[0].lower()): a.end() < b.start() for a, b in pairwise(matches)}
    return spellings, gaps
