"""A document that is read whole, from a file or a pipe, and given back with changes."""

import difflib
import io
import os
import tempfile
from pathlib import Path

from otherwords.files import appearing_whole, check_can_write, check_spares_input
from otherwords.formats.lines import STANDARD_INPUT, display_name
from otherwords.formats.textfile import MAX_WHOLE_CHARACTERS, TextFile, read_copy

_MAX_PIPED_BYTES = 4 * (MAX_WHOLE_CHARACTERS + 2)  # enough to be over the limit in any encoding


class Document:
    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path = path
        if str(path) == STANDARD_INPUT or path.is_fifo() or path.is_char_device():
            self.file, self.text = _read_pipe(path, encoding)
        else:
            self.file = TextFile(path, encoding)
            self.text = self.file.read()

    def check_output(self, output: Path, overwrite: bool) -> None:
        source = Path("/dev/stdin") if str(self.path) == STANDARD_INPUT else self.path
        check_spares_input(source, output, overwrite)
        check_can_write(output)

    def write(self, text: str, output: Path) -> None:
        with appearing_whole(output) as target, self.file.writer(target) as stream:
            stream.write(text)

    def diff(self, text: str) -> str:
        """A unified diff from this document to `text`. Empty if they are the same."""
        mark = "\ufeff" * self.file.has_mark
        # To `patch`, only a line feed ends a line, and only a tab ends a name with spaces.
        old, new = (io.StringIO(mark + t, newline="\n").readlines() for t in (self.text, text))
        name = f"{self.path}\t" if " " in str(self.path) else str(self.path)
        return "".join(
            line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
            for line in difflib.unified_diff(old, new, name, name)
        )

    def encode_diff(self, diff: str) -> bytes:
        """`patch` compares bytes, so the lines are in the file's encoding, unless that is wide."""
        encoding = self.file.encoding if "\n".encode(self.file.encoding) == b"\n" else "utf-8"
        names, separator, changes = diff.partition("\n@@")
        return os.fsencode(names) + (separator + changes).encode(encoding)


def _read_pipe(path: Path, encoding: str | None) -> tuple[TextFile, str]:
    """Through a copy, as finding the encoding takes more than one reading."""
    is_standard = str(path) == STANDARD_INPUT
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "piped")
        with open(0, "rb", closefd=False) if is_standard else path.open("rb") as pipe:
            copy.write_bytes(pipe.read(_MAX_PIPED_BYTES))
        return read_copy(copy, display_name(path), encoding)
