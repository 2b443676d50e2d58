"""Supervised training of an evaluator: cross-entropy on usable and unusable pairs."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch.nn import functional

from otherwords.errors import InputError
from otherwords.learn.data import Record
from otherwords.learn.evaluators.interface import Evaluator
from otherwords.learn.objectives.interface import Objective
from otherwords.metrics.ranking import auc


class Pair(NamedTuple):
    source: str
    target: str
    usable: bool


class Matching(Objective[Pair]):
    def __init__(self, evaluator: Evaluator, seed: int = 0) -> None:
        super().__init__()
        self.evaluator = evaluator
        self.seed = seed

    def examples(self, records: Sequence[Record], left_out: Counter[str]) -> list[Pair]:
        chance, examples = random.Random(self.seed), []
        for record in records:
            for pair in _pairs(record, chance):
                if not self.evaluator.can_read(pair[:2]):
                    raise InputError(f"{record.where}: too long for the judge. Split the texts.")
                examples.append(pair)
        return examples

    def check(self, examples: Sequence[Pair]) -> None:
        if len({pair.usable for pair in examples}) < 2:
            raise InputError(
                "data.train has only one kind of pair, and a judge needs both. "
                "Give the rows a `label`: 1 for a paraphrase, or else 0."
            )

    def size(self, example: Pair) -> int:
        return len(example.source) + len(example.target)

    def forward(self, batch: Sequence[Pair]) -> torch.Tensor:
        return _cross_entropy(self.evaluator.logits([pair[:2] for pair in batch]), batch)

    def evaluate(self, batches: Sequence[Sequence[Pair]]) -> dict[str, float]:
        logits = torch.cat([self.evaluator.logits([p[:2] for p in batch]) for batch in batches])
        pairs = [pair for batch in batches for pair in batch]
        figures = {"loss": float(_cross_entropy(logits, pairs))}
        if len({pair.usable for pair in pairs}) == 2:
            figures["auc"] = auc(logits.tolist(), [pair.usable for pair in pairs])
        return figures

    def save(self, folder: Path) -> None:
        self.evaluator.save(folder)


def _cross_entropy(logits: torch.Tensor, pairs: Sequence[Pair]) -> torch.Tensor:
    labels = logits.new_tensor([pair.usable for pair in pairs])
    return functional.binary_cross_entropy_with_logits(logits, labels)


def _pairs(record: Record, chance: random.Random) -> Iterator[Pair]:
    good = [wording.text for wording in record.wordings if wording.usable]
    bad = [wording.text for wording in record.wordings if not wording.usable]
    if not (good and bad):
        yield from (Pair(record.source, w.text, w.usable) for w in record.wordings)
        return
    # A near miss lies close to its source, so pairing the two would teach that far means right.
    # Any true sentence of the set is the anchor instead, on either side.
    for miss in bad:
        anchor, match = chance.sample([record.source, *good], 2)
        for other, usable in ((match, True), (miss, False)):
            first, second = chance.sample([anchor, other], 2)
            yield Pair(first, second, usable)
