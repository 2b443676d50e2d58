"""YAML 1.2 as a tree of nodes that know their lines. Nothing is ever constructed from it."""

from collections import defaultdict
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.events import AliasEvent, ScalarEvent
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from otherwords.errors import InputError
from otherwords.formats.datasets.rasa_escapes import split_lines

MAX_DEPTH = 50
# What all of a file's aliases may stand for, in characters.
MAX_ALIASED_CHARACTERS = 2_000_000
_CHARACTERS_A_NODE = 10

TAG_PREFIX = "tag:yaml.org,2002:"


def is_string(node: Node | None) -> bool:
    return isinstance(node, ScalarNode) and node.tag == f"{TAG_PREFIX}str"


def is_null(node: Node | None) -> bool:
    return node is None or node.tag == f"{TAG_PREFIX}null"


class YamlTree:
    def __init__(self, text: str, name: str) -> None:
        self.name = name
        yaml = YAML(typ="safe", pure=True)
        yaml.Composer = _LimitedComposer
        self._composer: _LimitedComposer = yaml.composer
        try:
            self.root: Node | None = yaml.compose(text)
        except _OverLimitError as error:
            raise InputError(f"{name}, {error}") from None
        except ReaderError as error:
            line = len(split_lines(text[: error.position + 1]))
            raise InputError(
                f"{name}, line {line}: YAML allows no character U+{error.character:04X}. Delete it."
            ) from None
        # The parser meets a bad escape or `%YAML` line with Python's own errors.
        except (MarkedYAMLError, ValueError, OverflowError, AssertionError) as error:
            mark = getattr(error, "problem_mark", None)
            where = f"{name}, line {mark.line + 1}" if mark else name
            raise InputError(
                f"{where}: not one YAML document ({getattr(error, 'problem', error)}). "
                "Check the indentation and the quotes."
            ) from None

    def error(self, node: Node, problem: str) -> InputError:
        return InputError(f"{self.name}, line {node.start_mark.line + 1}: {problem}")

    def lines_of_entries(self, sequence: Node) -> list[range]:
        """Counted from 0. For an alias, the line where it stands."""
        return self._composer.lines_of_entries[id(sequence)]

    def fields(self, node: Node | None) -> dict[str, Node]:
        """The values of a mapping by key, with `<<` merged in. Any other node has none."""
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for key, value in node.value if isinstance(node, MappingNode) else ():
            if key.tag == f"{TAG_PREFIX}merge":
                for other in value.value if isinstance(value, SequenceNode) else [value]:
                    merged = self.fields(other) | merged
            elif is_string(key):
                if key.value in own:
                    raise self.error(key, f"a second {key.value!r}. Join the two, or delete one.")
                own[key.value] = value
        return merged | own


class _OverLimitError(Exception):
    pass


class _LimitedComposer(Composer):
    """Measures the tree as it would be with its aliases written out, without writing them."""

    def __init__(self, loader: Any = None) -> None:
        super().__init__(loader)
        self.warn_double_anchors = False
        self.lines_of_entries: dict[int, list[range]] = defaultdict(list)
        self._size_and_height: dict[int, tuple[int, int]] = {}
        self._aliased = self._level = self._lines_read = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.parser.peek_event()
        where = f"line {event.start_mark.line + 1}"
        self._level += 1
        self._check_depth(self._level, where)
        node = super().compose_node(parent, index)
        self._level -= 1
        if isinstance(event, AliasEvent):
            self._count_alias(node, where)
            self._read_to(event.end_mark)
        else:
            self._measure(node)
            # The end of an empty value or a block collection lies at whatever comes next.
            if (node.value or node.style) if isinstance(event, ScalarEvent) else node.flow_style:
                self._read_to(node.end_mark)
        if isinstance(parent, SequenceNode):
            self.lines_of_entries[id(parent)].append(range(event.start_mark.line, self._lines_read))
        return node

    def _read_to(self, mark: Any) -> None:
        self._lines_read = mark.line + (mark.column > 0)

    def _measure(self, node: Node) -> None:
        if isinstance(node, ScalarNode):
            size, height = len(node.value), 0
        else:
            pairs = node.value if isinstance(node, MappingNode) else [node.value]
            inner = [self._size_and_height[id(child)] for pair in pairs for child in pair]
            size, height = sum(s for s, _ in inner), max((h for _, h in inner), default=0)
        self._size_and_height[id(node)] = (size + _CHARACTERS_A_NODE, height + 1)

    def _count_alias(self, node: Node, where: str) -> None:
        if id(node) not in self._size_and_height:
            raise _OverLimitError(f"{where}: an alias stands inside its own anchor. Delete it.")
        size, height = self._size_and_height[id(node)]
        self._check_depth(self._level + height, where)
        self._aliased += size
        if self._aliased > MAX_ALIASED_CHARACTERS:
            raise _OverLimitError(
                f"{where}: the aliases stand for over {MAX_ALIASED_CHARACTERS:,} characters. "
                "Use fewer, or split the file up."
            )

    def _check_depth(self, depth: int, where: str) -> None:
        if depth > MAX_DEPTH:
            raise _OverLimitError(f"{where}: nested over {MAX_DEPTH} levels deep. Flatten it.")
