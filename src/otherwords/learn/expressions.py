"""Drawing ListOps expressions by the rule of Nangia and Bowman (2018)."""

import zlib
from collections.abc import Container
from typing import Any

import numpy as np

from otherwords.errors import InputError
from otherwords.formats.labelled import Labelled
from otherwords.learn.layers.trees.compiling import Ints, compiled
from otherwords.text.listops import CLOSE, DIGITS, OPERATORS, TOKENS, solve

_LIST_CHANCE, _MAX_DEPTH, _MIN_ARGUMENTS, _MAX_ARGUMENTS = 0.25, 20, 2, 5
_DIGITS, _OPERATORS, _CLOSE = len(DIGITS), len(OPERATORS), TOKENS.index(CLOSE)
_AT_ONCE = 25
_MAX_REPEATS = 20_000  # in a row


def expressions(
    count: int, seed: str, longest: int, shortest: int = 4, exclude: Container[str] = ()
) -> list[Labelled]:
    """Distinct expressions, none of them in `exclude`. A bare digit is never one."""
    found: dict[str, Labelled] = {}
    drawn, lengths = np.empty((_AT_ONCE, longest), np.int64), np.empty(_AT_ONCE, np.int64)
    state, repeats = np.array([zlib.crc32(seed.encode())], np.uint64), 0
    while len(found) < count:
        if repeats > _MAX_REPEATS or longest < max(shortest, 4):
            raise InputError(
                f"There are too few expressions of up to {longest} tokens to draw {count:,}. "
                "Ask for fewer, or allow longer ones."
            )
        _draw(state, shortest, np.zeros(_MAX_DEPTH, np.int64), drawn, lengths)
        for numbers, length in zip(drawn, lengths, strict=True):
            tokens = [TOKENS[number] for number in numbers[:length].tolist()]
            text, repeats = " ".join(tokens), repeats + 1
            if text not in found and text not in exclude:
                found[text], repeats = Labelled((text,), DIGITS[solve(tokens)[0]], "ListOps"), 0
    return list(found.values())[:count]


@compiled
def _uniform(state: Any) -> float:
    """SplitMix64, so that a seed gives the same expressions under any version of anything."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = (state[0] ^ (state[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) / 2.0**53


@compiled
def _draw(state: Any, shortest: int, owed: Ints, drawn: Ints, lengths: Ints) -> None:
    """By rejection, which is compiled because only a few draws in 100,000 reach 900 tokens.

    `owed` counts the arguments that each open list still lacks.
    """
    row = 0
    while row < len(lengths):
        depth = length = 0
        while length < drawn.shape[1] and (depth or not length):
            if depth and not owed[depth]:
                drawn[row, length] = _CLOSE
                depth -= 1
            elif not depth or (depth + 1 < _MAX_DEPTH and _uniform(state) < _LIST_CHANCE):
                drawn[row, length] = _DIGITS + int(_uniform(state) * _OPERATORS)
                owed[depth] -= 1
                depth += 1
                choices = _MAX_ARGUMENTS - _MIN_ARGUMENTS + 1
                owed[depth] = _MIN_ARGUMENTS + int(_uniform(state) * choices)
            else:
                drawn[row, length] = int(_uniform(state) * _DIGITS)
                owed[depth] -= 1
            length += 1
        if not depth and length >= shortest:
            lengths[row] = length
            row += 1
