"""Policy gradient on outputs that something faster has drawn and rewarded."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Generic, NamedTuple, TypeVar

from otherwords.learn.generators.interface import Generator, Output, Prompt
from otherwords.learn.objectives.interface import Objective, Progress, Update
from otherwords.learn.objectives.policy_gradient import reinforce

Source = TypeVar("Source")

# Samples this even in reward teach next to nothing, and cost as much as any.
_MIN_SPREAD = 0.1


class Drawn(NamedTuple):
    text: str
    reward: float
    at_start: float  # its log-probability under the model that training began with


class Group(NamedTuple):
    prompt: Prompt
    samples: Sequence[Drawn]


class Supplier(ABC, Generic[Source]):
    @abstractmethod
    def draw(self, sources: Sequence[Source], step: int) -> list[Group]: ...


class Rewarded(Objective[Source]):
    """Each sample is measured against the others of its prompt, so no source counts as easy."""

    def __init__(self, generator: Generator, supplier: Supplier[Source], hold: float) -> None:
        """`hold` is what a nat of divergence from the starting model costs, in reward."""
        super().__init__()
        self.generator, self.supplier, self.hold = generator, supplier, hold

    def updates(self, batch: Sequence[Source], progress: Progress) -> Iterator[Update]:
        drawn = self.supplier.draw(batch, progress.step)
        groups = [group for group in drawn if _spread(group) >= _MIN_SPREAD]
        if not groups:
            return
        outputs = [[Output(g.prompt.move, sample.text) for sample in g.samples] for g in groups]
        scored = self.generator.log_probabilities([g.prompt.source for g in groups], outputs)
        log_p = scored.log_probability.view(len(groups), -1)  # [groups, samples]
        rewards = log_p.new_tensor([[sample.reward for sample in g.samples] for g in groups])
        at_start = log_p.new_tensor([[sample.at_start for sample in g.samples] for g in groups])
        divergence = log_p.detach() - at_start
        earned = rewards - self.hold * divergence
        advantages = earned - earned.mean(1, keepdim=True)
        figures = {
            "reward": fmean(sample.reward for group in drawn for sample in group.samples),
            "divergence": float(divergence.mean()),
        }
        yield Update(reinforce(log_p, advantages), figures)

    def save(self, folder: Path) -> None:
        self.generator.save(folder, set())


def _spread(group: Group) -> float:
    rewards = [sample.reward for sample in group.samples]
    return max(rewards) - min(rewards)
