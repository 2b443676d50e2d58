"""Reinforced by matching: an evaluator gives the reward, so a source needs no reference."""

import random
import zlib
from collections.abc import Sequence
from statistics import fmean

import torch

from otherwords.learn.evaluators.interface import Evaluator
from otherwords.learn.generators.interface import Generator, Prompt
from otherwords.learn.objectives.interface import Progress, Update
from otherwords.learn.objectives.reinforcing import Case, Reinforced
from otherwords.learn.objectives.rewordings import as_shown
from otherwords.learn.recipe.objectives import Evaluated
from otherwords.text.corruptions import CORRUPTIONS

_PROBED = 4  # sources a step


class Rbm(Reinforced):
    settings: Evaluated

    def __init__(
        self,
        generator: Generator,
        evaluator: Evaluator,
        settings: Evaluated,
        unpaired: Sequence[str],
    ) -> None:
        super().__init__(generator, settings)
        self.evaluator, self.unpaired = evaluator, unpaired

    def other_inputs(self) -> object:
        frozen = [p.cpu().numpy() for p in self.evaluator.parameters() if not p.requires_grad]
        return self.unpaired, [zlib.crc32(weights.tobytes()) for weights in frozen]

    def rewards(self, outputs: Sequence[tuple[Case, str]]) -> list[float]:
        return self.scores([(case.prompt.source, text) for case, text in outputs])

    def scores(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """An output that is blank, or too long to read, earns nothing."""
        readable = [pair for pair in pairs if pair[1] and self.evaluator.can_read(pair)]
        scored = dict(zip(readable, self.evaluator.score(readable), strict=True))
        return [scored.get(pair, 0.0) for pair in pairs]

    def generator_update(
        self, batch: Sequence[Case], sequence_delta: float, progress: Progress
    ) -> Update:
        chance = random.Random(int(torch.randint(2**62, ())))
        cases = self._with_unpaired(batch, chance, progress)
        update = super().generator_update(cases, sequence_delta, progress)
        return update._replace(figures={**update.figures, **self._probed(batch, chance)})

    def _with_unpaired(
        self, batch: Sequence[Case], chance: random.Random, progress: Progress
    ) -> list[Case]:
        """Sentences take the place of `unpaired_share` of the pairs."""
        share = self.settings.unpaired_share if self.unpaired else 0
        count = progress.count_of(int(len(batch) * progress.processes * share))
        sources = chance.choices(self.unpaired, k=count)
        moves = sorted(self.moves)
        prompts = [Prompt(as_shown(self.generator, text), chance.choice(moves)) for text in sources]
        return [*batch[len(sources) :], *(Case(prompt, None) for prompt in prompts)]

    def _probed(self, batch: Sequence[Case], chance: random.Random) -> dict[str, float]:
        """What the evaluator would pay for references, and for outputs that deserve nothing."""
        cases, other = batch[:_PROBED], batch[-1].prompt.source
        sources = [case.prompt.source for case in cases]
        outputs = {"references": [case.reference or "" for case in cases]} | {
            name: [corrupt(source, other, chance) for source in sources]
            for name, corrupt in CORRUPTIONS.items()
        }
        pairs = [pair for texts in outputs.values() for pair in zip(sources, texts, strict=True)]
        scores = self.scores(pairs)
        return {
            f"score_of_{name}": fmean(scores[place * len(cases) : (place + 1) * len(cases)])
            for place, name in enumerate(outputs)
        }
