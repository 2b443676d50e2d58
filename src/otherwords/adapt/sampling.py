"""Drawing and rewarding samples on the int8 engine, which follows the adapter at intervals."""

import random
import tempfile
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from otherwords.adapt.reward import assess
from otherwords.engine.cache import build_at
from otherwords.engine.generator import Int8Generator, Request
from otherwords.engine.hardware import Hardware
from otherwords.engine.manifest import Manifest
from otherwords.learn.generators.interface import Generator, Prompt
from otherwords.learn.objectives.rewarded import Drawn, Group, Supplier
from otherwords.pipeline.interfaces import Scorer
from otherwords.pipeline.protect import Sentence

SAMPLES = 4
# A rebuild takes about as long as three steps.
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
        moves = self._chance.choices(list(self._generator.drafting.moves), k=len(sources))
        requests = [Request(s.masked.text, move) for s, move in zip(sources, moves, strict=True)]
        samples = self._engine.sample(requests, SAMPLES, self._chance.getrandbits(31))
        drafts = [(s, own) for s, drawn in zip(sources, samples, strict=True) for own in drawn]
        asked = [
            (r.text, r.move, h.text) for r, own in zip(requests, samples, strict=True) for h in own
        ]
        distinct = list(dict.fromkeys(asked))
        at_start = dict(zip(distinct, self._at_start.log_probabilities(distinct), strict=True))
        flat = (
            Drawn(triple[2], assessed.reward, sum(at_start[triple]))
            for triple, assessed in zip(asked, assess(drafts, self._scorer), strict=True)
        )
        return [Group(Prompt(r.text, r.move), list(islice(flat, SAMPLES))) for r in requests]

    def rebuild(self) -> Int8Generator:
        """The adapter as it is now. It is built outside the cache, which would keep every one."""
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            self._generator.save(folder, set())
            build_at(folder, Manifest.read(folder), folder / "built")
            self._engine = Int8Generator(folder / "built", self._generator.drafting, self._hardware)
        return self._engine
