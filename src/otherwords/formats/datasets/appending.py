"""Adding lines at the end of a text file."""

from collections.abc import Iterable
from pathlib import Path

from otherwords.formats.textfile import TextFile


def write_extended(
    file: TextFile, target: Path, originals: Iterable[str], added: Iterable[str]
) -> None:
    """`originals` have their line ends, and `added` do not. The output ends as they ended."""
    with file.writer(target) as output:
        is_open = False
        for text in filter(None, originals):
            output.write(text)
            is_open = not text.endswith(("\r", "\n"))
        for line in added:
            output.write(file.newline + line if is_open else line + file.newline)
