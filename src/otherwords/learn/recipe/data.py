"""The files that a recipe reads."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from otherwords.learn.recipe.section import Count, Section, Weight


class TextFile(Section):
    path: str
    encoding: str | None = None
    sample: Count | None = None


class DataFile(TextFile):
    repeat: Count = 1
    paraphrases_per_row: Count | None = None
    both_ways: bool = False
    mined_negatives: Weight = 0.0


def _as_files(value: Any) -> Any:
    listed = value if isinstance(value, list) else [value]
    return [{"path": item} if isinstance(item, str) else item for item in listed]


DataFiles = Annotated[list[DataFile], BeforeValidator(_as_files)]


class Data(Section):
    train: DataFiles = Field(min_length=1)
    dev: DataFiles = Field(default_factory=list)
    excluded: DataFiles = Field(default_factory=list)
    vectors: str | None = None
    unpaired: Annotated[list[TextFile], BeforeValidator(_as_files)] = Field(default_factory=list)

    @property
    def paths(self) -> list[str]:
        files = [*self.train, *self.dev, *self.excluded, *self.unpaired]
        return [file.path for file in files] + ([self.vectors] if self.vectors else [])
