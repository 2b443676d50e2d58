"""DialogWAE: HRED with a z that is Gaussian noise passed through a generator network."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from otherwords.learn.generators.dialogue.hred import Hred
from otherwords.learn.generators.dialogue.responder import Carry
from otherwords.learn.layers.latent import Gaussian, GaussianHead
from otherwords.learn.layers.normalization import BatchNorm
from otherwords.learn.recipe.models import WaeModel
from otherwords.learn.vocabulary import PAD, Vocabulary

_TEMPERATURE = 0.1  # of the Gumbel-softmax that picks a mixture's component


class DialogWae(Hred):
    settings: WaeModel

    def __init__(self, settings: WaeModel, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary, settings.latent)
        self.prior = LatentNetwork(settings.hidden, settings.latent, settings.prior_components)
        self.posterior = LatentNetwork(3 * settings.hidden, settings.latent, 1)

    def read(self, contexts: Sequence[str]) -> Carry:
        summary = self.context_vectors(contexts)
        return (torch.cat([self.from_prior(contexts, summary), summary], 1),)

    def response_vectors(self, targets: Tensor) -> Tensor:
        return self.turn_vectors(targets.clamp(min=PAD))

    def from_prior(self, contexts: Sequence[str], summary: Tensor) -> Tensor:
        """z_p: [rows, latent]"""
        latent: Tensor = self.prior(summary, self.noise(contexts, self.prior.noise_width))
        return latent

    def from_posterior(self, contexts: Sequence[str], summary: Tensor, response: Tensor) -> Tensor:
        """z_q: [rows, latent]"""
        noise = self.noise(contexts, self.posterior.noise_width)
        latent: Tensor = self.posterior(torch.cat([response, summary], 1), noise)
        return latent


class LatentNetwork(nn.Module):
    """A mixture of Gaussians, and the generator that a draw of it passes through."""

    def __init__(self, inputs: int, latent: int, components: int) -> None:
        super().__init__()
        self.latent, self.noise_width = latent, latent + components
        self.reader = nn.Sequential(
            nn.Linear(inputs, latent), nn.Tanh(), nn.Linear(latent, latent), nn.Tanh()
        )
        self.gaussians = GaussianHead(latent, components * latent)
        self.to_components = nn.Linear(latent, components) if components > 1 else None
        self.generator = nn.Sequential(
            *(nn.Linear(latent, latent), BatchNorm(latent), nn.ReLU()),
            *(nn.Linear(latent, latent), BatchNorm(latent), nn.ReLU()),
            nn.Linear(latent, latent),
        )

    def forward(self, summary: Tensor, noise: Tensor) -> Tensor:
        """`noise` is standard normal: [rows, noise_width]."""
        read = self.reader(summary)
        gaussian = self.gaussians(read)
        if self.to_components is not None:
            uniform = torch.special.ndtr(noise[:, self.latent :]).clamp(1e-6, 1 - 1e-6)
            logits = self.to_components(read) - (-uniform.log()).log()
            weights = (logits / _TEMPERATURE).softmax(1)[:, :, None]
            gaussian = Gaussian(
                *((weights * part.unflatten(1, (-1, self.latent))).sum(1) for part in gaussian)
            )
        latent: Tensor = self.generator(gaussian.sample(noise[:, : self.latent]))
        return latent
