"""How a recipe's steps are taken."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from otherwords.learn.recipe.section import Count, Positive, Section, Share, Weight

Fraction = Annotated[float, Field(gt=0, lt=1)]

_ADAMS = ("adamw", "adam", "amsgrad")


class Optimizing(Section):
    optimizer: Literal["adamw", "adam", "amsgrad", "adagrad", "adadelta", "rmsprop", "sgd"] = (
        "adamw"
    )
    learning_rate: Positive = 1e-3
    weight_decay: Weight = 0.01
    beta2: Fraction | None = None
    momentum: Annotated[float, Field(ge=0, lt=1)] = 0.0  # Nesterov's
    gradient_cap: Literal["norm", "entry", "none"] = "norm"
    max_gradient_norm: Positive = 1.0

    @model_validator(mode="before")
    @classmethod
    def _adadelta_has_its_own_rate(cls, fields: Any) -> Any:
        is_adadelta = isinstance(fields, dict) and fields.get("optimizer") == "adadelta"
        return {"learning_rate": 1.0, **fields} if is_adadelta else fields

    @model_validator(mode="after")
    def _keys_fit_the_optimizer(self) -> Self:
        idle = ["beta2"] * (self.optimizer not in _ADAMS) + ["momentum"] * (self.optimizer != "sgd")
        self.refuse_idle(idle, f"with {self.optimizer}")
        if self.gradient_cap == "none":
            self.refuse_idle(["max_gradient_norm"], "without a gradient cap")
        return self


class Training(Optimizing):
    epochs: Positive | None = None
    steps: Count | None = None
    max_steps: Count | None = None
    schedule: Literal["linear", "inverse-sqrt", "plateau"] = "linear"
    warmup_share: Annotated[float, Field(ge=0, lt=1)] = 0.03
    warmup_steps: Annotated[int, Field(ge=0)] | None = None
    final_rate_share: Share = 0.0
    plateau_factor: Fraction = 0.5
    plateau_checks: Count = 3
    stop_checks: Count | None = None
    min_gain: Weight = 0.0
    log_every: Count = 10
    checkpoint_every: Count = 100
    evaluate_every: Count = 500
    keep_best: Literal["loss", "rouge1", "bleu2", "accuracy", "auc"] | None = None

    @property
    def watches_gains(self) -> bool:
        return self.schedule == "plateau" or self.stop_checks is not None

    @property
    def watched(self) -> str | None:
        """The dev figure that something depends on."""
        return self.keep_best or ("loss" if self.watches_gains else None)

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

    @model_validator(mode="after")
    def _keys_fit_the_schedule(self) -> Self:
        reason = f"with the schedule {self.schedule}"
        if self.schedule != "linear":
            self.refuse_idle(["final_rate_share"], reason)
        if self.schedule != "plateau":
            self.refuse_idle(["plateau_factor", "plateau_checks"], reason)
        if not self.watches_gains:
            self.refuse_idle(["min_gain"], f"{reason} and no `stop_checks`")
        if self.warmup_steps is not None:
            self.refuse_idle(["warmup_share"], "beside `warmup_steps`")
        return self
