"""The log-probability and the entropy of merge sequences, from their candidates' scores."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from otherwords.learn.layers.trees.compiling import Floats, Ints, Scratch, compiled

# Gradients below this move nothing, and their products would be slow subnormal numbers.
_NEGLIGIBLE = 1e-20


class Scored(NamedTuple):
    """Each is [rows]."""

    log_p: Tensor
    entropy: Tensor  # Ĥ: the mean over free choices of H / ln(candidates), from 0 to 1
    nats: Tensor  # the sum over choices of H


def scored(scores: Tensor, candidates: Ints, lengths: Ints, merges: Ints) -> Scored:
    """`candidates` lists, row by row and choice by choice, places in `scores`."""
    apply: Callable[..., Tensor] = _Choices.apply
    return Scored(*apply(scores, candidates, lengths, merges).unbind())


class _Choices(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, scores: Tensor, candidates: Ints, lengths: Ints, merges: Ints) -> Tensor:
        ctx.scratch, ctx.count = Scratch((2, len(candidates))), len(scores)
        ctx.given = candidates, lengths, merges, ctx.scratch.arrays[0]
        totals = np.zeros((3, len(lengths)), np.float32)
        _forward(scores.detach().numpy(), candidates, lengths, merges, ctx.given[-1], totals)
        return torch.from_numpy(totals)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_totals: Tensor) -> tuple[Tensor | None, ...]:
        d_scores = np.zeros(ctx.count, np.float32)
        candidates, lengths, merges, kept = ctx.given
        _backward(d_totals.contiguous().numpy(), candidates, lengths, merges, kept, d_scores)
        return torch.from_numpy(d_scores), None, None, None


@compiled
def _forward(
    scores: Floats, candidates: Ints, lengths: Ints, merges: Ints, kept: Floats, totals: Floats
) -> None:
    """`kept` gets each candidate's p, and p (log p + H), which is -dH/ds."""
    first = 0
    for row in range(len(lengths)):
        log_p = entropy = nats = 0.0
        for step in range(lengths[row] - 2):
            end = first + lengths[row] - 1 - step
            best, total, weighted = scores[candidates[first]], 0.0, 0.0
            for place in range(first, end):
                best = max(best, scores[candidates[place]])
            for place in range(first, end):
                kept[1, place] = scores[candidates[place]] - best
                kept[0, place] = math.exp(kept[1, place])
                total += kept[0, place]
                weighted += kept[0, place] * kept[1, place]
            log_p += kept[1, first + merges[row, step]] - math.log(total)
            own = math.log(total) - weighted / total
            nats += own
            entropy += own / (math.log(end - first) * (lengths[row] - 2))
            for place in range(first, end):
                kept[0, place] /= total
                kept[1, place] = kept[0, place] * (kept[1, place] - weighted / total)
            first = end
        totals[0, row], totals[1, row], totals[2, row] = log_p, entropy, nats


@compiled
def _backward(
    d_totals: Floats, candidates: Ints, lengths: Ints, merges: Ints, kept: Floats, d_scores: Floats
) -> None:
    first = 0
    for row in range(len(lengths)):
        d_log_p = d_totals[0, row]
        for step in range(lengths[row] - 2):
            end = first + lengths[row] - 1 - step
            d_nats = d_totals[1, row] / (math.log(end - first) * (lengths[row] - 2))
            d_nats += d_totals[2, row]
            d_scores[candidates[first + merges[row, step]]] += d_log_p
            for place in range(first, end):
                d_scores[candidates[place]] -= d_log_p * kept[0, place] + d_nats * kept[1, place]
            first = end
    for node in range(len(d_scores)):
        if abs(d_scores[node]) < _NEGLIGIBLE:
            d_scores[node] = 0
