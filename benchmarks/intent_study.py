"""One intent set's part of the augmentation benchmark: train on each variant, and score it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.cache import digest, remembered
from benchmarks.few_shot import Labelled, draw, read_examples
from benchmarks.results import printed_row
from benchmarks.training_sets import Augmenters, TrainingSets
from otherwords.experiments.results import Row

SWAP_SLOTS = "otherwords-swap-slots"
VARIANTS = ("originals", "repeated", "nlpaug", "otherwords", SWAP_SLOTS)
# The other sets are read without their slots, so that no variant is held back by them.
SLOT_SETS = ("snips",)
CHOOSING_SEED = 0

# From training examples and held-out ones, to a score in percent.
Metric = Callable[[Sequence[Labelled], Sequence[Labelled]], float]


@dataclass
class IntentStudy:
    data: Path  # holds train, dev and test
    cache: Path
    shots: int
    augmenters: Augmenters
    nlpaug_candidates: Sequence[str]
    metrics: dict[str, Metric]

    @property
    def has_slots(self) -> bool:
        return self.data.name in SLOT_SETS

    def rows(self, variants: Sequence[str], seed: int, split: str) -> list[Row]:
        fitting = [variant for variant in variants if self.has_slots or variant != SWAP_SLOTS]
        sets, held_out = self._sets(seed), self._read(split)
        return [self._row(sets, variant, seed, held_out) for variant in fitting]

    @cached_property
    def nlpaug_choice(self) -> dict[str, Any]:
        """The best on the dev split. One seed decides, as DistilBERT is slow."""
        metric = "slot_f1" if self.has_slots else "tfidf_accuracy"
        sets, dev = self._sets(CHOOSING_SEED), self._read("dev")
        scores = {
            name: round(self._score(metric, sets.nlpaug(name), dev), 3)
            for name in self.nlpaug_candidates
        }
        chosen = max(scores, key=scores.__getitem__)
        return {"chosen": chosen, "metric": metric, "seed": CHOOSING_SEED, "dev": scores}

    def _row(self, sets: TrainingSets, variant: str, seed: int, held_out: list[Labelled]) -> Row:
        notes = {}
        if variant == "originals":
            train = sets.originals
        elif variant == "repeated":
            train = sets.repeated()
        elif variant == "nlpaug":
            notes = {"augmenter": self.nlpaug_choice["chosen"]}
            train = sets.nlpaug(notes["augmenter"])
        else:
            train, summary = sets.otherwords(swap_slots=variant == SWAP_SLOTS)
            notes = {key: summary[key] for key in ("added", "sources_with_none", "rejected")}
        names = [name for name in self.metrics if self.has_slots or name != "slot_f1"]
        scores = {name: self._score(name, train, held_out) for name in names}
        return (
            printed_row(self.data.name, variant, seed, {"examples": len(train), **scores}) | notes
        )

    def _score(self, metric: str, train: list[Labelled], held_out: list[Labelled]) -> float:
        path = self.cache / "scores" / f"{metric}-{digest(train, held_out)}.json"
        return float(remembered(path, lambda: self.metrics[metric](train, held_out)))

    def _sets(self, seed: int) -> TrainingSets:
        originals = draw(self._read("train"), self.shots, seed)
        return TrainingSets(originals, seed, self.cache / self.data.name, self.augmenters)

    def _read(self, split: str) -> list[Labelled]:
        return read_examples(self.data / f"{split}.jsonl.gz", self.has_slots)
