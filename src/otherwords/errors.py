"""The errors that otherwords raises. Each message says what is wrong, where, and how to mend it."""

from collections.abc import Sequence
from importlib.util import find_spec


class OtherwordsError(Exception):
    """Base of every error that bad input or a bad environment can cause."""


class InputError(OtherwordsError, ValueError):
    """A text, file or option cannot be used."""


class ModelError(OtherwordsError):
    """A model is missing, damaged, of the wrong kind, or cannot be downloaded."""


class RecipeError(OtherwordsError):
    """A recipe is malformed, or does not fit the run that it should continue."""


class TrainingError(OtherwordsError):
    """A training run cannot go on."""


class MissingExtraError(OtherwordsError, ImportError):
    """The feature needs an optional group of packages."""

    @classmethod
    def of(cls, extra: str, job: str, missing: list[str]) -> "MissingExtraError":
        return cls(
            f"{job} needs the `{extra}` extra ({', '.join(missing)} not installed). "
            f'In the otherwords checkout, run: pip install ".[{extra}]"'
        )


def require_extra(extra: str, job: str, packages: Sequence[str]) -> None:
    if missing := [package for package in packages if find_spec(package) is None]:
        raise MissingExtraError.of(extra, job, missing)
