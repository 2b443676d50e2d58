"""Attention: additive, and bilinear over a projected memory."""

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


class ProjectedAttention(nn.Module):
    """Bilinear attention, whose context only ever meets a linear layer.

    Both are linear in the memory, so each of its vectors is projected once, by W_a and by W_c.
    Attention over distributions then runs at the query's width, not the vocabulary's.
    """

    def __init__(self, memory: int, query: int, scale: float) -> None:
        super().__init__()
        self.both = nn.Parameter(scale * torch.randn(memory, 2 * query))

    def memorize(self, vectors: Tensor, is_padding: Tensor) -> Memory:
        keys, values = (vectors @ self.both).chunk(2, 2)
        return Memory(values, keys, is_padding)

    def memorize_sparse(self, weights: Tensor, places: Tensor, is_padding: Tensor) -> Memory:
        keys, values = sparse_product(weights, places, self.both).chunk(2, 2)
        return Memory(values, keys, is_padding)

    def forward(self, queries: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """W_c c as [rows, steps, width], and the weights [rows, steps, tokens]."""
        scores = torch.bmm(queries, memory.keys.transpose(1, 2))
        weights = scores.masked_fill(memory.is_padding[:, None], -torch.inf).softmax(2)
        return torch.bmm(weights, memory.states), weights


def sparse_product(weights: Tensor, places: Tensor, table: Tensor) -> Tensor:
    """`vectors @ table`, where vectors hold only `weights`, at `places` [rows, tokens, few]."""
    product: Tensor = nn.functional.embedding_bag(
        places.flatten(0, 1), table, mode="sum", per_sample_weights=weights.flatten(0, 1)
    )
    return product.view(*places.shape[:2], -1)
