"""A recipe names data, a model, an objective and a sampler."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

Count = Annotated[int, Field(ge=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


class DataFile(Section):
    path: str
    encoding: str | None = None
    sample: Count | None = None
    repeat: Count = 1
    paraphrases_per_row: Count | None = None


def _as_files(value: Any) -> Any:
    listed = value if isinstance(value, list) else [value]
    return [{"path": item} if isinstance(item, str) else item for item in listed]


DataFiles = Annotated[list[DataFile], BeforeValidator(_as_files)]


class Data(Section):
    train: DataFiles = Field(min_length=1)
    dev: DataFiles = []


class Adapted(Section):
    """A pretrained model with LoRA: a new adapter on `base`, or a trained one continued."""

    base: str | None = None
    revision: str | None = None
    start_from: str | None = None
    rank: Annotated[int, Field(ge=1, le=1024)] | None = None

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if (self.base is None) == (self.start_from is None):
            raise ValueError("give either `base` or `start_from`")
        if self.start_from and (self.revision or self.rank):
            raise ValueError("`start_from` brings its own `revision` and `rank`; remove them")
        return self


class GeneratorModel(Adapted):
    kind: Literal["pretrained-generator"]
    judge: str | None = None
    min_meaning: Annotated[float, Field(ge=0, le=1)] | None = None


class JudgeModel(Adapted):
    kind: Literal["pretrained-judge"]


class LikelihoodObjective(Section):
    kind: Literal["likelihood"]
    new_word_weight: Annotated[float, Field(gt=0)] = 1.0
    departure_weight: Annotated[float, Field(gt=0)] = 1.0
    unlikelihood: Annotated[float, Field(ge=0)] = 0.0


class MatchingObjective(Section):
    kind: Literal["matching"]


class ShuffleSampler(Section):
    kind: Literal["shuffle"] = "shuffle"
    batch_size: Count = 8


class Training(Section):
    epochs: Annotated[float, Field(gt=0)] = 1.0
    max_steps: Count | None = None
    learning_rate: Annotated[float, Field(gt=0)] = 1e-3
    warmup_share: Annotated[float, Field(ge=0, lt=1)] = 0.03
    final_rate_share: Annotated[float, Field(ge=0, le=1)] = 0.0
    weight_decay: Annotated[float, Field(ge=0)] = 0.01
    max_gradient_norm: Annotated[float, Field(gt=0)] = 1.0
    log_every: Count = 10
    checkpoint_every: Count = 100
    evaluate_every: Count = 500


class Recipe(Section):
    format: Literal[1] = 1
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    data: Data
    model: GeneratorModel | JudgeModel = Field(discriminator="kind")
    objective: LikelihoodObjective | MatchingObjective = Field(discriminator="kind")
    sampler: ShuffleSampler = ShuffleSampler()
    training: Training = Training()

    @model_validator(mode="after")
    def _objective_fits_model(self) -> Self:
        fitting = "likelihood" if isinstance(self.model, GeneratorModel) else "matching"
        if self.objective.kind != fitting:
            raise ValueError(f"a {self.model.kind} needs objective.kind = {fitting!r}")
        return self
