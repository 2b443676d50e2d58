"""A training set of one text a line, with no intents."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from otherwords.formats.datasets.inline_annotations import read_annotated, reads_back
from otherwords.formats.datasets.interface import Example, Growth, Reading, Utterance
from otherwords.formats.datasets.text_dataset import TextDataset


class PlainLines(TextDataset):
    def __init__(self, path: Path, reading: Reading) -> None:
        super().__init__(path, reading)
        reading.refuse_columns(f"{path} is read as one text a line")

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
        self._write_extended(target, () if new_only else self._file.exact_lines(), lines)
