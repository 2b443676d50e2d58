"""Pieces of REINFORCE that do not depend on what the policy does."""

import torch
from torch import Tensor, nn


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


def clipped_loss(ratios: Tensor, advantages: Tensor, clip: float) -> Tensor:
    """PPO's -min(ρ A, clip(ρ, 1 - ε, 1 + ε) A), for each row."""
    return -torch.minimum(ratios * advantages, ratios.clamp(1 - clip, 1 + clip) * advantages)


def is_clipped(ratios: Tensor, advantages: Tensor, clip: float) -> Tensor:
    """Whether a row has moved as far as PPO lets it, and so has no gradient."""
    return (ratios - 1) * advantages.sign() > clip


def thinning(advantages: Tensor, floor: float, least_chance: float = 0.0) -> Tensor:
    """Each row's weight, which is 1 on average: mostly 0 where the advantage is below `floor`."""
    chances = (advantages.abs() / floor).clamp(least_chance, 1)
    return torch.where(torch.rand_like(chances) < chances, 1 / chances, 0)


class MovingAverage(nn.Module):
    def __init__(self, first: float, rate: float) -> None:
        super().__init__()
        self.value, self.rate = nn.Buffer(torch.tensor(first)), rate

    def __float__(self) -> float:
        return float(self.value)

    def add(self, value: Tensor | float) -> None:
        self.value.add_(self.rate * (value - self.value))


class Normaliser(nn.Module):
    """Divides advantages by their running deviation, or by `least`. No mean is taken away."""

    def __init__(self, least: float) -> None:
        super().__init__()
        self.variance, self.least = MovingAverage(1.0, 0.1), least

    def forward(self, advantages: Tensor) -> Tensor:
        if len(advantages) > 1:
            self.variance.add(advantages.var())
        return advantages / self.variance.value.sqrt().clamp(min=self.least)
