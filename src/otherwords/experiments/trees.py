"""Scoring a tree classifier on labelled sentences or pairs."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from otherwords.engine.hardware import Hardware
from otherwords.errors import InputError
from otherwords.experiments.evaluation import Evaluation
from otherwords.formats.labelled import read_labelled
from otherwords.learn.evaluators.trees import TreeClassifier
from otherwords.learn.tensors import torch_device
from otherwords.learn.tree_analyses import extrapolation, grammaticality
from otherwords.learn.tree_inputs import Example, TooLongError
from otherwords.learn.tree_predictions import Prediction, measures_of, predict
from otherwords.metrics.bootstrap import Measure, mean_percent
from otherwords.metrics.judging import measure_verdicts
from otherwords.metrics.trees import accuracy_by, accuracy_by_length
from otherwords.text.trees import left_branching

MAX_LONG = 10_000
_PROBED = 2000

# A count of rows -> the indexes of those to score, and notes.
Choose = Callable[[int], tuple[Sequence[int], list[str]]]


def evaluate_trees(
    folder: Path,
    data: str | Path,
    hardware: Hardware,
    choose: Choose,
    encoding: str | None,
    long: int | None,
) -> Evaluation:
    """`long` also scores that many generated expressions in each of eight bins of length."""
    model = TreeClassifier.open(folder).to(torch_device(hardware))
    is_listops = model.settings.tokens == "listops"
    if long is not None and not (is_listops and type(long) is int and 1 <= long <= MAX_LONG):
        raise InputError(f"--long is for a ListOps model, and goes from 1 to {MAX_LONG:,}.")
    usable, left_out = _usable(model, data, encoding)
    chosen, notes = choose(len(usable))
    notes = [*left_out, *notes]
    sources, examples = [usable[n][0] for n in chosen], [usable[n][1] for n in chosen]

    found = predict(model, [example.sentences for example in examples])
    right = _is_right(examples, found)

    diagnostics = accuracy_by_length((example.length for example in examples), right)
    if is_listops:
        diagnostics |= _of_listops(model, examples, right)
        diagnostics |= extrapolation(model, long) if long else {}
    measures, trivial = _measures(examples, found), _measures(examples, _trivial(examples, found))
    scored = Evaluation.from_measures(measures, trivial, "trivial", sources, notes)
    return replace(scored, diagnostics=diagnostics)


def _usable(
    model: TreeClassifier, data: str | Path, encoding: str | None
) -> tuple[list[tuple[str, Example]], list[str]]:
    """Each row that can be scored, with its first text; and notes on the others."""
    rows, usable, too_long, notes = read_labelled(data, encoding), [], [], []
    for row in rows:
        try:
            if example := model.inputs.example(row):
                usable.append((row.texts[0], example))
        except TooLongError as error:
            too_long.append(error)
    if not usable:
        only_neutral = f"{data} has only neutral rows, which this model has no class for."
        raise too_long[0] if too_long else InputError(only_neutral)
    if neutral := len(rows) - len(usable) - len(too_long):
        notes.append(f"Neutral rows left out: {neutral:,} of {len(rows):,}.")
    if too_long:
        notes.append(f"Long rows left out: {len(too_long):,} of {len(rows):,}. {too_long[0]}")
    return usable, notes


def _is_right(examples: Sequence[Example], found: Sequence[Prediction]) -> list[bool]:
    return [own.label == example.label for own, example in zip(found, examples, strict=True)]


def _measures(examples: Sequence[Example], found: Sequence[Prediction]) -> dict[str, Measure]:
    measures = {"accuracy": mean_percent(_is_right(examples, found), "likeliest class|greedy tree")}
    if len(found[0].log_p) == 2:
        labels = [bool(example.label) for example in examples]
        measures = measure_verdicts([own.log_p[1] for own in found], labels)[0] | measures
    return measures | measures_of(examples, [own.merges for own in found])


def _trivial(examples: Sequence[Example], found: Sequence[Prediction]) -> list[Prediction]:
    """The commonest label, and left-branching trees."""
    ((commonest, _),) = Counter(example.label for example in examples).most_common(1)
    even = [0.0] * len(found[0].log_p)
    return [
        Prediction(commonest, even, [left_branching(len(own.ids)) for own in example.sentences])
        for example in examples
    ]


def _of_listops(
    model: TreeClassifier, examples: Sequence[Example], right: Sequence[bool]
) -> dict[str, float]:
    sentences = [example.sentences[0] for example in examples]
    firsts = (model.inputs.vocabulary.tokens[sentence.ids[0]] for sentence in sentences)
    outermost = (token[1:] or "digit" for token in firsts)
    by_operator = dict(sorted(accuracy_by(outermost, right).items()))
    return by_operator | grammaticality(model, sentences[:: len(sentences) // _PROBED + 1])
