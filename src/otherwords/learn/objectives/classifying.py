"""Cross-entropy for a tree classifier: all that one without a policy needs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from otherwords.learn.curricula.lengths import LengthCaps
from otherwords.learn.evaluators.trees import TreeClassifier
from otherwords.learn.layers.trees.encoder import TreeEncoder
from otherwords.learn.layers.trees.graph import Rows
from otherwords.learn.layers.trees.parsers import Gumbel
from otherwords.learn.objectives.interface import Progress, RecipeObjective, Update
from otherwords.learn.recipe.trees import TreeObjective
from otherwords.learn.tree_inputs import Example, in_columns
from otherwords.learn.tree_predictions import figures_of, predict


class Classifying(RecipeObjective[Example]):
    def __init__(
        self, model: TreeClassifier, settings: TreeObjective, batch_size: int, seed: int
    ) -> None:
        super().__init__()
        self.model, self.settings = model, settings
        self.curriculum = LengthCaps(settings.curriculum, batch_size, seed)

    def examples(self, records: Sequence[Any], notes: Counter[str]) -> list[Example]:
        """`records` are `Labelled` rows."""
        examples = [example for example in map(self.model.inputs.example, records) if example]
        notes["left out: {} neutral rows"] += len(records) - len(examples)
        return examples

    def check(self, examples: Sequence[Example]) -> None:
        self.curriculum.choose_among(examples)

    def size(self, example: Example) -> int:
        return example.length

    def chosen(self, offered: Sequence[Example], step: int) -> Sequence[Example]:
        return self.curriculum.batch(offered, step)

    def updates(self, batch: Sequence[Example], progress: Progress) -> Iterator[Update]:
        model = self.model
        texts, labels = self.tensors(batch)
        if isinstance(model.parser, Gumbel) and isinstance(model.composer, TreeEncoder):
            logits = model.head(model.parser.relaxed_roots(texts, model.composer))
        else:
            logits, _ = model([example.sentences for example in batch])
        yield Update(cross_entropy(logits, labels), self.scored_by(logits, labels))

    def evaluate(self, batches: Sequence[Sequence[Example]]) -> dict[str, float]:
        examples = [example for batch in batches for example in batch]
        found = predict(self.model, [example.sentences for example in examples])
        rows = list(zip(found, examples, strict=True))
        return {
            "loss": -fmean(own.log_p[example.label] for own, example in rows),
            "accuracy": fmean(own.label == example.label for own, example in rows),
            **figures_of(examples, [own.merges for own in found]),
        }

    def save(self, folder: Path) -> None:
        self.model.save(folder)

    def tensors(self, batch: Sequence[Example]) -> tuple[Rows, Tensor]:
        sentences = in_columns([example.sentences for example in batch])
        labels = torch.tensor([own.label for own in batch], device=self.curriculum.stage.device)
        return Rows.of([sentence.ids for sentence in sentences]), labels

    def scored_by(self, logits: Tensor, labels: Tensor) -> dict[str, float]:
        """A batch's figures, which the curriculum is told of."""
        accuracy = float((logits.argmax(1) == labels).float().mean())
        return {"accuracy": accuracy, **self.curriculum.add(accuracy)}
