"""What the training loop needs of an objective."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Generic, NamedTuple, TypeVar

import torch
from torch import nn

from otherwords.errors import InputError
from otherwords.formats.pairs import Record
from otherwords.learn.recipe.training import Optimizing

Example = TypeVar("Example")

MODEL = "model"


class Progress(NamedTuple):
    step: int  # steps taken so far
    planned_steps: int
    steps_an_epoch: int = 1
    process: int = 0
    processes: int = 1

    def share_of(self, batch: Sequence[Example]) -> Sequence[Example]:
        """This process's examples. One that has none still goes through the step, on a spare."""
        return batch[self.process :: self.processes] or batch[:1]

    def count_of(self, whole: int) -> int:
        """This process's part of a number that was rounded for the whole batch."""
        return len(range(self.process, whole, self.processes))

    @property
    def epochs(self) -> float:
        return self.step / self.steps_an_epoch

    def between(self, first: float, last: float) -> float:
        """A value that moves in a line from the first step to the last."""
        return first + (last - first) * self.step / max(self.planned_steps - 1, 1)


class Part(NamedTuple):
    """Parameters with an optimiser of their own."""

    module: nn.Module
    optimizing: Optimizing | None = None  # if not the recipe's `training`


class Update(NamedTuple):
    loss: torch.Tensor
    figures: Mapping[str, float] = MappingProxyType({})
    part: str = MODEL
    # What the loss is a mean over, if not the examples. Processes' gradients are weighed by it.
    tokens: int | None = None


class Objective(nn.Module, ABC, Generic[Example]):
    """Holds the models that it trains.

    A checkpoint keeps its trainable parameters, its buffers and torch's random state, so
    whatever else changes from step to step must follow from those and the step's number.
    """

    def parts(self) -> dict[str, Part]:
        return {MODEL: Part(self)}

    def chosen(self, offered: Sequence[Example], step: int) -> Sequence[Example]:
        """The step's whole batch: the sampler's, unless the objective has a curriculum."""
        return offered

    @abstractmethod
    def updates(self, batch: Sequence[Example], progress: Progress) -> Iterator[Update]:
        """One step's losses. The loop descends each before it asks for the next."""

    def evaluate(self, batches: Sequence[Sequence[Example]]) -> dict[str, float]:
        """Figures for held-out examples."""
        return {}

    def stop_reason(self) -> str | None:
        """Why further steps would be of no use, once that is so. The run is then finished."""
        return None

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write the trained model as a model folder."""


class RecipeObjective(Objective[Example]):
    """One that a recipe can name, so it makes its own examples from a file's rows."""

    @abstractmethod
    def examples(self, records: Sequence[Record], notes: Counter[str]) -> list[Example]:
        """One file's examples. `notes` counts what is left out or cut; {} is a count's place."""

    def check(self, examples: Sequence[Example]) -> None:
        """Look over the whole training set before the first step."""

    def other_inputs(self) -> object:
        """What else a resumed run must find unchanged, beside its examples."""
        return None

    def check_dev(self, examples: Sequence[Example], figure: str) -> None:
        """Make sure that the best model can be chosen on these, by this figure."""
        if not examples:
            raise InputError("data.dev has no usable example to choose the best by. Add some.")

    @abstractmethod
    def size(self, example: Example) -> int:
        """A measure of length, so that a batch can hold examples of a like size."""
