"""The CVAE's loss: cross-entropy + β KL + a bag-of-words loss, which keeps z in use."""

import math
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from otherwords.learn.data import Pair
from otherwords.learn.generators.dialogue.cvae import Cvae
from otherwords.learn.objectives.dialogue import DialogueLikelihood
from otherwords.learn.objectives.interface import Progress, Update
from otherwords.learn.recipe.objectives import CvaeObjective
from otherwords.learn.vocabulary import END


class CvaeLikelihood(DialogueLikelihood):
    generator: Cvae
    settings: CvaeObjective

    def updates(self, batch: Sequence[Pair], progress: Progress) -> Iterator[Update]:
        settings = self.settings
        entropy, divergence, bag, tokens = self._totals(batch, settings.label_smoothing)
        beta = kl_weight(progress.step, settings.kl_midpoint, settings.kl_width)
        figures = {
            "cross_entropy": (entropy / tokens).item(),
            "kl": divergence.item() / len(batch),
            "bag_loss": (bag / tokens).item(),
        }
        total = entropy + beta * divergence + settings.bag_weight * bag
        yield Update(total / tokens, figures, tokens=int(tokens))

    def evaluate(self, batches: Sequence[Sequence[Pair]]) -> dict[str, float]:
        """The loss is the variational bound. The perplexity has z from the prior."""
        entropy, divergence, _, tokens = torch.stack([self._totals(b) for b in batches]).sum(0)
        bound = float((entropy + divergence) / tokens)
        rows = sum(map(len, batches))
        return super().evaluate(batches) | {"loss": bound, "kl": float(divergence) / rows}

    def _totals(self, batch: Sequence[Pair], smoothing: float = 0.0) -> Tensor:
        """The batch's cross-entropy, KL, bag-of-words loss and tokens, each summed."""
        contexts, targets = self.inputs(batch)
        carry, divergence, bag = self.generator.recognize(contexts, targets)
        is_token = targets >= 0
        of_words = bag.gather(1, targets.clamp(min=0))[is_token & (targets != END)]
        entropy = -self.generator.taught(carry, targets, smoothing).sum()
        return torch.stack([entropy, divergence.sum(), -of_words.sum(), is_token.sum()])


def kl_weight(step: int, midpoint: float, width: float) -> float:
    """β"""
    return (1 + math.tanh((step - midpoint) / width)) / 2
