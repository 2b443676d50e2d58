"""The second pass: a reviser reads a sentence with a draft, and mends it or takes it further."""

from collections.abc import Sequence
from dataclasses import dataclass

from otherwords.engine.generator import Request
from otherwords.pipeline.candidates import Candidate, Pool
from otherwords.pipeline.checks import TOO_CLOSE
from otherwords.pipeline.interfaces import Drafter
from otherwords.pipeline.search import Search
from otherwords.text.distance import change
from otherwords.text.revisions import REVISIONS, with_source

# Those that yield most come first.
_ROUNDS = ("reword", "mend", "reorder")
# The reviser's best output is often the draft again, so the runners-up matter.
_BEAMS = 4


@dataclass(frozen=True)
class SecondPass:
    search: Search
    reviser: Drafter
    allowed: Sequence[str]

    def fill(self, pools: Sequence[Pool]) -> None:
        """A revision is checked and judged against the source, as any draft is."""
        for revision in _ROUNDS:
            if revision in self.allowed:
                pools = self.search.short(pools)
                self._revise(pools, revision)
                self.search.assess(pools)

    def _revise(self, pools: Sequence[Pool], revision: str) -> None:
        chosen = [(pool, draft) for pool in pools if (draft := _worth_revising(pool, revision))]
        shown = [(p, d, with_source(d.raw.text, p.sentence.masked.text)) for p, d in chosen]
        asked = [(pool, draft, text) for pool, draft, text in shown if self.reviser.can_read(text)]
        requests = [Request(text, REVISIONS[revision]) for _, _, text in asked]
        answers = self.reviser.draft(requests, _BEAMS)
        for (pool, draft, _), hypotheses in zip(asked, answers, strict=True):
            for hypothesis in hypotheses:
                pool.add(hypothesis, (*draft.moves, revision))


def _worth_revising(pool: Pool, revision: str) -> Candidate | None:
    """The draft that is likeliest to give a new paraphrase."""
    if revision == "mend":
        rejected = [d for d in pool.candidates if d.fault and d.meaning is not None]
        return max(rejected, key=lambda draft: draft.meaning or 0.0, default=None)
    if passed := pool.best(len(pool.candidates)):
        # Reorder first, then reword; and reorder one that still has the source's shape.
        return max(passed, key=lambda draft: ("order" in draft.moves) == (revision == "reword"))
    timid = [draft for draft in pool.candidates if draft.fault == TOO_CLOSE]
    return max(timid, key=lambda draft: change(pool.sentence.text, draft.text), default=None)
