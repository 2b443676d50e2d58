"""A pretrained T5 with a LoRA adapter. The decoder's first token names the move."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import T5ForConditionalGeneration

from otherwords.engine.generator import most_tokens
from otherwords.engine.hub import fetch_base, read_config
from otherwords.engine.manifest import Manifest
from otherwords.engine.t5.family import UNKNOWN, check_is_t5
from otherwords.engine.tokens import load_tokenizer
from otherwords.errors import ModelError
from otherwords.learn.generators.interface import (
    Generator,
    Prompt,
    Tokens,
    new_drafting,
)
from otherwords.learn.layers.decoding import Decoding
from otherwords.learn.layers.margins import margins
from otherwords.learn.lora import Origin, load_adapted, precision, save_adapter
from otherwords.learn.recipe.models import GeneratorModel
from otherwords.learn.tensors import padded, padding_mask
from otherwords.text.moves import MOVES

PROMPT = "Paraphrase: {text}"
MOVE_TOKENS = {move: f"<extra_id_{10 * (index + 1)}>" for index, move in enumerate(MOVES)}

_ADAPTED_LAYERS = r".*\.(q|k|v|o|wi|wi_0|wi_1|wo)"
_IGNORED = -100


class PretrainedGenerator(Generator):
    is_steered = True

    def __init__(self, settings: GeneratorModel) -> None:
        super().__init__()
        self.settings = settings
        self.origin = Origin.of(settings, "generator")
        inherited = self.origin.trained[1].drafting if self.origin.trained else None
        self.drafting = inherited or new_drafting(PROMPT, {})
        base_folder = fetch_base(self.origin.base)
        config = read_config(base_folder)
        check_is_t5(config, self.origin.base.name)
        self.tokenizer = load_tokenizer(base_folder)
        self.move_ids = {
            move: index
            for move, token in MOVE_TOKENS.items()
            if (index := self.tokenizer.token_to_id(token)) is not None
        }
        if len(self.move_ids) < len(MOVE_TOKENS):
            raise ModelError(f"{self.origin.base.name} lacks T5's <extra_id_N> tokens.")
        # Dropout is slow on a CPU, and an adapter trained for an epoch or two does not overfit.
        self.network = load_adapted(
            T5ForConditionalGeneration, self.origin, _ADAPTED_LAYERS, dropout_rate=0.0
        )
        if self.network.config.dense_act_fn == "gelu_new":
            for module in self.network.modules():
                if hasattr(module, "wi_0"):
                    module.act = torch.nn.GELU("tanh")  # the same function, in one kernel

    def encode(self, source: str, text: str) -> list[int]:
        return list(self.tokenizer.encode(text).ids)

    def decode(self, source: str, ids: Sequence[int]) -> str:
        return str(self.tokenizer.decode(list(ids))).strip()

    def token_log_probabilities(
        self, sources: Sequence[str], outputs: Sequence[Sequence[Tokens]]
    ) -> Tensor:
        """A source's outputs share one encoder pass and one decoder row.

        T5's positions are relative, so outputs laid end to end and masked from each other score
        exactly as they would alone.
        """
        device, pad = self.network.device, self.network.config.pad_token_id
        prompts = list(map(self.prompt_ids, sources))
        inputs, labels, owners = zip(*map(self._packed, outputs), strict=True)
        owner = padded(owners, -1, device)  # [sources, tokens]
        visible = (owner[:, :, None] == owner[:, None, :]).tril()  # [sources, tokens, tokens]
        bias = torch.zeros_like(visible, dtype=torch.float32).masked_fill(~visible, -1e9)
        with precision(self.settings, device):
            logits = self.network(
                input_ids=padded(prompts, pad, device),
                attention_mask=padding_mask(prompts, device),
                decoder_input_ids=padded(inputs, pad, device),
                decoder_attention_mask=bias[:, None],
                use_cache=False,
            ).logits.float()
        label = padded(labels, _IGNORED, device).flatten()
        losses = functional.cross_entropy(logits.flatten(0, 1), label, reduction="none")
        lengths = [len(tokens.ids) for own in outputs for tokens in own]
        is_token = label != _IGNORED
        log_p = -pad_sequence(list(losses[is_token].split(lengths)), batch_first=True)
        self.tell_watcher(
            log_p,
            label.new_tensor(lengths),
            lambda: margins(logits.flatten(0, 1)[is_token], label[is_token], -losses[is_token]),
        )
        return log_p

    def begin(self, prompts: Sequence[Prompt]) -> Decoding:
        return _Decoding(self, prompts)

    def new_words(self, source: str, ids: Sequence[int]) -> list[bool]:
        known = {token.lower() for token in self.tokenizer.encode(source).tokens}
        tokens = [str(self.tokenizer.id_to_token(index)).lower() for index in ids]
        return [token not in known and token.lstrip("▁").isalpha() for token in tokens]

    def can_write(self, text: str) -> bool:
        return self.tokenizer.token_to_id(UNKNOWN) not in self.tokenizer.encode(text).ids

    def save(self, folder: Path, moves: set[str]) -> None:
        offered = moves | set(self.drafting.moves)
        tokens = {move: token for move, token in MOVE_TOKENS.items() if move in offered}
        drafting = replace(self.drafting, moves=tokens)
        save_adapter(self.network, folder)
        base, rank, alpha = self.origin.base, self.origin.rank, self.origin.alpha
        Manifest("generator", self.settings.kind, base, rank, alpha, drafting).write(folder)

    def prompt_ids(self, source: str) -> list[int]:
        return list(self.tokenizer.encode(PROMPT.replace("{text}", source)).ids)

    def _packed(self, outputs: Sequence[Tokens]) -> tuple[list[int], list[int], list[int]]:
        """Decoder inputs, labels, and the output that owns each position."""
        inputs, labels, owners = [], [], []
        for number, (move, ids) in enumerate(outputs):
            inputs += [self.network.config.decoder_start_token_id, self.move_ids[move], *ids[:-1]]
            labels += [_IGNORED, *ids]
            owners += [number] * (len(ids) + 1)
        return inputs, labels, owners


class _Decoding(Decoding):
    def __init__(self, model: PretrainedGenerator, prompts: Sequence[Prompt]) -> None:
        network = self._network = model.network
        device, config = network.device, network.config
        self.end = model.encode("", "")[-1]
        self.unknown = model.tokenizer.token_to_id(UNKNOWN)
        rows = [model.prompt_ids(prompt.source) for prompt in prompts]
        self.limits = [most_tokens(len(row)) for row in rows]
        self._mask = padding_mask(rows, device)
        self._memory = network.encoder(padded(rows, config.pad_token_id, device), self._mask)[0]
        self._cache: Any = None
        openings = [[config.decoder_start_token_id, model.move_ids[move]] for _, move in prompts]
        self._feed(torch.tensor(openings, device=device))

    def log_probabilities(self) -> Tensor:
        return self._logits.log_softmax(1)

    def advance(self, rows: Tensor, tokens: Tensor) -> None:
        self._memory, self._mask = self._memory[rows], self._mask[rows]
        self._cache.reorder_cache(rows)
        self._feed(tokens[:, None])

    def _feed(self, tokens: Tensor) -> None:
        result = self._network(
            encoder_outputs=(self._memory,),
            attention_mask=self._mask,
            decoder_input_ids=tokens,
            cache=self._cache,
            use_cache=True,
        )
        self._logits: Tensor = result.logits[:, -1]
        self._cache = result.cache
