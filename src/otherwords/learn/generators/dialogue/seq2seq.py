"""SEQ2SEQ: a BiLSTM reads the context, and an LSTM with bilinear attention replies."""

from collections.abc import Sequence

from torch import Tensor

from otherwords.learn.generators.dialogue.responder import Carry, Responder, with_zipf_bias
from otherwords.learn.layers.attention import Memory, ProjectedAttention
from otherwords.learn.layers.latent_decoder import Given, LatentDecoder
from otherwords.learn.layers.recurrent import BiEncoder, State
from otherwords.learn.recipe.models import AttentiveModel, CvaeModel
from otherwords.learn.vocabulary import PAD, Vocabulary


class DialogueSeq2Seq(Responder):
    def __init__(self, settings: AttentiveModel | CvaeModel, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        hidden, layers = settings.hidden, settings.layers
        self.encoder = BiEncoder(settings.embedding, hidden, layers, settings.dropout, False)
        self.decoder = LatentDecoder(
            settings,
            len(vocabulary),
            [ProjectedAttention(2 * hidden, hidden, (2 * hidden) ** -0.5)],
            latent=0,
            layers=layers,
        )
        with_zipf_bias(self.decoder.to_words)

    def encoded(self, ids: Tensor) -> tuple[Tensor, State]:
        """States [rows, tokens, 2 * hidden], and the final states, the two directions added."""
        states, finals = self.encoder(self.embed(ids), (ids != PAD).sum(1))
        hidden, cell = (both.unflatten(2, (2, -1)).sum(2) for both in finals)
        return states, (hidden, cell)

    def read(self, contexts: Sequence[str]) -> Carry:
        """The decoder's hidden and cell state, then its memory."""
        ids = self.source_ids(contexts)
        states, state = self.encoded(ids)
        (attention,) = self.decoder.attentions
        assert isinstance(attention, ProjectedAttention)
        return *state, *attention.memorize(states, ids == PAD)

    def write(self, previous: Tensor, carry: Carry) -> tuple[Tensor, Carry]:
        hidden, cell, *memory = carry
        no_latent = previous[:, 0, :0]
        written = self.decoder(previous, Given(no_latent, [Memory(*memory)], (hidden, cell)))
        return written.outputs, (*written.state, *memory)

    def word_logits(self, outputs: Tensor) -> Tensor:
        logits: Tensor = self.decoder.to_words(outputs)
        return logits
