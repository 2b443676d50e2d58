"""Pieces of REINFORCE that do not depend on what the policy does."""

import torch
from torch import Tensor


def ranks(values: Tensor, counted: Tensor | None = None) -> Tensor:
    """Along the last axis, from 1 for the highest. Ties share their mean rank."""
    own, other = values[..., :, None], values[..., None, :]
    ahead = (other > own) + (other == own) / 2
    if counted is not None:
        ahead = ahead * counted[..., None, :]
    return ahead.sum(-1) + 0.5


def rank_shares(
    values: Tensor, delta: float, counted: Tensor | None = None, centred: bool = False
) -> Tensor:
    """sigmoid(δ (0.5 - rank / count)), along the last axis. `centred` takes 0.5 from each rank."""
    count = values.shape[-1] if counted is None else counted.sum(-1, keepdim=True)
    return torch.sigmoid(delta * (0.5 - (ranks(values, counted) - 0.5 * centred) / count))


def rescaled(
    values: Tensor, delta: float, counted: Tensor | None = None, centred: bool = False
) -> Tensor:
    """Rewards as advantages from -0.5 to 0.5, by their ranks alone."""
    return rank_shares(values, delta, counted, centred) - 0.5


def reinforce(log_probabilities: Tensor, advantages: Tensor) -> Tensor:
    """-Σ_t A_t log p(a_t), averaged over the rows of [rows, steps]. Padding has log p = 0."""
    return -(advantages.detach() * log_probabilities).sum(1).mean()
