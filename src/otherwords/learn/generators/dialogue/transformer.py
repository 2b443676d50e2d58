"""The Transformer, as an encoder of the context and a decoder of the reply."""

from collections.abc import Sequence

from torch import Tensor, nn

from otherwords.batching import in_chunks
from otherwords.learn.generators.dialogue.responder import Carry, Responder, output_layer
from otherwords.learn.layers.attention import Memory
from otherwords.learn.layers.transformer import TransformerLayer, positions
from otherwords.learn.recipe.models import TransformerModel
from otherwords.learn.vocabulary import PAD, Vocabulary


class Transformer(Responder):
    def __init__(self, settings: TransformerModel, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        width, dropout = settings.hidden, settings.dropout
        shape = width, settings.heads, settings.feed_forward, dropout
        self.to_width, self.dropout = nn.Linear(settings.embedding, width), nn.Dropout(dropout)
        self._encoder = [TransformerLayer(*shape, decodes=False) for _ in range(settings.layers)]
        self._decoder = [TransformerLayer(*shape, decodes=True) for _ in range(settings.layers)]
        self.layers = nn.ModuleList([*self._encoder, *self._decoder])
        self.encoder_norm, self.decoder_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.to_words = output_layer(width, len(vocabulary), dropout)

    def read(self, contexts: Sequence[str]) -> Carry:
        """For each decoder layer, its memory of the context and its own past, as yet empty."""
        ids = self.source_ids(contexts)
        states, is_padding = self._placed(self.embed(ids), 0), ids == PAD
        for layer in self._encoder:
            states = layer.encode(states, is_padding)
        states = self.encoder_norm(states)
        sources = [layer.source.memorize(states, is_padding) for layer in self._decoder]
        return tuple(part for own in sources for part in (*own, *(p[:, :0] for p in own)))

    def write(self, previous: Tensor, carry: Carry) -> tuple[Tensor, Carry]:
        memories = [Memory(*parts) for parts in in_chunks(carry, len(Memory._fields))]
        states, carry = self._placed(previous, memories[1].keys.shape[1]), ()
        for layer, (source, past) in zip(self._decoder, in_chunks(memories, 2), strict=True):
            states, past = layer.decode(states, source, past)
            carry += (*source, *past)
        return states, carry

    def word_logits(self, outputs: Tensor) -> Tensor:
        logits: Tensor = self.to_words(self.decoder_norm(outputs))
        return logits

    def _placed(self, vectors: Tensor, first: int) -> Tensor:
        places = positions(first, vectors.shape[1], self.settings.hidden, self.device)
        placed: Tensor = self.dropout(self.to_width(vectors) + places)
        return placed
