"""Embeddings, leaves and a Tree-LSTM cell: what a parser and a composer each own."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from otherwords.learn.layers.trees import choices, incremental, naive
from otherwords.learn.layers.trees.choices import Scored
from otherwords.learn.layers.trees.compiling import Ints
from otherwords.learn.layers.trees.graph import Graph, Rows
from otherwords.learn.layers.trees.leaves import Leaves
from otherwords.learn.layers.trees.levels import State, Weights, scores_of, states_of

# Scores the same merges again each time that it is called, under the weights as they then are.
Replay = Callable[[], Scored]


class TreeEncoder(nn.Module):
    """Merges are [rows, as wide as the texts]: at each step, the position of the merged pair."""

    def __init__(self, leaves: Leaves, width: int, squashes: bool, compiled: bool) -> None:
        super().__init__()
        self.leaves, self.squashes, self.compiled = leaves, squashes, compiled
        both = nn.init.orthogonal_(torch.empty(5 * width, 2 * width))  # R
        self.left, self.right = (nn.Parameter(half.contiguous()) for half in both.chunk(2, 1))
        self.bias = nn.Parameter(torch.tensor([0.0, 1, 0, 0, 1]).repeat_interleave(width))

    @property
    def cell(self) -> Weights:
        return Weights(self.left, self.right, self.bias, self.squashes)

    @property
    def is_compiled(self) -> bool:
        return self.compiled and self.bias.is_cpu and self.bias.dtype == torch.float32

    def roots(self, texts: Rows, merges: Ints) -> Tensor:
        """[trees, width]. `merges` may hold several trees a text, one batch after another."""
        copies = len(merges) // len(texts.lengths)
        if not self.is_compiled:
            return naive.compose(self.cell, *self.padded(texts, copies), self._tensor(merges))
        layout = self.leaves.lay_out(texts)
        rows = layout.rows.repeated(copies)
        graph = Graph.of(rows, layout.size, merges)
        return states_of(graph, self.cell, self.leaves.distinct(layout), graph.roots(rows))

    @torch.no_grad()
    def parse(self, texts: Rows, query: Tensor, draws: Tensor) -> Ints:
        """One parse for each row of `draws`, which go through the texts as `roots`' merges do."""
        copies = len(draws) // len(texts.lengths)
        if not self.is_compiled:
            merges = naive.parse(self.cell, query, *self.padded(texts, copies), draws.to(query))
            return merges.cpu().numpy()
        layout = self.leaves.lay_out(texts)
        leaves = self.leaves.distinct(layout)
        return incremental.parse(layout.rows.repeated(copies), leaves, self.cell, query, draws)

    def replay(self, texts: Rows, query: Tensor, merges: Ints) -> Replay:
        """The indices are built here, once for all passes."""
        if not self.is_compiled:
            return lambda: naive.replay(self.cell, query, *self.padded(texts), self._tensor(merges))
        layout = self.leaves.lay_out(texts)
        graph = Graph.of(layout.rows, layout.size, merges, with_rivals=True)

        def again() -> Scored:
            scores = scores_of(graph, self.cell, self.leaves.distinct(layout), query)
            return choices.scored(scores, graph.noted, texts.lengths, merges)

        return again

    def padded(self, texts: Rows, copies: int = 1) -> tuple[State, Tensor]:
        """The leaves as [rows, tokens, width], and the lengths."""
        h, c = (part.repeat(copies, 1, 1) for part in self.leaves.padded(texts))
        return (h, c), self._tensor(np.tile(texts.lengths, copies))

    def _tensor(self, numbers: Ints) -> Tensor:
        return torch.from_numpy(numbers).to(self.bias.device)
