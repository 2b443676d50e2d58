"""Telling which columns or fields hold a pair and its label."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from otherwords.errors import InputError
from otherwords.formats.datasets.columns import column_key, listed
from otherwords.text.moves import MOVES

_NUMBERED = [
    *(
        (stem + first, stem + second)
        for stem in ("question", "sentence", "text", "sent", "q", "s")
        for first, second in ("12", "ab")
    ),
    ("#1string", "#2string"),
]
_SOURCES = ("source", "sourcetext", "src", "original", "originaltext", "input", "inputtext")
_PLAIN_SOURCES = ("text", "sentence", "question", "utterance")
_TARGETS = ("target", "targettext", "tgt", "paraphrase", "paraphrased", "rewrite", "output")
_LABELS = ("label", "labels", "isduplicate", "isparaphrase", "quality")
_OTHER_WORDINGS = (*MOVES, "paraphrases", "nearmiss")


@dataclass(frozen=True)
class Columns:
    """Names as the row has them. A set has `texts`, and any other row a `source`."""

    source: str | None = None
    target: str | None = None
    label: str | None = None
    texts: str | None = None
    near_miss: str | None = None
    has_more: bool = False  # wordings beside the target

    @property
    def is_pair(self) -> bool:
        return bool(self.source and (self.target or self.has_more))


def names_a_pair(names: Sequence[str]) -> bool:
    """Whether a row with these cells can be the header."""
    try:
        return columns_among(tuple(names)).is_pair
    except InputError:
        return True  # it has too many that fit, which reading it will say


def no_pair_among(names: Sequence[str], where: str) -> InputError:
    return InputError(
        f"{where}: cannot tell the two texts of a pair among {listed(names) or 'no names'}. "
        "Name the columns or fields 'source' and 'target'."
    )


@lru_cache(64)  # most rows of a file have the same names
def columns_among(names: tuple[str, ...]) -> Columns:
    written = {column_key(name): name for name in reversed(names)}

    def the(role: str, *ranks: Iterable[str]) -> str | None:
        for rank in ranks:
            found = [written[key] for key in rank if key in written]
            if len(found) > 1:
                raise InputError(f"each of {listed(found)} could hold the {role}. Rename one.")
            if found:
                return found[0]
        return None

    is_plain = "source" in written and ("target" in written or "draft" in written)
    numbered = {a: b for a, b in _NUMBERED if a in written and b in written and not is_plain}
    if source := the("source", numbered):
        target: str | None = written[numbered[column_key(source)]]
        label = the("label", ["label"], _LABELS, ["target", "paraphrase"])
    else:
        # Beside `text`, `source` may only say where the row came from: that is not guessed.
        source = the("source", ["source"] if is_plain else [*_SOURCES, *_PLAIN_SOURCES])
        target = the("target", ["draft"], ["target"], _TARGETS)
        label = the("label", ["label"], _LABELS)
    has_more = any(key in written for key in _OTHER_WORDINGS)
    texts = None if source and (target or has_more) else written.get("texts")
    return Columns(source, target, label, texts, written.get("nearmiss"), has_more)
