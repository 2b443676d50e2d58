"""Where a run reads and writes, checked before any work is done."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from otherwords.errors import InputError
from otherwords.files import check_can_write, check_spares_input, is_same_file
from otherwords.formats.datasets.detect import check_same_format
from otherwords.formats.datasets.interface import Dataset

_DATA_SUFFIXES = (".yml", ".yaml", ".json")


@dataclass(frozen=True)
class Paths:
    input: Path
    output: Path
    report: Path | None
    new_only: bool

    @property
    def journal(self) -> Path:
        output = self.output.resolve()
        return output.with_name(f".{output.name}.resume")

    def check(self, dataset: Dataset, overwrite: bool) -> None:
        is_folder = dataset.writes_a_folder(self.new_only)
        if is_same_file(self.input, self.output):
            if self.new_only:
                raise InputError(
                    f"The new examples alone would replace {self.input}. Pick another output."
                )
            check_spares_input(self.input, self.output, overwrite)
        elif is_folder and self._is_in_the_input(self.output):
            raise InputError(f"{self.output} is inside {self.input}. Pick a folder outside it.")
        elif not overwrite and is_folder and self.output.is_dir() and any(self.output.iterdir()):
            raise InputError(
                f"{self.output} has files in it. Pick a new folder, or add --overwrite."
            )
        elif (
            not overwrite
            and self._is_in_the_input(self.output)
            and dataset.holds_originals(self.output)
        ):
            raise InputError(
                f"{self.output} is part of the input. Pick another, or add --overwrite."
            )
        check_can_write(self.output, is_folder)
        dataset.check_can_write(self.new_only)
        if not is_folder:
            check_same_format(dataset, self.output)
        if self.report:
            check_can_write(self.report)
            is_input = self._is_in_the_input(self.report) and self.report.suffix != ".html"
            if is_input or any(is_same_file(self.report, p) for p in (self.input, self.output)):
                raise InputError(f"The report would replace {self.report}. Call it report.html.")

    def digest_of_input(self) -> str:
        """Of the content, so that a resumed run is known to read what the first one read."""
        digest = hashlib.sha256()
        for file in sorted(self.input.rglob("*")) if self.input.is_dir() else [self.input]:
            is_hidden = any(part.startswith(".") for part in file.relative_to(self.input).parts)
            if file == self.input or (
                file.suffix.lower() in _DATA_SUFFIXES and not is_hidden and file.is_file()
            ):
                digest.update(_digest(file))
        return digest.hexdigest()

    def _is_in_the_input(self, path: Path) -> bool:
        return self.input.resolve() in path.resolve().parents


def _digest(file: Path) -> bytes:
    try:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").digest()
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Make it readable.") from None
