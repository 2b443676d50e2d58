"""Stacks of LSTMs, with or without skip connections."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_packed_sequence

State = tuple[Tensor, Tensor]  # hidden and cell, each [rows, layers, width]

# What padding adds to the gates i, f, u and o: the memory is kept as it is, and the state is 0.
_AT_PADDING = (-1e4, 1e4, 0.0, -1e4)
_ROWS_AT_ONCE = 16


class BiEncoder(nn.Module):
    def __init__(
        self, inputs: int, hidden: int, layers: int, dropout: float, residual: bool
    ) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.LSTM(2 * hidden if depth else inputs, hidden, batch_first=True, bidirectional=True)
            for depth in range(layers)
        )
        self.dropout, self.residual = nn.Dropout(dropout), residual

    def forward(self, vectors: Tensor, lengths: Tensor) -> tuple[Tensor, State]:
        """States [rows, tokens, 2 * hidden], and each layer's two final states, joined."""
        packed = pack_padded_sequence(vectors, lengths.cpu(), True, enforce_sorted=False)
        finals = []
        for depth, layer in enumerate(self.layers):
            assert isinstance(layer, nn.LSTM)
            inputs = packed._replace(data=self.dropout(packed.data))
            above, final = _fused(layer, inputs) if vectors.is_cpu else layer(inputs)
            skipped = packed.data if self.residual and depth else 0
            packed = above._replace(data=above.data + skipped)
            finals.append([both.transpose(0, 1).flatten(1) for both in final])
        hidden, cell = (torch.stack(part, 1) for part in zip(*finals, strict=True))
        return pad_packed_sequence(packed, batch_first=True)[0], (hidden, cell)


def _fused(layer: nn.LSTM, inputs: PackedSequence) -> tuple[PackedSequence, State]:
    """`layer(inputs)`. On a CPU, torch has a fused kernel only for padded rows.

    So rows of like lengths are padded, and one more input tells the gates where the padding is.
    """
    vectors, lengths = pad_packed_sequence(PackedSequence(inputs.data, inputs.batch_sizes))
    is_padding = torch.arange(len(vectors))[:, None] >= lengths  # [tokens, rows], longest first
    marked = torch.cat([vectors, is_padding[:, :, None]], 2)
    column = vectors.new_tensor(_AT_PADDING).repeat_interleave(layer.hidden_size)[:, None]
    weights = [
        torch.cat([weight, column], 1) if name.startswith("weight_ih") else weight
        for name, weight in layer.named_parameters()
    ]
    groups, cells = [], []
    for rows, own in zip(marked.split(_ROWS_AT_ONCE, 1), lengths.split(_ROWS_AT_ONCE), strict=True):
        first = (vectors.new_zeros(2, len(own), layer.hidden_size),) * 2
        found, _, cell = torch.lstm(
            rows[: own[0]], first, weights, True, 1, 0.0, torch.is_grad_enabled(), True, False
        )
        groups.append(nn.functional.pad(found, (0, 0, 0, 0, 0, len(vectors) - len(found))))
        cells.append(cell)
    states = torch.cat(groups, 1)
    places = torch.arange(is_padding.numel()).view_as(is_padding)
    onwards = states.flatten(0, 1).index_select(0, places.gather(0, lengths[None] - 1)[0])
    hidden = torch.stack([onwards.chunk(2, 1)[0], states[0].chunk(2, 1)[1]])
    final = hidden[:, inputs.unsorted_indices], torch.cat(cells, 1)[:, inputs.unsorted_indices]
    return inputs._replace(data=states.flatten(0, 1).index_select(0, places[~is_padding])), final


class CellStack(nn.Module):
    """One step at a time, for a decoder whose next input depends on its last state."""

    def __init__(
        self, inputs: int, hidden: int, layers: int, dropout: float, residual: bool
    ) -> None:
        super().__init__()
        self.cells = nn.ModuleList(
            nn.LSTMCell(hidden if depth else inputs, hidden) for depth in range(layers)
        )
        self.dropout, self.residual = nn.Dropout(dropout), residual

    def forward(self, vectors: Tensor, state: State) -> tuple[Tensor, State]:
        states = []
        for depth, cell in enumerate(self.cells):
            states.append(cell(self.dropout(vectors), (state[0][:, depth], state[1][:, depth])))
            vectors = states[-1][0] + vectors if self.residual and depth else states[-1][0]
        hidden, memory = (torch.stack(part, 1) for part in zip(*states, strict=True))
        return vectors, (hidden, memory)


class Reader(nn.Module):
    """An LSTM that reads from left to right."""

    def __init__(self, inputs: int, hidden: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.lstm = nn.LSTM(
            inputs, hidden, layers, batch_first=True, dropout=dropout * (layers > 1)
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, vectors: Tensor, state: State | None = None) -> tuple[Tensor, State]:
        """The top layer's states [rows, tokens, hidden], and the state after the last token."""
        first = state and tuple(part.transpose(0, 1).contiguous() for part in state)
        states, (hidden, cell) = self.lstm(self.dropout(vectors), first)
        return states, (hidden.transpose(0, 1), cell.transpose(0, 1))


def last_of(states: Tensor, is_token: Tensor) -> Tensor:
    """[rows, width]: each row's state at its last token."""
    return states[torch.arange(len(states)), is_token.sum(1) - 1]
