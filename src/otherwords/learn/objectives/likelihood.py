"""Maximum likelihood on good paraphrases and, if asked, unlikelihood on bad ones."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from otherwords.learn.data import Record, Wording
from otherwords.learn.generators.interface import Generator, Output
from otherwords.learn.objectives.interface import Objective
from otherwords.learn.recipe import LikelihoodObjective
from otherwords.text.distance import is_near_copy
from otherwords.text.entities import find_entities
from otherwords.text.moves import classify_move
from otherwords.text.standins import DamagedError, Masked, mask

# Attention over a source's outputs grows with the square of their total length.
_MAX_OUTPUTS = 6


@dataclass(frozen=True)
class Rewordings:
    """A source and its outputs, all with stand-ins."""

    source: str
    outputs: Sequence[Output]
    usable: Sequence[bool]


class Likelihood(Objective[Rewordings]):
    def __init__(self, generator: Generator, settings: LikelihoodObjective) -> None:
        super().__init__()
        self.generator = generator
        self.settings = settings
        self.moves: set[str] = set()

    def examples(self, records: Sequence[Record], left_out: Counter[str]) -> list[Rewordings]:
        by_source: dict[str, list[Wording]] = defaultdict(list)
        for record in records:
            by_source[record.source] += record.wordings
        examples = []
        for source, wordings in by_source.items():
            masked = mask(source, find_entities(source))
            usable: dict[Output, bool] = {}
            for wording in wordings:
                output = self._output(source, masked, wording)
                if isinstance(output, Output):
                    usable[output] = wording.usable
                else:
                    left_out[output] += 1
            outputs = list(usable)
            for start in range(0, len(outputs), _MAX_OUTPUTS):
                group = outputs[start : start + _MAX_OUTPUTS]
                examples.append(Rewordings(masked.text, group, [usable[o] for o in group]))
        return examples

    def check(self, examples: Sequence[Rewordings]) -> None:
        self.moves = {
            output.move
            for example in examples
            for output, usable in zip(example.outputs, example.usable, strict=True)
            if usable
        }

    def size(self, example: Rewordings) -> int:
        return sum(len(output.text) + 8 for output in example.outputs)

    def forward(self, batch: Sequence[Rewordings]) -> torch.Tensor:
        total, tokens = self._loss(batch)
        return total / tokens

    def evaluate(self, batches: Sequence[Sequence[Rewordings]]) -> dict[str, float]:
        totals, tokens = zip(*map(self._loss, batches), strict=True)
        return {"loss": float(sum(totals) / sum(tokens))}

    def save(self, folder: Path) -> None:
        self.generator.save(folder, self.moves)

    def _loss(self, batch: Sequence[Rewordings]) -> tuple[torch.Tensor, torch.Tensor]:
        log_p, of_new_words, of_departure, length = self.generator.log_probabilities(
            [example.source for example in batch], [example.outputs for example in batch]
        )
        usable = torch.tensor([u for example in batch for u in example.usable], device=log_p.device)
        # Copying a word is likelier than any one synonym, so plain likelihood decodes to a copy.
        attracted = -log_p - (self.settings.new_word_weight - 1) * of_new_words
        attracted = attracted - (self.settings.departure_weight - 1) * of_departure
        # A bad output costs -length * log(1 - p), where p is its tokens' geometric mean.
        repelled = -length * torch.log(-torch.expm1(log_p / length - 1e-2))
        return torch.where(
            usable, attracted, self.settings.unlikelihood * repelled
        ).sum(), length.sum()

    def _output(self, source: str, masked: Masked, wording: Wording) -> Output | str:
        """The output to train on, or the reason why the wording is none."""
        if not wording.usable and not self.settings.unlikelihood:
            return "marked as no paraphrase"
        if is_near_copy(source, wording.text):
            return "near-copy of the source"
        try:
            text = masked.mask_alike(wording.text)
        except DamagedError:
            return "changes a name, number or other protected text"
        if not self.generator.can_write(text):
            return "has characters that the model cannot write"
        return Output(wording.move or classify_move(source, wording.text), text)
