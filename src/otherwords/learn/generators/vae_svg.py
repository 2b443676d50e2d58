"""VAE-SVG: z is inferred from the source and the reference, and the decoder has no attention."""

from typing import cast

import torch
from torch import Tensor

from otherwords.learn.generators.variational import Link, Variational
from otherwords.learn.layers.latent import Gaussian, GaussianHead
from otherwords.learn.layers.latent_decoder import Given, LatentDecoder
from otherwords.learn.layers.recurrent import Reader, State, last_of
from otherwords.learn.recipe.models import SvgModel
from otherwords.learn.vocabulary import PAD, Vocabulary


class VaeSvg(Variational):
    settings: SvgModel

    def __init__(self, settings: SvgModel, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        shape = settings.embedding, settings.hidden, settings.encoder_layers, settings.dropout
        # The first starts the decoder and the last starts the reference's encoder.
        count = 1 if settings.shares_encoders else 2
        self.source_encoders = torch.nn.ModuleList(Reader(*shape) for _ in range(count))
        self.reference_encoder = Reader(*shape)
        self.to_latent = GaussianHead(settings.hidden, settings.latent)
        self.decoder = LatentDecoder(
            settings, len(vocabulary), [], settings.latent, settings.decoder_layers
        )

    def posterior(self, source_ids: Tensor, targets: Tensor | None) -> Gaussian:
        assert targets is not None, "without a reference, z comes from the prior"
        state = self._state(-1, source_ids, self.settings.encoder_layers)
        states = self.reference_encoder(self.embed(targets.clamp(min=0)), state)[0]
        return cast(Gaussian, self.to_latent(last_of(states, targets >= 0)))

    def chain(
        self,
        source_ids: Tensor,
        latent: Tensor,
        *,
        count: int | None = None,
        beams: int = 1,
        teacher: Tensor | None = None,
    ) -> list[Link]:
        state = self._state(0, source_ids, self.settings.decoder_layers)
        return [Link(self.decoder, Given(latent, state=state), [])]

    def _state(self, encoder: int, source_ids: Tensor, layers: int) -> State:
        """The source's last state, as both the hidden state and the cell of every layer."""
        states = self.source_encoders[encoder](self.embed(source_ids))[0]
        summary = last_of(states, source_ids != PAD)[:, None].expand(-1, layers, -1)
        return summary, summary
