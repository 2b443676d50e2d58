"""Words and punctuation marks, each with its place in the text."""

import re

from otherwords.text.spans import Span

Token = re.Match[str]


def tokens_of(text: str) -> list[Token]:
    return list(re.finditer(r"\w+|[^\w\s]", text))


def touches(token: Token, slot: Span) -> bool:
    return token.start() < slot.end and slot.start < token.end()
