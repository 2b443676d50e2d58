"""A Dialogflow ES export, zipped or unpacked."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from otherwords.errors import InputError
from otherwords.formats.datasets.dialogflow_files import FolderFiles, JsonFile, ZipFiles
from otherwords.formats.datasets.dialogflow_phrases import Phrase, addition_id
from otherwords.formats.datasets.interface import Dataset, Example, Growth, Reading, Slot, Utterance
from otherwords.formats.datasets.json_shapes import as_list, as_object, as_text, objects_in
from otherwords.formats.json_text import JsonStyle, append_to_lists
from otherwords.formats.lines import is_text

MAX_PHRASE_CHARACTERS = 768  # Dialogflow's own limit

_AGENT = "agent.json"
_IGNORED = "@sys.ignore"
_ENGLISH = r"(?i:en(?:-[a-z]+)?)"
_ANY_LANGUAGE = r"[A-Za-z]{2,3}(?:-[A-Za-z0-9]+)*"
_NAMES_AN_ENTITY = re.compile(r"(?<!\S)@\w")


@dataclass(frozen=True)
class _Source:
    file_name: str
    intent: str
    phrase: Phrase


def is_dialogflow_folder(path: Path) -> bool:
    return (path / _AGENT).is_file() and (path / "intents").is_dir()


class DialogflowExport(Dataset):
    def __init__(self, path: Path, reading: Reading) -> None:
        super().__init__(path, reading)
        reading.refuse_columns(f"{path} is read as a Dialogflow export")
        self._files = (FolderFiles if path.is_dir() else ZipFiles)(path, reading.encoding)
        self._top = self._find_top()
        self._phrase_files: dict[str, JsonFile] = {}
        self._examples = list(self._read_examples())
        if not self._examples:
            raise InputError(
                f"{path} has no English training phrases in intents/NAME_usersays_en.json, "
                "other than templates and a fallback's. Export an English Dialogflow ES agent."
            )

    def examples(self) -> Iterator[Example]:
        return iter(self._examples)

    def can_hold(self, source: Example, new: Utterance) -> bool:
        old = source.utterance
        if len(new.slots) != len(old.slots) or not is_text(new.text):
            return False
        # Ignored words are not values of one kind, so none can stand for another.
        if any(
            before.entity == _IGNORED and old.words_of(before) != new.words_of(after)
            for before, after in zip(old.slots, new.slots, strict=True)
        ):
            return False
        fields = source.record.phrase.spell(new, source.record.intent)
        # A phrase has no place for a value: Dialogflow finds it in the entity's entries.
        slots = sorted((replace(s, value=None) for s in new.slots), key=lambda slot: slot.start)
        reads_back = Phrase.read(fields, source.where).utterance == replace(new, slots=(*slots,))
        return reads_back and 0 < len(new.text.strip()) <= len(new.text) <= MAX_PHRASE_CHARACTERS

    def write(self, target: Path, growth: Iterable[Growth], new_only: bool) -> None:
        phrases = defaultdict(list)
        for example, added in growth:
            source = example.record
            for new in added:
                phrases[source.file_name].append(source.phrase.spell(new, source.intent))
        changes: dict[str, bytes | None] = {}
        if new_only:
            changes = dict.fromkeys(self._lists("intents", "usersays", _ANY_LANGUAGE))
        for name, items in phrases.items():
            file = self._phrase_files[name]
            if new_only:
                style = JsonStyle.of(file.text)
                text = style.dumps(items, encoding=file.encoding) + style.newline
            else:
                text = append_to_lists(file.text, {(): items}, file.encoding)
            changes[name] = file.saved_alike(text)
        self._files.copy(target, changes)

    def can_swap(self, slot: Slot) -> bool:
        return slot.entity != _IGNORED

    def check_can_write(self, new_only: bool) -> None:
        output = self.reading.output
        if output and self.path.is_dir() and output.suffix.lower() == ".zip":
            raise InputError(
                f"{self.path} is a folder, so the output is one too. Take .zip off {output}."
            )

    def writes_a_folder(self, new_only: bool) -> bool:
        return self.path.is_dir()

    def lookups(self) -> Mapping[str, Sequence[tuple[str, Any]]]:
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for _, file, name, entity in self._english_lists("entities", "entries"):
            pairs = list(_entries(file))
            is_composite = any(_NAMES_AN_ENTITY.search(words) for words, _ in pairs)
            if not (is_composite or entity.get("isRegexp")):
                for words, value in pairs:
                    found[f"@{name}"].setdefault(words, value)
        return {entity: list(values.items()) for entity, values in found.items()}

    def _find_top(self) -> str:
        agents = [name for name in self._files.names if re.fullmatch(r"([^/]+/)?agent\.json", name)]
        if _AGENT in agents:
            return ""
        if len(agents) == 1:
            return agents[0].removesuffix(_AGENT)
        raise InputError(
            f"{self.path} holds {len(agents) or 'no'} {_AGENT} files, and a Dialogflow ES export "
            "has one. Give one export, or unpack the zip and give the training set in it."
        )

    def _read_examples(self) -> Iterator[Example]:
        for file_name, file, name, intent in self._english_lists("intents", "usersays"):
            if intent.get("fallbackIntent"):  # its phrases are what should match nothing
                continue
            self._phrase_files[file_name] = file
            for number, fields in enumerate(as_list(file.value, file.where), start=1):
                where = f"{file.where}, phrase {number}"
                if as_object(fields, where).get("isTemplate"):
                    continue
                phrase = Phrase.read(fields, where)
                if (text := phrase.utterance.text).strip():
                    is_addition = fields.get("id") == addition_id(name, text)
                    source = _Source(file_name, name, phrase)
                    yield Example(phrase.utterance, name, where, is_addition, source)

    def _lists(self, folder: str, kind: str, language: str) -> dict[str, str]:
        """For each FOLDER/NAME_KIND_LANGUAGE.json, the FOLDER/NAME.json that it belongs to."""
        pattern = rf"({re.escape(self._top)}{folder}/(?!\._)[^/]+)_{kind}_{language}\.json"
        matches = (re.fullmatch(pattern, name) for name in sorted(self._files.names))
        return {match[0]: f"{match[1]}.json" for match in matches if match}

    def _english_lists(
        self, folder: str, kind: str
    ) -> Iterator[tuple[str, JsonFile, str, dict[str, Any]]]:
        """Each list's file name and file, then the name and fields of its intent or entity."""
        owners = self._lists(folder, kind, _ENGLISH)
        present = set(self._files.names)
        for name, owner in owners.items():
            if owner not in present:
                raise InputError(
                    f"{self.path}/{name} has no {owner} beside it. Put that back, or export again."
                )
        files = self._files.read(sorted({*owners, *owners.values()}))
        for name, owner in owners.items():
            where = files[owner].where
            fields = as_object(files[owner].value, where)
            yield name, files[name], as_text(fields.get("name"), f"{where}, name"), fields


def _entries(file: JsonFile) -> Iterator[tuple[str, str]]:
    for entry, place in objects_in(file.value, f"{file.where}, entries"):
        value = as_text(entry.get("value"), f"{place}.value")
        # Where there are synonyms, only they are matched: the value may be a code.
        for words in as_list(entry.get("synonyms") or [value], f"{place}.synonyms"):
            if as_text(words, f"{place}.synonyms").strip():
                yield words.strip(), value
