"""The options of a request, checked once."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import get_args

from otherwords.errors import InputError
from otherwords.formats.lines import is_text
from otherwords.text.moves import Change
from otherwords.text.spans import Text

BATCH_TEXTS = 128
MAX_N = 20
MAX_TEXT_CHARACTERS = 5000


@dataclass(frozen=True)
class Options:
    n: int
    change: str
    keep: Sequence[str]
    min_meaning: float | None
    seed: int | None
    explain: bool

    def __post_init__(self) -> None:
        if not (_is(self.n, Integral) and 1 <= self.n <= MAX_N):
            raise InputError(f"n must be a whole number from 1 to {MAX_N}, not {self.n!r}.")
        if self.change not in get_args(Change):
            raise InputError(f"change must be words, order or any, not {self.change!r}.")
        least = self.min_meaning
        if least is not None and not (_is(least, Real) and 0 <= least <= 1):
            raise InputError(f"min_meaning must be a number from 0 to 1, not {least!r}.")
        if self.seed is not None and not _is(self.seed, Integral):
            raise InputError(f"seed must be a whole number, not {self.seed!r}.")
        try:
            keep = (self.keep,) if isinstance(self.keep, str) else tuple(self.keep or ())
        except TypeError:
            raise InputError(f"keep must be a list of strings, not {self.keep!r}.") from None
        for string in keep:
            if not (isinstance(string, str) and string.strip()):
                raise InputError(f"keep takes strings that are not blank, not {string!r}.")
        object.__setattr__(self, "keep", keep)


def as_text(text: object, where: str) -> Text:
    if not isinstance(text, str | Text):
        raise InputError(f"{where} must be a string or a Text, not {type(text).__name__}.")
    whole = Text(text) if isinstance(text, str) else text
    if not is_text(whole.text):
        raise InputError(f"{where} holds bytes that are not text. Decode them as UTF-8 first.")
    return whole


def _is(value: object, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)
