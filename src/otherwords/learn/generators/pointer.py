"""The pointer-generator: a gate mixes writing a word with copying one from the source."""

import torch
from torch import Tensor, nn

from otherwords.learn.generators.seq2seq import Seq2Seq, Step
from otherwords.learn.layers.decoding import drawn
from otherwords.learn.recipe.models import RecurrentModel
from otherwords.learn.vocabulary import Vocabulary
from otherwords.text.tokens import tokenize

_TINY = 1e-12


class PointerGenerator(Seq2Seq):
    def __init__(self, settings: RecurrentModel, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.to_gate = nn.Linear(
            2 * settings.encoder_hidden + settings.hidden + settings.embedding, 1
        )

    def extra_words(self, source: str) -> list[str]:
        known = self.vocabulary.ids
        return list(dict.fromkeys(word for word in tokenize(source) if word not in known))

    def next_log_probabilities(self, step: Step, source_ids: Tensor) -> Tensor:
        words = self.word_logits(step).softmax(1)
        mixed = mixture(words, self._gate(step), step.attention, source_ids)
        # A word that another row can copy does not exist for this one.
        return mixed.log_()

    def target_log_probabilities(self, step: Step, source_ids: Tensor, targets: Tensor) -> Tensor:
        is_known = targets < len(self.vocabulary)
        written = super().target_log_probabilities(step, source_ids, targets * is_known).exp()
        copied = (step.attention * (source_ids == targets[:, None])).sum(1)
        gate = self._gate(step)
        return torch.log(gate * written * is_known + (1 - gate) * copied + _TINY)

    def draw_next(self, step: Step, source_ids: Tensor) -> Tensor:
        """The gate is drawn first, so that a row that copies skips the output layer."""
        tokens = source_ids.gather(1, drawn(step.attention)[:, None]).squeeze(1)
        writes = self._gate(step).bernoulli().bool()
        writing = Step(*(part[writes] for part in step))
        return tokens.masked_scatter(writes, super().draw_next(writing, source_ids[writes]))

    def _gate(self, step: Step) -> Tensor:
        logits: Tensor = self.to_gate(torch.cat([step.context, step.output, step.inputs], 1))
        return logits.squeeze(1).sigmoid()


def mixture(words: Tensor, gate: Tensor, attention: Tensor, source_ids: Tensor) -> Tensor:
    """p(w) = g P_voc(w) + (1 - g) Σ_{i: x_i = w} a_i, as [rows, V + source tokens]."""
    extended = nn.functional.pad(gate[:, None] * words, (0, source_ids.shape[1]))
    return extended.scatter_add_(1, source_ids, (1 - gate[:, None]) * attention)
