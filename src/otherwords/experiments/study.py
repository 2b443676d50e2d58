"""A study file: which variants are trained and scored, on which data, with which seeds."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from otherwords.engine.beams import MAX_BEAMS
from otherwords.learn.recipe.section import Section
from otherwords.learn.recipe.toml import read_settings, settings_path

BUNDLED = Path(__file__).parents[1] / "studies"


def _plain(name: str) -> str:
    """Names become folders, table cells and plot labels."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name):
        raise ValueError("a name is up to 64 letters, digits, - and _")
    return name


def _distinct(values: list[Any]) -> list[Any]:
    if len(set(values)) < len(values):
        raise ValueError("list each only once")
    return values


Name = Annotated[str, AfterValidator(_plain)]
Names = Annotated[list[Name], AfterValidator(_distinct)]
Seeds = Annotated[list[Annotated[int, Field(ge=0)]], Field(min_length=1), AfterValidator(_distinct)]
Settings = dict[str, Any]


class Corpus(Section):
    folder: str
    dev: str | None = None
    test: str | None = None
    metrics: Names | None = None
    set: Settings = Field(default={})


class Variant(Section):
    copies: bool = Field(default=False, alias="copy")  # pydantic has a method called copy
    recipe: str | None = None
    leak: Name | None = None
    data: Names | None = None
    seeds: Seeds | None = None
    seeds_on: dict[Name, Seeds] = Field(default={})
    shared: bool = False
    against: Names = Field(default=[])
    set: Settings = Field(default={})
    set_on: dict[Name, Settings] = Field(default={})
    published: dict[Name, dict[Name, float]] = Field(default={})

    @model_validator(mode="after")
    def _every_key_has_a_use(self) -> Self:
        if [self.copies, self.recipe is not None, self.leak is not None].count(True) != 1:
            raise ValueError("give either `recipe` or `copy = true`, or else `leak`")
        training_keys = sorted(
            self.model_fields_set & {"seeds", "seeds_on", "shared", "set", "set_on"}
        )
        if self.recipe is None and training_keys:
            raise ValueError(
                f"a {'copy' if self.copies else 'leak'} is not trained; remove `{training_keys[0]}`"
            )
        if self.shared and (self.seeds_on or len(self.seeds or ()) > 1):
            raise ValueError("a shared variant is trained once; give it one seed")
        return self


class Study(Section):
    format: Literal[1] = 1
    seeds: Seeds = Field(default=[0])
    metrics: Names = Field(min_length=1)
    by_seed: Name | None = None
    counted: Names = Field(default=[])
    beams: Annotated[int, Field(ge=1, le=MAX_BEAMS)] | None = None
    data: dict[Name, Corpus] = Field(min_length=1)
    variants: dict[Name, Variant] = Field(min_length=1)

    def metrics_on(self, data: str) -> list[str]:
        return self.data[data].metrics or self.metrics

    def data_of(self, variant: str) -> list[str]:
        listed = self.variants[variant].data
        return list(self.data) if listed is None else listed

    @model_validator(mode="after")
    def _data_names_are_known(self) -> Self:
        for name, variant in self.variants.items():
            for key in ("data", "seeds_on", "set_on", "published"):
                known = list(self.data) if key == "data" else self.data_of(name)
                if unknown := [data for data in getattr(variant, key) or () if data not in known]:
                    raise ValueError(
                        f"`variants.{name}.{key}` names {unknown[0]!r}. "
                        f"Choose from: {', '.join(known)}"
                    )
        return self

    @model_validator(mode="after")
    def _rivals_can_be_counted(self) -> Self:
        for name, variant in self.variants.items():
            own = set(self.data_of(name))
            known = [v for v in self.variants if v != name and own & set(self.data_of(v))]
            if unknown := [rival for rival in variant.against if rival not in known]:
                raise ValueError(
                    f"`variants.{name}.against` names {unknown[0]!r}. "
                    f"Choose from the others on its data: {', '.join(known) or 'there are none'}"
                )
        if bool(self.counted) != any(variant.against for variant in self.variants.values()):
            raise ValueError("give both `counted` and a variant's `against`, or neither")
        return self


def load_study(name: str | Path) -> tuple[Study, Path]:
    """A study file or a bundled study, and where it lies."""
    return read_settings(Study, name, BUNDLED, "study"), settings_path(name, BUNDLED, "study")
