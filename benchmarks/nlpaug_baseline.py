"""The baseline: nlpaug's word augmenters, each with its default settings."""

import random
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from otherwords.batching import in_chunks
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
_MAX_LIST = 32  # nlpaug misaligns longer lists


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
    edits = {}
    by_length = sorted(range(len(texts)), key=lambda index: len(texts[index]))
    for batch in in_chunks(by_length, max(_MAX_LIST // n, 1)):
        made = built.augment([texts[index] for index in batch for _ in range(n)])
        edits.update(zip(batch, in_chunks(made, n), strict=True))
    return [edits[index] for index in range(len(texts))]


def _build(kind: str, action: str) -> Any:
    from nlpaug.augmenter import word

    if kind == "random":
        return word.RandomWordAug(action=action)
    if kind == "wordnet":
        return word.SynonymAug(aug_src="wordnet")
    from transformers import PreTrainedTokenizerFast

    # nlpaug 1.1.11 calls this method, which transformers 5 lacks.
    PreTrainedTokenizerFast._convert_token_to_id = _token_to_id
    augmenter = word.ContextualWordEmbsAug(str(fetch_base(DISTILBERT)), "bert", action)
    augmenter.model.model.forward = partial(_logits_at_the_mask, augmenter.model)
    return augmenter


def _logits_at_the_mask(wrapper: Any, input_ids: Any, attention_mask: Any) -> tuple[Any]:
    """nlpaug does not mask its padding, and reads only the masked position's logits."""
    model = wrapper.model
    states = model.distilbert(input_ids, attention_mask=input_ids != wrapper.pad_id)[0]
    masked = states[range(len(states)), (input_ids == wrapper.mask_id).int().argmax(1)]
    hidden = model.vocab_layer_norm(model.activation(model.vocab_transform(masked)))
    return (model.vocab_projector(hidden)[:, None].expand(-1, states.shape[1], -1),)


def _token_to_id(tokenizer: Any, token: str) -> int:
    return tokenizer.backend_tokenizer.token_to_id(token)
