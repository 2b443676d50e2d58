r"""Rasa decodes `\uXXXX` before it parses a file, but only if the whole file is ASCII."""

import io
import re

from otherwords.errors import InputError

# A backslash is escaped too where it would start an escape, or cancel one of ours.
_TO_ESCAPE = re.compile(r"\\+(?=[uU]|[^\0-\x7f])|[^\0-\x7f]")


def split_lines(text: str) -> list[str]:
    """With their ends, and counted as the YAML parser counts them."""
    return io.StringIO(text, newline="").readlines()


def escaped(text: str) -> str:
    return _TO_ESCAPE.sub(lambda match: "".join(map(_escape, match[0])), text)


def unescaped(text: str, name: str) -> str:
    """Each line keeps its number."""
    lines = enumerate(split_lines(text), start=1)
    return "".join(_decoded(line, name, number) if "\\" in line else line for number, line in lines)


def _escape(character: str) -> str:
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def _decoded(line: str, name: str, number: int) -> str:
    try:
        halves = line.encode("ascii").decode("raw_unicode_escape")
        decoded = halves.encode("utf-16-le", "surrogatepass").decode("utf-16-le")
    except UnicodeError:
        decoded = ""
    if not decoded or any(decoded.count(end) != line.count(end) for end in "\r\n"):
        raise InputError(
            rf"{name}, line {number}: Rasa takes \u in an ASCII file for an escape, and this one "
            r"is broken or is a line end. Mend it, or write the backslash as \u005c."
        )
    return decoded
