"""Policies that choose trees."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from otherwords.learn.layers.trees import naive
from otherwords.learn.layers.trees.choices import Scored
from otherwords.learn.layers.trees.compiling import Ints
from otherwords.learn.layers.trees.encoder import Replay, TreeEncoder
from otherwords.learn.layers.trees.graph import Rows


class Drawn(NamedTuple):
    merges: Ints  # the samples and then, if they were asked for, the greedy parses
    replay: Callable[[Ints], Replay]  # of these rows' samples


class Parser(nn.Module, ABC):
    """`composer` is lent to each call, so that a parser owns no weights of the composer's."""

    @abstractmethod
    def parse(self, texts: Rows, composer: TreeEncoder, draws: Tensor) -> Drawn:
        """`draws` is [parses, 2 * tokens]: uniform numbers, or -1 for a greedy parse."""

    def greedy(self, texts: Rows, composer: TreeEncoder) -> Ints:
        return self.parse(texts, composer, _draws(texts, 0, 1)).merges

    def sample(self, texts: Rows, composer: TreeEncoder, with_greedy: bool) -> Drawn:
        return self.parse(texts, composer, _draws(texts, 1, with_greedy))


class EasyFirst(Parser):
    """Scores every adjacent pair's parent, and merges one. Without an encoder, it is tied."""

    def __init__(self, width: int, encoder: TreeEncoder | None) -> None:
        super().__init__()
        self.encoder, self.query = encoder, nn.Parameter(0.01 * torch.randn(width))

    def parse(self, texts: Rows, composer: TreeEncoder, draws: Tensor) -> Drawn:
        encoder = self.encoder or composer
        merges = encoder.parse(texts, self.query, draws[:, : texts.items.shape[1]].contiguous())
        return Drawn(
            merges, lambda rows: encoder.replay(texts.take(rows), self.query, merges[rows])
        )


class Gumbel(EasyFirst):
    """Tied, and trained by the composer's own loss, through a biased gradient."""

    def __init__(self, width: int) -> None:
        super().__init__(width, None)
        self.log_temperature = nn.Parameter(torch.zeros(()))

    def relaxed_roots(self, texts: Rows, composer: TreeEncoder) -> Tensor:
        choose = naive.straight_through(self.log_temperature.exp())
        return naive.merge_all(composer.cell, self.query, *composer.padded(texts), choose)


class ShiftReduce(Parser):
    """RL-SPINN's policy: a tracking LSTM reads the composer's stack and buffer."""

    def __init__(self, width: int, tracker_width: int) -> None:
        super().__init__()
        self.tracker = nn.LSTM(3 * width, tracker_width, batch_first=True)
        self.decide = nn.Linear(tracker_width, 1)  # the log-odds of REDUCE

    @torch.no_grad()
    def parse(self, texts: Rows, composer: TreeEncoder, draws: Tensor) -> Drawn:
        leaves, lengths = composer.padded(texts, len(draws) // len(texts.lengths))
        buffer = functional.pad(torch.stack(leaves, 2), (0, 0, 0, 0, 0, 1))  # [rows, n + 1, 2, d]
        rows, draws = torch.arange(len(lengths), device=lengths.device), draws.to(buffer)
        buffer[rows, lengths] = 0
        stack = torch.zeros_like(functional.pad(buffer, (0, 0, 0, 0, 0, 1)))  # on two blanks
        top, read = torch.ones_like(lengths), torch.zeros_like(lengths)
        merges = lengths.new_zeros(len(lengths), texts.items.shape[1])
        state, steps = None, []
        for step in range(2 * int(lengths.max()) - 1):
            left, right, head = stack[rows, top - 1], stack[rows, top], buffer[rows, read]
            seen = torch.cat([left[:, 0], right[:, 0], head[:, 0]], 1)
            tracked, state = self.tracker(seen[:, None], state)
            chance = self.decide(tracked).flatten().sigmoid()
            wants_to = torch.where(draws[:, step] < 0, 0.5, draws[:, step]) < chance
            can_reduce, can_shift = top > 2, read < lengths
            reduces = can_reduce & (wants_to | ~can_shift)
            shifts = can_shift & ~reduces
            steps.append((seen, reduces, can_reduce & can_shift))

            parent = naive.parent_of(composer.cell, _halves(left[reduces]), _halves(right[reduces]))
            merges[rows[reduces], (step - read)[reduces]] = top[reduces] - 3
            top, read = top + shifts.long() - reduces.long(), read + shifts
            stack[rows[reduces], top[reduces]] = torch.stack(parent, 1)
            stack[rows[shifts], top[shifts]] = head[shifts]
        record = [torch.stack(part, 1) for part in zip(*steps, strict=True)]
        return Drawn(
            merges.cpu().numpy(), lambda own: lambda: self._scored(*(part[own] for part in record))
        )

    def _scored(self, seen: Tensor, reduces: Tensor, is_free: Tensor) -> Scored:
        odds = self.decide(self.tracker(seen)[0]).squeeze(2)
        log_p = functional.logsigmoid(torch.where(reduces, odds, -odds))
        nats = ((functional.softplus(odds) - odds * odds.sigmoid()) * is_free).sum(1)
        entropy = nats / (np.log(2) * is_free.sum(1).clamp(min=1))
        return Scored((log_p * is_free).sum(1), entropy, nats)


def _halves(nodes: Tensor) -> tuple[Tensor, Tensor]:
    return nodes[:, 0], nodes[:, 1]


def _draws(texts: Rows, samples: int, greedy: int) -> Tensor:
    count, width = len(texts.lengths), 2 * texts.items.shape[1]
    uniform = torch.rand(samples * count, width, dtype=torch.float64)
    return torch.cat([uniform, uniform.new_full((greedy * count, width), -1.0)])
