"""A run's work so far, in an SQLite file: it keeps memory flat, and lets the run resume."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple
from pathlib import Path

from otherwords.augment.summary import Outcome
from otherwords.errors import InputError
from otherwords.formats.datasets.interface import Example, Slot, Utterance
from otherwords.text.distance import words

FORMAT = 1
_CACHE_KIBIBYTES = 128  # SQLite's usual 2,000 fill only as the file grows

_TABLES = (
    "CREATE TABLE run (fingerprint TEXT)",
    "CREATE TABLE known (wording TEXT PRIMARY KEY, is_earlier_addition INTEGER) WITHOUT ROWID",
    "CREATE TABLE outcomes (number INTEGER PRIMARY KEY, intent, source, added, shortfall)",
    "CREATE TABLE rejected (reason TEXT PRIMARY KEY, count INTEGER)",
)


class Journal:
    """Nothing that is written lasts until `save`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def note_input(self, examples: Iterable[Example]) -> None:
        rows = ((wording_of(e.utterance), e.is_addition) for e in examples)
        self._database.executemany("INSERT OR IGNORE INTO known VALUES (?, ?)", rows)

    def note_addition(self, utterance: Utterance) -> None:
        self._database.execute("INSERT INTO known VALUES (?, 0)", [wording_of(utterance)])

    def has(self, utterance: Utterance) -> bool:
        return self._known(utterance) is not None

    def had_from_an_earlier_run(self, utterance: Utterance) -> bool:
        return self._known(utterance) == (1,)

    def record(self, number: int, outcome: Outcome) -> None:
        source, added = _packed([outcome.source]), _packed(outcome.added)
        row = (number, outcome.intent, source, added, outcome.shortfall)
        self._database.execute("INSERT INTO outcomes VALUES (?, ?, ?, ?, ?)", row)

    def count_rejected(self, reasons: Counter[str]) -> None:
        self._database.executemany(
            "INSERT INTO rejected VALUES (?, ?) "
            "ON CONFLICT DO UPDATE SET count = count + excluded.count",
            reasons.items(),
        )

    def save(self) -> None:
        self._database.commit()

    def rejected(self) -> dict[str, int]:
        return dict(self._database.execute("SELECT * FROM rejected ORDER BY count DESC, reason"))

    def outcomes(self, by_intent: bool = False) -> Iterator[tuple[int, Outcome]]:
        """Each with its example's place in the input, counted from 0."""
        order = "intent, number" if by_intent else "number"
        for number, intent, source, added, shortfall in self._database.execute(
            f"SELECT * FROM outcomes ORDER BY {order}"
        ):
            yield number, Outcome(intent, _unpacked(source)[0], _unpacked(added), shortfall)

    def _known(self, utterance: Utterance) -> object:
        query = "SELECT is_earlier_addition FROM known WHERE wording = ?"
        return self._database.execute(query, [wording_of(utterance)]).fetchone()


@contextmanager
def open_journal(path: Path, fingerprint: str, resume: bool) -> Iterator[Journal]:
    """The file is removed when the block ends well, and when it has nothing worth keeping."""
    is_spent = False
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            database.execute(f"PRAGMA cache_size = -{_CACHE_KIBIBYTES}")
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            database.execute("BEGIN EXCLUSIVE")
            if database.execute("SELECT * FROM sqlite_master").fetchone():
                _check_can_resume(database, path, fingerprint, resume)
            else:
                for statement in (*_TABLES, f"PRAGMA user_version = {FORMAT}"):
                    database.execute(statement)
                database.execute("INSERT INTO run VALUES (?)", [fingerprint])
            try:
                yield Journal(database)
                is_spent = True
            finally:
                database.rollback()
                is_spent |= not database.execute("SELECT * FROM sqlite_master").fetchone()
    except sqlite3.Error as error:
        raise InputError(
            f"Cannot keep the run's progress in {path}: {error}. If another run is writing the "
            "same output, let it end. Otherwise free some disk space, or delete that file."
        ) from None
    finally:
        if is_spent:
            path.unlink(missing_ok=True)


def _check_can_resume(
    database: sqlite3.Connection, path: Path, fingerprint: str, resume: bool
) -> None:
    if not resume:
        raise InputError(
            f"{path} holds an unfinished run. Add --resume, or delete it to start anew."
        )
    if database.execute("PRAGMA user_version").fetchone() != (FORMAT,):
        raise InputError(f"{path} was made by a later otherwords. Upgrade, or delete it.")
    if database.execute("SELECT fingerprint FROM run").fetchone() != (fingerprint,):
        raise InputError(
            f"{path} is from a run with another input or other options. "
            "Repeat that run's command, or delete the file to start anew."
        )


def wording_of(utterance: Utterance) -> str:
    """Case and punctuation do not make an example new."""
    return " ".join(words(utterance.text))


def _packed(utterances: Iterable[Utterance]) -> str:
    return json.dumps([astuple(utterance) for utterance in utterances])


def _unpacked(packed: str) -> list[Utterance]:
    return [Utterance(text, tuple(Slot(*s) for s in slots)) for text, slots in json.loads(packed)]
