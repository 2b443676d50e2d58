"""The baseline: nlpaug's word augmenters, each with its default settings."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from otherwords.engine.hub import fetch_base
from otherwords.engine.manifest import Base

DISTILBERT = Base("distilbert/distilbert-base-uncased", "12040accade4e8a0f71eabdb258fecc2e7e948be")
AUGMENTERS = (
    "distilbert-substitute",
    "distilbert-insert",
    "random-swap",
    "random-delete",
    "wordnet-substitute",
)


def can_run(augmenter: str) -> bool:
    """WordNet needs NLTK, with its `wordnet` and its part-of-speech tagger downloaded."""
    if not augmenter.startswith("wordnet"):
        return True
    try:
        import nltk

        nltk.corpus.wordnet.synsets("word", lang="eng")
        nltk.pos_tag(["word"])
    except (ImportError, LookupError):
        return False
    return True


def augment(augmenter: str, texts: Sequence[str], n: int, seed: int) -> list[list[str]]:
    """`n` edits of each text."""
    import torch

    built = _build(*augmenter.split("-"))
    # nlpaug takes no seed, and draws from all three.
    random.seed(seed)
    np.random.seed(seed)
    torch.manual_seed(seed)
    # One text a batch: nlpaug does not mask its padding, and misaligns lists of over 32.
    return [built.augment([text] * n) for text in texts]


def _build(kind: str, action: str) -> Any:
    from nlpaug.augmenter import word

    if kind == "random":
        return word.RandomWordAug(action=action)
    if kind == "wordnet":
        return word.SynonymAug(aug_src="wordnet")
    from transformers import PreTrainedTokenizerFast

    # nlpaug 1.1.11 calls this method, which transformers 5 lacks.
    PreTrainedTokenizerFast._convert_token_to_id = _token_to_id
    return word.ContextualWordEmbsAug(str(fetch_base(DISTILBERT)), "bert", action)


def _token_to_id(tokenizer: Any, token: str) -> int:
    return tokenizer.backend_tokenizer.token_to_id(token)
