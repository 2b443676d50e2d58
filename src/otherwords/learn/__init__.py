"""Training. The only package that imports torch; it needs the `train` extra."""

from otherwords.errors import require_extra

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

require_extra("train", "Training, or running a model that is no adapter,", _EXTRA)
