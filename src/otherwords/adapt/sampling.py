"""Drawing and rewarding samples on the int8 engine, which follows the adapter at intervals."""

import random
import tempfile
from collections.abc import Sequence
from pathlib import Path

from otherwords.adapt.mending import Mender
from otherwords.engine.cache import build_at
from otherwords.engine.generator import Int8Generator
from otherwords.engine.hardware import Hardware
from otherwords.engine.manifest import Manifest
from otherwords.learn.generators.interface import Generator, Output
from otherwords.learn.objectives.rewarded import Drawn, Group, Supplier
from otherwords.pipeline.interfaces import Scorer
from otherwords.pipeline.protect import Sentence

# A rebuild takes about as long as one step.
REBUILD_EVERY = 20


class EngineSupplier(Supplier[Sentence]):
    def __init__(
        self,
        generator: Generator,
        at_start: Int8Generator,
        scorer: Scorer,
        hardware: Hardware,
        seed: int,
    ) -> None:
        self._generator, self._at_start, self._engine = generator, at_start, at_start
        self._scorer, self._hardware, self._chance = scorer, hardware, random.Random(seed)

    def draw(self, sources: Sequence[Sentence], step: int) -> list[Group]:
        if step and not step % REBUILD_EVERY:
            self.rebuild()
        drafting = self._generator.drafting
        mender = Mender(self._engine, self._scorer, list(drafting.moves), drafting.min_meaning)
        lessons = mender.lessons(sources, self._chance.getrandbits(31))
        taught = [(own.sentence.masked.text, own.chosen.items()) for own in lessons if own.chosen]
        asked = [(text, move, own.masked) for text, chosen in taught for move, own in chosen]
        at_start = map(sum, self._at_start.log_probabilities(asked))
        return [
            Group(
                text,
                [
                    Drawn(Output(move, own.masked), own.assessed.reward, next(at_start))
                    for move, own in chosen
                ],
            )
            for text, chosen in taught
        ]

    def rebuild(self) -> Int8Generator:
        """The adapter as it is now. It is built outside the cache, which would keep every one."""
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            self._generator.save(folder, set())
            build_at(folder, Manifest.read(folder), folder / "built")
            self._engine = Int8Generator(folder / "built", self._generator.drafting, self._hardware)
        return self._engine
