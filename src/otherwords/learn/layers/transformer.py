"""Transformer layers, normalised before each sublayer. A decoder keeps its past keys and values."""

import torch
from torch import Tensor, nn

from otherwords.learn.layers.attention import Memory

_LONGEST_WAVE = 10_000


def positions(first: int, count: int, width: int, device: torch.device) -> Tensor:
    """[count, width]: the sines and cosines of these places."""
    places = torch.arange(first, first + count, device=device)
    angles = places[:, None] * _LONGEST_WAVE ** -(torch.arange(0, width, 2, device=device) / width)
    return torch.cat([angles.sin(), angles.cos()], 1)[:, :width]


class HeadedAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.out = nn.Linear(width, width), nn.Linear(width, width)
        self.both = nn.Linear(width, 2 * width)

    def memorize(self, states: Tensor, is_padding: Tensor) -> Memory:
        keys, values = self.both(states).chunk(2, 2)
        return Memory(values, keys, is_padding)

    def forward(self, states: Tensor, memory: Memory, is_causal: bool = False) -> Tensor:
        """[rows, steps, width]. If causal, the steps are the memory's last."""
        is_visible = ~memory.is_padding[:, None, None]  # [rows, 1, 1, tokens]
        if is_causal:
            steps, tokens = states.shape[1], is_visible.shape[3]
            is_visible = is_visible.expand(-1, -1, steps, -1).tril(tokens - steps)
        queries, keys, values = (
            part.unflatten(2, (self.heads, -1)).transpose(1, 2)
            for part in (self.query(states), memory.keys, memory.states)
        )
        mixed = nn.functional.scaled_dot_product_attention(queries, keys, values, is_visible)
        result: Tensor = self.out(mixed.transpose(1, 2).flatten(2))
        return result


class TransformerLayer(nn.Module):
    def __init__(self, width: int, heads: int, inner: int, dropout: float, decodes: bool) -> None:
        super().__init__()
        self.own_norm, self.own = nn.LayerNorm(width), HeadedAttention(width, heads)
        if decodes:
            self.source_norm, self.source = nn.LayerNorm(width), HeadedAttention(width, heads)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, inner), nn.ReLU(), nn.Linear(inner, width)
        )
        self.dropout = nn.Dropout(dropout)

    def encode(self, states: Tensor, is_padding: Tensor) -> Tensor:
        normed = self.own_norm(states)
        attended = self.own(normed, self.own.memorize(normed, is_padding))
        return self._fed_forward(states + self.dropout(attended))

    def decode(self, states: Tensor, source: Memory, past: Memory) -> tuple[Tensor, Memory]:
        """The new steps' states, and the past with those steps added."""
        normed = self.own_norm(states)
        new = self.own.memorize(normed, past.is_padding.new_zeros(states.shape[:2]))
        past = Memory(*(torch.cat(parts, 1) for parts in zip(past, new, strict=True)))
        states = states + self.dropout(self.own(normed, past, is_causal=True))
        states = states + self.dropout(self.source(self.source_norm(states), source))
        return self._fed_forward(states), past

    def _fed_forward(self, states: Tensor) -> Tensor:
        result: Tensor = states + self.dropout(self.feed_forward(states))
        return result
