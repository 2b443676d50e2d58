"""Select: from each sentence's passed drafts to paraphrases of the whole text."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, product

from otherwords.pipeline.candidates import Candidate, Pool
from otherwords.pipeline.options import Options
from otherwords.pipeline.results import (
    KEPT,
    LIKE_A_KEPT_ONE,
    NOT_CHOSEN,
    NOT_JUDGED,
    Draft,
    Paraphrase,
    Result,
    Shortfall,
)
from otherwords.text.distance import change, is_near_copy
from otherwords.text.spans import Span, Text

_MAX_COMBINATIONS = 100
_OBSTACLES: tuple[Shortfall, ...] = ("too_long", "not_english", "nothing_to_reword")

# One draft for each sentence that changes.
Combination = Sequence[tuple[Pool, Candidate]]


def select(source: Text, pools: Sequence[Pool], options: Options) -> Result:
    paraphrases: list[Paraphrase] = []
    used: set[Candidate] = set()
    for combination in _combinations(pools, options):
        paraphrase = _assemble(source, combination)
        earlier = [source.text, *(other.text for other in paraphrases)]
        if not any(is_near_copy(paraphrase.text, text) for text in earlier):
            paraphrases.append(paraphrase)
            used.update(draft for _, draft in combination)
        if len(paraphrases) == options.n:
            break
    shortfall = _shortfall(source, pools) if len(paraphrases) < options.n else None
    drafts = _explained(pools, used) if options.explain else None
    return Result(source.text, paraphrases, shortfall, drafts)


def _combinations(pools: Sequence[Pool], options: Options) -> Iterator[Combination]:
    """Every sentence's best together, then every second best, and so on; then mixtures."""
    choices = [[(pool, d) for d in pool.best(options.n, options.seed)] for pool in pools]
    choices = [drafts for drafts in choices if drafts]
    if not choices:
        return iter(())
    ranks = range(max(map(len, choices)))
    by_rank = ([drafts[rank % len(drafts)] for drafts in choices] for rank in ranks)
    return islice(chain(by_rank, product(*choices)), _MAX_COMBINATIONS)


def _assemble(source: Text, combination: Combination) -> Paraphrase:
    text, cursor = "", 0
    copied: list[tuple[int, int, int]] = []  # (start, end) in the source, and the new start
    for pool, draft in combination:
        sentence = pool.sentence
        copied.append((cursor, sentence.start, len(text)))
        text += source.text[cursor : sentence.start]
        for slot, start in zip(sentence.masked.slots, draft.slot_starts, strict=True):
            place = (sentence.start + slot.entity.start, sentence.start + slot.entity.end)
            copied.append((*place, len(text) + start))
        text += draft.text
        cursor = sentence.start + len(sentence.text)
    copied.append((cursor, len(source.text), len(text)))
    text += source.text[cursor:]

    def moved(span: Span) -> Span:
        shifts = (new - start for start, end, new in copied if start <= span.start < end)
        return span.shifted(next(shifts))

    meaning = min(draft.meaning or 0.0 for _, draft in combination)
    distance = round(change(source.text, text), 4)
    return Paraphrase(text, meaning, distance, tuple(map(moved, source.spans)))


def _shortfall(source: Text, pools: Sequence[Pool]) -> Shortfall:
    if not source.text.strip():
        return "empty"
    obstacles = {pool.sentence.obstacle for pool in pools}
    if None in obstacles:
        return "too_few_passed"
    return next((reason for reason in _OBSTACLES if reason in obstacles), "nothing_to_reword")


def _explained(pools: Sequence[Pool], used: set[Candidate]) -> list[Draft]:
    drafts = []
    for pool in pools:
        kept = [draft for draft in pool.candidates if draft in used]
        for draft in pool.candidates:
            if draft in used:
                reason = KEPT
            elif any(is_near_copy(draft.text, other.text) for other in kept):
                reason = draft.fault or LIKE_A_KEPT_ONE
            else:
                reason = draft.fault or (NOT_CHOSEN if draft.passed else NOT_JUDGED)
            move = "+".join(draft.moves)
            verdict = draft in used, reason, draft.meaning
            drafts.append(Draft(pool.sentence.text, draft.text, move, *verdict, draft.raw.earlier))
    return drafts
