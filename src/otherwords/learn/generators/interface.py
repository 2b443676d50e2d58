"""What objectives need of a generator."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import nn


class Output(NamedTuple):
    move: str
    text: str


class Scored(NamedTuple):
    log_probability: torch.Tensor  # [outputs], summed over each output's tokens
    of_new_words: torch.Tensor  # [outputs], the part of that sum from words not in the source
    of_departure: torch.Tensor  # [outputs], the part from the first token that copies no longer
    length: torch.Tensor  # [outputs], in tokens, the end token included


class Generator(nn.Module, ABC):
    @abstractmethod
    def log_probabilities(
        self, sources: Sequence[str], outputs: Sequence[Sequence[Output]]
    ) -> Scored:
        """Score each source's outputs; the result is flat, in the order given."""

    @abstractmethod
    def can_write(self, text: str) -> bool:
        """Whether the vocabulary covers the text."""

    @abstractmethod
    def save(self, folder: Path, moves: set[str]) -> None:
        """Write a model folder that offers the moves that training has shown it."""
