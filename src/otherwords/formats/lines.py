"""Turning a file, or standard input, into numbered lines of text."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from otherwords.errors import InputError
from otherwords.formats.encodings import guessed_encoding, marked_encoding

MAX_LINE_CHARACTERS = 1_000_000
STANDARD_INPUT = "-"


def display_name(path: str | Path) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


def extension(path: str | Path) -> str:
    """`.jsonl` for both `a.jsonl` and `a.JSONL.gz`."""
    return Path(str(path).lower().removesuffix(".gz")).suffix


def read_lines(path: str | Path, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """Stream `(line number, line without its end)`."""
    for number, line in enumerate(read_exact_lines(path, encoding), start=1):
        yield number, line.rstrip("\r\n").removeprefix("\ufeff")


def read_exact_lines(path: str | Path, encoding: str | None = None) -> Iterator[str]:
    """Stream the lines as they were saved, with their ends and any byte-order mark."""
    name = display_name(path)
    with open_bytes(path) as stream:
        encoding = encoding or _encoding_of(stream)
        with as_characters(stream, encoding) as text:
            lines = iter(lambda: text.readline(MAX_LINE_CHARACTERS + 3), "")
            for number, line in enumerate(lines, start=1):
                yield _checked(line, f"{name}, line {number}", encoding)


def detect_encoding(path: Path) -> str:
    with open_bytes(path) as stream:
        return _encoding_of(stream)


def is_compressed(path: str | Path) -> bool:
    return str(path).lower().endswith(".gz")


def is_text(string: str) -> bool:
    """False for a string made from binary data or from bytes in another encoding."""
    try:
        return b"\0" not in string.encode()
    except UnicodeEncodeError:
        return False


@contextmanager
def open_bytes(path: str | Path) -> Iterator[Any]:
    try:
        with _open_bytes(path) as stream:
            yield stream
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        name, reason = display_name(path), getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {name}: {reason}. Give the path of a text file.") from None


def _open_bytes(path: str | Path) -> Any:
    if str(path) == STANDARD_INPUT:
        # Not sys.stdin: Python aborts at exit if a thread is still waiting on that.
        return open(0, "rb", closefd=False)
    return gzip.open(path) if is_compressed(path) else Path(path).open("rb")


def as_characters(stream: Any, encoding: str) -> TextIO:
    """Undecodable bytes pass as surrogates, so that the message can name their line."""
    try:
        return io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="")
    except (LookupError, ValueError):
        raise InputError(f"{encoding!r} is not an encoding. Try utf-8 or cp1252.") from None


def _encoding_of(stream: Any) -> str:
    """A pipe cannot be read twice, so it is UTF-8 unless its first bytes say otherwise."""
    head = stream.peek(4)
    marked, is_binary = marked_encoding(head), b"\0" in head
    if marked or is_binary or not stream.seekable():
        return marked or "utf-8"
    start = stream.tell()
    guessed = guessed_encoding(iter(lambda: stream.readline(MAX_LINE_CHARACTERS), b""))
    stream.seek(start)
    return guessed


def _checked(line: str, where: str, encoding: str) -> str:
    if not is_text(line):
        raise InputError(
            f"{where}: these bytes are not {encoding} text. "
            "Save the file as UTF-8 text, or name its encoding."
        )
    if len(line.rstrip("\r\n")) > MAX_LINE_CHARACTERS:
        raise InputError(f"{where}: over {MAX_LINE_CHARACTERS:,} characters. Put one text a line.")
    return line
