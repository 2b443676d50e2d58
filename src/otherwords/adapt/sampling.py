"""Drawing and rewarding samples on the int8 engine, which follows the adapter at intervals."""

import random
import shutil
import tempfile
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path

from otherwords.adapt.mending import Mender
from otherwords.engine.cache import build_at
from otherwords.engine.generator import Int8Generator
from otherwords.engine.hardware import Hardware
from otherwords.engine.manifest import Manifest
from otherwords.engine.runtimes import choose_device
from otherwords.learn.generators.interface import Generator, Output
from otherwords.learn.objectives.rewarded import Drawn, Group, Supplier
from otherwords.learn.objectives.rewordings import Rewordings
from otherwords.pipeline.interfaces import Scorer
from otherwords.pipeline.protect import Sentence

# A rebuild takes about as long as one step.
REBUILD_EVERY = 15
_REHEARSED = 3  # written sets a step


class EngineSupplier(Supplier[Sentence]):
    def __init__(
        self,
        generator: Generator,
        at_start: Int8Generator,
        scorer: Scorer,
        rehearsal: Sequence[Rewordings],
        hardware: Hardware,
        seed: int,
    ) -> None:
        self._generator, self._at_start, self._engine = generator, at_start, at_start
        self._scorer, self._hardware, self._chance = scorer, hardware, random.Random(seed)
        self._rehearsal = rehearsal
        self._remove_files: Callable[[], object] = lambda: None

    def draw(self, sources: Sequence[Sentence], step: int) -> list[Group]:
        if step and not step % REBUILD_EVERY:
            self.rebuild()
        drafting = self._generator.drafting
        mender = Mender(self._engine, self._scorer, list(drafting.moves), drafting.min_meaning)
        lessons = mender.lessons(sources, self._chance.getrandbits(31))
        taught = [
            (
                lesson.sentence.masked.text,
                {Output(m, own.masked): own.assessed.reward for m, own in lesson.chosen.items()},
            )
            for lesson in lessons
            if lesson.chosen
        ]
        rehearsed = self._chance.sample(self._rehearsal, min(_REHEARSED, len(self._rehearsal)))
        taught += [(own.source, dict.fromkeys(own.outputs, 1.0)) for own in rehearsed]
        asked = [(source, *output) for source, rewards in taught for output in rewards]
        at_start = map(sum, self._at_start.log_probabilities(asked))
        return [
            Group(source, [Drawn(*rewarded, next(at_start)) for rewarded in rewards.items()])
            for source, rewards in taught
        ]

    def rebuild(self) -> Int8Generator:
        """The adapter as it is now. It is built outside the cache, which would keep every one."""
        folder = Path(tempfile.mkdtemp())
        # An engine reads its files as it runs, so they stay until the next one has replaced it.
        removal = weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self._generator.save(folder, set())
        build_at(folder, Manifest.read(folder), folder / "built", choose_device(self._hardware))
        self._engine = Int8Generator(folder / "built", self._generator.drafting, self._hardware)
        self._remove_files()
        self._remove_files = removal
        return self._engine
