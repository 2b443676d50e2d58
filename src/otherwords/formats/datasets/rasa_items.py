"""The items under a file's `nlu` key, as Rasa reads them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from otherwords.formats.datasets.rasa_annotations import Annotated, parse_annotated
from otherwords.formats.datasets.rasa_yaml import YamlTree, is_null, is_string
from otherwords.formats.lines import is_text

MARK_KEY, MARK_VALUE = "generated_by", "otherwords"

_NEWEST_VERSION = [3, 1]
_TRIMMED = " \r\n"
_VARIABLE = re.compile(r"(?>.*?\$\{).*\}.*")


@dataclass(frozen=True, eq=False)
class Entry:
    """One example."""

    annotated: Annotated
    line: int
    scalar: Node  # the whole block, or the `text` of the list form
    metadata: Node | None

    @property
    def has_variables(self) -> bool:
        """Whether Rasa fills in `${NAME}` here, which it does only in an unquoted scalar."""
        is_plain = isinstance(self.scalar, ScalarNode) and not self.scalar.style
        return is_plain and bool(_VARIABLE.fullmatch(self.scalar.value))


@dataclass(frozen=True, eq=False)
class Intent:
    name: Node
    metadata: Node | None
    is_addition: bool
    is_list_form: bool
    entries: list[Entry]
    lines: range  # counted from 0


class Items:
    def __init__(self, tree: YamlTree) -> None:
        self._tree = tree
        self.intents: list[Intent] = []
        self.lookups: list[tuple[str, str]] = []  # (table, words)
        self.synonyms: list[tuple[str, str]] = []  # (value, words)
        self.skipped_lines: list[int] = []

        top = tree.fields(tree.root)
        self.version = self._version(top.get("version"))
        nlu = top["nlu"]
        if not is_null(nlu) and not isinstance(nlu, SequenceNode):
            raise tree.error(nlu, "'nlu' must be a list. Begin each item like '- intent: greet'.")
        self.is_flow = isinstance(nlu, SequenceNode) and bool(nlu.flow_style)
        for item, lines in zip(nlu.value or (), tree.lines_of_entries(nlu), strict=False):
            self._read_item(item, lines)
        marked = sum(intent.is_addition for intent in self.intents)
        self.are_all_additions = top.keys() <= {"version", "nlu"} and marked == len(nlu.value)

    def _version(self, node: Node | None) -> str | None:
        if node is None or is_null(node):
            return None
        if not is_string(node):
            raise self._tree.error(node, 'Rasa wants the version in quotes. Write version: "3.1".')
        release = re.match(r"\d{1,9}(\.\d{1,9})*", node.value)
        numbers = [int(part) for part in release[0].split(".")] if release else []
        if numbers > _NEWEST_VERSION + [0] * len(numbers):
            raise self._tree.error(
                node, f'Rasa skips a file of version {node.value[:20]}. Write version: "3.1".'
            )
        return str(node.value)

    def _read_item(self, item: Node, lines: range) -> None:
        fields = self._tree.fields(item)
        kind = next((k for k in ("intent", "synonym", "regex", "lookup") if k in fields), None)
        if kind is None:
            raise self._tree.error(
                item, "Rasa knows no such item. Begin it with intent, synonym, regex or lookup."
            )
        name, examples = fields[kind], fields.get("examples")
        if not is_string(name) or not name.value or not is_text(name.value):
            raise self._tree.error(item, f"the {kind} needs a name as text. Put one in quotes.")
        if kind == "intent":
            self.intents.append(self._intent(name, examples, fields.get("metadata"), lines))
        elif kind != "regex":
            listed = self.synonyms if kind == "synonym" else self.lookups
            listed += [(name.value, words) for _, words in self._block(examples)]

    def _intent(
        self, name: Node, examples: Node | None, metadata: Node | None, lines: range
    ) -> Intent:
        if name.value.count("/") > 1:
            raise self._tree.error(name, "Rasa allows one '/' in an intent's name. Rename it.")
        entries: list[Entry] = []
        if isinstance(examples, SequenceNode):
            entries += self._listed(examples)
        elif examples is not None:
            entries += (self._entry(text, n, examples, None) for n, text in self._block(examples))
        mark = self._tree.fields(metadata).get(MARK_KEY)
        is_addition = mark is not None and mark.value == MARK_VALUE
        return Intent(
            name, metadata, is_addition, isinstance(examples, SequenceNode), entries, lines
        )

    def _listed(self, examples: Node) -> Iterator[Entry]:
        for example in examples.value:
            if is_null(example) or (isinstance(example, MappingNode) and not example.value):
                continue
            fields = self._tree.fields(example)
            text = fields.get("text")
            if not isinstance(text, ScalarNode) or not is_string(text):
                raise self._tree.error(
                    example,
                    "an example in a list needs a 'text'. "
                    "Write '- text: \"hello\"', or put '|' after 'examples:'.",
                )
            if written := text.value.strip(_TRIMMED):
                line = text.start_mark.line + 1 + (text.style in ("|", ">"))
                yield self._entry(written, line, text, fields.get("metadata"))

    def _block(self, block: Node | None) -> Iterator[tuple[int, str]]:
        if block is None or is_null(block):
            return
        if not isinstance(block, ScalarNode) or not is_string(block):
            raise self._tree.error(block, "these examples must be text. Put '|' after 'examples:'.")
        number = block.start_mark.line + 1 + (block.style in ("|", ">"))
        for whole_line in block.value.split("\n"):
            for line in whole_line.splitlines():
                if not line.startswith("-"):
                    self.skipped_lines += [number] if line.strip() else []
                elif written := line[1:].strip(_TRIMMED):
                    yield number, written
            # Only a literal block has the same lines as the file.
            number += block.style == "|"

    def _entry(self, written: str, line: int, scalar: Node, metadata: Node | None) -> Entry:
        if not is_text(written):
            raise self._tree.error(scalar, "an escape here stands for no character. Delete it.")
        annotated = parse_annotated(written, f"{self._tree.name}, line {line}")
        return Entry(annotated, line, scalar, metadata)
