"""Making a corpus's yardstick, and keeping it in a dialogue model's folder."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from otherwords.errors import InputError, ModelError
from otherwords.files import write_whole
from otherwords.formats.vectors import Vectors, read_vectors
from otherwords.learn.data import Pair
from otherwords.metrics.yardstick import ORDERS, Yardstick
from otherwords.text.turns import turns_of

FORMAT = 1
YARDSTICK_FILE = "yardstick.safetensors"


def build_yardstick(pairs: Iterable[Pair], vectors: str | Path | None = None) -> Yardstick:
    """`vectors` is a GloVe or word2vec file. Without one, they are fitted on the pairs' texts."""
    texts = (text for pair in pairs for text in (*turns_of(pair.source), pair.target))
    return Yardstick.of(texts, partial(_from_file, Path(vectors)) if vectors else None)


def with_vectors(yardstick: Yardstick, path: str | Path) -> Yardstick:
    vectors, name = _from_file(Path(path), yardstick.words)
    return replace(yardstick, vectors=vectors, vectors_name=name)


def save_yardstick(folder: Path, yardstick: Yardstick) -> None:
    words = np.frombuffer(json.dumps(list(yardstick.words)).encode(), np.uint8)
    arrays: dict[str, NDArray[Any]] = {
        "words": words,
        "vectors": np.ascontiguousarray(yardstick.vectors),
    }
    for order, keys, counts in zip(ORDERS, yardstick.keys, yardstick.counts, strict=True):
        arrays |= {f"keys{order}": keys, f"counts{order}": counts}
    fields = {"format": FORMAT, "texts": yardstick.texts, "vectors": yardstick.vectors_name}
    write_whole(folder / YARDSTICK_FILE, save(arrays, {"fields": json.dumps(fields)}))


def read_yardstick(folder: Path) -> Yardstick:
    path = folder / YARDSTICK_FILE
    try:
        with safe_open(path, "np") as file:
            fields = json.loads(file.metadata()["fields"])
            if fields["format"] > FORMAT:
                raise ModelError(f"{path} comes from a later otherwords. Upgrade otherwords.")
            return Yardstick(
                json.loads(file.get_tensor("words").tobytes()),
                [file.get_tensor(f"keys{order}") for order in ORDERS],
                [file.get_tensor(f"counts{order}") for order in ORDERS],
                fields["texts"],
                file.get_tensor("vectors"),
                fields["vectors"],
            )
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise ModelError(
            f"{path} is missing or damaged ({error}). Restore it, or give the model's training "
            "data with --train FILE."
        ) from None


def _from_file(path: Path, words: Sequence[str]) -> tuple[Vectors, str]:
    rows = {word: row for row, word in enumerate(words)}
    found, known = read_vectors(path, rows)
    if not found:
        raise InputError(
            f"{path} has none of the data's words, in lower case. Give vectors of its language."
        )
    vectors = np.zeros((len(words), known.shape[1]), np.float32)
    vectors[[rows[word] for word in found]] = known
    return vectors, path.name
