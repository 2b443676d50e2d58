"""Bracketed binary trees: ( ( a b ) c ), or with SST's label on every node, (3 (2 a) (4 b))."""

import re
from typing import NamedTuple

from otherwords.errors import InputError
from otherwords.text.trees import Tree, unescaped

# SST has no-break spaces within tokens.
_PIECE = re.compile(r"[()]|[^ \t\r\n()]+")
_UNLABELLED = re.compile(r"\((?!\d+ )")


class Phrase(NamedTuple):
    tree: Tree
    label: str


def has_labels(written: str) -> bool:
    return written.lstrip().startswith("(") and not _UNLABELLED.search(written)


def read_tree(written: str, where: str) -> tuple[Tree, list[Phrase]]:
    """The tree, and its labelled phrases, of which the whole is the last."""
    is_labelled, pieces = has_labels(written), iter(_PIECE.findall(written))
    tokens: list[str] = []
    merges: list[int] = []
    phrases: list[Phrase] = []
    opened: list[tuple[int, int, int, str]] = []  # the nodes, tokens and merges before; the label
    for piece in pieces:
        nodes = len(tokens) - len(merges)
        if piece == "(":
            opened.append(
                (nodes, len(tokens), len(merges), next(pieces, "") if is_labelled else "")
            )
        elif piece != ")":
            tokens.append(unescaped(piece))
        elif not (opened and 1 <= nodes - opened[-1][0] <= 2):
            raise _fault(where)
        else:
            position, first_token, first_merge, label = opened.pop()
            merges += [position] * (nodes - position - 1)
            if is_labelled:
                own = [merge - position for merge in merges[first_merge:]]
                phrases.append(Phrase(Tree(tokens[first_token:], own), label))
    if opened or len(tokens) - len(merges) != 1:
        raise _fault(where)
    return Tree(tokens, merges), phrases


def _fault(where: str) -> InputError:
    return InputError(
        f"{where}: the tree is not binary, or its brackets do not match. "
        "Write it like ( ( a b ) c )."
    )
