"""What the generators with a latent variable share. One z serves all of a model's decoders."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from otherwords.engine.generator import Hypothesis
from otherwords.learn.generators.interface import Prompt, Tokens
from otherwords.learn.generators.words import NO_TOKEN, WordGenerator
from otherwords.learn.layers.beam import Beam, beam_search
from otherwords.learn.layers.decoding import Decoding
from otherwords.learn.layers.latent import Gaussian, noise_of
from otherwords.learn.layers.latent_decoder import Given, LatentDecoder, LatentDecoding, Pass
from otherwords.learn.recipe.models import VariationalModel
from otherwords.learn.tensors import evaluating, padded
from otherwords.learn.vocabulary import END


class Link(NamedTuple):
    """One decoder of a chain, ready to write."""

    decoder: LatentDecoder
    given: Given
    earlier: list[list[Beam]]  # for each decoder before it, each row's free draft
    fed: tuple[Pass, Tensor] | None = None  # its pass over a teacher's tokens, if that is made


class Variational(WordGenerator):
    settings: VariationalModel
    decoder_count = 1
    # It must, if training's z knows the reference.
    draws_from_prior = True

    @abstractmethod
    def posterior(self, source_ids: Tensor, targets: Tensor | None) -> Gaussian: ...

    @abstractmethod
    def chain(
        self,
        source_ids: Tensor,
        latent: Tensor,
        *,
        count: int | None = None,
        beams: int = 1,
        teacher: Tensor | None = None,
    ) -> list[Link]:
        """The first `count` decoders, each with what it attends to.

        Drafts are written freely, unless `teacher` [rows, tokens] is fed in their place.
        """

    def spread_first_decoder(self) -> None:
        """Give any later decoders the first one's weights."""

    def at_test(self, source_ids: Tensor) -> Gaussian:
        if not self.draws_from_prior:
            return self.posterior(source_ids, None)
        zeros = torch.zeros(len(source_ids), self.settings.latent, device=self.device)
        return Gaussian(zeros, zeros)

    def fed(self, link: Link, ids: Tensor) -> tuple[Pass, Tensor]:
        """The pass that would write these tokens, and its logits for all but their padding."""
        written = link.decoder(self.embed_previous(ids), link.given)
        return written, link.decoder.to_words(written.outputs[ids >= 0])

    def taught(self, link: Link, targets: Tensor) -> tuple[Tensor, Pass]:
        """The targets' log-probabilities [rows, tokens], 0 on padding, and the pass itself."""
        written, logits = link.fed or self.fed(link, targets)
        return self.scored(logits, targets), written

    def written(self, link: Link, source_ids: Tensor, beams: int) -> list[list[Beam]]:
        with evaluating(self):
            return beam_search(self._decoding(link, source_ids), beams)

    def token_log_probabilities(
        self, sources: Sequence[str], outputs: Sequence[Sequence[Tokens]]
    ) -> Tensor:
        """Under the last decoder, at the mean of z and with free drafts, just as `begin` writes."""
        last = self._last(self.source_ids(sources))
        owners = [row for row, own in enumerate(outputs) for _ in own]
        given = last.given.of(torch.tensor(owners, device=self.device))
        targets = padded([tokens.ids for own in outputs for tokens in own], NO_TOKEN, self.device)
        return self.taught(last._replace(given=given), targets)[0]

    def begin(self, prompts: Sequence[Prompt]) -> Decoding:
        source_ids = self.source_ids([prompt.source for prompt in prompts])
        return self._decoding(self._last(source_ids), source_ids)

    @torch.no_grad()
    def search(self, prompts: Sequence[Prompt], beams: int) -> list[list[Hypothesis]]:
        sources = [prompt.source for prompt in prompts]
        return self.hypotheses(sources, self.at_test(self.source_ids(sources)).mean, beams)

    @torch.no_grad()
    def alternatives(self, prompts: Sequence[Prompt], count: int) -> list[list[Hypothesis]]:
        """Greedy outputs at the mean of z, then at draws of it that depend on the source alone."""
        noise = torch.cat([self.noise_of(prompt.source, count) for prompt in prompts])
        noise[::count] = 0
        return self.drawn([prompt.source for prompt in prompts], noise)

    def noise_of(self, source: str, count: int) -> Tensor:
        return noise_of(source, count, self.settings.latent).to(self.device)

    def drawn(self, sources: Sequence[str], noise: Tensor) -> list[list[Hypothesis]]:
        """For each source, the greedy output at each of its equal share of `noise`'s rows."""
        count = len(noise) // len(sources)
        repeated = [source for source in sources for _ in range(count)]
        latent = self.at_test(self.source_ids(repeated)).sample(noise)
        best = [found[0] for found in self.hypotheses(repeated, latent, beams=1)]
        return [best[start : start + count] for start in range(0, len(best), count)]

    def hypotheses(
        self, sources: Sequence[str], latent: Tensor, beams: int, teacher: Tensor | None = None
    ) -> list[list[Hypothesis]]:
        source_ids = self.source_ids(sources)
        last = self.chain(source_ids, latent, beams=beams, teacher=teacher)[-1]
        found = self.written(last, source_ids, beams)
        return [
            [
                Hypothesis(
                    self.decode(source, beam.tokens),
                    beam.confidence,
                    beam.tokens[-1] == END,
                    tuple(self.decode(source, drafts[row].tokens) for drafts in last.earlier),
                )
                for beam in found[row]
            ]
            for row, source in enumerate(sources)
        ]

    def _last(self, source_ids: Tensor) -> Link:
        return self.chain(source_ids, self.at_test(source_ids).mean)[-1]

    def _decoding(self, link: Link, source_ids: Tensor) -> Decoding:
        return LatentDecoding(link.decoder, self.embed, link.given, self.limits(source_ids))
