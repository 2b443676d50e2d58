"""How any generator fares on given pairs. Call these without dropout or gradients."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from otherwords.batching import in_chunks
from otherwords.learn.data import Pair
from otherwords.learn.generators.interface import Generator, Prompt, Tokens
from otherwords.learn.writing import search_all
from otherwords.metrics.replying import measure_replies
from otherwords.metrics.yardstick import Floats, Yardstick
from otherwords.text.tokens import tokenize

_PAIRS_AT_ONCE = 64


def losses_of(generator: Generator, pairs: Sequence[Pair]) -> tuple[Floats, Floats]:
    """Each target's summed cross-entropy and its number of tokens, in the order given."""
    totals, lengths = np.zeros(len(pairs)), np.zeros(len(pairs))
    by_length = sorted(range(len(pairs)), key=lambda index: len(pairs[index].source))
    for places in in_chunks(by_length, _PAIRS_AT_ONCE):
        batch = [pairs[place] for place in places]
        outputs = [[Tokens(p.move, generator.encode(p.source, p.target))] for p in batch]
        log_p = generator.token_log_probabilities([pair.source for pair in batch], outputs)
        totals[places] = (-log_p.sum(1)).tolist()
        lengths[places] = [len(tokens.ids) for (tokens,) in outputs]
    return totals, lengths


def loss_of(generator: Generator, pairs: Sequence[Pair]) -> float:
    """The cross-entropy a token."""
    totals, lengths = losses_of(generator, pairs)
    return float(totals.sum() / lengths.sum())


def greedy_outputs(generator: Generator, pairs: Sequence[Pair]) -> list[str]:
    prompts = [Prompt(pair.source, pair.move) for pair in pairs]
    return [found[0].text for found in search_all(generator.search, prompts, beams=1)]


def reply_figures(
    generator: Generator, pairs: Sequence[Pair], yardstick: Yardstick
) -> dict[str, float]:
    """The 13 metrics of the greedy outputs, with `ent3` and their mean `length` in tokens."""
    outputs = greedy_outputs(generator, pairs)
    sources, targets = [pair.source for pair in pairs], [pair.target for pair in pairs]
    measures = measure_replies(sources, outputs, targets, yardstick)
    return {name: measure.value() for name, measure in measures.items()} | {
        "ent3": float(yardstick.surprisals(outputs, 3).mean()),
        "length": fmean(len(tokenize(output)) for output in outputs),
    }
