"""A generator's examples: sources and outputs, in the form in which it will meet them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from otherwords.batching import in_chunks
from otherwords.formats.pairs import Record, Wording
from otherwords.learn.generators.interface import Generator, Output, Prompt
from otherwords.learn.writing import search_all
from otherwords.metrics.bleu import corpus_bleu
from otherwords.metrics.copying import is_copy
from otherwords.metrics.rouge import rouge
from otherwords.text.distance import is_near_copy
from otherwords.text.entities import find_entities
from otherwords.text.moves import FREE, classify_move
from otherwords.text.standins import DamagedError, Masked, mask

# Attention over a source's outputs grows with the square of their total length.
_MAX_OUTPUTS = 6


@dataclass(frozen=True)
class Rewordings:
    source: str
    outputs: Sequence[Output]
    usable: Sequence[bool]

    @classmethod
    def of(cls, prompt: Prompt, reference: str | None) -> "Rewordings":
        return cls(prompt.source, [Output(prompt.move, reference or "")], [True])


def rewordings(
    generator: Generator, records: Sequence[Record], keeps_bad: bool, notes: Counter[str]
) -> list[Rewordings]:
    """For a steered generator, a source with up to six outputs. For any other, one pair."""
    pairs = [(r.source, w) for r in records for w in r.wordings]
    kept = [(source, wording) for source, wording in pairs if wording.usable or keeps_bad]
    notes["targets left out: {} (marked as no paraphrase)"] += len(pairs) - len(kept)
    return list((_steered if generator.is_steered else _plain)(generator, kept, notes))


def as_shown(generator: Generator, source: str) -> str:
    return with_stand_ins(source).text if generator.is_steered else generator.fitted(source)


def greedy_figures(generator: Generator, examples: Sequence[Rewordings]) -> dict[str, float]:
    """How near the generator's own outputs come to the usable ones, in percent."""
    pairs = [
        (Prompt(example.source, output.move), output.text)
        for example in examples
        for output, usable in zip(example.outputs, example.usable, strict=True)
        if usable
    ]
    if not pairs:
        return {}
    prompts, references = zip(*pairs, strict=True)
    outputs = [found[0].text for found in search_all(generator.search, prompts, beams=1)]
    return {
        "rouge1": 100 * fmean(map(rouge, ["rouge1"] * len(pairs), outputs, references)),
        "bleu2": corpus_bleu(outputs, [[reference] for reference in references], 2),
        "copy_rate": 100 * fmean(map(is_copy, (prompt.source for prompt in prompts), outputs)),
    }


def _plain(
    generator: Generator, pairs: Sequence[tuple[str, Wording]], notes: Counter[str]
) -> Iterator[Rewordings]:
    for source, wording in pairs:
        fitted = generator.fitted(source), generator.fitted(wording.text)
        notes["pairs cut: {} (over model.max_tokens)"] += fitted != (source, wording.text)
        yield Rewordings(fitted[0], [Output(FREE, fitted[1])], [wording.usable])


def _steered(
    generator: Generator, pairs: Sequence[tuple[str, Wording]], notes: Counter[str]
) -> Iterator[Rewordings]:
    by_source: dict[str, list[Wording]] = defaultdict(list)
    for source, wording in pairs:
        by_source[source].append(wording)
    for source, wordings in by_source.items():
        masked = with_stand_ins(source)
        usable: dict[Output, bool] = {}
        for wording in wordings:
            output = _output(generator, source, masked, wording)
            if isinstance(output, Output):
                usable[output] = wording.usable
            else:
                notes[f"targets left out: {{}} ({output})"] += 1
        for group in in_chunks(usable, _MAX_OUTPUTS):
            yield Rewordings(masked.text, group, [usable[output] for output in group])


def with_stand_ins(source: str) -> Masked:
    return mask(source, find_entities(source))


def _output(generator: Generator, source: str, masked: Masked, wording: Wording) -> Output | str:
    """The output to train on, or the reason why the wording is none."""
    if is_near_copy(source, wording.text):
        return "near-copy of the source"
    try:
        text = masked.mask_alike(wording.text)
    except DamagedError:
        return "changes a name, number or other protected text"
    if not generator.can_write(text):
        return "has characters that the model cannot write"
    return Output(wording.move or classify_move(source, wording.text), text)
