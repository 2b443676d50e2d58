"""Maximum likelihood on good paraphrases and, if asked, unlikelihood on bad ones."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from otherwords.formats.pairs import Record
from otherwords.learn.generators.interface import Generator
from otherwords.learn.objectives.interface import Progress, RecipeObjective, Update
from otherwords.learn.objectives.rewordings import Rewordings, greedy_figures, rewordings
from otherwords.learn.recipe.objectives import LikelihoodObjective


class Likelihood(RecipeObjective[Rewordings]):
    def __init__(
        self, generator: Generator, settings: LikelihoodObjective, decodes: bool = True
    ) -> None:
        """With `decodes`, the held-out figures include those of the generator's own outputs."""
        super().__init__()
        self.generator, self.settings, self.decodes = generator, settings, decodes
        self.moves: set[str] = set()

    def examples(self, records: Sequence[Record], notes: Counter[str]) -> list[Rewordings]:
        return rewordings(self.generator, records, bool(self.settings.unlikelihood), notes)

    def check(self, examples: Sequence[Rewordings]) -> None:
        self.moves = {
            output.move
            for example in examples
            for output, usable in zip(example.outputs, example.usable, strict=True)
            if usable
        }

    def size(self, example: Rewordings) -> int:
        # A steered generator reads one source for several outputs, so they decide its work.
        source = 0 if self.generator.is_steered else len(example.source)
        return source + sum(len(output.text) + 8 for output in example.outputs)

    def updates(self, batch: Sequence[Rewordings], progress: Progress) -> Iterator[Update]:
        total, tokens = self._loss(batch)
        yield Update(total / tokens, tokens=int(tokens))

    def evaluate(self, batches: Sequence[Sequence[Rewordings]]) -> dict[str, float]:
        totals, tokens = zip(*map(self._loss, batches), strict=True)
        examples = [example for batch in batches for example in batch if self.decodes]
        return {"loss": float(sum(totals) / sum(tokens))} | greedy_figures(self.generator, examples)

    def save(self, folder: Path) -> None:
        self.generator.save(folder, self.moves)

    def _loss(self, batch: Sequence[Rewordings]) -> tuple[torch.Tensor, torch.Tensor]:
        scored = self.generator.log_probabilities(
            [example.source for example in batch], [example.outputs for example in batch]
        )
        log_p, length = scored.log_probability, scored.length
        usable = torch.tensor([u for example in batch for u in example.usable], device=log_p.device)
        weights = self.settings.new_word_weight, self.settings.departure_weight
        attracted = -scored.emphasised(*weights)
        # A bad output costs -length * log(1 - p), where p is its tokens' geometric mean.
        repelled = -length * torch.log(-torch.expm1(log_p / length - 1e-2))
        return torch.where(
            usable, attracted, self.settings.unlikelihood * repelled
        ).sum(), length.sum()
