"""The second pass: a reviser reads a sentence with a draft, and mends it or takes it further."""

from collections.abc import Sequence
from dataclasses import dataclass

from otherwords.engine.generator import Request
from otherwords.pipeline.candidates import Candidate, Pool
from otherwords.pipeline.checks import TOO_CLOSE
from otherwords.pipeline.interfaces import Drafter
from otherwords.pipeline.search import Search
from otherwords.text.revisions import REVISIONS, with_source


@dataclass(frozen=True)
class Revision:
    name: str
    drafts: int  # of a sentence, at most
    beams: int = 1


_ROUNDS = (Revision("reword", 2), Revision("mend", 2), Revision("reorder", 1))


@dataclass(frozen=True)
class SecondPass:
    search: Search
    reviser: Drafter
    allowed: Sequence[str]
    rounds: Sequence[Revision] = _ROUNDS

    def fill(self, pools: Sequence[Pool]) -> None:
        """A revision is checked and judged against the source, as any draft is."""
        for round_ in self.rounds:
            if round_.name in self.allowed:
                pools = self.search.short(pools)
                self._revise(pools, round_)
                self.search.assess(pools)

    def _revise(self, pools: Sequence[Pool], round_: Revision) -> None:
        asked = [
            (pool, draft, shown)
            for pool in pools
            for draft in _worth_revising(pool, round_.name)[: round_.drafts]
            if self.reviser.can_read(
                shown := with_source(draft.raw.text, pool.sentence.masked.text)
            )
        ]
        requests = [Request(shown, REVISIONS[round_.name]) for _, _, shown in asked]
        answers = self.reviser.draft(requests, round_.beams)
        for (pool, draft, _), hypotheses in zip(asked, answers, strict=True):
            for hypothesis in hypotheses:
                pool.add(hypothesis, (*draft.moves, round_.name))


def _worth_revising(pool: Pool, revision: str) -> list[Candidate]:
    """The likeliest to give a new paraphrase come first."""
    if revision == "mend":
        rejected = [d for d in pool.candidates if d.fault and d.meaning is not None]
        return sorted(rejected, key=lambda draft: -(draft.meaning or 0.0))
    timid = [draft for draft in pool.candidates if draft.fault == TOO_CLOSE]
    sound = pool.best(len(pool.candidates)) + timid
    # Reorder first, then reword; a draft that has its new shape is not reordered again.
    return sorted(sound, key=lambda draft: ("order" in draft.moves) != (revision == "reword"))
