"""One file of Rasa NLU YAML."""

from collections.abc import Iterable
from pathlib import Path

from otherwords.errors import InputError
from otherwords.formats.datasets.interface import Growth
from otherwords.formats.datasets.rasa_dataset import RasaDataset, by_intent
from otherwords.formats.datasets.rasa_document import Document, read_document, text_of_additions


class RasaFile(RasaDataset):
    def read_documents(self) -> list[Document]:
        document = read_document(self.path, self.reading.encoding)
        if document is None:
            raise InputError(
                f"{self.path} has no list under a top-level 'nlu' key. "
                "Give a Rasa NLU file, such as data/nlu.yml."
            )
        return [document]

    def write(self, target: Path, growth: Iterable[Growth], new_only: bool) -> None:
        document, additions = self.documents[0], by_intent(growth)
        if not new_only:
            document.write_with(additions, target)
            return
        text = text_of_additions(additions, document.items.version, document.file.has_mark)
        with document.file.writer(target) as output:
            output.write(text.replace("\n", document.file.newline))
