"""OpenSubtitles: OPUS's XML, and windows of lines in a pair of files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from defusedxml import ElementTree  # type: ignore[import-untyped]

from otherwords.batching import in_chunks
from otherwords.errors import InputError
from otherwords.formats.dialogues.dialogue import Dialogue
from otherwords.formats.lines import read_lines
from otherwords.formats.textfile import TextFile
from otherwords.text.turns import as_turns

# Subtitles name no speakers and no scenes, so a silence of this long ends a dialogue.
MAX_PAUSE_SECONDS = 5

WINDOW_FILE = re.compile(r"(.+)\.(?:current|c([1-9])\.context)(\..+)")

_TIME = re.compile(r"([0-9]{1,2}):([0-9]{2}):([0-9]{2})[,.]([0-9]{1,3})")


def opus_dialogues(path: Path, encoding: str | None) -> Iterator[Dialogue]:
    turns: list[str] = []
    first, ended = 1, None
    for number, sentence in enumerate(_document(path, encoding).iter("s"), start=1):
        times = [_seconds(time.get("value", "")) for time in sentence.iter("time")]
        known = [time for time in times if time is not None]
        # A sentence may begin in the middle of a subtitle, and then has no time of its start.
        starts = len(sentence) and sentence[0].tag == "time" and times[0] is not None
        starts = starts and not sentence[0].get("id", "").endswith("E")
        if turns and starts and ended is not None and known[0] - ended > MAX_PAUSE_SECONDS:
            yield Dialogue(turns, f"{path}, sentence {first}")
            turns, first = [], number
        turns += as_turns([" ".join(sentence.itertext())])
        ended = known[-1] if known else ended
    if turns:
        yield Dialogue(turns, f"{path}, sentence {first}")


def window_dialogues(path: Path, encoding: str | None) -> Iterator[Dialogue]:
    """NAME.current.EXT has a line for every N lines of NAME.cN.context.EXT. Either may be given."""
    named = WINDOW_FILE.fullmatch(path.name)
    assert named, "the caller has told the format by its name"
    stem, given, ending = named.groups()
    current = path.with_name(f"{stem}.current{ending}")
    beside = {
        size: path.with_name(f"{stem}.c{size}.context{ending}")
        for size in ([int(given)] if given else range(1, 10))
    }
    size = max((size for size, file in beside.items() if file.is_file()), default=None)
    if size is None or not current.is_file():
        raise InputError(
            f"{path} is half of a pair. Put {current.name} and "
            f"{stem}.c{given or 3}.context{ending} in one folder."
        )
    last, before = (_lines(file, encoding) for file in (current, beside[size]))
    if len(before) != size * len(last):
        raise InputError(
            f"{beside[size]} has {len(before):,} lines, and needs {size} for each of the "
            f"{len(last):,} in {current.name}. Download both again."
        )
    for number, (context, line) in enumerate(zip(in_chunks(before, size), last, strict=True), 1):
        yield Dialogue(as_turns([*context, line]), f"{current}, line {number}")


def _lines(path: Path, encoding: str | None) -> list[str]:
    lines = [line for _, line in read_lines(path, encoding)]
    while lines and not lines[-1].strip():
        lines.pop()
    return lines


def _document(path: Path, encoding: str | None) -> Any:
    text = TextFile(path, encoding).read().strip()
    try:
        return ElementTree.fromstring(text)
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(
            f"{path} is not OpenSubtitles XML ({error}). Download it from OPUS again."
        ) from None


def _seconds(written: str) -> float | None:
    if not (time := _TIME.fullmatch(written.strip())):
        return None
    return 3600 * int(time[1]) + 60 * int(time[2]) + float(f"{time[3]}.{time[4]}")
