"""Reading a paraphrase probability off an NLI model's classes."""

from typing import Any

import numpy as np

from otherwords.errors import ModelError

ARCHITECTURES = ("deberta-v2", "roberta")


def entailment_index(config: dict[str, Any], name: str) -> int:
    """The class that a judge reuses for "usable". Refuses a model that cannot be a judge."""
    labels = {str(label).lower(): int(i) for i, label in config.get("id2label", {}).items()}
    if config.get("model_type") not in ARCHITECTURES or "entailment" not in labels:
        raise ModelError(
            f"{name} cannot be a judge's base. Use a DeBERTa-v3 or RoBERTa classifier with an "
            "`entailment` label, such as cross-encoder/nli-MiniLM2-L6-H768."
        )
    return labels["entailment"]


def class_probability(logits: np.ndarray, index: int) -> np.ndarray:
    """[pairs], from logits of [pairs, classes]."""
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds[:, index] / odds.sum(axis=1))
