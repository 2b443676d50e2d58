"""One NLU file, parsed once, and its text with additions put in."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from otherwords.errors import InputError
from otherwords.formats.datasets.interface import Utterance
from otherwords.formats.datasets.rasa_additions import Addition, render_file, render_item
from otherwords.formats.datasets.rasa_annotations import render_annotated
from otherwords.formats.datasets.rasa_escapes import escaped, split_lines, unescaped
from otherwords.formats.datasets.rasa_items import Entry, Intent, Items
from otherwords.formats.datasets.rasa_layout import Layout, layout_of, line_after
from otherwords.formats.datasets.rasa_yaml import YamlTree
from otherwords.formats.textfile import TextFile

Additions = Mapping[Intent, Sequence[Addition]]
# An example as Rasa gets it: intent, text and slots, whether marked, whether `${NAME}` is filled.
_Meaning = tuple[str, Utterance, bool, bool]

_NLU_KEY = re.compile(r"""(?m)(?:^|[{,\r])[ \t]*["']?nlu["']?[ \t]*:""")


@dataclass(frozen=True, eq=False)
class Document:
    file: TextFile
    text: str
    items: Items

    @property
    def has_escapes(self) -> bool:
        return _takes_escapes(self.text, self.file.has_mark)

    def can_hold(self, intent: Intent, source: Entry, new: Utterance) -> bool:
        text = render_file([render_item(intent, [(source, new)], Layout())], None)
        text = escaped(text) if self.has_escapes else text
        expected = _new_meanings(intent, [(source, new)])
        return self.file.can_encode(text) and _read_back(text, self.has_escapes) == expected

    def check_can_insert(self) -> None:
        if self.items.is_flow and any(intent.entries for intent in self.items.intents):
            raise InputError(
                f"{self.file.path}: 'nlu' is a list in [brackets], so no lines can be put into it. "
                "Begin each item with '-' on a line of its own, or add --new-only."
            )

    def write_with(self, additions: Additions, target: Path) -> None:
        self.check_can_insert()
        lines, newline = split_lines(self.text), self.file.newline
        grown = list(lines)
        expected: list[_Meaning] = []
        for intent in self.items.intents:
            expected += _meanings(intent)
            if not additions.get(intent):
                continue
            expected += _new_meanings(intent, additions[intent])
            layout = layout_of(intent, lines)
            item = render_item(intent, additions[intent], layout).replace("\n", newline)
            last = line_after(intent, layout, lines) - 1
            if not lines[last].endswith(("\r", "\n")):
                item = newline + item.removesuffix(newline)
            elif not lines[last].strip():
                item += newline
            grown[last] += escaped(item) if self.has_escapes else item
        text = "".join(grown)
        if text != self.text and _read_back(text, self.has_escapes) != expected:
            raise InputError(
                f"{self.file.path}: Rasa would misread the file with the new examples in it, "
                "so nothing was written. Add --new-only."
            )
        with self.file.writer(target) as output:
            output.write(text)


def read_document(path: Path, encoding: str | None) -> Document | None:
    """None for a file with no NLU data, which need not even be YAML."""
    file = TextFile(path, encoding)
    text = file.read()
    if not _NLU_KEY.search(text):
        return None
    tree = _tree(text, _takes_escapes(text, file.has_mark), str(path))
    nlu = tree.fields(tree.root).get("nlu")
    # In endpoints.yml, `nlu` gives the address of a server.
    if nlu is None or "url" in tree.fields(nlu):
        return None
    return Document(file, text, Items(tree))


def text_of_additions(additions: Additions, version: str | None, has_mark: bool) -> str:
    """A file of their own, to be saved with or without a byte-order mark."""
    text = render_file([render_item(i, new, Layout()) for i, new in additions.items()], version)
    has_escapes = _takes_escapes(text, has_mark)
    text = escaped(text) if has_escapes else text
    expected = [meaning for pair in additions.items() for meaning in _new_meanings(*pair)]
    if _read_back(text, has_escapes) != expected:
        raise InputError(
            "Rasa would misread one of the new examples, so nothing was written. "
            "Leave its intent out with --skip."
        )
    return text


def _takes_escapes(text: str, has_mark: bool) -> bool:
    return text.isascii() and not has_mark


def _tree(text: str, has_escapes: bool, name: str) -> YamlTree:
    return YamlTree(unescaped(text, name) if has_escapes else text, name)


def _read_back(text: str, has_escapes: bool) -> list[_Meaning] | None:
    try:
        items = Items(_tree(text, has_escapes, "the output"))
    except InputError:
        return None
    return [meaning for intent in items.intents for meaning in _meanings(intent)]


def _meanings(intent: Intent) -> list[_Meaning]:
    return [
        (intent.name.value, entry.annotated.utterance, intent.is_addition, entry.has_variables)
        for entry in intent.entries
    ]


def _new_meanings(intent: Intent, additions: Sequence[Addition]) -> list[_Meaning]:
    return [
        (intent.name.value, _in_order(new), True, _keeps_variables(source, new))
        for source, new in additions
    ]


def _keeps_variables(source: Entry, new: Utterance) -> bool:
    return source.has_variables and "${" in render_annotated(new, source.annotated)


def _in_order(utterance: Utterance) -> Utterance:
    return Utterance(utterance.text, tuple(sorted(utterance.slots, key=lambda slot: slot.start)))
