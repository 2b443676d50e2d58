"""Building the objective, and the models in it, that a recipe names."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from otherwords.errors import InputError, RecipeError
from otherwords.formats.pairs import Record
from otherwords.learn.data import load_records, load_sentences, pairs_in, texts_of, without_pairs_of
from otherwords.learn.generators.dialogue.cvae import Cvae
from otherwords.learn.generators.dialogue.dialogwae import DialogWae
from otherwords.learn.generators.dialogue.responder import Responder
from otherwords.learn.generators.interface import Generator
from otherwords.learn.generators.variational import Variational
from otherwords.learn.models import build_evaluator, build_generator
from otherwords.learn.objectives.cvae import CvaeLikelihood
from otherwords.learn.objectives.dialogue import DialogueLikelihood
from otherwords.learn.objectives.interface import RecipeObjective
from otherwords.learn.objectives.irl import InverseRbm
from otherwords.learn.objectives.likelihood import Likelihood
from otherwords.learn.objectives.matching import Matching
from otherwords.learn.objectives.rbm import Rbm
from otherwords.learn.objectives.reinforcing import RougeReinforced
from otherwords.learn.objectives.revising import Revising
from otherwords.learn.objectives.variational import VariationalLikelihood
from otherwords.learn.objectives.wasserstein import Wasserstein
from otherwords.learn.recipe import Recipe
from otherwords.learn.recipe.data import DataFile
from otherwords.learn.recipe.models import AnyEvaluator, AnyGenerator, TrainedModel
from otherwords.learn.recipe.objectives import (
    InverseObjective,
    LikelihoodObjective,
    MatchingObjective,
    Replying,
    RougeObjective,
    VariationalObjective,
    WaeObjective,
    replying_kind,
)
from otherwords.learn.recipe.trees import TreeModel, TreeObjective
from otherwords.learn.yardsticks import build_yardstick

# Each with its rows: `Record`s or, for trees, `Labelled` texts.
Files = list[tuple[DataFile, list[Any]]]


def load_files(recipe: Recipe, on_note: Callable[[str], None]) -> tuple[Files, Files]:
    """Those of `data.train`, less the excluded pairs, and of `data.dev`."""
    if isinstance(recipe.objective, TreeObjective):
        from otherwords.learn.tree_data import load_labelled  # loads Numba

        return load_labelled(recipe.data, recipe.objective, recipe.seed)
    dialogues, data = isinstance(recipe.objective, Replying), recipe.data
    train, dev, excluded = (
        [(file, load_records(file, recipe.seed, dialogues)) for file in files]
        for files in (data.train, data.dev, data.excluded)
    )
    if others := [record for _, records in excluded for record in records]:
        for place, (file, records) in enumerate(train):
            train[place] = file, (kept := without_pairs_of(records, others))
            on_note(f"{file.path}: {len(records) - len(kept):,} rows left out (in data.excluded)")
    return train, dev


def build_objective(recipe: Recipe, records: Sequence[Any]) -> RecipeObjective[Any]:
    """`records` are the training rows. The recipe has checked that its model fits."""
    settings = recipe.objective
    if isinstance(settings, TreeObjective):
        from otherwords.learn.tree_parts import build_tree_objective

        named = cast(TreeModel | TrainedModel, recipe.model)
        return build_tree_objective(
            named, settings, records, recipe.sampler.batch_size, recipe.seed
        )
    if isinstance(settings, MatchingObjective):
        evaluator = build_evaluator(cast(AnyEvaluator, recipe.model), texts_of(records))
        return Matching(evaluator, settings, recipe.seed)
    paired = [record for record in records if any(w.usable for w in record.wordings)]
    generator = build_generator(cast(AnyGenerator, recipe.model), texts_of(paired))
    if isinstance(settings, LikelihoodObjective) and settings.kind == "revising":
        if not generator.is_steered:
            raise RecipeError("A reviser is an adapter. Use model.start_from = 'paraphraser'.")
        return Revising(generator, settings, records)
    if generator.drafting.revises:
        raise RecipeError("That model revises drafts. Use objective.kind = 'revising'.")
    if isinstance(settings, Replying) or isinstance(generator, Responder):
        return _replying(recipe, generator, paired)
    if isinstance(settings, VariationalObjective):
        if not isinstance(generator, Variational):
            raise RecipeError(
                "Only a redecode or a vae-svg has a variational loss. Use likelihood."
            )
        if generator.decoder_count == 1 and settings.draft == "teacher":
            raise RecipeError("One decoder has no draft. Remove objective.draft.")
        if recipe.model.kind == "trained":  # its later decoders have weights worth keeping
            settings = settings.model_copy(update={"warm_start": False})
        return VariationalLikelihood(generator, settings)
    if isinstance(settings, LikelihoodObjective):
        # A pretrained generator is slow to decode, so it does so only to choose the best.
        decodes = not generator.is_steered or recipe.training.keep_best in ("rouge1", "bleu2")
        return Likelihood(generator, settings, decodes)
    if isinstance(settings, RougeObjective):
        return RougeReinforced(generator, settings)
    evaluator = build_evaluator(settings.evaluator, texts_of(records))
    unpaired = _unpaired(recipe, records)
    if isinstance(settings, InverseObjective):
        return InverseRbm(generator, evaluator, settings, unpaired)
    return Rbm(generator, evaluator.requires_grad_(False), settings, unpaired)


def _replying(
    recipe: Recipe, generator: Generator, records: Sequence[Record]
) -> DialogueLikelihood:
    settings = recipe.objective
    if not isinstance(generator, Responder):
        raise RecipeError(
            "Only a dialogue model learns replies. Use objective.kind = 'likelihood'."
        )
    kind = generator.settings.model_dump()["kind"]
    if not isinstance(settings, Replying) or settings.kind != replying_kind(kind):
        raise RecipeError(f"A {kind} needs objective.kind = {replying_kind(kind)!r}.")
    if not records:
        raise InputError("data.train has no response to learn. Give it dialogues.")
    yardstick = build_yardstick(pairs_in(records), recipe.data.vectors)
    if isinstance(generator, DialogWae) and isinstance(settings, WaeObjective):
        return Wasserstein(generator, settings, yardstick)
    objective = CvaeLikelihood if isinstance(generator, Cvae) else DialogueLikelihood
    return objective(generator, settings, yardstick)


def _unpaired(recipe: Recipe, records: Sequence[Record]) -> list[str]:
    """The recipe's files of sentences or, without any, the texts of its negative pairs."""
    listed = [text for file in recipe.data.unpaired for text in load_sentences(file, recipe.seed)]
    negatives = [record for record in records if not any(w.usable for w in record.wordings)]
    return list(dict.fromkeys(listed or texts_of(negatives)))
