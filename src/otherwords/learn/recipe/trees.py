"""The settings of latent trees. The symbols are those of the manual."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from otherwords.learn.recipe.data import Data
from otherwords.learn.recipe.models import Dropout, TrainedModel
from otherwords.learn.recipe.section import Count, Positive, Section, Share, Weight
from otherwords.learn.recipe.training import Optimizing, Training

MAX_TOKENS = 1024
GENERATED = ("listops:train", "listops:dev")  # in place of the paths of files
OF_PAIRS = ("mined_negatives", "both_ways", "paraphrases_per_row")  # keys of a data file

Width = Annotated[int, Field(ge=1, le=2048)]
Length = Annotated[int, Field(ge=1, le=MAX_TOKENS)]
LeafKind = Literal["affine", "lstm", "bilstm"]
Structure = Literal[
    "cooperative", "tied", "rl-spinn", "gumbel", "lstm",
    "reference", "left-branching", "balanced", "random",
]  # fmt: skip


class TreeModel(Section):
    kind: Literal["tree-classifier"]
    structure: Structure = "cooperative"
    tokens: Literal["words", "listops"] = "words"
    classes: Literal["as-labelled", "polarity"] = "as-labelled"
    vocabulary: Count = 30_000
    vectors: str | None = None
    tunes_vectors: bool = False
    embedding: Width = 128
    hidden: Width = 128  # d
    leaves: LeafKind = "affine"
    parser_leaves: LeafKind = "lstm"
    parser_hidden: Width | None = None  # if not d
    tracker_hidden: Width = 64
    squashes_memory: bool = True
    classifier_hidden: Annotated[int, Field(ge=0, le=8192)] = 0
    dropout: Dropout = 0.0
    compiled: bool = True

    @property
    def has_policy(self) -> bool:
        return self.structure in ("cooperative", "tied", "rl-spinn")

    @model_validator(mode="after")
    def _no_key_is_idle(self) -> Self:
        idle = ["parser_leaves", "parser_hidden"] * (self.structure != "cooperative")
        idle += ["tracker_hidden"] * (self.structure != "rl-spinn")
        idle += ["leaves", "squashes_memory", "compiled"] * (self.structure == "lstm")
        self.refuse_idle(idle, f"with the structure {self.structure}")
        if self.tokens == "listops":
            self.refuse_idle(["classes", "vocabulary", "vectors"], "on ListOps")
        if not self.vectors:
            self.refuse_idle(["tunes_vectors"], "without `vectors`")
        return self


class StoredTreeModel(TreeModel):
    """As a model folder describes it."""

    labels: list[str] = Field(min_length=2)
    texts: Literal[1, 2]


class ListOps(Section):
    """What `listops:train` and `listops:dev` stand for."""

    train: Annotated[int, Field(ge=1, le=20_000_000)] = 90_000
    dev: Annotated[int, Field(ge=1, le=100_000)] = 1000
    max_dev_tokens: Annotated[int, Field(ge=4, le=MAX_TOKENS)] = 300
    exclude: Annotated[
        list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
    ] = Field(default=[])


class Lengthening(Section):
    caps: list[Length] = Field(min_length=1)
    accuracy: Share = 0.95
    max_steps: Count | None = None  # under one cap

    @model_validator(mode="after")
    def _caps_rise(self) -> Self:
        if self.caps != sorted(set(self.caps)):
            raise ValueError("each of `caps` must be above the one before")
        return self


class Collapse(Section):
    """A run is stopped once all three figures have stayed below these marks for `steps`."""

    entropy: Share = 0.03
    accuracy: Share = 0.9
    span_f1: Share = 0.9
    steps: Count = 1000


class ParserObjective(Section):
    """The keys that only a model with a policy uses."""

    baseline: Literal["none", "moving-average", "self-critical"] = "self-critical"
    moving_average_rate: Share = 0.1
    normalisation: Literal["shrink", "deviation", "none"] = "shrink"
    entropy: Literal["normalised", "summed"] = "normalised"
    entropy_weight: Weight = 0.0  # λ
    ppo: bool = True
    passes: Annotated[int, Field(ge=1, le=100)] = 1  # K
    clip: Annotated[float, Field(gt=0, lt=1)] = 0.2  # ε
    stop_when_clipped: Annotated[float, Field(gt=0, le=1)] | None = None
    thin_below: Positive | None = None
    collapse: Collapse | None = None
    parser_training: Optimizing | None = None  # if not the recipe's `training`

    @model_validator(mode="after")
    def _no_key_is_idle(self) -> Self:
        if not self.ppo:
            self.refuse_idle(["passes", "clip", "stop_when_clipped"], "without PPO")
        if self.baseline != "moving-average":
            self.refuse_idle(["moving_average_rate"], f"with the baseline {self.baseline}")
        if not self.entropy_weight:
            self.refuse_idle(["entropy"], "without an `entropy_weight`")
        if self.passes == 1:
            self.refuse_idle(["stop_when_clipped"], "with one pass")
        return self


class TreeObjective(ParserObjective):
    kind: Literal["trees"]
    max_tokens: Length | None = None
    phrases: bool = False
    listops: ListOps = ListOps()
    curriculum: Lengthening | None = None

    def check_fits(self, model: TreeModel) -> None:
        if not model.has_policy:
            self.refuse_idle(ParserObjective.model_fields, f"with the structure {model.structure}")


def check_tree_recipe(model: Section, objective: Section, data: Data, training: Training) -> None:
    """What a recipe's tables must agree on, if any of them is about trees."""
    if not isinstance(objective, TreeObjective):
        if isinstance(model, TreeModel):
            raise ValueError("a new tree-classifier needs objective.kind = 'trees'")
        return
    if not isinstance(model, TreeModel | TrainedModel):
        raise ValueError("objective.kind = 'trees' needs model.kind = 'tree-classifier'")
    if training.keep_best not in (None, "loss", "accuracy"):
        raise ValueError("`training.keep_best` must be loss or accuracy")
    if data.excluded:
        raise ValueError("`data.excluded` is for pairs; use `objective.listops.exclude`")
    generated = [file for file in data.train + data.dev if file.path in GENERATED]
    if not generated:
        objective.refuse_idle(["listops"], f"unless the data names {' or '.join(GENERATED)}")
    for file in generated:
        file.refuse_idle(["encoding", *OF_PAIRS], f"for {file.path}")
    if isinstance(model, TreeModel):
        objective.check_fits(model)
        if generated and model.tokens != "listops":
            raise ValueError(f"{generated[0].path} needs model.tokens = 'listops'")
