"""A training set in one JSON document."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from otherwords.errors import InputError
from otherwords.formats.datasets.interface import Example, Growth, Utterance
from otherwords.formats.datasets.json_items import ROWS_TO_TELL_BY, Form, form_of, is_marked
from otherwords.formats.datasets.json_lists import Place, example_lists
from otherwords.formats.datasets.text_dataset import TextDataset
from otherwords.formats.json_text import JsonPath, JsonStyle, append_to_lists, parse_json


class JsonDocument(TextDataset):
    @cached_property
    def _text(self) -> str:
        return self._file.read()

    @cached_property
    def _document(self) -> Any:
        return parse_json(self._text, str(self.path))

    @cached_property
    def _lists(self) -> list[tuple[Place, list[Any]]]:
        found = list(example_lists(self._document, Place(str(self.path)), self.reading))
        if not found:
            raise InputError(
                f"{self.path} has no list of examples. "
                'Write it like [{"text": "...", "intent": "..."}] or {"intent": ["text"]}.'
            )
        return found

    def examples(self) -> Iterator[Example]:
        return self._read(held_out=False)

    def held_out(self) -> Iterator[Example]:
        return self._read(held_out=True)

    def _read(self, held_out: bool) -> Iterator[Example]:
        for place, items in self._lists:
            if not items or place.is_held_out != held_out:
                continue
            form = form_of(items[:ROWS_TO_TELL_BY], self.reading, place.where)
            for index, item in enumerate(items):
                where = place.at(index).where
                utterance, intent = form.read(item, where)
                if utterance.text.strip():
                    record = (form, item, place.path, index + 1)
                    yield Example(utterance, intent or place.intent, where, is_marked(item), record)

    def can_hold(self, source: Example, new: Utterance) -> bool:
        form: Form = source.record[0]
        return form.can_hold(source.record[1], source, new)

    def write(self, target: Path, growth: Iterable[Growth], new_only: bool) -> None:
        additions: dict[JsonPath, list[Any]] = {
            place.path: [] for place, _ in self._lists if not place.is_held_out
        }
        for source, added in growth:
            form, item, path, number = source.record
            additions[path] += [form.addition(item, source.utterance, new, number) for new in added]
        if new_only:
            on_the_way = {path[:length] for path in additions for length in range(len(path) + 1)}
            alone = _with_only(self._document, (), additions, on_the_way)
            style = JsonStyle.of(self._text)
            text = style.dumps(alone, encoding=self._file.encoding) + style.newline
        else:
            text = append_to_lists(self._text, additions, self._file.encoding)
        with self._file.writer(target) as output:
            output.write(text)

    def lookups(self) -> Mapping[str, Sequence[tuple[str, Any]]]:
        """Rasa's `lookup_tables`, where they list their words rather than name a file."""
        found: dict[str, list[tuple[str, Any]]] = defaultdict(list)
        match self._document:
            case {"rasa_nlu_data": {"lookup_tables": list(tables)}}:
                for table in tables:
                    match table:
                        case {"name": str(name), "elements": list(elements)}:
                            found[name] += [(e, None) for e in elements if isinstance(e, str)]
        return dict(found)


def _with_only(
    value: Any, path: JsonPath, lists: Mapping[JsonPath, list[Any]], on_the_way: set[JsonPath]
) -> Any:
    """`lists` in their places. Plain values beside them stay, as one may be an intent's name."""
    if path in lists:
        return lists[path]
    if not isinstance(value, list | dict):
        return value
    kept = {
        step: _with_only(inner, (*path, step), lists, on_the_way)
        for step, inner in (value.items() if isinstance(value, dict) else enumerate(value))
        if (*path, step) in on_the_way or not isinstance(inner, list | dict)
    }
    return kept if isinstance(value, dict) else list(kept.values())
