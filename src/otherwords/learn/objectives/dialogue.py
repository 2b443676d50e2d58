"""Teaching a dialogue model its responses, by the mean cross-entropy of their tokens."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from torch import Tensor

from otherwords.formats.pairs import Record
from otherwords.learn.data import Pair, pairs_in
from otherwords.learn.generators.dialogue.responder import Responder
from otherwords.learn.objectives.interface import Progress, RecipeObjective, Update
from otherwords.learn.recipe.objectives import Replying
from otherwords.learn.validation import loss_of, reply_figures
from otherwords.learn.yardsticks import save_yardstick
from otherwords.metrics.replying import THIRTEEN
from otherwords.metrics.yardstick import Yardstick


class DialogueLikelihood(RecipeObjective[Pair]):
    def __init__(self, generator: Responder, settings: Replying, yardstick: Yardstick) -> None:
        super().__init__()
        self.generator, self.settings, self.yardstick = generator, settings, yardstick
        self._has_saved_yardstick = False

    def examples(self, records: Sequence[Record], notes: Counter[str]) -> list[Pair]:
        pairs, fitted = pairs_in(records), self.generator.fitted
        marked = sum(len(record.wordings) for record in records) - len(pairs)
        notes["responses left out: {} (labelled as bad)"] += marked
        distinct: dict[tuple[str, str], Pair] = {}
        for pair in pairs:
            distinct.setdefault((pair.source.lower(), pair.target.lower()), pair)
        notes["exchanges left out: {} (duplicates)"] += len(pairs) - len(distinct)
        examples = []
        for pair in distinct.values():
            target = fitted(" ".join(pair.target.split("\n")))
            examples.append(pair._replace(source=fitted(pair.source), target=target))
            notes["exchanges cut: {} (a turn over model.max_tokens)"] += examples[-1] != pair
        return examples

    def other_inputs(self) -> object:
        return self.yardstick.corpus_name, self.yardstick.vectors_name

    def size(self, example: Pair) -> int:
        return 0  # batches of mixed lengths, as a curriculum's are and batch normalisation needs

    def updates(self, batch: Sequence[Pair], progress: Progress) -> Iterator[Update]:
        contexts, targets = self.inputs(batch)
        carry = self.generator.read(contexts)
        log_p = self.generator.taught(carry, targets, self.settings.label_smoothing)
        tokens = int((targets >= 0).sum())
        yield Update(-log_p.sum() / tokens, tokens=tokens)

    def evaluate(self, batches: Sequence[Sequence[Pair]]) -> dict[str, float]:
        pairs = [pair for batch in batches for pair in batch]
        loss = loss_of(self.generator, pairs)
        figures = reply_figures(self.generator, pairs, self.yardstick)
        return {"loss": loss, "perplexity": math.exp(loss)} | {n: figures[n] for n in THIRTEEN}

    def save(self, folder: Path) -> None:
        self.generator.save(folder, set())
        if not self._has_saved_yardstick:  # it is large, and never changes
            save_yardstick(folder, self.yardstick)
            self._has_saved_yardstick = True

    def inputs(self, batch: Sequence[Pair]) -> tuple[list[str], Tensor]:
        """The contexts, and the responses' ids [rows, tokens]."""
        return [p.source for p in batch], self.generator.target_ids([p.target for p in batch])
