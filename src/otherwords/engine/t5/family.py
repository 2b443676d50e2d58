"""The T5 models that a generator can be built on, and what either engine offers."""

from collections.abc import Container, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from otherwords.errors import ModelError

START, END, UNKNOWN = "<pad>", "</s>", "<unk>"
ENCODER_FILE, MEMORY_FILE, DECODER_FILE = "encoder.onnx", "memory.onnx", "decoder.onnx"
SAMPLED_FROM = 10  # the likeliest tokens

Ids = tuple[int, ...]


class Task(NamedTuple):
    source: Ids
    opening: Ids  # what the output must begin with
    limit: int  # of an output's tokens
    outputs: int = 1


class Written(NamedTuple):
    ids: Ids  # with the opening, and with the end token if it came to one
    confidence: float  # the mean log-probability, an opening's tokens counting as certain


class T5Engine(Protocol):
    def search(self, tasks: Sequence[Task], width: int) -> list[list[Written]]:
        """Each task's best outputs. No task asks for more than `width`."""

    def sample(self, tasks: Sequence[Task], count: int, seed: int) -> list[list[Written]]: ...

    def score(self, tasks: Sequence[Task]) -> list[list[float]]:
        """The log-probability of each token of each opening."""


def check_is_t5(config: dict[str, Any], name: str) -> None:
    feed_forward = config.get("feed_forward_proj", "relu")
    if config.get("model_type") != "t5" or feed_forward not in ("relu", "gated-gelu"):
        raise ModelError(
            f"{name} cannot be a generator's base. Use a T5 model, such as google/flan-t5-base."
        )


def is_gated(config: dict[str, Any]) -> bool:
    return config.get("feed_forward_proj") == "gated-gelu"


def decoder_layers(config: dict[str, Any]) -> int:
    return int(config.get("num_decoder_layers") or config["num_layers"])


def output_scale(config: dict[str, Any]) -> np.float32:
    """The original T5 scales its output and Flan-T5 must not; transformers 5 renamed the flag."""
    is_scaled = config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True))
    return np.float32(config["d_model"] ** -0.5 if is_scaled else 1)


def head_name(weights: Container[str]) -> str:
    return "lm_head.weight" if "lm_head.weight" in weights else "shared.weight"


def norm_epsilon(config: dict[str, Any]) -> float:
    return float(config.get("layer_norm_epsilon", 1e-6))


def max_distance(config: dict[str, Any]) -> int:
    return int(config.get("relative_attention_max_distance", 128))


def position_buckets(config: dict[str, Any], ahead: np.ndarray, both_ways: bool) -> np.ndarray:
    """Rows of the position table, for keys that are this far ahead of their queries."""
    buckets = config.get("relative_attention_num_buckets", 32) // (1 + both_ways)
    near, distance = buckets // 2, abs(ahead)
    # Distances are exact up to `near`, and share logarithmic buckets beyond it.
    ratio = np.maximum(distance, near).astype(np.float32) / near
    growth = np.log(ratio) / np.float32(np.log(max_distance(config) / near))
    far = np.minimum(near + (growth * (buckets - near)).astype(np.int64), buckets - 1)
    rows: np.ndarray = np.where(distance < near, distance, far)
    return rows + buckets * (ahead > 0) if both_ways else rows
