"""Reward-weighted likelihood, on outputs that something faster has drawn and rewarded."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from otherwords.learn.generators.interface import Generator, Output
from otherwords.learn.objectives.interface import Objective, Progress, Update

Source = TypeVar("Source")

_NEW_WORD_WEIGHT = 2.0
_DEPARTURE_WEIGHT = 2.0


class Drawn(NamedTuple):
    output: Output
    reward: float
    at_start: float  # its log-probability under the model that training began with


class Group(NamedTuple):
    source: str
    drawn: Sequence[Drawn]


class Supplier(ABC, Generic[Source]):
    @abstractmethod
    def draw(self, sources: Sequence[Source], step: int) -> list[Group]:
        """Outputs worth learning. A source that has none has no group."""


class Rewarded(Objective[Source]):
    """Nothing is pushed down: a policy gradient on so few samples makes greedy drafts timid."""

    def __init__(self, generator: Generator, supplier: Supplier[Source], hold: float) -> None:
        """`hold` is what a nat of divergence from the starting model costs, in reward."""
        super().__init__()
        self.generator, self.supplier, self.hold = generator, supplier, hold

    def updates(self, batch: Sequence[Source], progress: Progress) -> Iterator[Update]:
        groups = self.supplier.draw(batch, progress.step)
        if not groups:
            return
        outputs = [[own.output for own in group.drawn] for group in groups]
        scored = self.generator.log_probabilities([group.source for group in groups], outputs)
        log_p = scored.log_probability  # [outputs]
        figures = [(own.reward, own.at_start) for group in groups for own in group.drawn]
        rewards, at_start = log_p.new_tensor(figures).T
        divergence = log_p.detach() - at_start
        weights = (rewards - self.hold * divergence).clamp(min=0)
        loss = -(weights * scored.emphasised(_NEW_WORD_WEIGHT, _DEPARTURE_WEIGHT)).sum()
        logged = {"reward": float(rewards.mean()), "divergence": float(divergence.mean())}
        yield Update(loss / scored.length.sum(), logged)

    def save(self, folder: Path) -> None:
        self.generator.save(folder, set())
