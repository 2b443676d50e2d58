"""What objectives need of an evaluator."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import nn

from otherwords.batching import in_chunks
from otherwords.learn.tensors import evaluating


class Evaluator(nn.Module, ABC):
    pairs_at_once = 32

    @abstractmethod
    def logits(self, pairs: Sequence[tuple[str, str]]) -> torch.Tensor:
        """[pairs]: the log-odds that the second text is a usable paraphrase of the first."""

    @abstractmethod
    def can_read(self, pair: tuple[str, str]) -> bool:
        """Whether the pair fits the model whole."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write a model folder."""

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """One probability a pair, without dropout. Each distinct pair is scored once."""
        distinct = sorted(set(pairs), key=lambda pair: (len(pair[0]), pair))
        scores: dict[tuple[str, str], float] = {}
        with evaluating(self):
            for batch in in_chunks(distinct, self.pairs_at_once):
                scores.update(zip(batch, self.logits(batch).sigmoid().tolist(), strict=True))
        return [scores[pair] for pair in pairs]
