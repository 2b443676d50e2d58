"""How a recipe's batches are chosen and its steps are taken."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from otherwords.learn.recipe.section import Count, Positive, Section, Share, Weight


class ShuffleSampler(Section):
    kind: Literal["shuffle"] = "shuffle"
    batch_size: Count = 8


class Optimizing(Section):
    optimizer: Literal["adamw", "adagrad"] = "adamw"
    learning_rate: Positive = 1e-3
    weight_decay: Weight = 0.01
    max_gradient_norm: Positive = 1.0


class Training(Optimizing):
    epochs: Positive | None = None
    steps: Count | None = None
    max_steps: Count | None = None
    warmup_share: Annotated[float, Field(ge=0, lt=1)] = 0.03
    final_rate_share: Share = 0.0
    log_every: Count = 10
    checkpoint_every: Count = 100
    evaluate_every: Count = 500
    keep_best: Literal["loss", "rouge1", "bleu2", "accuracy", "auc"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _has_one_length(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        if fields.get("steps") is None:
            return {"epochs": 1.0, **fields}
        if fields.get("epochs") is not None:
            raise ValueError("give either `epochs` or `steps`")
        return fields
