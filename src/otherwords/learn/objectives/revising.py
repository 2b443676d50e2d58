"""Likelihood for a second pass: from a source and one wording of it, to a better or a further."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from otherwords.formats.pairs import Record, Wording
from otherwords.learn.generators.interface import Generator, Output
from otherwords.learn.objectives.likelihood import Likelihood
from otherwords.learn.objectives.rewordings import Rewordings, with_stand_ins
from otherwords.learn.recipe.objectives import LikelihoodObjective
from otherwords.text.distance import change, is_near_copy
from otherwords.text.moves import MOVES, classify_move
from otherwords.text.revisions import REVISIONS, with_source
from otherwords.text.standins import DamagedError

# Further from its draft than this, a target is a fresh start and no mend.
_MAX_MEND = 0.4


class Revising(Likelihood):
    def __init__(
        self, generator: Generator, settings: LikelihoodObjective, records: Sequence[Record]
    ) -> None:
        """A draft's targets are its source's good wordings, from any of the training files."""
        super().__init__(generator, settings, decodes=False)
        if not generator.drafting.revises:  # a paraphraser's moves are not yet revisions
            generator.drafting = replace(generator.drafting, revises=True, moves={})
        self._known = _good_wordings(records)

    def examples(self, records: Sequence[Record], notes: Counter[str]) -> list[Rewordings]:
        own, examples = _good_wordings(records), []
        for record in records:
            good = list(dict.fromkeys(self._known[record.source] + own[record.source]))
            for draft in record.wordings:
                targets = dict(revisions_of(record.source, draft, good))
                if example := self._example(record.source, draft.text, targets):
                    examples.append(example)
                else:
                    notes["drafts left out: {} (no good wording follows from them)"] += 1
        return examples

    def _example(self, source: str, draft: str, targets: dict[str, str]) -> Rewordings | None:
        if not targets:
            return None
        masked = with_stand_ins(source)
        try:
            shown = with_source(masked.mask_alike(draft), masked.text)
            outputs = [Output(REVISIONS[how], masked.mask_alike(t)) for how, t in targets.items()]
        except DamagedError:
            return None
        outputs = [output for output in outputs if self.generator.can_write(output.text)]
        return Rewordings(shown, outputs, [True] * len(outputs)) if outputs else None


def revisions_of(source: str, draft: Wording, good: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each revision that the draft allows, with the nearest of `good` that shows it."""
    nearest = sorted(
        (text for text in good if text != draft.text and not is_near_copy(source, text)),
        key=lambda text: change(draft.text, text),
    )
    if not draft.usable:
        yield from [("mend", text) for text in nearest[:1] if change(draft.text, text) <= _MAX_MEND]
        return
    # A target that lies nearer the source than the draft owes the draft nothing.
    further = [
        text
        for text in nearest
        if not is_near_copy(draft.text, text) and change(draft.text, text) < change(source, text)
    ]
    for revision, kind in (("reword", "words"), ("reorder", "order")):
        fitting = [text for text in further if MOVES[classify_move(draft.text, text)] == kind]
        yield from [(revision, text) for text in fitting[:1]]


def _good_wordings(records: Iterable[Record]) -> defaultdict[str, list[str]]:
    by_source: defaultdict[str, list[str]] = defaultdict(list)
    for record in records:
        by_source[record.source] += [w.text for w in record.wordings if w.usable]
    return by_source
