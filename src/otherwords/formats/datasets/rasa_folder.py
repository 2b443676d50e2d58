"""A Rasa project, or its data folder."""

import logging
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from shutil import copyfile

from otherwords.errors import InputError
from otherwords.files import copy_permissions
from otherwords.formats.datasets.interface import Growth
from otherwords.formats.datasets.rasa_additions import HEADING
from otherwords.formats.datasets.rasa_dataset import RasaDataset, by_intent
from otherwords.formats.datasets.rasa_document import (
    Additions,
    Document,
    read_document,
    text_of_additions,
)

MAX_FOLDER_DEPTH = 100

_log = logging.getLogger("otherwords")


class RasaFolder(RasaDataset):
    def read_documents(self) -> list[Document]:
        documents = []
        for path in self._contents(self.path):
            is_yaml = path.suffix.lower() in (".yml", ".yaml") and not path.name.startswith(".")
            if path.is_symlink():
                if (is_yaml or path.is_dir()) and self._leads_out(path):
                    _log.warning("%s is a link, so it is not read. Augment what it leads to.", path)
            elif is_yaml and path.is_file():
                documents.append(read_document(path, self.reading.encoding))
        if not any(documents):
            raise InputError(
                f"{self.path} has no .yml or .yaml file with a top-level 'nlu' key. "
                "Give a Rasa data folder, or one file."
            )
        return [document for document in documents if document]

    def write(self, target: Path, growth: Iterable[Growth], new_only: bool) -> None:
        additions = by_intent(growth)
        if not new_only:
            self._copy(target, additions)
            return
        version = next(filter(None, (d.items.version for d in self.documents)), None)
        text = text_of_additions(additions, version, has_mark=False)
        # The files may differ in encoding, and UTF-8 is the one that Rasa reads.
        target.write_text(text, "utf-8", newline=self.documents[0].file.newline)

    def writes_a_folder(self, new_only: bool) -> bool:
        return not new_only

    def holds_originals(self, file: Path) -> bool:
        if not file.is_file():
            return file.exists()
        try:
            document = read_document(file, None)
        except InputError:
            return True
        if document is None or not document.items.are_all_additions:
            return True
        # With no item to bear the mark, it could be the user's file, all commented out.
        return not document.items.intents and not document.text.startswith(HEADING)

    def _copy(self, target: Path, additions: Additions) -> None:
        grown = {d.file.path: d for d in self.documents if additions.keys() & d.items.intents}
        contents = list(self._contents(self.path))
        target.mkdir()
        for path in contents:
            copy = target / path.relative_to(self.path)
            try:
                if path.is_symlink():
                    copy.symlink_to(path.readlink())
                elif path.is_dir():
                    copy.mkdir(stat.S_IMODE(path.stat().st_mode) | stat.S_IRWXU)
                elif path.is_file():
                    if path in grown:
                        grown[path].write_with(additions, copy)
                    else:
                        copyfile(path, copy)
                    copy_permissions(path, copy)
            except OSError as error:
                raise InputError(
                    f"Cannot copy {path}: {error.strerror}. Mend that, or add --new-only."
                ) from None

    def _contents(self, folder: Path, depth: int = 0) -> Iterator[Path]:
        """Sorted, each folder before what it holds. Links are not followed."""
        if depth > MAX_FOLDER_DEPTH:
            raise InputError(f"{folder} is over {MAX_FOLDER_DEPTH} folders deep. Move it up.")
        try:
            paths = sorted(folder.iterdir())
        except OSError as error:
            raise InputError(f"Cannot read {folder}: {error.strerror}. Move it away.") from None
        output = self.reading.output and self.reading.output.resolve()
        for path in paths:
            if path.is_symlink():
                yield path
            elif path.resolve() != output and not (path.is_dir() and path.name.startswith(".")):
                yield path
                if path.is_dir():
                    yield from self._contents(path, depth + 1)

    def _leads_out(self, link: Path) -> bool:
        return link.exists() and not link.resolve().is_relative_to(self.path.resolve())
