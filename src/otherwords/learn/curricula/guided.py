"""The curricula within the training loop, which watch the generator and validate it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from otherwords.learn.curricula.multi import MultiCurriculum
from otherwords.learn.data import Pair
from otherwords.learn.generators.interface import Generator
from otherwords.learn.tensors import evaluating
from otherwords.learn.validation import loss_of, reply_figures
from otherwords.metrics.replying import scaled_sum
from otherwords.metrics.yardstick import Yardstick

CHOICE, COMPETENCE = "choice_", "competence_"  # before an ordering's name, in the log


@dataclass(frozen=True)
class Validation:
    generator: Generator
    pairs: Sequence[Pair]
    yardstick: Yardstick
    every: int  # Γ


class GuidedSampler:
    def __init__(self, curricula: MultiCurriculum, validation: Validation | None) -> None:
        self.curricula, self.validation = curricula, validation
        self.batches_per_epoch = math.ceil(curricula.orderings.shape[1] / curricula.batch_size)
        if validation:
            validation.generator.watcher = curricula.observe

    def next_batch(self) -> list[int]:
        return self.curricula.next_batch()

    def after_step(self, loss: float) -> dict[str, float]:
        curricula = self.curricula
        logged = {COMPETENCE: curricula.competences}
        if len(curricula.names) > 1:
            logged[CHOICE] = curricula.probabilities
        figures = {
            prefix + name: value
            for prefix, values in logged.items()
            for name, value in zip(curricula.names, values, strict=True)
        }
        if self.validation and curricula.step % self.validation.every == 0:
            figures |= self._validated(self.validation)
        return figures

    def state_dict(self) -> dict[str, Any]:
        return self.curricula.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.curricula.load_state_dict(state)

    def _validated(self, validation: Validation) -> dict[str, float]:
        generator, pairs = validation.generator, validation.pairs
        with evaluating(generator):
            figures = reply_figures(generator, pairs, validation.yardstick)
            figures["loss"] = loss_of(generator, pairs)
        score = scaled_sum(figures, validation.yardstick)
        earned = self.curricula.validated(score, figures)
        return {"validation_score": score} | ({} if earned is None else {"policy_reward": earned})
