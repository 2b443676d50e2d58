"""Small tensor helpers that the models share."""

from collections.abc import Sequence

import torch
from torch.nn.utils.rnn import pad_sequence


def padded(rows: Sequence[Sequence[int]], fill: int, device: torch.device) -> torch.Tensor:
    """[rows, longest row], filled on the right."""
    tensors = [torch.tensor(row, dtype=torch.long) for row in rows]
    return pad_sequence(tensors, batch_first=True, padding_value=fill).to(device)


def padding_mask(rows: Sequence[Sequence[int]], device: torch.device) -> torch.Tensor:
    """[rows, longest row]: 1 on tokens, 0 on padding."""
    return padded([[1] * len(row) for row in rows], 0, device)
