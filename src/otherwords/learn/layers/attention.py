"""Additive attention."""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class Memory(NamedTuple):
    states: Tensor  # h: [sources, tokens, width]
    keys: Tensor  # W_h h, made once for all steps
    is_padding: Tensor  # [sources, tokens]

    def of(self, sources: Tensor) -> "Memory":
        return Memory(*(part.index_select(0, sources) for part in self))


class AdditiveAttention(nn.Module):
    def __init__(self, memory: int, query: int) -> None:
        super().__init__()
        self.key = nn.Linear(memory, query, bias=False)
        self.query = nn.Linear(query, query)
        self.score = nn.Linear(query, 1, bias=False)

    def memorize(self, states: Tensor, is_padding: Tensor) -> Memory:
        return Memory(states, self.key(states), is_padding)

    def forward(self, query: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """The context [rows, width] and the weights [rows, tokens]."""
        # e_i = v · tanh(W_h h_i + W_s s + b)
        scores = self.score(torch.tanh(memory.keys + self.query(query)[:, None])).squeeze(2)
        weights = scores.masked_fill(memory.is_padding, -torch.inf).softmax(1)
        return torch.bmm(weights[:, None], memory.states).squeeze(1), weights
