"""Binary trees over tokens, written as the merges that build them.

A merge is the position of the left one of two neighbours, which their parent then replaces.
Nothing here recurses: a tree may be a thousand levels deep.
"""

import random
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

import regex

Merges = Sequence[int]
Node = TypeVar("Node")

ESCAPES = {"(": "-LRB-", ")": "-RRB-"}
_PLAIN = {escaped: plain for plain, escaped in ESCAPES.items()}
_TOKEN = regex.compile(
    r"-[LR]RB-|\w+(?=n't\b)|n't\b|'(?:s|re|ve|ll|d|m)\b"
    r"|\w+(?:[-/]\w+|(?<=\d)[.,:]\d+)*|``|''|--+|\.\.+|\X",
    regex.IGNORECASE,
)


class Tree(NamedTuple):
    tokens: Sequence[str]
    merges: Merges

    def __str__(self) -> str:
        """As ListOps and SNLI write it: ( ( a b ) c )"""
        leaves = (ESCAPES.get(token, token) for token in self.tokens)
        return fold(leaves, self.merges, "( {} {} )".format)


def treebank_tokens(text: str) -> list[str]:
    """Split much as the Penn Treebank does, so that raw text matches a treebank's leaves."""
    words = text.replace("’", "'").split()
    return [unescaped(token) for word in words for token in _TOKEN.findall(word)]


def unescaped(token: str) -> str:
    return _PLAIN.get(token) or token.replace("\\/", "/").replace("\\*", "*")


def fold(leaves: Iterable[Node], merges: Merges, join: Callable[[Node, Node], Node]) -> Node:
    nodes = list(leaves)
    for position in merges:
        nodes[position] = join(nodes[position], nodes.pop(position + 1))
    return nodes[0]


def spans(merges: Merges) -> set[tuple[int, int]]:
    """Each parent's (start, end), but for the root's, which every tree has."""
    edges, found = list(range(len(merges) + 2)), set()
    for position in merges[:-1]:
        del edges[position + 1]
        found.add((edges[position], edges[position + 1]))
    return found


def depth(merges: Merges) -> int:
    return fold([0] * (len(merges) + 1), merges, lambda left, right: 1 + max(left, right))


def left_branching(length: int) -> list[int]:
    return [0] * (length - 1)


def balanced(length: int) -> list[int]:
    """Neighbours are paired off, round after round."""
    merges: list[int] = []
    while length > 1:
        merges += range(length // 2)
        length -= length // 2
    return merges


def at_random(length: int, chance: random.Random) -> list[int]:
    return [chance.randrange(pairs) for pairs in range(length - 1, 0, -1)]
