"""The generator's step that RbM-SL, RbM-IRL and RL-ROUGE share. They differ in the reward."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from otherwords.formats.pairs import Record
from otherwords.learn.generators.interface import Generator, Prompt, Tokens
from otherwords.learn.layers.decoding import Sample, sample
from otherwords.learn.objectives.interface import MODEL, Part, Progress, RecipeObjective, Update
from otherwords.learn.objectives.likelihood import Likelihood
from otherwords.learn.objectives.policy_gradient import reinforce, rescaled
from otherwords.learn.objectives.rewordings import Rewordings, rewordings
from otherwords.learn.recipe.objectives import LikelihoodObjective, Reinforcing, RougeObjective
from otherwords.learn.tensors import drop_dropout, evaluating
from otherwords.metrics.bleu import sentence_bleu
from otherwords.metrics.copying import is_copy
from otherwords.metrics.rouge import rouge


class Case(NamedTuple):
    prompt: Prompt
    reference: str | None


class Reinforced(RecipeObjective[Case]):
    def __init__(self, generator: Generator, settings: Reinforcing) -> None:
        super().__init__()
        self.generator, self.settings = generator, settings
        self.moves: set[str] = set()
        drop_dropout(generator)  # the policy that is scored must be the one that was sampled
        self.moving_average = nn.Buffer(torch.zeros(()))

    @abstractmethod
    def rewards(self, outputs: Sequence[tuple[Case, str]]) -> list[float]:
        """From 0 to 1, for each whole output."""

    def examples(self, records: Sequence[Record], notes: Counter[str]) -> list[Case]:
        return [
            Case(Prompt(example.source, output.move), output.text)
            for example in rewordings(self.generator, records, False, notes)
            for output in example.outputs
        ]

    def check(self, examples: Sequence[Case]) -> None:
        self.moves = {case.prompt.move for case in examples} | set(self.generator.drafting.moves)

    def size(self, example: Case) -> int:
        return 0  # rewards are ranked within a batch, so it should not be all of one length

    def parts(self) -> dict[str, Part]:
        return {MODEL: Part(self.generator)}

    def updates(self, batch: Sequence[Case], progress: Progress) -> Iterator[Update]:
        yield self.generator_update(batch, self.settings.sequence_delta, progress)

    def evaluate(self, batches: Sequence[Sequence[Case]]) -> dict[str, float]:
        """Against the references: a model is never chosen by the evaluator that trains it."""
        likelihood = Likelihood(self.generator, LikelihoodObjective(kind="likelihood"))
        return likelihood.evaluate([[Rewordings.of(*case) for case in own] for own in batches])

    def save(self, folder: Path) -> None:
        self.generator.save(folder, self.moves)

    def draw(self, cases: Sequence[Case], rollouts: int) -> list[Sample]:
        with evaluating(self.generator):
            return sample(self.generator.begin([case.prompt for case in cases]), rollouts)

    def generator_update(
        self, batch: Sequence[Case], sequence_delta: float, progress: Progress
    ) -> Update:
        count = self.settings.samples_per_source
        cases = [case for case in batch for _ in range(count)]
        samples = self.draw(cases, self.settings.rollouts)
        values = self.step_values(cases, samples)
        lengths = torch.tensor([len(own.tokens) for own in samples])
        advantages = self.advantages(values, lengths, sequence_delta)

        outputs, is_sample = [], []
        for place, ((source, move), reference) in enumerate(batch):
            own = [drawn.tokens for drawn in samples[place * count : (place + 1) * count]]
            if reference is not None and self.settings.reference_weight:
                own.append(self.generator.encode(source, reference))
            outputs.append([Tokens(move, ids) for ids in own])
            is_sample += [index < count for index in range(len(own))]
        log_p = self.generator.token_log_probabilities([c.prompt.source for c in batch], outputs)
        sampled = log_p.new_tensor(is_sample).bool()
        of_samples = log_p[sampled, : values.shape[1]]
        loss = reinforce(of_samples, advantages.to(log_p.device))
        # The reference is one more sample, with a fixed reward.
        loss = loss - self.settings.reference_weight * log_p[~sampled].sum() / len(batch)

        sources = [case.prompt.source for case in cases]
        texts = map(self.generator.decode, sources, (own.tokens for own in samples))
        figures = {
            "reward": float(_last(values, lengths).mean()),
            "copy_rate": 100 * fmean(map(is_copy, sources, texts)),
            "length": float(lengths.float().mean()),
            "entropy": -of_samples.sum().item() / int(lengths.sum()),
        }
        return Update(loss, figures)

    def step_values(self, cases: Sequence[Case], samples: Sequence[Sample]) -> Tensor:
        """Q as [samples, steps]: a prefix's mean reward over its rollouts; last, the sample's own.

        Without rollouts, every step has the sample's own.
        """
        groups = [[*own.rollouts, [own.tokens]] for own in samples]
        outputs = [
            (case, tuple(tokens))
            for case, own in zip(cases, groups, strict=True)
            for group in own
            for tokens in group
        ]
        distinct = list(dict.fromkeys(outputs))
        texts = [(case, self.generator.decode(case.prompt.source, ids)) for case, ids in distinct]
        rewards = self.rewards(texts)
        if penalty := self.settings.self_bleu_penalty:
            likeness = (sentence_bleu(text, case.prompt.source) / 100 for case, text in texts)
            rewards = [
                reward - penalty * like for reward, like in zip(rewards, likeness, strict=True)
            ]
        flat = map(dict(zip(distinct, rewards, strict=True)).__getitem__, outputs)
        rows = [
            torch.tensor([fmean(islice(flat, len(group))) for group in own]).expand(len(s.tokens))
            for own, s in zip(groups, samples, strict=True)
        ]
        return pad_sequence(rows, batch_first=True)

    def advantages(self, values: Tensor, lengths: Tensor, sequence_delta: float) -> Tensor:
        """[samples, steps]"""
        settings, is_token = self.settings, torch.arange(values.shape[1]) < lengths[:, None]
        if settings.baseline == "moving-average":
            baseline = float(self.moving_average)
            mean = values[is_token].mean().to(self.moving_average)
            self.moving_average.lerp_(mean, settings.moving_average_rate)
            return (values - baseline) * is_token
        rivals = settings.samples_per_source if settings.samples_per_source > 1 else len(values)
        rewards = _last(values, lengths).view(-1, rivals)
        # Among a few rivals, uncentred ranks would push nearly every sample down.
        centred = settings.centred_ranks or settings.samples_per_source > 1
        advantages = rescaled(rewards, sequence_delta, centred=centred).view(-1, 1)
        if settings.rollouts:
            by_step = rescaled(values, settings.step_delta, is_token, centred)
            advantages = advantages + by_step
        return advantages * is_token


class RougeReinforced(Reinforced):
    settings: RougeObjective

    def rewards(self, outputs: Sequence[tuple[Case, str]]) -> list[float]:
        return [rouge(self.settings.reward, text, case.reference or "") for case, text in outputs]


def _last(values: Tensor, lengths: Tensor) -> Tensor:
    return values.gather(1, lengths[:, None] - 1).squeeze(1)
