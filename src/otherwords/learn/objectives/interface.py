"""What the training loop needs of an objective."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Generic, TypeVar

import torch
from torch import nn

from otherwords.learn.data import Record

Example = TypeVar("Example")


class Objective(nn.Module, ABC, Generic[Example]):
    """Holds the models that it trains, and knows the form of its examples."""

    @abstractmethod
    def examples(self, records: Sequence[Record], left_out: Counter[str]) -> list[Example]:
        """Turn one file's rows into examples, counting by reason whatever cannot be used."""

    def check(self, examples: Sequence[Example]) -> None:
        """Look over the whole training set before the first step."""

    @abstractmethod
    def size(self, example: Example) -> int:
        """A measure of length, so that a batch can hold examples of a like size."""

    @abstractmethod
    def forward(self, batch: Sequence[Example]) -> torch.Tensor:
        """The loss of a batch."""

    @abstractmethod
    def evaluate(self, batches: Sequence[Sequence[Example]]) -> dict[str, float]:
        """Figures for held-out examples."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write the trained model as a model folder."""
