"""The NLI classifiers that a judge can be built on."""

from typing import Any

import numpy as np

from otherwords.errors import ModelError

GRAPH_FILE = "model.onnx"

_DEBERTA_V3 = {
    "model_type": "deberta-v2",
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "relative_attention": True,
    "share_att_key": True,
}


def is_deberta(config: dict[str, Any]) -> bool:
    is_v3 = all(config.get(key) == value for key, value in _DEBERTA_V3.items())
    return is_v3 and not config.get("conv_kernel_size")


def entailment_index(config: dict[str, Any], name: str) -> int:
    """The class that a judge reuses for "usable". Refuses a model that cannot be a judge."""
    labels = {str(label).lower(): int(i) for i, label in config.get("id2label", {}).items()}
    is_supported = is_deberta(config) or config.get("model_type") == "roberta"
    if not is_supported or config.get("hidden_act") != "gelu" or "entailment" not in labels:
        raise ModelError(
            f"{name} cannot be a judge's base. Use a DeBERTa-v3 or RoBERTa classifier with an "
            "`entailment` label, such as cross-encoder/nli-MiniLM2-L6-H768."
        )
    return labels["entailment"]


def position_inputs(config: dict[str, Any], length: int) -> dict[str, np.ndarray]:
    """The graph's inputs that depend on the length alone."""
    token = np.arange(length, dtype=np.int64)
    if not is_deberta(config):
        return {"positions": token + config["pad_token_id"] + 1}
    # Distances are exact up to `near`, and share logarithmic buckets beyond it.
    distance = token[:, None] - token[None, :]
    buckets = config["position_buckets"]
    near = buckets // 2
    farthest = config["max_relative_positions"]
    farthest = farthest if farthest > 0 else config["max_position_embeddings"]
    growth = np.log(np.maximum(abs(distance), near) / near) / np.log((farthest - 1) / near)
    far = (np.ceil(growth * (near - 1)).astype(np.int64) + near) * np.sign(distance)
    row = np.clip(np.where(abs(distance) <= near, distance, far) + buckets, 0, 2 * buckets - 1)
    positions = np.arange(row.min(), row.max() + 1, dtype=np.int64)
    column = row - row.min()
    # Offsets into a flattened [tokens, positions] table of scores.
    return {
        "positions": positions,
        "by_query": (token[:, None] * len(positions) + column).ravel(),
        "by_key": (token[None, :] * len(positions) + column).ravel(),
    }
