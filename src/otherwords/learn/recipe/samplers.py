"""How a recipe's batches are chosen."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from otherwords.learn.recipe.section import Count, Positive, Section

Attribute = Literal[
    "specificity", "repetitiveness", "relatedness", "continuity", "distance", "judge", "confidence"
]


class ShuffleSampler(Section):
    kind: Literal["shuffle"] = "shuffle"
    batch_size: Count = 8


class CurriculaSampler(Section):
    kind: Literal["curricula"]
    batch_size: Count = 8
    attributes: Annotated[list[Attribute], Field(min_length=1)] | None = None
    policy: Literal["adaptive", "random"] = "adaptive"
    order: Literal["easy-first", "hard-first", "random"] = "easy-first"
    repetitive_first: bool = False
    plain: str | None = None
    confidence: str | None = None
    judge: str | None = None
    pilot_share: Annotated[float, Field(gt=0, le=1)] = 0.25
    competence_steps: Count | None = None  # T
    divides_steps: bool = False
    reward: Literal["signed", "literal"] = "signed"
    policy_rate: Positive = 1e-4
    validate_every: Count | None = None  # Γ
    validation_size: Count = 500

    @property
    def learns(self) -> bool:
        return self.policy == "adaptive" and not self._is_single

    @property
    def _is_single(self) -> bool:
        return self.attributes is not None and len(self.attributes) == 1

    def scores(self, attribute: Attribute) -> bool:
        """Whether the attribute is worked out, if the data has it."""
        return self.order != "random" and attribute in (self.attributes or [attribute])

    @model_validator(mode="after")
    def _no_key_is_idle(self) -> Self:
        if self.attributes and len(set(self.attributes)) < len(self.attributes):
            raise ValueError("list each of the `attributes` only once")
        if self._is_single:
            self.refuse_idle(["policy", "divides_steps"], "with one attribute")
        if not self.learns:
            of_learning = ["reward", "policy_rate", "validate_every", "validation_size"]
            self.refuse_idle(of_learning, "without a policy that learns")
        served: dict[Attribute, list[str]] = {
            "repetitiveness": ["repetitive_first"],
            "judge": ["judge"],
            "confidence": ["confidence", "pilot_share"],
        }
        for attribute, keys in served.items():
            if not self.scores(attribute):
                self.refuse_idle(keys, f"when nothing is ordered by {attribute}")
        if self.plain or self.confidence:
            self.refuse_idle(["pilot_share"], "when a model is named for confidence")
        if self.competence_steps and (self.confidence or not self.scores("confidence")):
            self.refuse_idle(["plain"], "when it gives neither T nor confidence")
        if not (self.plain or self.competence_steps):
            self.refuse_idle(["divides_steps"], "without `plain` or `competence_steps`")
        return self


def _with_kind(fields: Any) -> Any:
    return {"kind": "shuffle", **fields} if isinstance(fields, dict) else fields


AnySampler = Annotated[
    ShuffleSampler | CurriculaSampler, Field(discriminator="kind"), BeforeValidator(_with_kind)
]
