"""From a recipe's curricula and its examples to the sampler."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from otherwords.engine.hardware import Hardware
from otherwords.engine.hub import DEFAULT_JUDGE, open_model
from otherwords.errors import InputError, RecipeError
from otherwords.learn.curricula import attributes
from otherwords.learn.curricula.competence import steps_to_converge
from otherwords.learn.curricula.guided import GuidedSampler, Validation
from otherwords.learn.curricula.model_scores import confidence_scores, judge_scores
from otherwords.learn.curricula.multi import MultiCurriculum
from otherwords.learn.data import Pair
from otherwords.learn.metrics_log import read_log
from otherwords.learn.models import open_generator
from otherwords.learn.objectives.dialogue import DialogueLikelihood
from otherwords.learn.objectives.likelihood import Likelihood
from otherwords.learn.objectives.reinforcing import Case, Reinforced
from otherwords.learn.objectives.rewordings import Rewordings
from otherwords.learn.recipe import Recipe
from otherwords.learn.recipe.samplers import CurriculaSampler, ShuffleSampler
from otherwords.learn.yardsticks import build_yardstick
from otherwords.metrics.word_vectors import Integers
from otherwords.metrics.yardstick import Floats, Yardstick

PILOT_FOLDER = ".pilot"

_HELD_OUT_SHARE = 0.05
_VALIDATIONS_AN_EPOCH = 5
_FEWEST_VALIDATIONS = 10
_FEWEST_STEPS_BETWEEN = 10

Example = Pair | Rewordings | Case


def pairs_of(example: Example, only_usable: bool = False) -> list[Pair]:
    if isinstance(example, Pair):
        return [example]
    if isinstance(example, Case):
        example = Rewordings.of(*example)
    return [
        Pair(example.source, output.text, move=output.move)
        for output, usable in zip(example.outputs, example.usable, strict=True)
        if usable or not only_usable
    ]


class CurriculaPlan:
    def __init__(
        self,
        recipe: Recipe,
        objective: object,
        examples: Sequence[Example],
        dev: Sequence[Example],
        planned_steps: int,
        on_note: Callable[[str], None],
    ) -> None:
        assert isinstance(recipe.sampler, CurriculaSampler)
        assert isinstance(objective, DialogueLikelihood | Likelihood | Reinforced)
        self.recipe, self.settings, self.objective = recipe, recipe.sampler, objective
        self.planned_steps, self.on_note = planned_steps, on_note
        self.kept: Sequence[int] = range(len(examples))  # those that may be drawn
        self.held_out = self._held_out(examples, dev) if self.settings.learns else []
        own = [pairs_of(examples[index]) for index in self.kept]
        self.pairs = [pair for pairs in own for pair in pairs]
        self.owners = np.repeat(np.arange(len(own)), list(map(len, own)))
        self.are_replies = isinstance(objective, DialogueLikelihood)
        self.names = self._names()

    def check(self) -> None:
        """Open what the recipe names now, rather than after a pilot run."""
        if self._scores("judge"):
            open_model(self.settings.judge or DEFAULT_JUDGE, "judge")
        model = self._confidence_model if self._scores("confidence") else None
        if model and open_model(model, "generator")[1].is_dialogue != self.are_replies:
            wanted = "dialogue model" if self.are_replies else "paraphraser"
            raise RecipeError(f"{model} is no {wanted}, so it gives no confidence. Name another.")
        self._competence_steps()

    def pilot(self) -> Recipe | None:
        """A short plain run, if one is needed to give confidence."""
        if not self._scores("confidence") or self._confidence_model:
            return None
        recipe, steps = self.recipe, math.ceil(self.settings.pilot_share * self.planned_steps)
        changes = {
            "sampler": ShuffleSampler(batch_size=self.settings.batch_size),
            "training": recipe.training.model_copy(update={"steps": steps, "epochs": None}),
            "data": recipe.data.model_copy(update={} if self.are_replies else {"vectors": None}),
        }
        return recipe.model_copy(update=changes)

    def sampler(
        self, folder: Path, hardware: Hardware, saved: Mapping[str, Any] | None
    ) -> GuidedSampler:
        """`saved` is a checkpoint's, whose orderings are not worked out again."""
        settings = self.settings
        if saved:
            orderings = dict(zip(saved["names"], saved["orderings"].numpy(), strict=True))
            steps = saved["competence_steps"]
        else:
            steps = self._competence_steps()
            self.on_note(f"Each curriculum is all open after {steps:,} of its own batches.")
            orderings = self._orderings(folder, hardware)
        curricula = MultiCurriculum(
            orderings,
            settings.batch_size,
            steps,
            adaptive=settings.learns,
            policy_rate=settings.policy_rate,
            literal_reward=settings.reward == "literal",
            seed=self.recipe.seed,
        )
        if not settings.learns:
            return GuidedSampler(curricula, None)
        usual = len(self.kept) // (settings.batch_size * _VALIDATIONS_AN_EPOCH)
        usual = max(min(usual, self.planned_steps // _FEWEST_VALIDATIONS), _FEWEST_STEPS_BETWEEN)
        every = settings.validate_every or usual
        if 3 * every > self.planned_steps:
            self.on_note("The run ends before its third validation, so the policy cannot learn.")
        validation = Validation(self.objective.generator, self.held_out, self._yardstick, every)
        return GuidedSampler(curricula, validation)

    @cached_property
    def _yardstick(self) -> Yardstick:
        if isinstance(self.objective, DialogueLikelihood):
            return self.objective.yardstick
        return build_yardstick(self.pairs, self.recipe.data.vectors)

    @property
    def _confidence_model(self) -> str | None:
        started = getattr(self.recipe.model, "start_from", None)
        return self.settings.confidence or self.settings.plain or started

    def _scores(self, name: str) -> bool:
        return self.settings.order != "random" and name in self.names

    def _names(self) -> list[str]:
        offered = attributes.attributes_of(self.pairs, self.are_replies)
        names = list(self.settings.attributes or offered)
        if lacking := [name for name in names if name not in offered]:
            raise RecipeError(
                f"This data has no {lacking[0]}. "
                f"Choose `sampler.attributes` from: {', '.join(offered)}."
            )
        if self.settings.judge and "judge" not in names:
            raise RecipeError("Replies are not judged. Remove `sampler.judge`.")
        return names

    def _held_out(self, examples: Sequence[Example], dev: Sequence[Example]) -> list[Pair]:
        """What the policy is validated on. Without dev data, some examples are set aside."""
        chance, size = random.Random(self.recipe.seed), self.settings.validation_size
        if not self.recipe.data.dev:
            count = min(size, math.ceil(_HELD_OUT_SHARE * len(examples)), len(examples) - 1)
            aside = set(chance.sample(self.kept, count))
            self.kept = [index for index in self.kept if index not in aside]
            dev = [examples[index] for index in sorted(aside)]
            self.on_note(f"There is no data.dev, so {count:,} examples are held out to validate.")
        pairs = [pair for example in dev for pair in pairs_of(example, only_usable=True)]
        if not pairs:
            raise InputError("The policy has no usable example to validate on. Add to data.dev.")
        return chance.sample(pairs, min(size, len(pairs)))

    def _competence_steps(self) -> int:
        """T. By default, a uniform policy has every ordering open halfway through the run."""
        settings, steps = self.settings, self.settings.competence_steps
        if steps is None and settings.plain:
            steps = steps_to_converge(read_log(Path(settings.plain)))
            if steps is None:
                raise RecipeError(
                    f"{settings.plain} has no log of a run, so it gives no T. "
                    "Name a run's folder in `sampler.plain`, or set `sampler.competence_steps`."
                )
        if steps is None:
            return max(self.planned_steps // (2 * len(self.names)), 1)
        return max(steps // len(self.names) if settings.divides_steps else steps, 1)

    def _orderings(self, folder: Path, hardware: Hardware) -> dict[str, Integers]:
        settings, kept = self.settings, np.array(self.kept)
        if settings.order == "random":  # every example ties
            scores = {f"random{n + 1}": np.zeros(len(kept)) for n in range(len(self.names))}
        else:
            # An example with several outputs has their mean.
            scores = {
                name: np.bincount(self.owners, values) / np.bincount(self.owners)
                for name, values in self._scores_of_pairs(folder, hardware).items()
            }
        easy_if_high = [*attributes.EASY_IF_HIGH, *["repetitiveness"] * settings.repetitive_first]
        orderings = attributes.easiest_first(scores, self.recipe.seed, easy_if_high)
        direction = -1 if settings.order == "hard-first" else 1
        return {name: kept[ordering[::direction]] for name, ordering in orderings.items()}

    def _scores_of_pairs(self, folder: Path, hardware: Hardware) -> dict[str, Floats]:
        self.on_note(f"Scoring {len(self.pairs):,} pairs by {', '.join(self.names)}.")
        simple = [name for name in self.names if name not in attributes.BY_MODELS]
        needs_vectors = any(name in attributes.BY_VECTORS for name in simple)
        yardstick = self._yardstick if needs_vectors else None
        scores = attributes.score_pairs(self.pairs, simple, yardstick)
        if "judge" in self.names:
            self.on_note("Judging every pair. For a large corpus, name a quick `sampler.judge`.")
            judge = self.settings.judge or DEFAULT_JUDGE
            scores["judge"] = judge_scores(judge, self.pairs, hardware)
        if "confidence" in self.names:
            model = open_generator(self._confidence_model or folder / PILOT_FOLDER)
            scores["confidence"] = confidence_scores(model, self.pairs, hardware)
        return {name: scores[name] for name in self.names}
