"""Scoring pairs with an int8 judge on ONNX Runtime."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from otherwords.batching import in_chunks
from otherwords.engine.cache import built_model, damaged_entry
from otherwords.engine.hardware import Hardware
from otherwords.engine.hub import read_config
from otherwords.engine.manifest import Manifest
from otherwords.engine.nli import EMBEDDINGS_FILE, GRAPH_FILE, entailment_index, position_inputs
from otherwords.engine.runtimes import load_onnxruntime
from otherwords.engine.tokens import MAX_PAIR_TOKENS, load_tokenizer

_BATCH_TOKENS = 512
# Each pair is padded to a multiple of this, whatever its neighbours, so they cannot move its score.
_LENGTH_STEP = 4


class Int8Evaluator:
    def __init__(self, folder: Path, manifest: Manifest, hardware: Hardware) -> None:
        built = built_model(folder, manifest)
        self._config = read_config(built)
        self._entailment = entailment_index(self._config, manifest.adapted_base().name)
        self._tokenizer = load_tokenizer(built)
        onnxruntime = load_onnxruntime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = hardware.thread_count
        options.log_severity_level = 4
        # Idle threads must leave the cores to the generator.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            self._embeddings = np.load(built / EMBEDDINGS_FILE, mmap_mode="r", allow_pickle=False)
            self._session = onnxruntime.InferenceSession(
                built / GRAPH_FILE, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # the runtime's errors share no narrower base
            raise damaged_entry(built, error) from None

    def can_read(self, pair: tuple[str, str]) -> bool:
        return len(self._tokenizer.encode(*pair).ids) <= MAX_PAIR_TOKENS

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """One probability a pair."""
        encoded = [self._tokenizer.encode(*pair).ids for pair in pairs]
        lengths = [len(ids) + -len(ids) % _LENGTH_STEP for ids in encoded]
        scores = np.zeros(len(pairs))
        order = sorted(range(len(pairs)), key=lengths.__getitem__)
        for length, alike in groupby(order, key=lengths.__getitem__):
            for batch in in_chunks(alike, max(_BATCH_TOKENS // length, 1)):
                scores[batch] = self._run([encoded[index] for index in batch], length)
        return list(scores.tolist())

    def _run(self, rows: Sequence[list[int]], length: int) -> np.ndarray:
        ids = np.array([row + [0] * (length - len(row)) for row in rows])
        is_padding = np.arange(length) >= np.array([len(row) for row in rows])[:, None]
        inputs = {
            "words": self._embeddings[ids].astype(np.float32),
            "padding": np.where(is_padding, np.float32(-1e9), np.float32(0))[:, None, None, :],
            **position_inputs(self._config, length),
        }
        logits = self._session.run(None, inputs)[0]  # [pairs, classes]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(odds[:, self._entailment] / odds.sum(axis=1))
