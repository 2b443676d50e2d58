"""A composer learns from labels by backpropagation, and a parser from the composer's loss."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from otherwords.learn.evaluators.trees import TreeClassifier
from otherwords.learn.layers.trees.choices import Scored
from otherwords.learn.layers.trees.encoder import Replay, TreeEncoder
from otherwords.learn.layers.trees.parsers import Drawn, Parser
from otherwords.learn.objectives import policy_gradient
from otherwords.learn.objectives.classifying import Classifying
from otherwords.learn.objectives.interface import MODEL, Part, Progress, Update
from otherwords.learn.objectives.policy_gradient import MovingAverage, Normaliser
from otherwords.learn.objectives.tree_watch import WATCH_EVERY, Watch
from otherwords.learn.recipe.trees import TreeObjective
from otherwords.learn.tensors import evaluating
from otherwords.learn.tree_inputs import Example
from otherwords.learn.tree_predictions import tree_figures

PARSER = "parser"

_LEAST_DIVISORS = {"shrink": 1.0, "deviation": 1e-6}
_LEAST_CHANCE = 0.1  # of a replay under thinning, so that a settled row still gets its bonus
_MAX_LOG_RATIO = 20.0  # a long sequence's ratio could otherwise overflow


class Cooperative(Classifying):
    """Advantages have the sign of rewards: above 0, the sample did better than the baseline."""

    def __init__(
        self, model: TreeClassifier, settings: TreeObjective, batch_size: int, seed: int
    ) -> None:
        super().__init__(model, settings, batch_size, seed)
        chance_loss = math.log(len(model.settings.labels))
        self.mean_loss = MovingAverage(chance_loss, settings.moving_average_rate)
        least = _LEAST_DIVISORS.get(settings.normalisation)
        self.normalised = Normaliser(least) if least else nn.Identity()
        self.watch = Watch(settings.collapse)
        parser, composer = self._players()
        self._is_tied = model.settings.structure == "tied"
        parsing = nn.ModuleList([parser, composer] if self._is_tied else [parser])
        self._parts = {
            MODEL: Part(nn.ModuleList([composer, model.head])),
            PARSER: Part(parsing, settings.parser_training),
        }

    def parts(self) -> dict[str, Part]:
        return self._parts

    def stop_reason(self) -> str | None:
        return self.watch.stop_reason()

    def updates(self, batch: Sequence[Example], progress: Progress) -> Iterator[Update]:
        parser, composer = self._players()
        texts, labels = self.tensors(batch)
        count = len(texts.lengths)
        drawn = parser.sample(texts, composer, self.settings.baseline == "self-critical")
        roots = composer.roots(texts, drawn.merges).split(count)  # the samples', then the greedy
        with evaluating(self.model.head):  # without dropout, like trees have like losses
            logits = [self.model.head(own) for own in roots]
        advantages = self.advantages(
            [cross_entropy(own, labels, reduction="none") for own in logits]
        )
        figures = self.scored_by(logits[-1], labels)
        if progress.step % WATCH_EVERY == 0:
            figures |= tree_figures(batch, drawn.merges[-count:])
            with torch.no_grad():
                figures["entropy"] = float(drawn.replay(np.arange(count))().entropy.mean())
            self.watch.add(figures)

        advantages, weights, replay = self._worth_replaying(advantages, drawn)
        figures["replayed"] = len(advantages) / len(batch)
        with torch.no_grad():  # only a tied parser is moved by the composer's step
            old_log_p = self._scored(replay).log_p if self._is_tied and self.settings.ppo else None
        yield Update(cross_entropy(self.model.head(roots[0]), labels), figures)
        yield from self._parser_updates(replay, advantages, weights, old_log_p, len(batch))

    def advantages(self, losses: Sequence[Tensor]) -> Tensor:
        """From the samples' losses and then, for the self-critical baseline, the greedy trees'."""
        baseline: Tensor | float = 0.0
        if self.settings.baseline == "self-critical":
            baseline = losses[1]
        elif self.settings.baseline == "moving-average":
            baseline = float(self.mean_loss)
            self.mean_loss.add(losses[0].mean())
        advantages: Tensor = self.normalised(baseline - losses[0])
        return advantages

    def _worth_replaying(self, advantages: Tensor, drawn: Drawn) -> tuple[Tensor, Tensor, Replay]:
        """Those rows' weighted advantages and their weights. Others would add little or nothing."""
        count, settings = len(advantages), self.settings
        has_bonus = settings.entropy_weight > 0
        if settings.thin_below:
            least = _LEAST_CHANCE * has_bonus
            weights = policy_gradient.thinning(advantages, settings.thin_below, least)
        else:
            weights = ((advantages != 0) | has_bonus).to(advantages)
        # One row always stays, so that the optimiser still takes its steps.
        rows = np.flatnonzero(weights.cpu().numpy()) if weights.any() else np.arange(1)
        texts = np.concatenate([rows + count * side for side in range(self.model.settings.texts)])
        return (weights * advantages)[rows], weights[rows], drawn.replay(texts)

    def _parser_updates(
        self,
        replay: Replay,
        advantages: Tensor,
        weights: Tensor,
        old_log_p: Tensor | None,
        batch_size: int,
    ) -> Iterator[Update]:
        settings = self.settings
        for done in range(settings.passes if settings.ppo else 1):
            log_p, entropy, nats = self._scored(replay)
            uncertainty = entropy if settings.entropy == "normalised" else nats
            bonus = settings.entropy_weight * weights * uncertainty
            if not settings.ppo:
                loss = policy_gradient.reinforce(log_p[None], advantages[None]) - bonus.sum()
                yield Update(loss / batch_size, part=PARSER)
                return
            old_log_p = log_p.detach() if old_log_p is None else old_log_p
            ratios = (log_p - old_log_p).clamp(max=_MAX_LOG_RATIO).exp()
            losses = policy_gradient.clipped_loss(ratios, advantages, settings.clip) - bonus
            figures = self._if_last(done + 1, ratios.detach(), advantages)
            yield Update(losses.sum() / batch_size, figures, PARSER)
            if figures:
                return

    def _if_last(self, passes: int, ratios: Tensor, advantages: Tensor) -> dict[str, float]:
        """The figures of the passes, if this is to be the last of them."""
        settings, weights = self.settings, advantages.abs()
        if passes < settings.passes and not settings.stop_when_clipped:
            return {}
        is_clipped = policy_gradient.is_clipped(ratios, advantages, settings.clip)
        clipped = float(weights[is_clipped].sum()) / (float(weights.sum()) or 1)
        if passes < settings.passes and clipped < (settings.stop_when_clipped or math.inf):
            return {}
        return {"passes": passes, "clipped": clipped, "moved": float((ratios - 1).abs().mean())}

    def _scored(self, replay: Replay) -> Scored:
        """For each example: a pair's log-probabilities are added, and its entropies averaged."""
        if self.model.settings.texts == 1:
            return replay()
        log_p, entropy, nats = (part.view(2, -1).sum(0) for part in replay())
        return Scored(log_p, entropy / 2, nats / 2)

    def _players(self) -> tuple[Parser, TreeEncoder]:
        parser, composer = self.model.parser, self.model.composer
        assert parser is not None and isinstance(composer, TreeEncoder)
        return parser, composer
