"""CVAE: SEQ2SEQ with a Gaussian z, whose prior depends on the context."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from otherwords.learn.generators.dialogue.responder import Carry, with_zipf_bias
from otherwords.learn.generators.dialogue.seq2seq import DialogueSeq2Seq
from otherwords.learn.layers.latent import GaussianHead
from otherwords.learn.layers.normalization import BatchNorm
from otherwords.learn.recipe.models import CvaeModel
from otherwords.learn.vocabulary import PAD, Vocabulary


class Recognized(NamedTuple):
    """A context, with a z that has seen its response."""

    carry: Carry
    divergence: Tensor  # [rows]: KL(posterior ‖ prior)
    bag: Tensor  # [rows, words]: the log-probability of each word, wherever it stands


class Cvae(DialogueSeq2Seq):
    settings: CvaeModel

    def __init__(self, settings: CvaeModel, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        hidden, latent = settings.hidden, settings.latent
        self.prior, self.posterior = GaussianHead(hidden, latent), GaussianHead(hidden, latent)
        # The summaries vary little at first, and z would fall out of use before they do.
        self.context_norm, self.response_norm = BatchNorm(hidden), BatchNorm(hidden)
        self.to_state = nn.Linear(latent, hidden)
        self.to_bag = nn.Sequential(
            nn.Linear(hidden + latent, hidden), nn.Tanh(), nn.Linear(hidden, len(vocabulary))
        )
        with_zipf_bias(self.to_bag)

    def read(self, contexts: Sequence[str]) -> Carry:
        carry = super().read(contexts)
        prior = self.prior(self.context_norm(carry[0][:, -1]))
        return self._with(carry, prior.sample(self.noise(contexts, self.settings.latent)))

    def recognize(self, contexts: Sequence[str], targets: Tensor) -> Recognized:
        carry = super().read(contexts)
        _, (of_response, _) = self.encoded(targets.clamp(min=PAD))
        x, y = self.context_norm(carry[0][:, -1]), self.response_norm(of_response[:, -1])
        posterior = self.posterior(x + y)
        latent = posterior.sample(self.noise(contexts, self.settings.latent))
        return Recognized(
            self._with(carry, latent),
            posterior.divergence_from(self.prior(x)).sum(1),
            self.to_bag(torch.cat([x, latent], 1)).log_softmax(1),
        )

    def _with(self, carry: Carry, latent: Tensor) -> Carry:
        return carry[0] + self.to_state(latent)[:, None], *carry[1:]
