"""ReDecode: each decoder after the first writes the sentence again, reading the one before."""

from contextlib import nullcontext
from typing import cast

import torch
from torch import Tensor, nn

from otherwords.learn.generators.variational import Link, Variational
from otherwords.learn.generators.words import NO_TOKEN
from otherwords.learn.layers.attention import Memory, ProjectedAttention, sparse_product
from otherwords.learn.layers.latent import Gaussian, GaussianHead
from otherwords.learn.layers.latent_decoder import Given, LatentDecoder
from otherwords.learn.layers.recurrent import Reader, last_of
from otherwords.learn.recipe.models import RedecodeModel
from otherwords.learn.tensors import evaluating, padded
from otherwords.learn.vocabulary import END, PAD, Vocabulary

# A distribution is nearly one row of its projection, so that row needs a word vector's size.
_WORD_SCALE = 0.3
# A tied draft's vectors are normalized to about the size of an LSTM's states.
_TIED_SCALE = 0.25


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
        self._is_tied = settings.tied_draft and settings.memory != "states"
        is_narrow = self._is_tied or settings.memory == "states"
        over_draft = over_states if is_narrow else (words, hidden, _WORD_SCALE)
        later = [over_draft, *[over_states] * settings.attends_to_source]
        sizes = settings.latent, settings.decoder_layers
        self.decoders = nn.ModuleList(
            LatentDecoder(settings, words, [ProjectedAttention(*shape) for shape in shapes], *sizes)
            for shapes in [[over_states], *[later] * (settings.decoders - 1)]
        )
        for decoder in cast(list[LatentDecoder], self.decoders[1:]) if self._is_tied else ():
            # W_c starts by passing the attended word on, so a decoder can copy from its first step.
            values = cast(ProjectedAttention, decoder.attentions[0]).both.data[:, hidden:]
            values.copy_(torch.eye(hidden) / _TIED_SCALE)

    def spread_first_decoder(self) -> None:
        first, *later = cast(list[LatentDecoder], list(self.decoders))
        for decoder in later:
            decoder.start_from(first)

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
            memories, earlier = [], []
            if links and teacher is not None:
                links[-1] = links[-1]._replace(fed=self.fed(links[-1], teacher))
                memories = [self._memory(links[-1], teacher, decoder)]
            elif links:
                drafts = [found[0] for found in self.written(links[-1], source_ids, beams)]
                ids = padded([draft.tokens for draft in drafts], NO_TOKEN, self.device)
                memories = [self._memory(links[-1], ids, decoder, is_free=True)]
                earlier = [*links[-1].earlier, drafts]
            attentions = cast(list[ProjectedAttention], decoder.attentions[len(memories) :])
            memories += [attention.memorize(*source) for attention in attentions]
            links.append(Link(decoder, Given(latent, memories), earlier))
        return links

    def _memory(
        self, author: Link, ids: Tensor, reader: LatentDecoder, is_free: bool = False
    ) -> Memory:
        with evaluating(self) if is_free else nullcontext():
            vectors, places = self._left_by(author, ids, is_free)
        attention, is_padding = cast(ProjectedAttention, reader.attentions[0]), ids < 0
        if self._is_tied:
            table = reader.word_vectors
            words = vectors @ table if places is None else sparse_product(vectors, places, table)
            words = _TIED_SCALE * nn.functional.layer_norm(words, words.shape[2:])
            return attention.memorize(words, is_padding)
        if places is None:
            return attention.memorize(vectors, is_padding)
        return attention.memorize_sparse(vectors, places, is_padding)

    def _left_by(self, author: Link, ids: Tensor, is_free: bool) -> tuple[Tensor, Tensor | None]:
        """What the author's pass over these tokens leaves for the next decoder.

        That is whole vectors, or a few entries of each and their places.
        """
        settings, is_token = self.settings, ids >= 0
        if settings.memory == "tokens" and is_free:
            return _one_hot(ids)
        if settings.memory == "states" and is_free:  # no loss needs this pass's logits
            return author.decoder(self.embed_previous(ids), author.given).outputs, None
        written, logits = author.fed or self.fed(author, ids)
        if settings.memory == "states":
            return written.outputs, None
        words = logits.softmax(1)
        if settings.memory == "tokens":
            return _one_hot(_spread(words.argmax(1), is_token))
        if not settings.draft_words:
            return _spread(words, is_token), None
        kept = words.topk(min(settings.draft_words, words.shape[1]))
        return _spread(kept.values, is_token), _spread(kept.indices, is_token)


def _one_hot(ids: Tensor) -> tuple[Tensor, Tensor]:
    places = ids.clamp(min=0)[:, :, None]
    return torch.ones_like(places).float(), places


def _spread(of_tokens: Tensor, is_token: Tensor) -> Tensor:
    """From one row for each token to [rows, tokens, ...], with 0 on padding."""
    whole = of_tokens.new_zeros(*is_token.shape, *of_tokens.shape[1:])
    return whole.index_put_((is_token,), of_tokens)
