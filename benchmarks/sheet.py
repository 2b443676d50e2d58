"""Sheets for a blind reading, and the marks that come back."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from otherwords.errors import InputError

Pair = tuple[str, str]
Item = TypeVar("Item")


def write_sheets(pairs: Iterable[Pair], folder: Path, parts: int, seed: int = 0) -> None:
    """Write `sheet-K.txt` for each reader, and the key. No sheet shows what wrote a line."""
    chance = random.Random(seed)
    by_source = defaultdict(list)
    for source, text in sorted(set(pairs)):
        by_source[source].append(text)
    sheets: list[list[str]] = [[] for _ in range(parts)]
    key: list[Pair] = []
    for turn, source in enumerate(chance.sample(list(by_source), len(by_source))):
        lines = [f"SOURCE: {source}"]
        for text in chance.sample(by_source[source], len(by_source[source])):
            key.append((source, text))
            lines.append(f"  {len(key)}. {text}")
        sheets[turn % parts].append("\n".join(lines))
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.glob("marks-*.txt")):
        raise InputError(f"{folder} holds marks for an earlier sheet. Pick a new folder.")
    for number, blocks in enumerate(sheets, 1):
        (folder / f"sheet-{number}.txt").write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
    (folder / "key.json").write_text(json.dumps(key), encoding="utf-8")


def read_marks(folder: Path) -> dict[Pair, str]:
    """Each pair's mark, from the `marks-K.txt` files that the readers wrote."""
    key = json.loads((folder / "key.json").read_text(encoding="utf-8"))
    written = " ".join(path.read_text(encoding="utf-8") for path in folder.glob("marks-*.txt"))
    marks = {int(number): mark for number, mark in re.findall(r"(\d+)([UMF])", written)}
    if missing := [number for number in range(1, len(key) + 1) if number not in marks]:
        raise InputError(f"{folder}: {len(missing)} lines have no mark, such as {missing[:9]}.")
    return {(source, text): marks[number] for number, (source, text) in enumerate(key, 1)}


def usable_share(per_source: Sequence[Sequence[bool]], seed: int = 0) -> dict[str, float]:
    """In percent, with a 95% bootstrap interval over sources."""

    def share(sample: Sequence[Sequence[bool]]) -> float:
        return 100 * sum(map(sum, sample)) / max(sum(map(len, sample)), 1)

    low, high = bootstrap_interval(share, per_source, seed)
    return {"usable": share(per_source), "usable_low": low, "usable_high": high}


def bootstrap_interval(
    statistic: Callable[[Sequence[Item]], float], items: Sequence[Item], seed: int
) -> tuple[float, float]:
    """95%"""
    chance = random.Random(seed)
    draws = sorted(statistic(chance.choices(items, k=len(items))) for _ in range(2000))
    return draws[50], draws[1949]
