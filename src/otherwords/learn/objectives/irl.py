"""RbM by inverse reinforcement learning: the evaluator and the generator take turns."""

from collections.abc import Iterator, Sequence
from itertools import compress, repeat
from pathlib import Path

import torch
from rapidfuzz.distance import Levenshtein
from torch import Tensor, nn

from otherwords.errors import InputError
from otherwords.learn.evaluators.interface import Evaluator
from otherwords.learn.generators.interface import Generator
from otherwords.learn.objectives.interface import Part, Progress, Update
from otherwords.learn.objectives.policy_gradient import rank_shares
from otherwords.learn.objectives.rbm import Rbm
from otherwords.learn.objectives.reinforcing import Case
from otherwords.learn.recipe.objectives import InverseObjective
from otherwords.metrics.rouge import rouge
from otherwords.text.tokens import tokenize

EVALUATOR = "evaluator"  # the part, and the subfolder that it is saved in

_PREFERENCE_RATE = 0.1
_FREE_MEAN_LOGIT = 2.0
_DRIFT_WEIGHT = 0.01


class InverseRbm(Rbm):
    settings: InverseObjective

    def __init__(
        self,
        generator: Generator,
        evaluator: Evaluator,
        settings: InverseObjective,
        unpaired: Sequence[str],
    ) -> None:
        super().__init__(generator, evaluator, settings, unpaired)
        # How often a reference beats a sample, on each batch before it is learned from.
        self.preference = nn.Buffer(torch.tensor(0.5))
        self.warm_up_steps = nn.Buffer(torch.tensor(0))

    def check(self, examples: Sequence[Case]) -> None:
        super().check(examples)
        for (source, _), reference in examples:
            if not self.evaluator.can_read((source, reference or "")):
                raise InputError(f"{source[:40]!r} is too long for the evaluator. Split the texts.")

    def parts(self) -> dict[str, Part]:
        return {
            **super().parts(),
            EVALUATOR: Part(self.evaluator, self.settings.evaluator_training),
        }

    def updates(self, batch: Sequence[Case], progress: Progress) -> Iterator[Update]:
        settings, turns_taken = self.settings, progress.step - int(self.warm_up_steps)
        is_warming_up = (
            not turns_taken
            and progress.step < settings.max_warm_up_steps
            and self.preference < settings.warm_up_preference
        )
        self.warm_up_steps.add_(bool(is_warming_up))
        turn = turns_taken % (settings.generator_steps + settings.evaluator_steps)
        if is_warming_up or turn >= settings.generator_steps:
            delta = progress.between(settings.curriculum_delta, settings.final_curriculum_delta)
            yield from self.evaluator_update(batch, delta)
        else:
            delta = progress.between(settings.sequence_delta, settings.final_sequence_delta)
            yield self.generator_update(batch, delta, progress)

    def evaluator_update(self, batch: Sequence[Case], curriculum_delta: float) -> Iterator[Update]:
        cases = self._admitted(batch, curriculum_delta)
        if not cases:
            return
        generator, sources = self.generator, [case.prompt.source for case in cases]
        # As the generator would write them, or its vocabulary alone would give a sample away.
        written = map(generator.encode, sources, (case.reference or "" for case in cases))
        references = list(map(generator.decode, sources, written))
        drawn = (sample.tokens for sample in self.draw(cases, rollouts=0))
        samples = list(map(generator.decode, sources, drawn))
        pairs = list(zip(sources * 2, references + samples, strict=True))
        logits = self.evaluator.logits(pairs)
        of_references, of_samples = logits.sigmoid().chunk(2)
        slack = of_samples.new_tensor(list(map(rouge, repeat("rougeL"), samples, references)))
        loss = hinge(of_references, of_samples, slack * self.settings.slack).sum() / len(batch)

        # A sample that is the reference can be neither beaten nor preferred.
        wins = (of_references > of_samples)[slack < 1].float()
        preference = float(wins.mean()) if len(wins) else float(self.preference)
        self.preference.lerp_(self.preference.new_tensor(preference), _PREFERENCE_RATE)
        yield Update(loss + drift(logits), {"preference": preference}, EVALUATOR)

    def _admitted(self, batch: Sequence[Case], delta: float) -> Sequence[Case]:
        if not self.settings.curriculum:
            return batch
        distances = [
            Levenshtein.distance(tokenize(case.prompt.source), tokenize(case.reference or ""))
            for case in batch
        ]
        return list(compress(batch, curriculum(torch.tensor(distances), delta).bernoulli()))

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / EVALUATOR).mkdir(exist_ok=True)
        self.evaluator.save(folder / EVALUATOR)


def hinge(of_references: Tensor, of_samples: Tensor, slack: Tensor) -> Tensor:
    """max(0, 1 - ζ + M(X, Ŷ) - M(X, Y))"""
    return (1 - slack + of_samples - of_references).clamp(min=0)


def drift(logits: Tensor) -> Tensor:
    """The hinge sees only differences, so scores can drift to 0 or 1, where it has no slope."""
    return _DRIFT_WEIGHT * (logits.mean().abs() - _FREE_MEAN_LOGIT).clamp(min=0).square()


def curriculum(distances: Tensor, delta: float) -> Tensor:
    """Each pair's chance of being learned from. The closest pair ranks first."""
    return rank_shares(-distances, delta)
