"""Short examples first: the cap on length rises once the model has learned what is under it."""

from collections.abc import Sequence

import torch
from torch import nn

from otherwords.errors import InputError
from otherwords.learn.curricula.shuffle import Shuffle
from otherwords.learn.objectives.policy_gradient import MovingAverage
from otherwords.learn.recipe.trees import Lengthening
from otherwords.learn.tree_inputs import Example

_RATE = 0.01  # the running accuracy spans about 100 steps


class LengthCaps(nn.Module):
    """Part of an objective, which knows the accuracy. Past the last cap, the sampler chooses."""

    def __init__(self, settings: Lengthening | None, batch_size: int, seed: int) -> None:
        super().__init__()
        self.settings, self.batch_size, self.seed = settings, batch_size, seed
        self.stage, self.steps = nn.Buffer(torch.tensor(0)), nn.Buffer(torch.tensor(0))
        self.accuracy = MovingAverage(0.0, _RATE)
        self._examples: Sequence[Example] = ()
        self._under: dict[int, tuple[list[Example], Shuffle]] = {}

    @property
    def cap(self) -> int | None:
        caps = self.settings.caps[int(self.stage) :] if self.settings else []
        return caps[0] if caps else None

    def choose_among(self, examples: Sequence[Example]) -> None:
        self._examples = examples
        if (cap := self.cap) and all(example.length > cap for example in examples):
            raise InputError(
                f"data.train has no example of up to {cap} tokens. Raise objective.curriculum.caps."
            )

    def batch(self, offered: Sequence[Example], step: int) -> Sequence[Example]:
        if (cap := self.cap) is None:
            return offered
        if cap not in self._under:
            short = [example for example in self._examples if example.length <= cap]
            lengths = [example.length for example in short]
            self._under = {cap: (short, Shuffle(lengths, self.batch_size, self.seed))}
        short, shuffle = self._under[cap]
        shuffle.drawn = step
        return [short[index] for index in shuffle.next_batch()]

    def add(self, accuracy: float) -> dict[str, float]:
        """Take note of a batch's accuracy. Returns the cap that it was under, for the log."""
        if not (self.settings and (cap := self.cap)):
            return {}
        self.accuracy.add(accuracy)
        self.steps.add_(1)
        if float(self.accuracy) >= self.settings.accuracy or self.steps == self.settings.max_steps:
            self.stage.add_(1)
            self.steps.zero_()
            self.accuracy.value.zero_()
        return {"cap": cap}
