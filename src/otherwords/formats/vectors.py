"""Word vectors: GloVe's text, and word2vec's text and binary."""

import re
from collections.abc import Container, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from otherwords.errors import InputError
from otherwords.formats.lines import MAX_LINE_CHARACTERS, open_bytes, read_lines

Vectors = NDArray[np.float32]
# A word, its numbers as they were saved, and its place in the file.
_Entry = tuple[str, str | bytes, str]

MAX_DIMENSIONS = 10_000

_HEADER = re.compile(r"\s*([0-9]{1,12})\s+([0-9]{1,12})\s*")
_NUMBER = re.compile(r"[-+]?([0-9]*[.,]?[0-9]+([eE][-+]?[0-9]+)?|[0-9]+\.|nan|inf)", re.IGNORECASE)
# 32-bit floats soon hold a control character, or bytes that are not UTF-8.
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1f\ufffd]")
_TEXT_ROW = re.compile(r"\s*\S+[ \t][-+.,0-9eE \t]{3,}([\r\n]|$)")
_BYTES_TO_TELL_BY = 4096
_CHUNK_BYTES = 2**20


def read_vectors(
    path: str | Path, wanted: Container[str] | None = None
) -> tuple[list[str], Vectors]:
    """The words in the file's order, and their (words, dimensions) array.

    Only `wanted` words are kept, if given. A word that is there twice keeps its first vector.
    """
    if not Path(path).is_file():
        raise InputError(f"There is no file {path}. Give the path of GloVe or word2vec vectors.")
    count, dimensions, is_binary = _shape(path)
    if not 0 < dimensions <= MAX_DIMENSIONS:
        raise InputError(
            f"{path} does not start like word vectors. Give a GloVe or word2vec file, "
            f"with a word and up to {MAX_DIMENSIONS:,} numbers a line."
        )
    entries = _binary(path, dimensions) if is_binary else _text(path, dimensions, count is not None)
    words: dict[str, None] = {}
    numbers, total = bytearray(), 0
    for word, saved, place in entries:
        total += 1
        if (wanted is None or word in wanted) and word not in words:
            words[word] = None
            numbers += _vector(saved, dimensions, f"{path}, {place}").tobytes()
    if count not in (None, total):
        raise InputError(
            f"{path} has {total:,} words, but its first line says {count:,}. "
            "Download it again, or correct that line."
        )
    return list(words), np.frombuffer(numbers, np.float32).reshape(len(words), dimensions)


def _shape(path: str | Path) -> tuple[int | None, int, bool]:
    """The number of words if a header states it, the dimensions, and whether it is binary."""
    with open_bytes(path) as stream:
        first, _, rest = stream.read(_BYTES_TO_TELL_BY).decode(errors="replace").partition("\n")
    if (header := _HEADER.fullmatch(first)) and _BINARY.search(rest) and not _TEXT_ROW.match(rest):
        return int(header[1]), int(header[2]), True
    first = next((line for _, line in read_lines(path) if line.strip()), "")
    if header := _HEADER.fullmatch(first):
        return int(header[1]), int(header[2]), False
    numbers = first.split()[1:]
    return None, len(numbers) * all(map(_NUMBER.fullmatch, numbers)), False


def _text(path: str | Path, dimensions: int, has_header: bool) -> Iterator[_Entry]:
    # Only spaces and tabs separate: GloVe's Twitter vectors have other white space as words.
    lines = ((n, line.replace("\t", " ").strip(" ")) for n, line in read_lines(path))
    filled = ((number, line) for number, line in lines if line)
    if has_header:
        next(filled)
    for number, line in filled:
        if line.count(" ") == dimensions:
            word, _, numbers = line.partition(" ")
        else:
            # GloVe's Common Crawl vectors have words with spaces, such as ". . .".
            cells = [cell for cell in line.split(" ") if cell]
            parts, numbers = cells[:-dimensions], " ".join(cells[-dimensions:])
            if not parts or (parts[1:] and all(map(_is_fraction, parts[1:]))):
                raise _wrong_numbers(dimensions, f"{path}, line {number}")
            word = " ".join(parts)
        yield word, numbers, f"line {number}"


def _binary(path: str | Path, dimensions: int) -> Iterator[_Entry]:
    """After the header, each word has a space, its floats and perhaps a line feed."""
    with open_bytes(path) as stream:
        stream.readline()
        held, number = b"", 0
        while len(held) < MAX_LINE_CHARACTERS and (chunk := stream.read(_CHUNK_BYTES)):
            held, start = held + chunk, 0
            while 0 <= (space := held.find(b" ", start)) < len(held) - 4 * dimensions:
                # word2vec cuts a long word short, even inside a character.
                word = held[start:space].lstrip(b"\n").decode(errors="replace")
                start, number = space + 1 + 4 * dimensions, number + 1
                yield word, held[space + 1 : start], f"word {number}"
            held = held[start:]
    if held.strip():
        raise InputError(f"{path}, word {number + 1}: cut short or damaged. Download it again.")


def _vector(saved: str | bytes, dimensions: int, where: str) -> Vectors:
    try:
        with np.errstate(over="ignore"):
            values = np.frombuffer(saved, "<f4") if isinstance(saved, bytes) else saved.split(" ")
            vector = np.asarray(values, np.float32)
    except ValueError:
        raise _wrong_numbers(dimensions, where) from None
    if not np.isfinite(vector).all():
        raise _wrong_numbers(dimensions, where)
    return vector


def _is_fraction(cell: str) -> bool:
    return "." in cell and bool(_NUMBER.fullmatch(cell))


def _wrong_numbers(dimensions: int, where: str) -> InputError:
    return InputError(
        f"{where}: expected a word and {dimensions} finite numbers such as -0.25. "
        "Mend it, or download the file again."
    )
