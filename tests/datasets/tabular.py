"""What the tests of tables and plain lines share."""

import tracemalloc
from dataclasses import replace

from otherwords.formats.datasets.interface import Utterance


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


def peak_memory(dataset):
    tracemalloc.start()
    try:
        grow(dataset)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
