"""A tree's leaves: (h, c) = tanh(W x + b), x being an embedding or an LSTM's state there."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from otherwords.learn.layers.recurrent import last_of
from otherwords.learn.layers.trees.compiling import Ints
from otherwords.learn.layers.trees.graph import Graph, Rows
from otherwords.learn.layers.trees.levels import State, Weights, states_of
from otherwords.learn.recipe.trees import LeafKind

_DIRECTIONS = {"affine": 0, "lstm": 1, "bilstm": 2}


class Layout(NamedTuple):
    """A batch's distinct leaves: its tokens or, under an LSTM, its prefixes."""

    tokens: Tensor
    chains: list[tuple[Graph, Ints]]  # for each direction: its steps, and which one a leaf reads
    rows: Rows  # each text as the numbers of its leaves
    size: int  # how many there are


class Leaves(nn.Module):
    def __init__(self, kind: LeafKind, embedding: nn.Embedding, width: int) -> None:
        super().__init__()
        self.embedding, inputs = embedding, embedding.embedding_dim
        self.readers = nn.ModuleList(TokenLstm(inputs, width) for _ in range(_DIRECTIONS[kind]))
        self.project = nn.Linear(len(self.readers) * width or inputs, 2 * width)
        nn.init.orthogonal_(self.project.weight)
        nn.init.zeros_(self.project.bias)

    def padded(self, texts: Rows) -> State:
        """[texts, tokens, width]"""
        device, longest = self.project.weight.device, texts.lengths.max()
        vectors = self.embedding(torch.from_numpy(texts.items[:, :longest]).to(device))
        states = [reader(vectors) for reader in self._readers()[:1]]
        for reader in self._readers()[1:]:
            places = texts.lengths[:, None, None] - 1 - np.arange(longest)[:, None]
            mirror = torch.from_numpy(places.clip(0)).to(device)
            states.append(reader(vectors.take_along_dim(mirror, 1)).take_along_dim(mirror, 1))
        return self._leaves(states or [vectors])

    def lay_out(self, texts: Rows) -> Layout:
        tokens, numbers = np.unique(texts.flat, return_inverse=True)
        rows, count = texts.holding(numbers), len(tokens)
        if not self.readers:
            return Layout(torch.from_numpy(tokens), [], rows, count)
        onwards = _chain(rows, count)
        if len(self.readers) == 1:
            steps = np.arange(count, len(onwards.children))
            rows = rows.holding(onwards.noted - count)
            return Layout(torch.from_numpy(tokens), [(onwards, steps)], rows, len(steps))
        back = _chain(rows.mirrored(), count)
        chains = [(onwards, onwards.noted), (back, rows.holding(back.noted).mirrored().flat)]
        rows = rows.holding(np.arange(len(numbers)))
        return Layout(torch.from_numpy(tokens), chains, rows, len(numbers))

    def distinct(self, layout: Layout) -> State:
        """[the layout's leaves, width]"""
        vectors = self.embedding(layout.tokens)
        states = [
            reader.along(graph, vectors, wanted)
            for reader, (graph, wanted) in zip(self._readers(), layout.chains, strict=True)
        ]
        return self._leaves(states or [vectors])

    def _readers(self) -> list["TokenLstm"]:
        return [reader for reader in self.readers if isinstance(reader, TokenLstm)]

    def _leaves(self, parts: list[Tensor]) -> State:
        joined = parts[0] if len(parts) == 1 else torch.cat(parts, -1)
        h, c = self.project(joined).tanh_().chunk(2, -1)
        return h, c


class TokenLstm(nn.Module):
    """An LSTM with a learned first state."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, width, batch_first=True)
        self.first = nn.Parameter(torch.zeros(2, width))
        from_input, from_state, bias, second_bias = self.lstm.parameters()
        nn.init.xavier_uniform_(from_input)
        nn.init.orthogonal_(from_state)
        nn.init.zeros_(bias)
        nn.init.zeros_(second_bias).requires_grad_(False)

    def forward(self, vectors: Tensor) -> Tensor:
        """[rows, tokens, width]"""
        first = tuple(part.repeat(1, len(vectors), 1) for part in self.first)
        states: Tensor = self.lstm(vectors, first)[0]
        return states

    def along(self, chain: Graph, tokens: Tensor, wanted: Ints) -> Tensor:
        """As a left-branching tree, in which each distinct token and prefix is worked out once."""
        from_input, from_state, bias, _ = self.lstm.parameters()
        h, c = self.first[:, None].expand(-1, len(tokens), -1)
        return states_of(
            chain, Weights(from_state, from_input, bias, False), (h, c), wanted, tokens
        )


class LastState(nn.Module):
    """No tree: an LSTM's state at the last token."""

    def __init__(self, embedding: nn.Embedding, width: int) -> None:
        super().__init__()
        self.embedding, self.reader = embedding, TokenLstm(embedding.embedding_dim, width)

    def forward(self, texts: Rows) -> Tensor:
        device = self.embedding.weight.device
        states = self.reader(self.embedding(torch.from_numpy(texts.items).to(device)))
        return last_of(states, torch.from_numpy(texts.is_item).to(device))


def _chain(rows: Rows, token_count: int) -> Graph:
    """Any leaf on the left is the first state, so one more is put in front of each row."""
    leaves = Rows(np.pad(rows.items, ((0, 0), (1, 0))), rows.lengths + 1)
    return Graph.of(leaves, token_count, np.zeros_like(leaves.items))
