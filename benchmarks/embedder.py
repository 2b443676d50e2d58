"""Sentence vectors from a stock model: the mean of its token vectors, at unit length."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

MODEL = ("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")


def embed(texts: Sequence[str]) -> np.ndarray:
    import torch  # here, so that a run with every vector cached does not wait for it

    tokenizer, model = _load()
    batch = tokenizer(list(texts), padding=True, return_tensors="pt")
    with torch.no_grad():
        states = model(**batch).last_hidden_state  # texts, tokens, width
    mask = batch.attention_mask.unsqueeze(-1)
    return torch.nn.functional.normalize((states * mask).sum(1) / mask.sum(1)).numpy()


@cache
def _load() -> tuple[Any, Any]:
    from transformers import AutoModel, AutoTokenizer

    name, revision = MODEL
    model = AutoModel.from_pretrained(name, revision=revision, use_safetensors=True)
    return AutoTokenizer.from_pretrained(name, revision=revision), model
