"""One dialogue a line, with a mark after each turn: DailyDialog, and OpenSubtitles likewise."""

from collections.abc import Iterable, Iterator

from otherwords.formats.dialogues.dialogue import Dialogue
from otherwords.text.turns import as_turns

END_OF_TURN = "__eou__"


def marked_dialogues(lines: Iterable[tuple[int, str]], name: str) -> Iterator[Dialogue]:
    for number, line in lines:
        if line.strip():
            yield Dialogue(as_turns(line.split(END_OF_TURN)), f"{name}, line {number}")
