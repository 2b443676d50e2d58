"""HRED: a BiGRU reads each turn, a GRU reads the turns, and a GRU replies without attention."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence

from otherwords.learn.generators.dialogue.responder import Carry, Responder, output_layer
from otherwords.learn.layers.normalization import BatchNorm
from otherwords.learn.layers.recurrent import last_of
from otherwords.learn.recipe.models import HredModel, WaeModel
from otherwords.learn.tensors import padded
from otherwords.learn.vocabulary import PAD, Vocabulary
from otherwords.text.turns import turns_of

_SPEAKERS = 2


class Hred(Responder):
    def __init__(
        self, settings: HredModel | WaeModel, vocabulary: Vocabulary, latent: int = 0
    ) -> None:
        """The decoder is wider than the context's state by `latent`."""
        super().__init__(settings, vocabulary)
        embedding, hidden = settings.embedding, settings.hidden
        self.dropout = nn.Dropout(settings.dropout)
        self.turn_encoder = nn.GRU(embedding, hidden, batch_first=True, bidirectional=True)
        self.context_encoder = nn.GRU(2 * hidden + _SPEAKERS, hidden, batch_first=True)
        # So that the decoder cannot use c as a bias, which saturates the encoders at a constant.
        self.context_norm = BatchNorm(hidden)
        self.decoder = nn.GRU(embedding, latent + hidden, batch_first=True)
        self.to_words = output_layer(latent + hidden, len(vocabulary), settings.dropout)

    def turn_vectors(self, ids: Tensor) -> Tensor:
        """[turns, 2 * hidden], from ids [turns, tokens]."""
        lengths = (ids != PAD).sum(1).cpu()
        packed = pack_padded_sequence(self.embed(ids), lengths, True, enforce_sorted=False)
        finals: Tensor = self.turn_encoder(packed._replace(data=self.dropout(packed.data)))[1]
        return finals.transpose(0, 1).flatten(1)

    def context_vectors(self, contexts: Sequence[str]) -> Tensor:
        """c: [contexts, hidden]"""
        turns = list(map(turns_of, contexts))
        vectors = self.turn_vectors(self.source_ids([turn for own in turns for turn in own]))
        by_context = pad_sequence(list(vectors.split(list(map(len, turns)))), batch_first=True)
        # Speakers take turns, and 0 is the one who is about to reply.
        sides = [[ago % _SPEAKERS for ago in range(len(own), 0, -1)] for own in turns]
        speakers = padded(sides, -1, self.device)
        flags = nn.functional.one_hot(speakers.clamp(min=0), _SPEAKERS)
        states, _ = self.context_encoder(torch.cat([self.dropout(by_context), flags], 2))
        summary: Tensor = self.context_norm(last_of(states, speakers >= 0))
        return summary

    def read(self, contexts: Sequence[str]) -> Carry:
        return (self.context_vectors(contexts),)

    def write(self, previous: Tensor, carry: Carry) -> tuple[Tensor, Carry]:
        outputs, state = self.decoder(self.dropout(previous), carry[0][None].contiguous())
        return outputs, (state[0],)

    def word_logits(self, outputs: Tensor) -> Tensor:
        logits: Tensor = self.to_words(outputs)
        return logits
