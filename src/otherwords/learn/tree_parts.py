"""Building the objective, and the model in it, that a recipe for trees names."""

from collections.abc import Sequence

from otherwords.engine.hub import model_folder
from otherwords.errors import RecipeError
from otherwords.formats.labelled import Labelled
from otherwords.learn.evaluators.trees import TreeClassifier
from otherwords.learn.objectives.classifying import Classifying
from otherwords.learn.objectives.trees import Cooperative
from otherwords.learn.recipe.models import TrainedModel
from otherwords.learn.recipe.trees import TreeModel, TreeObjective


def build_tree_objective(
    named: TreeModel | TrainedModel,
    settings: TreeObjective,
    rows: Sequence[Labelled],
    batch_size: int,
    seed: int,
) -> Classifying:
    if isinstance(named, TrainedModel):
        model = TreeClassifier.open(model_folder(named.start_from))
    else:
        model = TreeClassifier.for_rows(named, rows)
    try:
        settings.check_fits(model.settings)
    except ValueError as error:
        raise RecipeError(f"In `objective`, {error}.") from None
    objective = Cooperative if model.settings.has_policy else Classifying
    return objective(model, settings, batch_size, seed)
