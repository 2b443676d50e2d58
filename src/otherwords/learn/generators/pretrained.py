"""A pretrained T5 with a LoRA adapter. The decoder's first token names the move."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch.nn import functional
from transformers import T5ForConditionalGeneration

from otherwords.engine.hub import DEFAULT_JUDGE, fetch_base, lasting_name, read_config
from otherwords.engine.manifest import Drafting, Manifest
from otherwords.engine.t5 import check_is_t5
from otherwords.engine.tokens import load_tokenizer
from otherwords.errors import ModelError
from otherwords.learn.generators.interface import Generator, Output, Scored
from otherwords.learn.lora import Origin, load_adapted, save_adapter
from otherwords.learn.recipe import GeneratorModel
from otherwords.learn.tensors import padded, padding_mask
from otherwords.text.moves import MOVES
from otherwords.text.standins import SCHEME

PROMPT = "Paraphrase: {text}"
MOVE_TOKENS = {move: f"<extra_id_{10 * (index + 1)}>" for index, move in enumerate(MOVES)}
DEFAULT_MIN_MEANING = 0.5

_ADAPTED_LAYERS = r".*\.(q|k|v|o|wi|wi_0|wi_1|wo)"
_IGNORED = -100


class PretrainedGenerator(Generator):
    def __init__(self, settings: GeneratorModel) -> None:
        super().__init__()
        self.settings = settings
        self.origin = Origin.of(settings, "generator")
        self.drafting = _drafting(settings, self.origin)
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

    def log_probabilities(
        self, sources: Sequence[str], outputs: Sequence[Sequence[Output]]
    ) -> Scored:
        """A source's outputs share one encoder pass and one decoder row.

        T5's positions are relative, so outputs laid end to end and masked from each other score
        exactly as they would alone.
        """
        device, pad = self.network.device, self.network.config.pad_token_id
        prompts = [self.tokenizer.encode(PROMPT.replace("{text}", text)).ids for text in sources]
        inputs, labels, owners, count = self._packed(outputs)
        owner = padded(owners, -1, device)  # [sources, tokens]
        visible = (owner[:, :, None] == owner[:, None, :]).tril()  # [sources, tokens, tokens]
        bias = torch.zeros_like(visible, dtype=torch.float32).masked_fill(~visible, -1e9)
        logits = self.network(
            input_ids=padded(prompts, pad, device),
            attention_mask=padding_mask(prompts, device),
            decoder_input_ids=padded(inputs, pad, device),
            decoder_attention_mask=bias[:, None],
            use_cache=False,
        ).logits
        label = padded(labels, _IGNORED, device).flatten()
        losses = functional.cross_entropy(logits.flatten(0, 1), label, reduction="none")
        counted = label != _IGNORED
        index = owner.flatten()[counted]
        is_new = padded(list(map(self._new_tokens, sources, labels)), 0, device).flatten()
        departs = padded(list(map(self._departures, sources, labels)), 0, device).flatten()
        total, of_new_words, of_departure = (
            losses.new_zeros(count).index_add(0, index, -part[counted])
            for part in (losses, losses * is_new, losses * departs)
        )
        return Scored(total, of_new_words, of_departure, torch.bincount(index, minlength=count))

    def can_write(self, text: str) -> bool:
        return self.tokenizer.token_to_id("<unk>") not in self.tokenizer.encode(text).ids

    def save(self, folder: Path, moves: set[str]) -> None:
        offered = moves | set(self.drafting.moves)
        tokens = {move: token for move, token in MOVE_TOKENS.items() if move in offered}
        drafting = replace(self.drafting, moves=tokens)
        save_adapter(self.network, folder)
        base, rank, alpha = self.origin.base, self.origin.rank, self.origin.alpha
        Manifest("generator", self.settings.kind, base, rank, alpha, drafting).write(folder)

    def _new_tokens(self, source: str, labels: list[int]) -> list[bool]:
        known = {token.lower() for token in self.tokenizer.encode(source).tokens}
        tokens = [str(self.tokenizer.id_to_token(max(label, 0))).lower() for label in labels]
        return [token not in known and token.lstrip("▁").isalpha() for token in tokens]

    def _departures(self, source: str, labels: list[int]) -> list[bool]:
        """Marks, in each output, the first token that differs from the source's at its place."""
        copy, marks = self.tokenizer.encode(source).ids, []
        expected: Iterator[int] | None = None
        for label in labels:
            if label == _IGNORED:  # an output begins
                expected = iter(copy)
            departs = label != _IGNORED and expected is not None and label != next(expected, None)
            if departs:
                expected = None
            marks.append(departs)
        return marks

    def _packed(
        self, outputs: Sequence[Sequence[Output]]
    ) -> tuple[list[list[int]], list[list[int]], list[list[int]], int]:
        """For each source: decoder inputs, labels, and the output that owns each position."""
        start = self.network.config.decoder_start_token_id
        inputs: list[list[int]] = [[] for _ in outputs]
        labels: list[list[int]] = [[] for _ in outputs]
        owners: list[list[int]] = [[] for _ in outputs]
        count = 0
        for row, group in enumerate(outputs):
            for output in group:
                ids = self.tokenizer.encode(output.text).ids
                inputs[row] += [start, self.move_ids[output.move], *ids[:-1]]
                labels[row] += [_IGNORED, *ids]
                owners[row] += [count] * (len(ids) + 1)
                count += 1
        return inputs, labels, owners, count


def _drafting(settings: GeneratorModel, origin: Origin) -> Drafting:
    """The recipe's judge and pass mark, or else those of the model that it continues."""
    drafting = origin.trained[1].drafting if origin.trained else None
    drafting = drafting or Drafting(PROMPT, {}, SCHEME, DEFAULT_JUDGE, DEFAULT_MIN_MEANING)
    if settings.judge:
        drafting = replace(drafting, judge=lasting_name(settings.judge, "judge"))
    if settings.min_meaning is not None:
        drafting = replace(drafting, min_meaning=settings.min_meaning)
    return drafting
