"""Telling a dialogue file's format from its content, and reading it."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from otherwords.errors import InputError
from otherwords.formats.dialogues.chat_logs import LISTS, dialogue_of
from otherwords.formats.dialogues.dialogue import Dialogue, exchanges
from otherwords.formats.dialogues.marked import END_OF_TURN, marked_dialogues
from otherwords.formats.dialogues.personachat import is_personachat, personachat_dialogues
from otherwords.formats.dialogues.subtitles import WINDOW_FILE, opus_dialogues, window_dialogues
from otherwords.formats.jsonl import parse_jsonl
from otherwords.formats.lines import MAX_LINE_CHARACTERS, detect_encoding, extension, read_lines
from otherwords.formats.pairs import Record, read_records
from otherwords.formats.pairs.columns import names_a_pair
from otherwords.formats.pairs.json_document import read_document, read_start
from otherwords.formats.pairs.skipping import Skipped
from otherwords.formats.row import Row, field_name

_Reader = Callable[[], Iterator[Dialogue]]

_LINES_TO_TELL_BY = 20
_OPENS_JSON = re.compile(r'(\[\s*)?\{\s*"')
_UP_TO_A_LIST = re.compile(rf'"\s*(?:{"|".join(LISTS)})\s*"\s*:\s*\[', re.IGNORECASE)
_KEY = re.compile(r'"([^"\\]{1,40})"\s*:')


def read_examples(path: str | Path, encoding: str | None = None) -> list[Record]:
    """A dialogue file's exchanges, or a pair file's rows."""
    if is_dialogue_file(path, encoding):
        return list(exchanges(read_dialogues(path, encoding)))
    return read_records(path, encoding)


def is_dialogue_file(path: str | Path, encoding: str | None = None) -> bool:
    return _reader(Path(path), encoding) is not None


def read_dialogues(path: str | Path, encoding: str | None = None) -> list[Dialogue]:
    """Every dialogue that has a response, in order."""
    reader = _reader(Path(path), encoding)
    if reader is None:
        raise InputError(
            f"{path} is no file of dialogues. Give DailyDialog, PersonaChat or OpenSubtitles as "
            'published, or JSON Lines like {"turns": ["Hello.", "Hi!"]}.'
        )
    kept, skipped = [], Skipped()
    for dialogue in reader():
        if next(exchanges([dialogue]), None):
            kept.append(dialogue)
        else:
            skipped.add("with no turn that answers another", dialogue.where)
    skipped.warn(str(Path(path)))
    if not kept:
        raise InputError(f"{path} has no dialogue of two turns or more. Add some.")
    return kept


def _reader(path: Path, encoding: str | None) -> _Reader | None:
    if path.is_dir():
        films = sorted(file for file in path.rglob("*") if extension(file) == ".xml")
        return (lambda: (d for f in films for d in opus_dialogues(f, encoding))) if films else None
    if not path.is_file() or extension(path).startswith(".xls"):
        return None
    if WINDOW_FILE.fullmatch(path.name):
        return partial(window_dialogues, path, encoding)
    encoding = encoding or detect_encoding(path)
    start = read_start(path, encoding, MAX_LINE_CHARACTERS).lstrip()
    head = re.split(r"[\r\n]\s*", start, maxsplit=_LINES_TO_TELL_BY)[:_LINES_TO_TELL_BY]
    head = [line for line in head if line]
    if _OPENS_JSON.match(start):
        found = _UP_TO_A_LIST.search(start)
        keys = [field_name(key) for key in _KEY.findall(start, 0, found.start())] if found else []
        is_log = found and not names_a_pair(list(dict.fromkeys(keys)))
        is_lines = start.startswith("{") and head[0].rstrip() != "{"
        return partial(_logged, path, encoding, is_lines) if is_log else None
    if start.startswith(("<?xml", "<document")):
        return partial(opus_dialogues, path, encoding)
    if 2 * sum(END_OF_TURN in line for line in head) > len(head):
        return partial(marked_dialogues, read_lines(path, encoding), str(path))
    if is_personachat(head):
        return partial(personachat_dialogues, read_lines(path, encoding), str(path))
    return None


def _logged(path: Path, encoding: str, is_lines: bool) -> Iterator[Dialogue]:
    if is_lines:
        yield from map(dialogue_of, parse_jsonl(read_lines(path, encoding), str(path)))
        return
    document = read_document(path, encoding)
    for number, item in enumerate(document if isinstance(document, list) else [document], start=1):
        fields = item if isinstance(item, dict) else {}
        named = {field_name(key): value for key, value in fields.items()}
        yield dialogue_of(Row(named, f"{path}, item {number}"))
