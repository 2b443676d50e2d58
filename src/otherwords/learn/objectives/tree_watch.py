"""Noticing a parser that has settled on wrong trees, which it will not leave again."""

from collections.abc import Mapping

import torch
from torch import nn

from otherwords.learn.objectives.policy_gradient import MovingAverage
from otherwords.learn.recipe.trees import Collapse

WATCH_EVERY = 10  # steps; entropy and span F1 cost too much to be taken at each

_WATCHED = ("entropy", "accuracy", "span_f1")


class Watch(nn.Module):
    def __init__(self, marks: Collapse | None) -> None:
        super().__init__()
        self.marks, self.low_steps = marks, nn.Buffer(torch.tensor(0))
        self.means = {name: MovingAverage(1.0, 0.2) for name in _WATCHED}
        self.kept = nn.ModuleDict(self.means)  # by checkpoints

    def add(self, figures: Mapping[str, float]) -> None:
        """Without reference trees, the other two figures decide."""
        if self.marks is None:
            return
        for name, mean in self.means.items():
            mean.add(figures.get(name, 0.0))
        is_low = all(float(mean) < getattr(self.marks, name) for name, mean in self.means.items())
        self.low_steps.add_(WATCH_EVERY).mul_(is_low)

    def stop_reason(self) -> str | None:
        if self.marks is None or self.low_steps < self.marks.steps:
            return None
        entropy, accuracy = float(self.means["entropy"]), float(self.means["accuracy"])
        return (
            f"The parser has settled on wrong trees: its entropy is {entropy:.3f} at an accuracy "
            f"of {accuracy:.0%}. Try another seed, or a higher objective.entropy_weight."
        )
