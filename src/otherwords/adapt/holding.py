"""Holding a tuned generator near its start, so that it stays fit for other fields."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch

from otherwords.adapt.verdict import LOSS_SLACK
from otherwords.formats.pairs import read_records
from otherwords.learn.generators.interface import Generator
from otherwords.learn.objectives.rewordings import Rewordings, rewordings

# Sets of data/written/moves-typical, which the shipped generator was trained on.
REHEARSAL_FILE = Path(__file__).with_name("rehearsal.jsonl")

_SHARES = (1.0, 0.85, 0.7, 0.55, 0.4)
_MARGIN = 0.8  # of the verdict's slack, as the int8 engine scores a little differently


def written_sets(generator: Generator, file: Path) -> list[Rewordings]:
    """With only the moves that the generator offers."""
    sets = []
    for example in rewordings(generator, read_records(file), False, Counter()):
        if outputs := [own for own in example.outputs if own.move in generator.drafting.moves]:
            sets.append(Rewordings(example.source, outputs, [True] * len(outputs)))
    return sets


class Tether:
    """Remembers the weights that the generator has now."""

    def __init__(self, generator: Generator, probes: Sequence[Rewordings]) -> None:
        self._generator, self._probes = generator, probes
        self._trainable = [p for p in generator.parameters() if p.requires_grad]
        self._start = [p.detach().clone() for p in self._trainable]
        self._limit = self._loss() * (1 + _MARGIN * LOSS_SLACK)

    @torch.no_grad()
    def pull_back(self) -> float:
        """Keep the largest share of the change that the probes bear, or else the least of all."""
        tuned = [p.detach().clone() for p in self._trainable]
        for share in _SHARES:
            for weights, start, end in zip(self._trainable, self._start, tuned, strict=True):
                weights.copy_(start.to(end).lerp(end, share))
            if self._loss() <= self._limit:
                break
        return share

    @torch.no_grad()
    def _loss(self) -> float:
        if not self._probes:
            return 0.0
        sources, outputs = zip(*((own.source, own.outputs) for own in self._probes), strict=True)
        return -float(self._generator.log_probabilities(sources, outputs).log_probability.sum())
