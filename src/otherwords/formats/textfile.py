"""A text file that can be written again as it was saved."""

import codecs
import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from otherwords.errors import InputError
from otherwords.formats.lines import detect_encoding, is_compressed, read_exact_lines, read_lines

# For formats that are parsed in one piece. Line formats stream, and have no limit.
MAX_WHOLE_CHARACTERS = 20_000_000

_MARK = "\ufeff"
# A codec that handles the byte-order mark itself might not write the same one back.
_HIDES_THE_MARK = ("utf-8-sig", "utf-16", "utf-32")


class TextFile:
    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path = path
        encoding = encoding or detect_encoding(path)
        first = next(read_exact_lines(path, encoding), "")
        if codecs.lookup(encoding).name in _HIDES_THE_MARK:
            encoding = detect_encoding(path)
            first = next(read_exact_lines(path, encoding), "")
        self.encoding = encoding
        self.has_mark = first.startswith(_MARK)
        self.newline = first[len(first.rstrip("\r\n")) :] or "\n"

    def lines(self) -> Iterator[tuple[int, str]]:
        """Stream `(line number, line without its end)`."""
        return read_lines(self.path, self.encoding)

    def exact_lines(self) -> Iterator[str]:
        """Stream the lines with their own ends. The byte-order mark is `writer`'s to add."""
        for index, line in enumerate(read_exact_lines(self.path, self.encoding)):
            yield line if index else line.removeprefix(_MARK)

    def read(self) -> str:
        """The whole text, with its own line ends."""
        whole = io.StringIO(newline="")
        for line in self.exact_lines():
            whole.write(line)
            if whole.tell() > MAX_WHOLE_CHARACTERS:
                raise InputError(
                    f"{self.path} has over {MAX_WHOLE_CHARACTERS:,} characters. Split it up."
                )
        return whole.getvalue()

    def can_encode(self, text: str) -> bool:
        try:
            text.encode(self.encoding)
        except UnicodeEncodeError:
            return False
        return True

    @contextmanager
    def writer(self, target: Path) -> Iterator[TextIO]:
        """Open `target` in this file's encoding. Line ends are written as they are given."""
        binary = (
            gzip.GzipFile(target, "wb", mtime=0) if is_compressed(target) else target.open("wb")
        )
        with io.TextIOWrapper(binary, self.encoding, newline="") as text:
            text.write(_MARK * self.has_mark)
            yield text


def read_copy(copy: Path, name: str, encoding: str | None) -> tuple[TextFile, str]:
    """A file and its whole text. Messages call it `name`, which is what the user knows."""
    try:
        file = TextFile(copy, encoding)
        return file, file.read()
    except InputError as error:
        raise InputError(str(error).replace(str(copy), name)) from None
