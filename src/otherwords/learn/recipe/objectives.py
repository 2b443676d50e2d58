"""The objectives that a recipe can name. The symbols are those of the manual."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from otherwords.learn.recipe.models import AnyEvaluator, Width
from otherwords.learn.recipe.section import Count, Positive, Section, Share, Weight
from otherwords.learn.recipe.training import Optimizing
from otherwords.learn.recipe.trees import TreeObjective


class LikelihoodObjective(Section):
    kind: Literal["likelihood", "revising"]
    new_word_weight: Positive = 1.0
    departure_weight: Positive = 1.0
    unlikelihood: Weight = 0.0

    @model_validator(mode="after")
    def _no_key_is_idle(self) -> Self:
        if self.kind == "revising":
            self.refuse_idle(["unlikelihood"], "in revising, which learns to mend bad wordings")
        return self


class VariationalObjective(Section):
    kind: Literal["variational"]
    draft: Literal["free", "teacher"] = "free"
    first_decoder_epochs: Weight = 1.0
    warm_start: bool = True
    kl_weight: Weight = 1.0  # β, once it has risen
    annealing_epochs: Weight = 2.0
    free_bits: Weight = 0.0
    diversity: Weight = 0.0  # γ
    scores_every_draw: bool = True

    @model_validator(mode="after")
    def _no_key_is_idle(self) -> Self:
        if self.draft == "teacher":
            self.refuse_idle(["first_decoder_epochs", "warm_start"], "with taught drafts")
        if not self.diversity:
            self.refuse_idle(["scores_every_draw"], "without `diversity`")
        return self


class Replying(Section):
    label_smoothing: Annotated[float, Field(ge=0, lt=1)] = 0.0


class DialogueObjective(Replying):
    kind: Literal["dialogue"]


class CvaeObjective(Replying):
    kind: Literal["cvae"]
    kl_midpoint: Weight = 3500.0  # the step at which β is 1/2
    kl_width: Positive = 1000.0
    bag_weight: Weight = 1.0


class WaeObjective(Replying):
    kind: Literal["dialogwae"]
    critic_hidden: Width = 1024
    critic_steps: Count = 5
    gradient_penalty: Weight = 10.0
    latent_rate: Positive = 5e-5
    critic_rate: Positive = 1e-5


def replying_kind(model_kind: str) -> str:
    """The objective that teaches a dialogue model of this kind."""
    return model_kind if model_kind in ("cvae", "dialogwae") else "dialogue"


class MatchingObjective(Section):
    kind: Literal["matching"]
    corrupted_share: Share = 0.0


class Reinforcing(Section):
    rollouts: Annotated[int, Field(ge=0, le=64)] = 4  # N
    samples_per_source: Annotated[int, Field(ge=1, le=64)] = 1
    baseline: Literal["ranks", "moving-average"] = "ranks"
    moving_average_rate: Share = 0.1  # λ
    sequence_delta: Weight = 12.0  # δ1
    step_delta: Weight = 1.0  # δ2
    centred_ranks: bool = False
    reference_weight: Weight = 0.1
    self_bleu_penalty: Weight = 0.0

    @model_validator(mode="after")
    def _no_key_is_idle(self) -> Self:
        of_ranks = ["sequence_delta", "final_sequence_delta", "step_delta", "centred_ranks"]
        idle = ["moving_average_rate"] if self.baseline == "ranks" else of_ranks
        self.refuse_idle(idle, f"with the baseline {self.baseline}")
        return self


class RougeObjective(Reinforcing):
    kind: Literal["rl-rouge"]
    reward: Literal["rouge1", "rouge2", "rougeL"] = "rouge2"
    baseline: Literal["ranks", "moving-average"] = "moving-average"


class Evaluated(Reinforcing):
    evaluator: AnyEvaluator = Field(discriminator="kind")
    unpaired_share: Annotated[float, Field(ge=0, lt=1)] = 0.5


class RbmObjective(Evaluated):
    kind: Literal["rbm"]


class InverseObjective(Evaluated):
    kind: Literal["rbm-irl"]
    final_sequence_delta: Weight = 3.0
    curriculum: bool = True
    curriculum_delta: Weight = 15.0  # δ3
    final_curriculum_delta: Weight = 8.0
    slack: bool = True
    warm_up_preference: Share = 0.7
    max_warm_up_steps: Annotated[int, Field(ge=0)] = 500
    evaluator_steps: Count = 50
    generator_steps: Annotated[int, Field(ge=0)] = 50
    evaluator_training: Optimizing = Optimizing(
        optimizer="adagrad", learning_rate=0.01, weight_decay=0.0, max_gradient_norm=2.0
    )


AnyObjective = (
    LikelihoodObjective
    | VariationalObjective
    | DialogueObjective
    | CvaeObjective
    | WaeObjective
    | MatchingObjective
    | RougeObjective
    | RbmObjective
    | InverseObjective
    | TreeObjective
)
