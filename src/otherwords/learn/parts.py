"""Building the objective and the model that a recipe names."""

from typing import Any

from otherwords.learn.evaluators.pretrained import PretrainedJudge
from otherwords.learn.generators.pretrained import PretrainedGenerator
from otherwords.learn.objectives.interface import Objective
from otherwords.learn.objectives.likelihood import Likelihood
from otherwords.learn.objectives.matching import Matching
from otherwords.learn.recipe import GeneratorModel, JudgeModel, LikelihoodObjective, Recipe


def build_objective(recipe: Recipe) -> Objective[Any]:
    match recipe.model, recipe.objective:
        case GeneratorModel() as model, LikelihoodObjective() as objective:
            return Likelihood(PretrainedGenerator(model), objective)
        case JudgeModel() as model, _:
            return Matching(PretrainedJudge(model), recipe.seed)
    raise AssertionError("a valid recipe's objective fits its model")
