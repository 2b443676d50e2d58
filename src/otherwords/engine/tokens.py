"""Tokenising, the same way for training and for the engine."""

from pathlib import Path

from tokenizers import Tokenizer, normalizers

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
    # A unigram vocabulary holds its control tokens as ordinary pieces too, so split them first.
    # T5's hundred sentinels are spared: they only ever reach it as stand-ins.
    added = tokenizer.get_added_tokens_decoder().values()
    controls = [t.content for t in added if t.special and "extra_id" not in t.content]
    steps = [tokenizer.normalizer] if tokenizer.normalizer is not None else []
    steps += [normalizers.Replace(token, f"{token[0]} {token[1:]}") for token in controls]
    tokenizer.normalizer = normalizers.Sequence(steps)
    return tokenizer
