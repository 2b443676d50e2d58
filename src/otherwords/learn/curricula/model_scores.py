"""The two measures of difficulty that come from a trained model."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from otherwords.batching import in_chunks
from otherwords.engine.evaluator import Int8Evaluator
from otherwords.engine.hardware import Hardware
from otherwords.engine.hub import open_model
from otherwords.learn.data import Pair
from otherwords.learn.generators.interface import Generator
from otherwords.learn.tensors import evaluating, torch_device
from otherwords.learn.validation import losses_of
from otherwords.learn.writing import torch_scorer
from otherwords.metrics.yardstick import Floats

_PAIRS_A_STEP = 512


def confidence_scores(generator: Generator, pairs: Sequence[Pair], hardware: Hardware) -> Floats:
    """Minus each target's cross-entropy a token."""
    moves = list(generator.drafting.moves)
    shown = [
        Pair(
            generator.fitted(pair.source),
            generator.fitted(pair.target),
            move=pair.move if pair.move in moves else moves[0],
        )
        for pair in pairs
    ]
    with evaluating(generator.to(torch_device(hardware))):
        totals, lengths = losses_of(generator, shown)
    return -totals / lengths


def judge_scores(
    judge: str | Path,
    pairs: Sequence[Pair],
    hardware: Hardware,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Floats:
    """The probability that each pair is a paraphrase. NaN for one that is too long to judge."""
    folder, manifest = open_model(judge, "judge")
    scorer = (
        Int8Evaluator(folder, manifest, hardware)
        if manifest.base
        else torch_scorer(folder, hardware)
    )
    scores: list[float] = []
    for chunk in in_chunks(((pair.source, pair.target) for pair in pairs), _PAIRS_A_STEP):
        readable = list(filter(scorer.can_read, chunk))
        scored = dict(zip(readable, scorer.score(readable), strict=True))
        scores += [scored.get(pair, math.nan) for pair in chunk]
        progress(len(scores), len(pairs))
    return np.array(scores)
