"""Where the item that follows an intent goes, and how it is indented."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from otherwords.formats.datasets.rasa_items import Intent

_DASH = re.compile(r"( *)-(?: +(?=[^\s#&!])|(?=\s))")
_EXAMPLES_KEY = re.compile(r"[ -]*examples *:")


@dataclass(frozen=True)
class Layout:
    dash: str = "- "  # all that comes before the item's first key
    step: int = 2  # from a key to the lines of its block
    list_step: int = 0  # from `examples` to the dashes of the list form


def layout_of(intent: Intent, lines: Sequence[str]) -> Layout:
    found = next(filter(None, (_DASH.match(lines[n]) for n in range(intent.lines.start, -1, -1))))
    dash = found[0] if found[0].endswith(" ") else f"{found[0]} "
    own = (lines[n] for n in intent.lines if lines[n].strip())
    next((line for line in own if _EXAMPLES_KEY.match(line)), None)  # skip to the examples
    step = _indent(next(own, "")) - len(dash)
    if intent.is_list_form:
        return Layout(dash, list_step=max(step, 0))
    return Layout(dash, step) if step > 0 else Layout(dash)


def line_after(intent: Intent, layout: Layout, lines: Sequence[str]) -> int:
    """Past blank lines and indented comments, which would become part of a new block."""
    number, outer = intent.lines.stop, _indent(layout.dash)
    while number < len(lines) and (not lines[number].strip() or _indent(lines[number]) > outer):
        number += 1
    return number


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
