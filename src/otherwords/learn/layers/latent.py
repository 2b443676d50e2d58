"""Gaussian latent variables."""

import zlib
from itertools import combinations
from typing import NamedTuple

import torch
from torch import Tensor, nn

_MAX_LOG_VARIANCE = 8


class Gaussian(NamedTuple):
    mean: Tensor  # [rows, latent]
    log_variance: Tensor

    def sample(self, noise: Tensor | None = None) -> Tensor:
        noise = torch.randn_like(self.mean) if noise is None else noise
        return self.mean + (self.log_variance / 2).exp() * noise

    def divergence(self) -> Tensor:
        """[rows, latent]: each dimension's KL divergence from N(0, 1)."""
        return (self.mean**2 + self.log_variance.exp() - 1 - self.log_variance) / 2

    def divergence_from(self, prior: "Gaussian") -> Tensor:
        """[rows, latent]: the same, in the prior's own units."""
        mean = (self.mean - prior.mean) * (-prior.log_variance / 2).exp()
        return Gaussian(mean, self.log_variance - prior.log_variance).divergence()


class GaussianHead(nn.Module):
    def __init__(self, inputs: int, latent: int) -> None:
        super().__init__()
        self.both = nn.Linear(inputs, 2 * latent)

    def forward(self, summary: Tensor) -> Gaussian:
        mean, log_variance = self.both(summary).chunk(2, 1)
        return Gaussian(mean, log_variance.clamp(-_MAX_LOG_VARIANCE, _MAX_LOG_VARIANCE))


def noise_of(text: str, count: int, width: int) -> Tensor:
    """[count, width]: standard normal draws that depend on the text alone."""
    chance = torch.Generator().manual_seed(zlib.crc32(text.encode()))
    return torch.randn(count, width, generator=chance)


def likeness(states: Tensor) -> Tensor:
    """[rows]: Σ_{a<b} cos(f_a, f_b), for states [draws, rows, width]."""
    pairs = combinations(states.unbind(0), 2)
    return torch.stack([torch.cosine_similarity(a, b) for a, b in pairs]).sum(0)
