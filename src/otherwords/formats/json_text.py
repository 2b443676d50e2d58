"""JSON that is read strictly, and added to without changing what was there."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from otherwords.errors import InputError

MAX_DEPTH = 100

JsonPath = tuple[str | int, ...]

_STRING = r'"(?:[^"\\]++|\\.?)*+"?'  # an unclosed one matches too, so that it is scanned once
_KEY_OR_BRACKET = re.compile(rf"({_STRING})(\s*:)?|[\[\]{{}}]")
_FIRST_INDENT = re.compile(r"[\r\n]([ \t]*)\S")
_NEWLINE = re.compile(r"\r\n?|\n")
_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


def parse_json(text: str, name: str, first_line: int = 1) -> Any:
    """`first_line` is the line of the file `name` on which `text` begins."""

    def error(position: int, problem: str) -> InputError:
        line = first_line + len(_NEWLINE.findall(text, 0, position))
        return InputError(f"{name}, line {line}: {problem}")

    def as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(fields := dict(pairs)) < len(pairs):
            position, key = next(_repeated_keys(text))
            raise error(position, f"{key[:40]!r} is there twice. Merge the two, or rename one.")
        return fields

    if (position := _first_too_deep(text)) is not None:
        raise error(position, f"nested over {MAX_DEPTH} levels deep. Flatten the data.")
    try:
        return json.loads(text, object_pairs_hook=as_object)
    except json.JSONDecodeError as fault:
        problem = f"not JSON ({fault.msg.removesuffix(' at')}, at character {fault.colno})"
        raise error(fault.pos, f"{problem}. Check the commas, quotes and brackets there.") from None
    except InputError:
        raise
    except ValueError:
        longest = max(re.finditer(r"\d+", text), key=lambda digits: len(digits[0]))
        raise error(longest.start(), "a number has too many digits. Put it in quotes.") from None


@dataclass(frozen=True)
class JsonStyle:
    """How a JSON text was written."""

    indent: str | None  # None for all on one line
    colon: str
    newline: str
    is_ascii: bool

    @classmethod
    def of(cls, text: str) -> "JsonStyle":
        text = text.strip()
        indent, newline = _FIRST_INDENT.search(text), _NEWLINE.search(text)
        key = next((token for token in _KEY_OR_BRACKET.finditer(text) if token[2]), None)
        if key:
            colon = " " * (key[2][0] == " ") + ":" + " " * text.startswith(" ", key.end())
        else:
            colon = ":" if re.search(r'[\]"],[\["]', text) else ": "
        return cls(indent and indent[1], colon, newline[0] if newline else "\n", text.isascii())

    @property
    def comma(self) -> str:
        return "," if self.colon == ":" else ", "

    def dumps(self, value: Any, margin: str = "", encoding: str = "utf-8") -> str:
        """What `encoding` lacks is escaped. `margin` goes before every line but the first."""
        separators = (self.comma if self.indent is None else ",", self.colon)
        text = json.dumps(value, ensure_ascii=False, indent=self.indent, separators=separators)
        try:
            text.encode("ascii" if self.is_ascii else encoding)
        except UnicodeEncodeError:
            text = json.dumps(value, indent=self.indent, separators=separators)
        return text.replace("\n", self.newline + margin)


def append_to_lists(
    text: str, additions: Mapping[JsonPath, Sequence[Any]], encoding: str = "utf-8"
) -> str:
    """Add items to the end of the list at each path. `text` must have passed `parse_json`."""
    wanted = {path for path, items in additions.items() if items}
    on_the_way = {path[:length] for path in wanted for length in range(len(path) + 1)}
    style = JsonStyle.of(text)
    edits: list[tuple[int, int, str]] = []

    def visit(path: JsonPath, start: int) -> int:
        """Returns the end of the value at `start`."""
        if path not in on_the_way or text[start] not in "[{":
            return _DECODER.raw_decode(text, start)[1]
        count, before_last, last, end = 0, start + 1, start, start + 1
        position = _after_space(text, end)
        while text[position] not in "]}":
            before_last, last = end, position
            key: str | int = count
            if text[start] == "{":
                key, position = _DECODER.raw_decode(text, position)
                position = _after_space(text, _after_space(text, position) + 1)
            end = visit((*path, key), position)
            position = _after_space(text, end)
            position = _after_space(text, position + (text[position] == ","))
            count += 1
        if path in wanted and text[start] == "[":
            wanted.remove(path)
            if count:
                gap, neighbour = text[before_last:last], text[last:end]
                edits.append((end, end, _after(neighbour, gap, additions[path], style, encoding)))
            else:
                margin = _margin_at(text, start)
                edits.append((end, position, style.dumps(additions[path], margin, encoding)[1:-1]))
        return position + 1

    visit((), _after_space(text, 0))
    if wanted:
        raise KeyError(f"There is no list at {wanted.pop()}.")
    pieces, done = [], 0
    for start, end, inserted in sorted(edits):
        pieces += [text[done:start], inserted]
        done = end
    return "".join(pieces) + text[done:]


def _after(neighbour: str, gap: str, items: Sequence[Any], style: JsonStyle, encoding: str) -> str:
    """The items, laid out like a list's last one, which has `gap` before it."""
    if "," not in gap:
        gap = "," + gap if gap else style.comma
    own = JsonStyle.of(neighbour)
    if own.indent is None:
        style, margin = replace(style, indent=None), ""
    else:
        margin = _margin_at(neighbour, len(neighbour))
        style = replace(style, indent=own.indent.removeprefix(margin))
    return "".join(gap + style.dumps(item, margin, encoding) for item in items)


def _margin_at(text: str, position: int) -> str:
    line_start = max(text.rfind("\n", 0, position), text.rfind("\r", 0, position)) + 1
    return text[line_start : _after_space(text, line_start)]


def _after_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _first_too_deep(text: str) -> int | None:
    depth = 0
    if text.count("[") + text.count("{") > MAX_DEPTH:
        for token in _KEY_OR_BRACKET.finditer(text):
            if not token[1]:
                depth += 1 if token[0] in "[{" else -1
            if depth > MAX_DEPTH:
                return token.start()
    return None


def _repeated_keys(text: str) -> Iterator[tuple[int, str]]:
    open_values: list[set[str]] = []
    for token in _KEY_OR_BRACKET.finditer(text):
        if token[2]:
            if (key := json.loads(token[1])) in open_values[-1]:
                yield token.start(), key
            open_values[-1].add(key)
        elif token[0] in ("[", "{"):
            open_values.append(set())
        elif not token[1]:
            open_values.pop()
