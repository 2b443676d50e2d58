"""Running a tree classifier over many inputs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from otherwords.learn.evaluators.trees import TreeClassifier
from otherwords.learn.layers.trees.compiling import Ints
from otherwords.learn.tensors import evaluating
from otherwords.learn.tree_inputs import Example, Sentence
from otherwords.metrics.bootstrap import Measure
from otherwords.metrics.trees import measure_trees
from otherwords.text.trees import Merges

_TOKENS_AT_ONCE = 8192


class Prediction(NamedTuple):
    label: int
    log_p: list[float]  # of each class
    merges: Sequence[Merges]  # of each sentence


def predict(model: TreeClassifier, inputs: Sequence[Sequence[Sentence]]) -> list[Prediction]:
    """In the inputs' order, on greedy trees."""
    found: dict[int, Prediction] = {}
    with evaluating(model):
        for places in like_lengths(inputs):
            batch = [inputs[place] for place in places]
            logits, merges = model(batch)
            labels, log_p = logits.argmax(1).tolist(), logits.log_softmax(1).tolist()
            found.update(
                zip(places, map(Prediction, labels, log_p, _by_input(batch, merges)), strict=True)
            )
    return [found[place] for place in range(len(inputs))]


def like_lengths(inputs: Sequence[Sequence[Sentence]]) -> Iterator[list[int]]:
    """Batches of places in `inputs`."""
    sizes = [len(own) * max(len(sentence.ids) for sentence in own) for own in inputs]
    batch: list[int] = []
    for place in sorted(range(len(inputs)), key=sizes.__getitem__):
        if batch and (len(batch) + 1) * sizes[place] > _TOKENS_AT_ONCE:
            yield batch
            batch = []
        batch.append(place)
    if batch:
        yield batch


def measures_of(
    examples: Sequence[Example], merges: Sequence[Sequence[Merges]]
) -> dict[str, Measure]:
    references = ([sentence.reference for sentence in own.sentences] for own in examples)
    rows = zip(merges, references, strict=True)
    return measure_trees([list(zip(*row, strict=True)) for row in rows])


def figures_of(examples: Sequence[Example], merges: Sequence[Sequence[Merges]]) -> dict[str, float]:
    """For a run's log, where shares go from 0 to 1."""
    measures = measures_of(examples, merges)
    return {name: own.value() / (1 if name == "depth" else 100) for name, own in measures.items()}


def tree_figures(examples: Sequence[Example], merges: Ints) -> dict[str, float]:
    return figures_of(examples, _by_input([own.sentences for own in examples], merges))


def _by_input(batch: Sequence[Sequence[Sentence]], merges: Ints) -> list[list[Merges]]:
    return [
        [merges[side * len(batch) + row, : len(s.ids) - 1].tolist() for side, s in enumerate(own)]
        for row, own in enumerate(batch)
    ]
