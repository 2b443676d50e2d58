"""Training. The only package that imports torch; it needs the `train` extra."""

from importlib.util import find_spec

from otherwords.errors import MissingExtraError

_EXTRA = (
    "torch",
    "transformers",
    "peft",
    "accelerate",
    "numba",
    "pydantic",
    "tomli_w",
    "matplotlib",
    "nltk",
    "rouge_score",
    "sacrebleu",
    "scipy",
)

if _missing := [package for package in _EXTRA if find_spec(package) is None]:
    raise MissingExtraError.of_train("Training, or running a model that is no adapter,", _missing)
