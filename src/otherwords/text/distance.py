"""How far one wording lies from another."""

from collections.abc import Iterable
from functools import lru_cache

import regex
from rapidfuzz.distance import LCSseq, Levenshtein

MIN_CHANGE = 0.15
_REMEMBERED = 4096

WORD = regex.compile(r"[\p{L}\p{M}\p{N}_]+(?:['’][\p{L}\p{M}]+)*")

_CONTRACTIONS = [
    (regex.compile(pattern), full)
    for pattern, full in [
        (r"\b(?:can'?t|cannot)\b", "can not"),
        (r"\bwon'?t\b", "will not"),
        (r"\b(do|does|did|is|are|was|were|has|have|had|could|would|should)n'?t\b", r"\1 not"),
        (r"\bi'?m\b", "i am"),
        (r"\b(what|that|where|who|how|there)s\b", r"\1 is"),
        (r"\b(it|he|she|what|that|where|when|who|how|there|here)'s\b", r"\1 is"),
        (r"'re\b", " are"),
        (r"'ve\b", " have"),
        (r"'ll\b", " will"),
        (r"'d\b", " would"),
    ]
]
_STOCK_FRAME = regex.compile(
    r"\b(?:please|pls|plz|kindly|hey|for me|(?:can|could|would|will) you|(?:tell|let) me(?: know)?"
    r"|do you know|i (?:would like|want|need) (?:to know|you to)|i (?:am|was) wondering)\b"
)


def words(text: str) -> list[str]:
    """The lower-cased words, without punctuation."""
    return list(WORD.findall(text.lower().replace("’", "'")))


@lru_cache(_REMEMBERED)  # a search compares the same drafts again in every round
def core_words(text: str) -> tuple[str, ...]:
    """The words with contractions spelt out and stock frames ("can you tell me") taken off."""
    plain = " ".join(words(text))
    for contraction, full in _CONTRACTIONS:
        plain = contraction.sub(full, plain)
    return tuple(_STOCK_FRAME.sub(" ", plain).split())


def change(first: str, second: str) -> float:
    """The edit distance between the lower-cased words, over the longer length."""
    return Levenshtein.normalized_distance(words(first), words(second))


@lru_cache(_REMEMBERED)
def is_near_copy(first: str, second: str) -> bool:
    """Whether the two differ too little, or by little but stock frames and contractions."""
    core_change = Levenshtein.normalized_distance(core_words(first), core_words(second))
    return min(change(first, second), core_change) < MIN_CHANGE


def without_near_copies(texts: Iterable[str]) -> list[str]:
    """The first of each set of texts that are near-copies of each other."""
    kept: list[str] = []
    for text in texts:
        if not any(is_near_copy(text, other) for other in kept):
            kept.append(text)
    return kept


def new_word_share(source: str, target: str) -> float:
    """The share of the target's words that are not in the source, stock frames aside."""
    known, written = set(core_words(source)), core_words(target)
    return sum(word not in known for word in written) / max(len(written), 1)


def moved_words(source: str, target: str) -> int:
    """How many of the words that both texts use stand in another order."""
    first, second = words(source), words(target)
    in_both = LCSseq.similarity(sorted(first), sorted(second))
    return in_both - LCSseq.similarity(first, second)
