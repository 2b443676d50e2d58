"""Telling how a text file was saved."""

import codecs
from collections.abc import Iterable

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


def marked_encoding(head: bytes) -> str | None:
    """These codecs keep the mark, as the character U+FEFF, so a copy can have the same one."""
    return next((name for mark, name in _BYTE_ORDER_MARKS.items() if head.startswith(mark)), None)


def guessed_encoding(lines: Iterable[bytes]) -> str:
    """UTF-8 or Windows-1252, by the first line that shows it. Later lines must agree."""
    sample = next((line for line in lines if not line.isascii()), None)
    if sample is None:
        return "utf-8"
    import chardet  # most files never need it

    found = chardet.detect(sample, include_encodings=["utf-8", "cp1252"], no_match_encoding="utf-8")
    return codecs.lookup(found["encoding"] or "utf-8").name
