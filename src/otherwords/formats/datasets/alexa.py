"""An Alexa skill's interaction model."""

import copy
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from otherwords.errors import InputError
from otherwords.formats.datasets.alexa_samples import as_sample, is_allowed, read_sample
from otherwords.formats.datasets.interface import Example, Growth, Reading, Slot, Utterance
from otherwords.formats.datasets.json_shapes import as_list, as_object, as_text, objects_in
from otherwords.formats.datasets.text_dataset import TextDataset
from otherwords.formats.json_text import JsonPath, JsonStyle, append_to_lists, parse_json
from otherwords.formats.textfile import TextFile

_WRAPPER = "interactionModel"
_BUILT_IN = "AMAZON."
# Only its file name says what language a model is in.
_OTHER_LOCALE = re.compile(r"(?:ar|de|es|fr|hi|it|ja|nl|pt)-[A-Z]{2}(?=\.)")


@dataclass(frozen=True)
class _Intent:
    index: int
    slot_types: Mapping[str, str]


def is_alexa_model(path: Path, reading: Reading) -> bool:
    file = TextFile(path, reading.encoding)
    if not any('"languageModel"' in line for line in file.exact_lines()):
        return False
    model = _unwrapped(parse_json(file.read(), str(path)))
    return isinstance(model, dict) and isinstance(model.get("languageModel"), dict)


class AlexaModel(TextDataset):
    def __init__(self, path: Path, reading: Reading) -> None:
        super().__init__(path, reading)
        reading.refuse_columns(f"{path} is an Alexa model")
        if locale := _OTHER_LOCALE.match(path.name):
            raise InputError(
                f"{path} is named for the locale {locale[0]}, and only English is paraphrased. "
                "Give an English model, such as en-US.json."
            )
        self._text = self._file.read()
        self._document = parse_json(self._text, str(path))
        self._examples = list(self._read_examples())
        self._known = {_identity(example.utterance.text) for example in self._examples}

    def examples(self) -> Iterator[Example]:
        return iter(self._examples)

    def can_hold(self, source: Example, new: Utterance) -> bool:
        written = read_sample(as_sample(new.text), source.record.slot_types)
        in_order = sorted(new.slots, key=lambda slot: slot.start)
        return (
            list(map(new.words_of, new.slots))
            == list(map(source.utterance.words_of, source.utterance.slots))
            and [(written.words_of(slot), slot.entity, slot.role) for slot in written.slots]
            == [(new.words_of(slot), slot.entity, slot.role) for slot in in_order]
            and is_allowed(written)
            and _identity(written.text) not in self._known
        )

    def can_swap(self, slot: Slot) -> bool:
        return False  # a sample holds no values

    def write(self, target: Path, growth: Iterable[Growth], new_only: bool) -> None:
        samples: dict[int, list[str]] = defaultdict(list)
        known = set(self._known)
        for source, added in growth:
            for new in added:
                if _identity(new.text) not in known:
                    known.add(_identity(new.text))
                    samples[source.record.index].append(as_sample(new.text))
        with self._file.writer(target) as output:
            output.write(self._with_only(samples) if new_only else self._with_more(samples))

    def _read_examples(self) -> Iterator[Example]:
        model = as_object(_unwrapped(self._document), str(self.path))
        language = as_object(model.get("languageModel"), f"{self.path}, languageModel")
        intents = objects_in(language.get("intents"), f"{self.path}, languageModel.intents")
        dialog = as_object(model.get("dialog") or {}, f"{self.path}, dialog")
        objects_in(dialog.get("intents"), f"{self.path}, dialog.intents")
        for index, (intent, place) in enumerate(intents):
            name = as_text(intent.get("name"), f"{place}.name")
            types = {
                as_text(slot.get("name"), f"{at}.name"): as_text(slot["type"], f"{at}.type")
                for slot, at in objects_in(intent.get("slots"), f"{place}.slots")
                if slot.get("type")
            }
            record = _Intent(index, types)
            samples = as_list(intent.get("samples") or [], f"{place}.samples")
            for number, sample in enumerate(samples):
                where = f"{place}.samples[{number}]"
                if as_text(sample, where).strip():
                    yield Example(read_sample(sample, types), name, where, record=record)

    def _with_more(self, samples: Mapping[int, list[str]]) -> str:
        top: JsonPath = (_WRAPPER,) if _WRAPPER in self._document else ()
        additions: dict[JsonPath, list[str]] = {
            (*top, "languageModel", "intents", index, "samples"): added
            for index, added in samples.items()
        }
        return append_to_lists(self._text, additions, self._file.encoding)

    def _with_only(self, samples: Mapping[int, list[str]]) -> str:
        """Alexa refuses a custom intent with no samples, so one that gained none is left out."""
        document = copy.deepcopy(self._document)
        model = _unwrapped(document)
        kept = []
        for index, intent in enumerate(model["languageModel"].get("intents") or ()):
            if intent.get("samples"):
                intent["samples"] = samples.get(index, [])
            if index in samples or intent["name"].startswith(_BUILT_IN):
                kept.append(intent)
        model["languageModel"]["intents"] = kept
        if dialog := model.get("dialog"):
            names = [intent["name"] for intent in kept]
            dialog["intents"] = [i for i in dialog.get("intents") or () if i.get("name") in names]
            if not dialog["intents"]:
                del model["dialog"]
                model.pop("prompts", None)
        style = JsonStyle.of(self._text)
        return style.dumps(document, encoding=self._file.encoding) + style.newline


def _unwrapped(document: Any) -> Any:
    return document.get(_WRAPPER, document) if isinstance(document, dict) else None


def _identity(text: str) -> str:
    return as_sample(text).casefold()
