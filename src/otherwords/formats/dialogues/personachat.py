"""PersonaChat and ConvAI2 as ParlAI keeps them: numbered lines, from 1 in each dialogue."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from otherwords.errors import InputError
from otherwords.formats.dialogues.dialogue import Dialogue
from otherwords.text.turns import as_turns

_NUMBERED = re.compile(r"\s*([0-9]{1,6})[ \xa0](.*)")
_PERSONAS = ("your persona:", "partner's persona:", "partner’s persona:")
_SILENCE = "__SILENCE__"


def is_personachat(head: Sequence[str]) -> bool:
    """`head` has the first filled lines. Without personas, the numbers must run in order."""
    found = [_NUMBERED.match(line) for line in head]
    if found and found[0] and found[0][2].startswith(_PERSONAS):
        return True
    numbers = [int(line[1]) for line in found if line and "\t" in line[2]]
    in_order = all(after in (1, before + 1) for before, after in pairwise(numbers))
    return len(numbers) == len(head) and numbers[:2] == [1, 2] and in_order


def personachat_dialogues(lines: Iterable[tuple[int, str]], name: str) -> Iterator[Dialogue]:
    """The turns alone: personas and response candidates are passed over."""
    turns: list[str] = []
    start = ""
    for number, line in lines:
        if not line.strip():
            continue
        where, numbered = f"{name}, line {number}", _NUMBERED.match(line)
        is_persona = numbered is not None and numbered[2].startswith(_PERSONAS)
        if numbered is None or not (is_persona or "\t" in numbered[2]):
            raise InputError(
                f"{where}: expected a number, then a persona or two turns with a tab between "
                "them. Mend the line, or download the file again."
            )
        if int(numbered[1]) == 1 or not start:
            if start:
                yield Dialogue(turns, start)
            turns, start = [], where
        if not is_persona:
            turns += as_turns(turn for turn in numbered[2].split("\t")[:2] if turn != _SILENCE)
    if start:
        yield Dialogue(turns, start)
