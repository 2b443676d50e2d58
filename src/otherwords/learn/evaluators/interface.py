"""What objectives need of an evaluator."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import nn


class Evaluator(nn.Module, ABC):
    @abstractmethod
    def logits(self, pairs: Sequence[tuple[str, str]]) -> torch.Tensor:
        """[pairs]: the log-odds that the second text is a usable paraphrase of the first."""

    @abstractmethod
    def can_read(self, pair: tuple[str, str]) -> bool:
        """Whether the pair fits the model whole."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write a model folder."""
