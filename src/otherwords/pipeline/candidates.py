"""One sentence's drafts as they pass through the checks and the judge."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

from otherwords.engine.generator import Hypothesis
from otherwords.pipeline.checks import find_fault
from otherwords.pipeline.protect import Sentence
from otherwords.text.distance import is_near_copy, new_word_share
from otherwords.text.standins import DamagedError

# What a wholly new vocabulary is worth, against the judge's probability, when choosing.
_NOVELTY_WEIGHT = 0.15


@dataclass(eq=False)
class Candidate:
    raw: Hypothesis  # as the generator wrote it, with stand-ins
    moves: tuple[str, ...]
    text: str
    slot_starts: Sequence[int] = ()
    fault: str | None = None
    meaning: float | None = None

    @property
    def passed(self) -> bool:
        return self.fault is None and self.meaning is not None


@dataclass
class Pool:
    sentence: Sentence
    candidates: list[Candidate] = field(default_factory=list)

    def add(self, raw: Hypothesis, moves: tuple[str, ...]) -> None:
        """Restore and check a draft. One that is here already is not listed twice."""
        if any(raw.text == other.raw.text for other in self.candidates):
            return
        candidate = Candidate(raw, moves, raw.text)
        try:
            candidate.text, candidate.slot_starts = self.sentence.restore(raw.text)
        except DamagedError as damage:
            candidate.fault = str(damage)
        if any(candidate.text == other.text for other in self.candidates):
            return
        if not raw.finished:
            candidate.fault = "did not come to an end"
        elif not candidate.fault:
            candidate.fault = find_fault(self.sentence, candidate.text, candidate.slot_starts)
        self.candidates.append(candidate)

    def worth_judging(self, count: int) -> list[Candidate]:
        """The generator's surest unjudged drafts that could join those that have passed."""
        waiting = [c for c in self.candidates if c.fault is None and c.meaning is None]
        waiting.sort(key=lambda candidate: -candidate.raw.confidence)
        return _distinct(waiting, count, besides=self.best(len(self.candidates)))

    def best(self, count: int, seed: int | None = None) -> list[Candidate]:
        """Up to `count` passed drafts, none a near-copy of another. A seed picks by chance."""
        passed = sorted((c for c in self.candidates if c.passed), key=self._merit, reverse=True)
        if seed is not None:
            random.Random(f"{seed}/{self.sentence.text}").shuffle(passed)
        return sorted(_distinct(passed, count), key=self._merit, reverse=True)

    def _merit(self, candidate: Candidate) -> float:
        novelty = new_word_share(self.sentence.text, candidate.text)
        return (candidate.meaning or 0.0) + _NOVELTY_WEIGHT * novelty


def _distinct(
    ranked: Sequence[Candidate], count: int, besides: Sequence[Candidate] = ()
) -> list[Candidate]:
    chosen: list[Candidate] = []
    for candidate in ranked:
        if len(chosen) >= count:
            break
        if not any(is_near_copy(candidate.text, other.text) for other in (*besides, *chosen)):
            chosen.append(candidate)
    return chosen
