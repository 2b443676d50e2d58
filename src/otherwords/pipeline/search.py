"""Draft, check and judge in rounds, until each sentence has enough or the rounds run out."""

from collections.abc import Sequence
from dataclasses import dataclass

from otherwords.pipeline.candidates import Pool
from otherwords.pipeline.interfaces import Drafter, Scorer

# A pool, the text to reword, and the moves that lead from the source to the new draft.
Request = tuple[Pool, str, tuple[str, ...]]

# Beams of one move are near-copies, so variety comes from one move after another.
_NEXT_MOVE = {"light": "order", "words": "order", "order": "light", "both": "light"}
_BEAMS = 4
# Judging many poor drafts costs time, and lets one through by chance.
_JUDGED_PER_WANTED = 2


@dataclass(frozen=True)
class Search:
    drafter: Drafter
    scorer: Scorer
    moves: Sequence[str]
    min_meaning: float
    wanted: int

    def fill(self, pools: Sequence[Pool]) -> None:
        """Each pool's rounds depend on that pool alone, never on its neighbours."""
        for requests, beams in (
            (self._from_source, 1),
            (self._from_passed, 1),
            (self._from_source, max(_BEAMS, self.wanted // 2)),
            (self._from_passed, 1),
        ):
            pools = [pool for pool in pools if self._missing(pool)]
            self._draft([request for pool in pools for request in requests(pool)], beams)
            self._judge(pools)

    def _missing(self, pool: Pool) -> int:
        return self.wanted - len(pool.best(self.wanted))

    def _from_source(self, pool: Pool) -> list[Request]:
        return [(pool, pool.sentence.masked.text, (move,)) for move in self.moves]

    def _from_passed(self, pool: Pool) -> list[Request]:
        requests = []
        for draft in pool.best(self.wanted):
            move = _NEXT_MOVE.get(draft.moves[-1])
            if move in self.moves and len(draft.moves) == 1 and not draft.reworded:
                draft.reworded = True
                requests.append((pool, draft.raw.text, (*draft.moves, move)))
        return requests

    def _draft(self, requests: Sequence[Request], beams: int) -> None:
        drafts = self.drafter.draft([(text, moves[-1]) for _, text, moves in requests], beams)
        for (pool, _, moves), hypotheses in zip(requests, drafts, strict=True):
            for hypothesis in hypotheses:
                pool.add(hypothesis, moves)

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
