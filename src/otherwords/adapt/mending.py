"""Finding what each move should have written: its own draft if that passes, or else a sample."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from otherwords.adapt.reward import Assessed, assess
from otherwords.engine.generator import Hypothesis, Int8Generator, Request
from otherwords.pipeline.interfaces import Scorer
from otherwords.pipeline.protect import Sentence
from otherwords.text.distance import is_near_copy
from otherwords.text.moves import MOVES
from otherwords.text.splice import splice

SAMPLES = 4
_SPLICED = 2  # of each kind


class Found(NamedTuple):
    move: str
    masked: str  # as the generator wrote it, with stand-ins
    assessed: Assessed


@dataclass
class Lesson:
    sentence: Sentence
    drafts: list[Found] = field(default_factory=list)  # each move's greedy draft
    others: list[Found] = field(default_factory=list)
    chosen: dict[str, Found] = field(default_factory=dict)  # by move; no two are near-copies


@dataclass(frozen=True)
class Mender:
    engine: Int8Generator
    scorer: Scorer
    moves: Sequence[str]
    min_meaning: float

    def lessons(self, sentences: Sequence[Sentence], seed: int) -> list[Lesson]:
        lessons = [Lesson(sentence) for sentence in sentences]
        asked = list(product(lessons, self.moves))
        for lesson, found in self._assessed(asked, self.engine.draft(_requests(asked), beams=1)):
            lesson.drafts.append(found)
        for lesson in lessons:
            for draft in _best_first(lesson.drafts):
                self._choose(lesson, draft.move, [draft])

        # A sample that makes two changes at once seldom passes, so that move gets splices.
        asked = [(own, m) for own, m in asked if m not in own.chosen and not self._is_spliced(m)]
        self._add(asked, self.engine.sample(_requests(asked), SAMPLES, seed))
        asked = [(own, m) for own in lessons for m in self.moves if self._is_spliced(m)]
        asked = [(own, move) for own, move in asked if move not in own.chosen]
        self._add(asked, [self._splices(lesson) for lesson, _ in asked])
        for lesson, move in product(lessons, self.moves):
            self._choose(lesson, move, [own for own in lesson.others if own.move == move])
        for lesson, move in product(lessons, self.moves):
            alike = [own for own in lesson.others if MOVES[move] in ("any", MOVES[own.move])]
            self._choose(lesson, move, alike)
        return lessons

    def _is_spliced(self, move: str) -> bool:
        return MOVES[move] == "any" and {"words", "order"} <= {MOVES[own] for own in self.moves}

    def _passed(self, found: Sequence[Found]) -> list[Found]:
        return _best_first([own for own in found if 0 < own.assessed.meaning >= self.min_meaning])

    def _choose(self, lesson: Lesson, move: str, found: Sequence[Found]) -> None:
        taken = [own.assessed.text for own in lesson.chosen.values()]
        for own in self._passed(found):
            if not any(is_near_copy(own.assessed.text, text) for text in taken):
                lesson.chosen.setdefault(move, own)

    def _splices(self, lesson: Lesson) -> list[Hypothesis]:
        passed, source = self._passed(lesson.drafts + lesson.others), lesson.sentence.masked.text
        donors, recipients = (
            list(dict.fromkeys(own.masked for own in passed if MOVES[own.move] == kind))[:_SPLICED]
            for kind in ("words", "order")
        )
        spliced = (splice(source, *pair) for pair in product(donors, recipients))
        return [Hypothesis(text, 0.0) for text in spliced if text not in recipients]

    def _add(
        self, asked: Sequence[tuple[Lesson, str]], answers: Sequence[Sequence[Hypothesis]]
    ) -> None:
        for lesson, found in self._assessed(asked, answers):
            lesson.others.append(found)

    def _assessed(
        self, asked: Sequence[tuple[Lesson, str]], answers: Sequence[Sequence[Hypothesis]]
    ) -> Iterator[tuple[Lesson, Found]]:
        flat = [(*ask, own) for ask, answer in zip(asked, answers, strict=True) for own in answer]
        assessed = assess([(lesson.sentence, own) for lesson, _, own in flat], self.scorer)
        for (lesson, move, own), worth in zip(flat, assessed, strict=True):
            yield lesson, Found(move, own.text, worth)


def _requests(asked: Sequence[tuple[Lesson, str]]) -> list[Request]:
    return [Request(lesson.sentence.masked.text, move) for lesson, move in asked]


def _best_first(found: Sequence[Found]) -> list[Found]:
    return sorted(found, key=lambda own: -own.assessed.reward)
