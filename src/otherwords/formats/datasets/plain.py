"""A training set of one text a line, with no intents."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from otherwords.errors import InputError
from otherwords.formats.datasets.appending import write_extended
from otherwords.formats.datasets.inline_annotations import read_annotated, reads_back
from otherwords.formats.datasets.interface import Dataset, Example, Growth, Reading, Utterance
from otherwords.formats.textfile import TextFile


class PlainLines(Dataset):
    def __init__(self, path: Path, reading: Reading) -> None:
        super().__init__(path, reading)
        if reading.text_column is not None or reading.label_column is not None:
            raise InputError(
                f"{path} has one text a line, and no columns. "
                "Leave out --text-column and --label-column, or save it as CSV."
            )
        self._file = TextFile(path, reading.encoding)

    def examples(self) -> Iterator[Example]:
        for number, line in self._file.lines():
            if text := line.strip():
                where = f"{self.path}, line {number}"
                annotated = read_annotated(text, where)
                yield Example(annotated.utterance, None, where, record=annotated)

    def can_hold(self, source: Example, new: Utterance) -> bool:
        line = source.record.spell(new)
        is_one_line = "\n" not in line and "\r" not in line and not line.startswith("\ufeff")
        return is_one_line and self._file.can_encode(line) and reads_back(line, new)

    def write(self, target: Path, growth: Iterable[Growth], new_only: bool) -> None:
        lines = (source.record.spell(new) for source, added in growth for new in added)
        write_extended(self._file, target, () if new_only else self._file.exact_lines(), lines)
