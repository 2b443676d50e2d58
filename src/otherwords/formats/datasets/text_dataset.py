"""What the training sets that are one text file have in common."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from otherwords.formats.datasets.interface import Dataset
from otherwords.formats.textfile import TextFile


class TextDataset(Dataset):
    @cached_property
    def _file(self) -> TextFile:
        return TextFile(self.path, self.reading.encoding)

    def _write_extended(self, target: Path, originals: Iterable[str], added: Iterable[str]) -> None:
        """`originals` have their line ends, and `added` do not. The output ends as they ended."""
        newline = self._file.newline
        with self._file.writer(target) as output:
            is_open = False
            for text in filter(None, originals):
                output.write(text)
                is_open = not text.endswith(("\r", "\n"))
            for line in added:
                output.write(newline + line if is_open else line + newline)
