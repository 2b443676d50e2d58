"""Scoring pairs with an int8 judge on ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from otherwords.engine.cache import built_model
from otherwords.engine.hardware import Hardware
from otherwords.engine.hub import read_config
from otherwords.engine.manifest import Manifest
from otherwords.engine.nli import GRAPH_FILE, entailment_index, position_inputs
from otherwords.engine.sessions import open_embeddings, open_session, padded_batches
from otherwords.engine.tokens import MAX_PAIR_TOKENS, load_tokenizer


class Int8Evaluator:
    def __init__(self, folder: Path, manifest: Manifest, hardware: Hardware) -> None:
        built = built_model(folder, manifest)
        self._config = read_config(built)
        self._entailment = entailment_index(self._config, manifest.adapted_base().name)
        self._tokenizer = load_tokenizer(built)
        self._embeddings = open_embeddings(built)
        self._session = open_session(built / GRAPH_FILE, hardware)

    def can_read(self, pair: tuple[str, str]) -> bool:
        return len(self._tokenizer.encode(*pair).ids) <= MAX_PAIR_TOKENS

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """One probability a pair."""
        encoded = [self._tokenizer.encode(*pair).ids for pair in pairs]
        scores = np.zeros(len(pairs))
        for batch, inputs in padded_batches(encoded, self._embeddings):
            positions = position_inputs(self._config, inputs["words"].shape[1])
            [logits] = self._session.run(None, inputs | positions)  # [pairs, classes]
            odds = np.exp(logits - logits.max(axis=1, keepdims=True))
            scores[batch] = odds[:, self._entailment] / odds.sum(axis=1)
        return list(scores.tolist())
