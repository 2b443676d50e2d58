"""What the CTranslate2 models share."""

from pathlib import Path
from typing import Any

from otherwords.engine.hardware import Hardware
from otherwords.engine.tokens import load_tokenizer
from otherwords.errors import InputError


def load_specs() -> Any:
    """`ctranslate2.specs`, which imports torch if it can: only the build process loads it."""
    from ctranslate2 import specs

    return specs


def vocabulary(folder: Path, size: int) -> list[str]:
    """One token for each row of the embeddings, which may be padded past the tokenizer's."""
    tokenizer = load_tokenizer(folder)
    return [tokenizer.id_to_token(index) or f"<unused_{index}>" for index in range(size)]
