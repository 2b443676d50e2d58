"""What one Rasa NLU file and a folder of them have in common."""

import logging
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from otherwords.formats.datasets.interface import Dataset, Example, Growth, Reading, Utterance
from otherwords.formats.datasets.rasa_additions import Addition
from otherwords.formats.datasets.rasa_document import Additions, Document
from otherwords.formats.datasets.rasa_items import Intent

_log = logging.getLogger("otherwords")


class RasaDataset(Dataset):
    def __init__(self, path: Path, reading: Reading) -> None:
        super().__init__(path, reading)
        reading.refuse_columns(f"{path} is read as Rasa data")

    @abstractmethod
    def read_documents(self) -> list[Document]:
        """At least one."""

    @cached_property
    def documents(self) -> list[Document]:
        documents = self.read_documents()
        for document in documents:
            if skipped := document.items.skipped_lines:
                more = f" (and {len(skipped) - 1} more)" if len(skipped) > 1 else ""
                _log.warning(
                    "%s, line %d%s: Rasa skips a line that does not begin with '-', so it is "
                    "kept but not used. To use it, begin it with '- ', in line with the others.",
                    document.file.path,
                    skipped[0],
                    more,
                )
        return documents

    def examples(self) -> Iterator[Example]:
        for document in self.documents:
            for intent in document.items.intents:
                for entry in intent.entries:
                    yield Example(
                        entry.annotated.utterance,
                        intent.name.value,
                        f"{document.file.path}, line {entry.line}",
                        intent.is_addition,
                        (document, intent, entry),
                    )

    def can_hold(self, source: Example, new: Utterance) -> bool:
        document: Document = source.record[0]
        return document.can_hold(source.record[1], source.record[2], new)

    def check_can_write(self, new_only: bool) -> None:
        for document in () if new_only else self.documents:
            document.check_can_insert()

    def has_warned(self) -> bool:
        return any(document.items.skipped_lines for document in self.documents)

    def lookups(self) -> Mapping[str, Sequence[tuple[str, Any]]]:
        users: dict[str, dict[str, Any]] = defaultdict(dict)  # by value, the entities that have it
        for example in self.examples():
            for slot in example.utterance.slots:
                value = example.utterance.words_of(slot) if slot.value is None else slot.value
                users[str(value)].setdefault(slot.entity, value)
        listed: dict[str, list[tuple[str, Any]]] = defaultdict(list)
        for document in self.documents:
            for table, words in document.items.lookups:
                listed[table].append((words, None))
        for document in self.documents:
            for name, words in document.items.synonyms:
                for entity, value in users[name].items():
                    listed[entity].append((words, value))
        return {entity: list(dict.fromkeys(pairs)) for entity, pairs in listed.items()}


def by_intent(growth: Iterable[Growth]) -> Additions:
    additions: dict[Intent, list[Addition]] = defaultdict(list)
    for source, wordings in growth:
        _, intent, entry = source.record
        for new in wordings:
            additions[intent].append((entry, new))
    return dict(additions)
