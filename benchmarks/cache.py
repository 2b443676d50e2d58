"""Finished work, kept in a folder so that a stopped run can start again."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from otherwords.batching import in_chunks
from otherwords.files import write_whole

TEXTS_A_BATCH = 64

Embed = Callable[[Sequence[str]], np.ndarray]


def digest(*inputs: object) -> str:
    """Part of a file's name, so that work on other inputs is never taken for this work."""
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]


def remembered(path: Path, work: Callable[[], Any]) -> Any:
    """What `work` returns, as JSON. It runs only if `path` is not there."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, json.dumps(work()).encode() + b"\n")
    return json.loads(path.read_bytes())


def remembered_vectors(path: Path, embed: Embed, texts: Sequence[str]) -> np.ndarray:
    """One row a text. Only texts that `path` lacks are embedded."""
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)")
        known = dict(database.execute("SELECT text, vector FROM vectors"))
        # Texts of one length need little padding.
        missing = sorted(set(texts) - known.keys(), key=lambda text: (len(text), text))
        for batch in in_chunks(missing, TEXTS_A_BATCH):
            new = dict(zip(batch, map(bytes, embed(batch).astype(np.float32)), strict=True))
            database.executemany("INSERT INTO vectors VALUES (?, ?)", new.items())
            database.commit()
            known |= new
    return np.stack([np.frombuffer(known[text], np.float32) for text in texts])
