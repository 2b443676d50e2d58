"""Turning a file, or standard input, into numbered lines of text."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from otherwords.errors import InputError

MAX_LINE_CHARACTERS = 1_000_000
STANDARD_INPUT = "-"

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def display_name(path: str | Path) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


def extension(path: str | Path) -> str:
    """`.jsonl` for both `a.jsonl` and `a.JSONL.gz`."""
    return Path(str(path).lower().removesuffix(".gz")).suffix


def read_lines(path: str | Path, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """Stream `(line number, line without its end)`. UTF-8, unless a byte-order mark differs."""
    name = display_name(path)
    try:
        with ExitStack() as stack:
            stream = stack.enter_context(_open_bytes(path))
            encoding = encoding or _marked_encoding(stream.peek(4))
            # Undecodable bytes pass as surrogates, so that the message can name their line.
            text = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
            stack.enter_context(text)
            lines = iter(lambda: text.readline(MAX_LINE_CHARACTERS + 1), "")
            for number, line in enumerate(lines, start=1):
                yield number, _checked(line, f"{name}, line {number}", encoding)
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding. Try utf-8 or cp1252.") from None
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {name}: {reason}. Give the path of a text file.") from None


def is_text(string: str) -> bool:
    """False for a string made from binary data or from bytes in another encoding."""
    try:
        return b"\0" not in string.encode()
    except UnicodeEncodeError:
        return False


def _open_bytes(path: str | Path) -> Any:
    if str(path) == STANDARD_INPUT:
        # Not sys.stdin: Python aborts at exit if a thread is still waiting on that.
        return open(0, "rb", closefd=False)
    return gzip.open(path) if str(path).lower().endswith(".gz") else Path(path).open("rb")


def _marked_encoding(head: bytes) -> str:
    marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if head.startswith(mark))
    return next(marked, "utf-8")


def _checked(line: str, where: str, encoding: str) -> str:
    if not is_text(line):
        raise InputError(
            f"{where}: these bytes are not {encoding} text. Save the file as UTF-8 text, "
            "or name its encoding (cp1252 for most Windows files)."
        )
    line = line.removesuffix("\n").removeprefix("\ufeff")
    if len(line) > MAX_LINE_CHARACTERS:
        raise InputError(f"{where}: over {MAX_LINE_CHARACTERS:,} characters. Put one text a line.")
    return line
