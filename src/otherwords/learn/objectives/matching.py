"""Supervised training of an evaluator: cross-entropy on usable and unusable pairs."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import torch
from torch.nn import functional

from otherwords.errors import InputError
from otherwords.formats.pairs import Record
from otherwords.learn.evaluators.interface import Evaluator
from otherwords.learn.objectives.interface import Progress, RecipeObjective, Update
from otherwords.learn.recipe.objectives import MatchingObjective
from otherwords.metrics.ranking import auc
from otherwords.text.corruptions import CORRUPTIONS


class Pair(NamedTuple):
    source: str
    target: str
    usable: bool


class Matching(RecipeObjective[Pair]):
    def __init__(self, evaluator: Evaluator, settings: MatchingObjective, seed: int) -> None:
        super().__init__()
        self.evaluator, self.settings, self.seed = evaluator, settings, seed

    def examples(self, records: Sequence[Record], notes: Counter[str]) -> list[Pair]:
        chance, examples = random.Random(self.seed), []
        for record in records:
            for pair in _pairs(record, chance):
                if not self.evaluator.can_read(pair[:2]):
                    raise InputError(f"{record.where}: too long for the judge. Split the texts.")
                examples.append(pair)
        return examples

    def check(self, examples: Sequence[Pair]) -> None:
        has_negatives = self.settings.corrupted_share or not all(p.usable for p in examples)
        if not (has_negatives and any(pair.usable for pair in examples)):
            raise InputError(
                "data.train has only one kind of pair, and a judge needs both. "
                "Give the rows a `label` (1 for a paraphrase, or else 0), or set `mined_negatives`."
            )

    def check_dev(self, examples: Sequence[Pair], figure: str) -> None:
        if figure == "auc" and len({pair.usable for pair in examples}) < 2:
            raise InputError("data.dev needs both kinds of pair for an AUC. Add the other kind.")

    def size(self, example: Pair) -> int:
        return len(example.source) + len(example.target)

    def updates(self, batch: Sequence[Pair], progress: Progress) -> Iterator[Update]:
        pairs = [*batch, *self._corrupted(batch, progress)]
        yield Update(_cross_entropy(self.evaluator.logits([pair[:2] for pair in pairs]), pairs))

    def evaluate(self, batches: Sequence[Sequence[Pair]]) -> dict[str, float]:
        logits = torch.cat([self.evaluator.logits([p[:2] for p in batch]) for batch in batches])
        pairs = [pair for batch in batches for pair in batch]
        right = [(logit > 0) == p.usable for logit, p in zip(logits.tolist(), pairs, strict=True)]
        figures = {"loss": float(_cross_entropy(logits, pairs)), "accuracy": fmean(right)}
        if len({pair.usable for pair in pairs}) == 2:
            figures["auc"] = auc(logits.tolist(), [pair.usable for pair in pairs])
        return figures

    def save(self, folder: Path) -> None:
        self.evaluator.save(folder)

    def _corrupted(self, batch: Sequence[Pair], progress: Progress) -> Iterator[Pair]:
        """Negatives of the kinds that a generator learns to cheat with."""
        chance = random.Random(f"{self.seed}/{progress.step}" + "/" * progress.process)
        whole = round(self.settings.corrupted_share * len(batch) * progress.processes)
        for pair in chance.sample(batch, progress.count_of(whole)):
            corrupt = chance.choice(list(CORRUPTIONS.values()))
            made = pair.source, corrupt(pair.source, chance.choice(batch).target, chance)
            if self.evaluator.can_read(made):
                yield Pair(*made, usable=False)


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
