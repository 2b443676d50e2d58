"""The benchmark's inputs, drawn from a folder of corpora."""

import gzip
import json
import random
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from otherwords.files import write_whole
from otherwords.formats.rows import read_rows

WRITTEN = Path(__file__).parents[1] / "data/written"
CORPORA = (
    "intents/banking77",
    "intents/clinc150",
    "intents/snips",
    "paraphrase/wmt_refs",
    "paraphrase/quora",
)
INTENT_SETS = ("banking77", "clinc150", "hwu64", "snips")

LabelledPair = tuple[str, str, bool]


def records(path: Path) -> list[dict[str, Any]]:
    return [row.fields for row in read_rows(path, ["text"])]


def save_records(rows: Iterable[dict[str, Any]], path: Path) -> None:
    lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    write_whole(path, gzip.compress(lines.encode(), mtime=0))


def sentences(data: Path, split: str, count: int, seed: int) -> list[tuple[str, str]]:
    """(corpus, sentence of 4 to 30 words), the corpora in turn, so that any prefix is even."""
    drawn = []
    for corpus in CORPORA:
        texts = draw([data / corpus], split, range(4, 31), count // len(CORPORA), seed)
        drawn.append([(Path(corpus).name, text) for text in texts])
    return [pair for turn in zip(*drawn, strict=True) for pair in turn]


def short_utterances(data: Path, split: str, count: int, seed: int) -> list[str]:
    return draw([data / "intents" / name for name in INTENT_SETS], split, range(1, 4), count, seed)


def written_sentences(start: int, stop: int) -> list[str]:
    return [row["text"] for row in records(WRITTEN / "sentences.jsonl.gz")[start:stop]]


def near_misses(split: str) -> list[LabelledPair]:
    return [
        (row["source"], text, text != row["near_miss"])
        for row in records(WRITTEN / f"{split}.jsonl.gz")
        for text in (*row["paraphrases"], row["near_miss"])
    ]


def shipped_drafts(split: str) -> list[LabelledPair]:
    rows = records(WRITTEN / f"drafts-shipped-{split}.jsonl.gz")
    return [(row["source"], row["draft"], row["label"] == "U") for row in rows]


def apt(data: Path, split: str) -> list[LabelledPair]:
    """APT has no dev split: ours is a fifth of the sources of its train split."""
    rows = records(data / f"paraphrase/apt/{'test' if split == 'test' else 'train'}.jsonl.gz")
    if split != "test":
        rows = [row for row in rows if zlib.crc32(row["source"].encode()) % 5 == 0]
    return [(row["source"], row["target"], bool(row["label"])) for row in rows]


def draw(
    folders: Sequence[Path], split: str, lengths: range, count: int | None, seed: int
) -> list[str]:
    rows = [row for folder in folders for row in records(folder / f"{split}.jsonl.gz")]
    texts = {row.get("text") or row["source"] for row in rows}
    fitting = sorted(text for text in texts if len(text.split()) in lengths)
    random.Random(seed).shuffle(fitting)
    return fitting[:count]
