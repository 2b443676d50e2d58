"""Labelled utterances: reading them, drawing a few an intent, and repeating those."""

import json
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from benchmarks.samples import records
from otherwords.files import write_whole
from otherwords.text.spans import Span


@dataclass(frozen=True)
class Labelled:
    text: str
    intent: str
    slots: tuple[Span, ...] = ()


def read_examples(path: Path, with_slots: bool = True) -> list[Labelled]:
    examples = []
    for row in records(path):
        entities = row.get("entities", ()) if with_slots else ()
        slots = tuple(Span(e["start"], e["end"], e["entity"]) for e in entities)
        examples.append(Labelled(row["text"], row["intent"], slots))
    return examples


def write_examples(path: Path, examples: Iterable[Labelled]) -> None:
    lines = []
    for example in examples:
        entities = [{"start": s.start, "end": s.end, "entity": s.label} for s in example.slots]
        row = {"text": example.text, "intent": example.intent, "entities": entities}
        lines.append(json.dumps(row) + "\n")
    write_whole(path, "".join(lines).encode())


def draw(examples: Iterable[Labelled], shots: int, seed: int) -> list[Labelled]:
    """`shots` distinct texts an intent, the intents in turn, so that any prefix is even."""
    by_intent: dict[str, dict[str, Labelled]] = defaultdict(dict)
    for example in examples:
        by_intent[example.intent].setdefault(example.text, example)
    drawn = []
    for intent, own in sorted(by_intent.items()):
        if len(own) < shots:
            raise SystemExit(f"{intent} has only {len(own)} examples. Ask for fewer shots.")
        drawn.append([own[t] for t in random.Random(f"{seed}/{intent}").sample(sorted(own), shots)])
    return [example for turn in zip(*drawn, strict=True) for example in turn]


def repeated(drawn: Sequence[Labelled], size: int) -> list[Labelled]:
    """In the order that `draw` gives, no example or intent gets two copies more than another."""
    return list(islice(cycle(drawn), size))
