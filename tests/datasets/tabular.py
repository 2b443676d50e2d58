"""What the tests of line formats share."""

import gc
import tracemalloc
from dataclasses import replace

from otherwords.formats.datasets.interface import Utterance

POINTER_BYTES = 8
# Even the smaller file fills the buffers, and the sample that tells a file's layout.
_FEW, _MANY = 600, 2400


def prefixed(utterance, words="so "):
    shift = len(words)
    moved = [replace(s, start=s.start + shift, end=s.end + shift) for s in utterance.slots]
    return Utterance(words + utterance.text, tuple(moved))


def grow(dataset, name=None, new_only=False, words="so "):
    """Writes one addition for each original, and returns the output's path."""
    target = dataset.path.with_name(name or "out-" + dataset.path.name)
    sources = (example for example in dataset.examples() if not example.is_addition)
    dataset.write(target, ((e, [prefixed(e.utterance, words)]) for e in sources), new_only)
    return target


def pairs(dataset):
    return [(example.utterance.text, example.intent) for example in dataset.examples()]


def bytes_kept_a_row(dataset_of):
    """How far each further row raises the peak. `dataset_of(count)` has that many rows."""

    def peak(count):
        dataset = dataset_of(count)
        growth = ((e, [prefixed(e.utterance)]) for e in dataset.examples())
        tracemalloc.start()
        try:
            dataset.write(dataset.path.with_name(f"{count}.out"), growth, False)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    # A collection would empty Python's stores of spare objects, whose refilling looks like growth.
    gc.disable()
    try:
        grow(dataset_of(_MANY))
        return (peak(_MANY) - peak(_FEW)) / (_MANY - _FEW)
    finally:
        gc.enable()
