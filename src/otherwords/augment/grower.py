"""From a batch of sources to the additions that each may have."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace

from otherwords.augment.frames import framed, is_an_answer
from otherwords.augment.intents import IntentIndex
from otherwords.augment.journal import Journal, wording_of
from otherwords.augment.quotas import Quotas
from otherwords.augment.roles import keeps_roles
from otherwords.augment.summary import ENOUGH, Outcome
from otherwords.augment.swapping import SlotValues
from otherwords.formats.datasets.interface import Dataset, Example, Utterance
from otherwords.pipeline.checks import TOO_CLOSE
from otherwords.pipeline.options import MAX_N, Options
from otherwords.pipeline.pipeline import Pipeline
from otherwords.pipeline.results import NOT_AT_FAULT, Paraphrase, Result
from otherwords.text.spans import Text


@dataclass(frozen=True)
class Grower:
    pipeline: Pipeline
    options: Options
    dataset: Dataset
    journal: Journal
    quotas: Quotas
    intents: IntentIndex
    values: SlotValues | None

    def grow(self, sources: Sequence[Example]) -> Iterator[Outcome]:
        asked = [self.quotas.to_ask(source.intent) for source in sources]
        results = self._paraphrase(sources, asked)
        # Where a paraphrase falls at our own checks and the pipeline may have more, ask again.
        offered: set[str] = set()
        again = [
            min(2 * count, MAX_N) if result and self._is_worth_more(source, result, offered) else 0
            for source, result, count in zip(sources, results, asked, strict=True)
        ]
        for source, first, second in zip(
            sources, results, self._paraphrase(sources, again), strict=True
        ):
            outcome = self._choose(source, self._or_framed(source, second or first))
            self.quotas.record(source.intent, len(outcome.added))
            yield outcome

    def _paraphrase(self, sources: Sequence[Example], counts: Sequence[int]) -> list[Result | None]:
        by_count = defaultdict(list)
        for index, count in enumerate(counts):
            by_count[count].append(index)
        results: dict[int, Result] = {}
        for count, indexes in by_count.items():
            if count:
                texts = [sources[index].utterance.as_text() for index in indexes]
                keywords = asdict(replace(self.options, n=count, explain=True))
                results.update(
                    zip(indexes, self.pipeline.paraphrase_many(texts, **keywords), strict=True)
                )
        return [results.get(index) for index in range(len(sources))]

    def _or_framed(self, source: Example, result: Result | None) -> Result | None:
        may_be_framed = source.intent is not None and self.options.change == "any"
        if not (result and may_be_framed and is_an_answer(source.utterance, result)):
            return result
        scorer, least = self.pipeline.load()[1], self.pipeline.pass_mark(self.options)
        return replace(result, paraphrases=framed(source.utterance, scorer, least))

    def _is_worth_more(self, source: Example, result: Result, offered: set[str]) -> bool:
        """`offered` gathers the batch's wordings, as only the first source to have one keeps it."""
        candidates = list(self._candidates(source, result.paraphrases))
        is_worth_more = result.shortfall is None and any(
            (wording_of(new) in offered or self._fault(source, new))
            and not self.journal.had_from_an_earlier_run(new)
            for new in candidates
        )
        offered.update(map(wording_of, candidates))
        return is_worth_more

    def _choose(self, source: Example, result: Result | None) -> Outcome:
        room = self.quotas.of(source.intent)
        if result is None or not room:
            return Outcome(source.intent, source.utterance, [], ENOUGH)
        added: list[Utterance] = []
        faults: Counter[str] = Counter()
        for new in self._candidates(source, result.paraphrases, to_fill=2 * room):
            if self.journal.had_from_an_earlier_run(new):
                room -= 1
            elif fault := self._fault(source, new):
                faults[fault] += 1
            else:
                self.journal.note_addition(new)
                added.append(new)
            if len(added) >= room:
                break
        self.journal.count_rejected(faults + _rejected_drafts(result))
        shortfall = None
        if not added:
            shortfall = ENOUGH if room < self.quotas.of(source.intent) else None
            shortfall = shortfall or next(iter(faults), result.shortfall)
        return Outcome(source.intent, source.utterance, added, shortfall)

    def _candidates(
        self, source: Example, paraphrases: Sequence[Paraphrase], to_fill: int = 0
    ) -> Iterator[Utterance]:
        """With values to swap, the source's own wording fills what paraphrases leave open."""
        wordings = [with_slots(paraphrase, source.utterance) for paraphrase in paraphrases]
        if self.values is None:
            yield from wordings
            return
        chance = random.Random(f"{self.options.seed}/{source.utterance.text}")
        yield from (self.values.swapped(wording, chance) for wording in wordings)
        for _ in range(to_fill):
            if (new := self.values.swapped(source.utterance, chance)) != source.utterance:
                yield new

    def _fault(self, source: Example, new: Utterance) -> str | None:
        if not keeps_roles(source.utterance, new):
            return "role"
        if self.journal.has(new):
            return "duplicate"
        if self.intents.has_strayed(source, new):
            return "other_intent"
        return None if self.dataset.can_hold(source, new) else "unwritable"


def with_slots(paraphrase: Paraphrase | Text, source: Utterance) -> Utterance:
    moved = zip(source.slots, paraphrase.spans, strict=True)
    return Utterance(
        paraphrase.text, tuple(replace(s, start=to.start, end=to.end) for s, to in moved)
    )


def _rejected_drafts(result: Result) -> Counter[str]:
    return Counter(
        "too_close"
        if draft.reason == TOO_CLOSE
        else "damaged"
        if draft.meaning is None
        else "meaning"
        for draft in result.drafts or ()
        if draft.reason not in NOT_AT_FAULT
    )
