"""A recipe names data, a model, an objective and a sampler."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from otherwords.learn.recipe.data import Data
from otherwords.learn.recipe.models import (
    AnyEvaluator,
    AnyGenerator,
    DialogueModel,
    TrainedModel,
    VariationalModel,
)
from otherwords.learn.recipe.objectives import (
    AnyObjective,
    Evaluated,
    MatchingObjective,
    RbmObjective,
    Replying,
    replying_kind,
)
from otherwords.learn.recipe.samplers import AnySampler, CurriculaSampler, ShuffleSampler
from otherwords.learn.recipe.section import Section
from otherwords.learn.recipe.training import Training
from otherwords.learn.recipe.trees import TreeModel, TreeObjective, check_tree_recipe


class Recipe(Section):
    format: Literal[1] = 1
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    data: Data
    model: AnyGenerator | AnyEvaluator | TreeModel = Field(discriminator="kind")
    objective: AnyObjective = Field(discriminator="kind")
    sampler: AnySampler = ShuffleSampler()
    training: Training = Training()

    @property
    def trains_a_judge(self) -> bool:
        """A tree classifier counts as one: it scores its input, and writes nothing."""
        return isinstance(self.objective, MatchingObjective | TreeObjective)

    @model_validator(mode="after")
    def _trees_fit(self) -> Self:
        check_tree_recipe(self.model, self.objective, self.data, self.training)
        return self

    @model_validator(mode="after")
    def _objective_fits_model(self) -> Self:
        if not isinstance(
            self.model, AnyEvaluator | TreeModel if self.trains_a_judge else AnyGenerator
        ):
            fitting = "likelihood" if self.trains_a_judge else "matching"
            raise ValueError(f"a {self.model.kind} needs objective.kind = {fitting!r}")
        is_variational = isinstance(self.model, VariationalModel)
        if is_variational and self.objective.kind == "likelihood":
            raise ValueError(f"a new {self.model.kind} needs objective.kind = 'variational'")
        fitting = replying_kind(self.model.kind)
        if isinstance(self.model, DialogueModel) and self.objective.kind != fitting:
            raise ValueError(f"a new {self.model.kind} needs objective.kind = {fitting!r}")
        if self.trains_a_judge and isinstance(self.sampler, CurriculaSampler):
            raise ValueError("curricula order a generator's examples; use sampler.kind = 'shuffle'")
        if isinstance(self.sampler, CurriculaSampler) and getattr(self.model, "start_from", None):
            self.sampler.refuse_idle(["pilot_share"], "when `model.start_from` gives confidence")
        judge = self.model if self.trains_a_judge else getattr(self.objective, "evaluator", None)
        if isinstance(judge, TrainedModel) and (judge.judge or judge.min_meaning is not None):
            raise ValueError("`judge` and `min_meaning` are a generator's keys; remove them")
        is_frozen = isinstance(self.objective, RbmObjective)
        if is_frozen and not (getattr(judge, "start_from", None) or getattr(judge, "base", None)):
            raise ValueError(
                "rbm never trains its evaluator, so `objective.evaluator` needs "
                'kind = "trained" and a `start_from`'
            )
        return self

    @model_validator(mode="after")
    def _all_data_is_used(self) -> Self:
        objective = self.objective
        if self.data.unpaired and not (
            isinstance(objective, Evaluated) and objective.unpaired_share
        ):
            raise ValueError(
                "`data.unpaired` needs objective.kind = 'rbm' or 'rbm-irl', "
                "and an `objective.unpaired_share` above 0"
            )
        if not self.trains_a_judge and any(
            file.mined_negatives for file in self.data.train + self.data.dev
        ):
            raise ValueError("`mined_negatives` are for objective.kind = 'matching'; remove them")
        has_attributes = isinstance(self.sampler, CurriculaSampler)
        if self.data.vectors and not (has_attributes or isinstance(objective, Replying)):
            raise ValueError(
                "`data.vectors` serve curricula and dialogue metrics. For a model's own "
                "embeddings, set `model.vectors`"
            )
        return self

    @model_validator(mode="after")
    def _best_can_be_told(self) -> Self:
        figures = ("loss", *(("accuracy", "auc") if self.trains_a_judge else ("rouge1", "bleu2")))
        if self.training.keep_best not in (None, "loss"):
            if isinstance(self.objective, Replying):
                raise ValueError("a dialogue model's `training.keep_best` must be loss")
            if self.objective.kind == "revising":
                raise ValueError("a reviser's `training.keep_best` must be loss")
        if self.training.keep_best not in (None, *figures):
            raise ValueError(f"`training.keep_best` must be one of {', '.join(figures)}")
        if self.training.keep_best and not self.data.dev:
            raise ValueError(
                "`training.keep_best` chooses on `data.dev`, which is missing. "
                "Add it, or pass --set data.dev=..."
            )
        if self.training.watches_gains and not self.data.dev:
            raise ValueError(
                "a plateau is told on `data.dev`, which is missing. "
                "Add it, or pass --set data.dev=..."
            )
        return self
