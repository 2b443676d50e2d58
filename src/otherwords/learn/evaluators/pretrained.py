"""A pretrained NLI cross-encoder with a LoRA adapter. Entailment comes to mean "usable"."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification

from otherwords.engine.hub import fetch_base, read_config
from otherwords.engine.manifest import Manifest
from otherwords.engine.nli import entailment_index
from otherwords.engine.tokens import MAX_PAIR_TOKENS, load_tokenizer
from otherwords.learn.evaluators.interface import Evaluator
from otherwords.learn.lora import Origin, load_adapted, precision, save_adapter
from otherwords.learn.recipe.models import JudgeModel
from otherwords.learn.tensors import padded, padding_mask

_ADAPTED_LAYERS = r".*\.(query|value|query_proj|value_proj|dense)"


class PretrainedJudge(Evaluator):
    def __init__(self, settings: JudgeModel) -> None:
        super().__init__()
        self.settings = settings
        self.origin = Origin.of(settings, "judge")
        base_folder = fetch_base(self.origin.base)
        self.entailment = entailment_index(read_config(base_folder), self.origin.base.name)
        self.tokenizer = load_tokenizer(base_folder)
        self.network = load_adapted(
            AutoModelForSequenceClassification,
            self.origin,
            _ADAPTED_LAYERS,
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
        )
        for module in self.network.modules():
            if hasattr(module, "pos_ebd_size"):
                module.register_forward_pre_hook(_keep_reachable_positions, with_kwargs=True)

    def logits(self, pairs: Sequence[tuple[str, str]]) -> torch.Tensor:
        ids = [self.tokenizer.encode(*pair).ids for pair in pairs]
        device, pad = self.network.device, self.network.config.pad_token_id
        with precision(self.settings, device):
            output = self.network(padded(ids, pad, device), padding_mask(ids, device))
        classes = output.logits.float()
        others = [index for index in range(classes.shape[1]) if index != self.entailment]
        log_odds: torch.Tensor = classes[:, self.entailment] - classes[:, others].logsumexp(1)
        return log_odds

    def can_read(self, pair: tuple[str, str]) -> bool:
        return len(self.tokenizer.encode(*pair).ids) <= MAX_PAIR_TOKENS

    def save(self, folder: Path) -> None:
        save_adapter(self.network, folder)
        origin = self.origin
        Manifest("judge", self.settings.kind, origin.base, origin.rank, origin.alpha).write(folder)


def _keep_reachable_positions(
    attention: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """DeBERTa projects all 512 relative positions in every layer; a short pair reaches few."""
    table = kwargs["rel_embeddings"]  # [2 * middle, width]; distance 0 is at the middle
    middle = len(table) // 2
    reach = attention.pos_ebd_size = min(args[0].shape[1], middle)
    return args, {**kwargs, "rel_embeddings": table[middle - reach : middle + reach]}
