"""Training. The only package that imports torch; it needs the `train` extra."""

from importlib.util import find_spec

from otherwords.errors import MissingExtraError

_EXTRA = ("torch", "transformers", "peft", "accelerate", "pydantic", "tomli_w")

if _missing := [package for package in _EXTRA if find_spec(package) is None]:
    raise MissingExtraError(
        f"Training needs the `train` extra ({', '.join(_missing)} not installed). "
        'In the otherwords checkout, run: pip install ".[train]"'
    )
