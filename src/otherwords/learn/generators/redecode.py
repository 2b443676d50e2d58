"""ReDecode: each decoder after the first writes the sentence again, reading the one before."""

from contextlib import nullcontext
from typing import cast

import torch
from torch import Tensor, nn

from otherwords.learn.generators.variational import Link, Variational
from otherwords.learn.generators.words import NO_TOKEN
from otherwords.learn.layers.attention import Memory, ProjectedAttention
from otherwords.learn.layers.latent import Gaussian, GaussianHead
from otherwords.learn.layers.latent_decoder import Given, LatentDecoder
from otherwords.learn.layers.recurrent import Reader, last_of
from otherwords.learn.recipe.models import RedecodeModel
from otherwords.learn.tensors import evaluating, padded
from otherwords.learn.vocabulary import END, PAD, Vocabulary

# A distribution is nearly one row of its projection, so that row needs a word vector's size.
_WORD_SCALE = 0.3


class Redecode(Variational):
    settings: RedecodeModel

    def __init__(self, settings: RedecodeModel, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        embedding, hidden, words = settings.embedding, settings.hidden, len(vocabulary)
        self.decoder_count = settings.decoders
        self.draws_from_prior = settings.draws_from_prior or settings.reads_reference
        self.sampling_encoder = Reader(embedding, hidden, 1, settings.dropout)
        self.to_latent = GaussianHead(hidden, settings.latent)
        self.sentence_encoder = Reader(embedding, hidden, settings.encoder_layers, settings.dropout)
        over_states = hidden, hidden, hidden**-0.5
        over_draft = over_states if settings.memory == "states" else (words, hidden, _WORD_SCALE)
        later = [over_draft, *[over_states] * settings.attends_to_source]
        sizes = settings.latent, settings.decoder_layers
        self.decoders = nn.ModuleList(
            LatentDecoder(settings, words, [ProjectedAttention(*shape) for shape in shapes], *sizes)
            for shapes in [[over_states], *[later] * (settings.decoders - 1)]
        )

    def posterior(self, source_ids: Tensor, targets: Tensor | None) -> Gaussian:
        ids = source_ids
        if self.settings.reads_reference and targets is not None:
            pairs = zip(source_ids.tolist(), targets.tolist(), strict=True)
            rows = [[i for i in (*source, END, *target) if i > PAD] for source, target in pairs]
            ids = padded(rows, PAD, self.device)
        summary = last_of(self.sampling_encoder(self.embed(ids))[0], ids != PAD)
        return cast(Gaussian, self.to_latent(summary))

    def chain(
        self,
        source_ids: Tensor,
        latent: Tensor,
        *,
        count: int | None = None,
        beams: int = 1,
        teacher: Tensor | None = None,
    ) -> list[Link]:
        source = self.sentence_encoder(self.embed(source_ids))[0], source_ids == PAD
        links: list[Link] = []
        for decoder in cast(list[LatentDecoder], self.decoders[:count]):
            attentions = cast(list[ProjectedAttention], list(decoder.attentions))
            memories, earlier = [], []
            if links and teacher is not None:
                memories = [self._memory(links[-1], teacher, attentions.pop(0))]
            elif links:
                drafts = [found[0] for found in self.written(links[-1], source_ids, beams)]
                ids = padded([draft.tokens for draft in drafts], NO_TOKEN, self.device)
                memories = [self._memory(links[-1], ids, attentions.pop(0), is_free=True)]
                earlier = [*links[-1].earlier, drafts]
            memories += [attention.memorize(*source) for attention in attentions]
            links.append(Link(decoder, Given(latent, memories), earlier))
        return links

    def _memory(
        self, author: Link, ids: Tensor, attention: ProjectedAttention, is_free: bool = False
    ) -> Memory:
        """What the author's pass over these tokens leaves for the next decoder."""
        settings, is_padding = self.settings, ids < 0
        if settings.memory == "tokens" and is_free:
            return _of_tokens(attention, ids.clamp(min=0), is_padding)
        with evaluating(self) if is_free else nullcontext():
            vectors = author.decoder(self.embed_previous(ids), author.given).outputs
            if settings.memory != "states":
                words = author.decoder.to_words(vectors[~is_padding]).softmax(1)
                vectors = words.new_zeros(*ids.shape, words.shape[1]).index_put((ids >= 0,), words)
        if settings.memory == "tokens":
            return _of_tokens(attention, vectors.argmax(2), is_padding)
        if settings.memory == "distributions" and settings.draft_words:
            kept = vectors.topk(min(settings.draft_words, vectors.shape[2]))
            return attention.memorize_sparse(kept.values, kept.indices, is_padding)
        return attention.memorize(vectors, is_padding)


def _of_tokens(attention: ProjectedAttention, ids: Tensor, is_padding: Tensor) -> Memory:
    places = ids[:, :, None]
    return attention.memorize_sparse(torch.ones_like(places).float(), places, is_padding)
