"""ListOps expressions, such as [MAX 2 9 [MIN 4 7 ] 0 ]: their values and their trees."""

import re
from collections.abc import Callable, Sequence
from statistics import median

from otherwords.errors import InputError

DIGITS = tuple("0123456789")
OPERATORS: dict[str, Callable[[list[int]], int]] = {
    "[MIN": min,
    "[MAX": max,
    "[MED": lambda values: int(median(values)),
    "[SM": lambda values: sum(values) % 10,
}
CLOSE = "]"
TOKENS = (*DIGITS, *OPERATORS, CLOSE)

_VALUES = {digit: int(digit) for digit in DIGITS}
_TOKEN = re.compile(r"\[?[^\s\[\]]+|\S")


def listops_tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.upper())


def solve(tokens: Sequence[str]) -> tuple[int, list[int]]:
    """The value, and the merges of the reference tree, which folds each list from the left."""
    lists: list[tuple[str, list[int]]] = []
    merges: list[int] = []
    for place, token in enumerate(tokens, 1):
        if token in OPERATORS:
            lists.append((token, []))
            continue
        if token in _VALUES:
            value = _VALUES[token]
        elif token != CLOSE:
            raise _fault(f"{token[:20]!r} is none of {' '.join(TOKENS)}")
        elif not (lists and lists[-1][1]):
            raise _fault(f"token {place} closes {'an empty' if lists else 'no'} list")
        else:
            merges.append(len(lists) - 1)
            operator, arguments = lists.pop()
            value = OPERATORS[operator](arguments)
        if not lists:
            if place < len(tokens):
                raise _fault(f"it is complete at token {place}, but goes on")
            return value, merges
        merges.append(len(lists) - 1)
        lists[-1][1].append(value)
    raise _fault("a ] is missing")


def _fault(problem: str) -> InputError:
    return InputError(f"not a ListOps expression: {problem}. Write it like [MAX 2 [MIN 4 7 ] ].")
