"""One `augment` run: read, grow in batches, then write."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

from otherwords.augment.grower import Grower
from otherwords.augment.intents import IntentIndex
from otherwords.augment.journal import Journal, open_journal
from otherwords.augment.paths import Paths
from otherwords.augment.quotas import Quotas
from otherwords.augment.report import write_report
from otherwords.augment.settings import Settings
from otherwords.augment.summary import ENOUGH, IntentCount, Summary
from otherwords.augment.swapping import SlotValues
from otherwords.batching import in_chunks
from otherwords.errors import InputError
from otherwords.files import appearing_whole
from otherwords.formats.datasets.interface import Dataset, Growth
from otherwords.pipeline.options import BATCH_TEXTS
from otherwords.pipeline.pipeline import Pipeline

# Called with the sources done, and the sources in all.
Progress = Callable[[int, int], None]


def run_augment(
    pipeline: Pipeline,
    dataset: Dataset,
    paths: Paths,
    settings: Settings,
    resume: bool,
    progress: Progress,
) -> Summary:
    with grown(pipeline, dataset, paths, settings, resume, progress) as (summary, journal):
        if paths.report:
            _report(paths.report, dataset, summary, journal)
        with appearing_whole(paths.output) as target:
            dataset.write(target, _growth(dataset, journal), paths.new_only)
    return summary


@contextmanager
def grown(
    pipeline: Pipeline,
    dataset: Dataset,
    paths: Paths,
    settings: Settings,
    resume: bool,
    progress: Progress,
) -> Iterator[tuple[Summary, Journal]]:
    """Finds every source's additions. The journal that holds them lasts until the block ends."""
    digest = paths.digest_of_input()
    counts: Counter[str | None] = Counter()
    originals: Counter[str | None] = Counter()
    for example in dataset.examples():
        counts[example.intent] += 1
        originals[example.intent] += not example.is_addition
    if not counts and not dataset.has_warned():
        raise InputError(f"{dataset.path} has no examples. Give a file that holds some.")
    chosen = settings.chosen(counts, str(dataset.path))
    sources = Counter({intent: originals[intent] for intent in chosen})
    values = _slot_values(dataset) if settings.swap_slots else None
    quotas = Quotas(settings.options.n, settings.balance, counts, sources)

    reading = dataset.reading
    asked = (digest, settings, reading.text_column, reading.label_column, reading.encoding)
    fingerprint = hashlib.sha256(repr((*asked, pipeline.identity)).encode()).hexdigest()
    with open_journal(paths.journal, fingerprint, resume) as journal:
        done = 0
        for _, outcome in journal.outcomes():
            quotas.record(outcome.intent, len(outcome.added))
            done += 1
        if not done:
            journal.note_input(chain(dataset.examples(), dataset.held_out()))
        index = IntentIndex(dataset.examples(), len(counts))
        grower = Grower(pipeline, settings.options, dataset, journal, quotas, index, values)
        numbered = enumerate(dataset.examples())
        waiting = ((n, e) for n, e in numbered if e.intent in chosen and not e.is_addition)
        progress(done, sources.total())
        for batch in in_chunks(islice(waiting, done, None), BATCH_TEXTS):
            numbers, examples = zip(*batch, strict=True)
            for number, outcome in zip(numbers, grower.grow(examples), strict=True):
                journal.record(number, outcome)
            journal.save()
            done += len(batch)
            progress(done, sources.total())

        if paths.digest_of_input() != digest:
            raise InputError(
                f"{dataset.path} changed during the run, so nothing was written. "
                f"Delete {paths.journal} and run again."
            )
        yield _summarise(journal, counts), journal


def _slot_values(dataset: Dataset) -> SlotValues:
    values = SlotValues(dataset)
    if not values.has_choices():
        raise InputError(
            f"{dataset.path} has no slot with two values to swap. "
            "Annotate more values, or run without swapping slots."
        )
    return values


def _growth(dataset: Dataset, journal: Journal) -> Iterator[Growth]:
    examples = enumerate(dataset.examples())
    for number, outcome in journal.outcomes():
        if outcome.added:
            yield next(example for place, example in examples if place == number), outcome.added


def _summarise(journal: Journal, counts: Counter[str | None]) -> Summary:
    added: Counter[str | None] = Counter()
    sources = with_none = 0
    for _, outcome in journal.outcomes():
        added[outcome.intent] += len(outcome.added)
        sources += outcome.shortfall != ENOUGH
        with_none += outcome.shortfall not in (None, ENOUGH)
    intents = [
        IntentCount(intent, count, count + added[intent]) for intent, count in counts.items()
    ]
    return Summary(counts.total(), sources, added.total(), journal.rejected(), with_none, intents)


def _report(path: Path, dataset: Dataset, summary: Summary, journal: Journal) -> None:
    outcomes = (o for _, o in journal.outcomes(by_intent=True) if o.shortfall != ENOUGH)
    with appearing_whole(path) as target:
        write_report(target, dataset.path.resolve().name, summary, outcomes)
