"""Tokenising, the same way for training and for the engine."""

from pathlib import Path

from tokenizers import Tokenizer

from otherwords.errors import ModelError

TOKENIZER_FILE = "tokenizer.json"
MAX_SOURCE_TOKENS = 160
MAX_PAIR_TOKENS = 512


def load_tokenizer(folder: Path) -> Tokenizer:
    """A tokenizer that never cuts or pads, and reads `</s>` in a user's text as plain text."""
    path = folder / TOKENIZER_FILE
    try:
        tokenizer = Tokenizer.from_file(str(path))
    except Exception as error:  # the library raises nothing narrower
        raise ModelError(f"{path} is damaged ({error}). Delete it and run again.") from None
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    return tokenizer
