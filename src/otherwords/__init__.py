"""Say a text in other words, and check that it still means the same."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from otherwords.augment.summary import Summary
from otherwords.errors import (
    InputError,
    MissingExtraError,
    ModelError,
    OtherwordsError,
    RecipeError,
    TrainingError,
)
from otherwords.pipeline.results import Draft, Paraphrase, Result
from otherwords.text.spans import Span, Text

if TYPE_CHECKING:
    from otherwords.paraphraser import Paraphraser
    from otherwords.pipeline.judge import Judge

__version__ = "0.1.0"
__all__ = [
    "Draft",
    "InputError",
    "Judge",
    "MissingExtraError",
    "ModelError",
    "OtherwordsError",
    "Paraphrase",
    "Paraphraser",
    "RecipeError",
    "Result",
    "Span",
    "Summary",
    "Text",
    "TrainingError",
]

# Loaded when first named, so that `--help` and training do not wait for the engine.
_LAZY = {"Judge": "otherwords.pipeline.judge", "Paraphraser": "otherwords.paraphraser"}


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(import_module(_LAZY[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
