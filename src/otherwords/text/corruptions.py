"""Outputs that are no paraphrase, but that a careless evaluator may take for one."""

import random
from collections.abc import Callable

from otherwords.text import lexicon
from otherwords.text.tokens import join_like, tokenize

# From a text, another text to borrow from, and chance.
Corruption = Callable[[str, str, random.Random], str]


def _copied(text: str, other: str, chance: random.Random) -> str:
    return text


def _shuffled(text: str, other: str, chance: random.Random) -> str:
    tokens = tokenize(text)
    return join_like(chance.sample(tokens, len(tokens)), text)


def _truncated(text: str, other: str, chance: random.Random) -> str:
    tokens = tokenize(text)
    return join_like(tokens[: max(len(tokens) // 2, 1)], text)


def _repeated(text: str, other: str, chance: random.Random) -> str:
    """Up to three tokens in a row are said up to three more times."""
    tokens = tokenize(text)
    end = chance.randint(1, max(len(tokens), 1))
    again = tokens[:end][-chance.randint(1, 3) :] * chance.randint(1, 3)
    return join_like([*tokens[:end], *again, *tokens[end:]], text)


def _swapped(text: str, other: str, chance: random.Random) -> str:
    """The word that is most like a name gives way to the other text's."""
    tokens = tokenize(text)
    if strangers := [token for token in tokenize(other) if token not in tokens]:
        tokens[tokens.index(max(tokens, key=_particularity))] = max(strangers, key=_particularity)
    return join_like(tokens, text)


def _particularity(token: str) -> tuple[bool, int]:
    return token.isalnum() and not lexicon.is_common(token), len(token)


CORRUPTIONS: dict[str, Corruption] = {
    "copies": _copied,
    "shuffles": _shuffled,
    "truncations": _truncated,
    "repetitions": _repeated,
    "swaps": _swapped,
}
