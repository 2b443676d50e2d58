"""The errors that otherwords raises. Each message says what is wrong, where, and how to mend it."""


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
    def of_train(cls, job: str, missing: list[str]) -> "MissingExtraError":
        return cls(
            f"{job} needs the `train` extra ({', '.join(missing)} not installed). "
            'In the otherwords checkout, run: pip install ".[train]"'
        )
