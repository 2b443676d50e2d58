"""Draft, check and judge in rounds, until each sentence has enough or the rounds run out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

from otherwords.engine.generator import Hypothesis, Request
from otherwords.pipeline.candidates import Pool
from otherwords.pipeline.checks import TOO_CLOSE
from otherwords.pipeline.interfaces import Drafter, Scorer
from otherwords.text.moves import FREE, MOVES, openings
from otherwords.text.splice import splice


@dataclass(frozen=True)
class Round:
    drafts: Mapping[str, int]  # how many by each move
    other_openings: bool = False
    last_resort: bool = False  # only for a sentence that has nothing yet


FIRST_ROUND = Round({"order": 2, "light": 7})
_ROUNDS = (FIRST_ROUND, Round({"words": 3}))
_LAST_RESORTS = (Round({"light": 12}, last_resort=True), Round({"both": 1}, last_resort=True))
# These yield too little for their time, unless many are wanted or `light` cannot be had.
_SPARE_ROUNDS = (
    Round({"order": 1}, other_openings=True),
    Round({"both": 2}),
    Round({"order": 6, "words": 8}),
    Round({"light": 12, "both": 6}, last_resort=True),
)
_FREE_ROUNDS = (Round({FREE: 8}), Round({FREE: 16}, last_resort=True))
_FEW = 3
# For each lot of drafts: judging many poor ones costs time, and lets one through by chance.
_JUDGED_PER_WANTED = 2
_MAX_SPLICED = 12
_MAX_BEAMS = 16


@dataclass(frozen=True)
class Search:
    drafter: Drafter
    scorer: Scorer
    moves: Sequence[str]
    min_meaning: float
    wanted: int

    def fill(self, pools: Sequence[Pool]) -> None:
        """Rounds that yield most come first. A pool's rounds never depend on its neighbours."""
        for round_ in self._rounds():
            if set(round_.drafts) & set(self.moves):
                pools = self.short(pools)
                asked = [pool for pool in pools if not (round_.last_resort and pool.best(1))]
                self.draft(asked, round_)
                self.assess(asked)

    def _rounds(self) -> Sequence[Round]:
        if FREE in self.moves:
            return _FREE_ROUNDS
        needs_more = self.wanted > _FEW or "light" not in self.moves
        return _ROUNDS + (_SPARE_ROUNDS if needs_more else _LAST_RESORTS)

    def short(self, pools: Sequence[Pool]) -> list[Pool]:
        return [pool for pool in pools if self._missing(pool)]

    def assess(self, pools: Sequence[Pool]) -> None:
        """Judge the new drafts and then, where those are too few, their splices."""
        self._judge(pools)
        self._splice(self.short(pools))
        self._judge(pools)

    def _missing(self, pool: Pool) -> int:
        return self.wanted - len(pool.best(self.wanted))

    def draft(self, pools: Sequence[Pool], round_: Round) -> None:
        counts = {
            move: min(count * math.ceil(self.wanted / 4), _MAX_BEAMS)
            for move, count in round_.drafts.items()
            if move in self.moves
        }
        asked = [
            (pool, Request(pool.sentence.masked.text, move, opening, count))
            for pool in pools
            for move, count in counts.items()
            for opening in (openings(pool.sentence.masked.text) if round_.other_openings else [""])
        ]
        drafts = self.drafter.draft(
            [request for _, request in asked], max(counts.values(), default=1)
        )
        for (pool, request), hypotheses in zip(asked, drafts, strict=True):
            for hypothesis in hypotheses[: request.most]:
                pool.add(hypothesis, (request.move,))

    def _splice(self, pools: Sequence[Pool]) -> None:
        """One move after another, at no cost: a sound draft takes on another's new words."""
        for pool in pools:
            timid = [draft for draft in pool.candidates if draft.fault == TOO_CLOSE]
            sound = [draft for draft in pool.candidates if draft.passed] + timid
            for donor, recipient in permutations(sound[:_MAX_SPLICED], 2):
                if len(donor.moves) > 1 or MOVES.get(donor.moves[0]) != "words":
                    continue
                text = splice(pool.sentence.masked.text, donor.raw.text, recipient.raw.text)
                if text != recipient.raw.text:
                    # A part that the judge has passed adds no doubt.
                    doubt = sum(d.raw.confidence for d in (donor, recipient) if not d.passed)
                    pool.add(Hypothesis(text, doubt), (*recipient.moves, *donor.moves))

    def _judge(self, pools: Sequence[Pool]) -> None:
        """In waves, so that no more drafts are judged than a sentence could use."""
        budgets = [_JUDGED_PER_WANTED * self.wanted] * len(pools)
        while True:
            wave = []
            for index, pool in enumerate(pools):
                chosen = pool.worth_judging(min(self._missing(pool), budgets[index]))
                budgets[index] -= len(chosen)
                wave += [(draft, (pool.sentence.text, draft.text)) for draft in chosen]
            if not wave:
                return
            for draft, pair in wave:
                if not self.scorer.can_read(pair):
                    draft.fault = "too long for the judge"
            wave = [(draft, pair) for draft, pair in wave if not draft.fault]
            scores = self.scorer.score([pair for _, pair in wave])
            for (draft, _), score in zip(wave, scores, strict=True):
                draft.meaning = round(score, 4)
                if draft.meaning < self.min_meaning:
                    draft.fault = f"meaning is below {self.min_meaning:g}"
