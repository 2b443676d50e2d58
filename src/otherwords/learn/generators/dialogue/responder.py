"""What the dialogue models share. A source is a context, with one turn a line."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Self

import torch
from torch import Tensor, nn

from otherwords.learn.generators.interface import Prompt, Tokens
from otherwords.learn.generators.words import NO_TOKEN, WordGenerator
from otherwords.learn.layers.decoding import Decoding
from otherwords.learn.layers.latent import noise_of
from otherwords.learn.recipe.models import WordModel
from otherwords.learn.tensors import padded
from otherwords.learn.vocabulary import END, PAD, START, UNK, Vocabulary
from otherwords.text.tokens import first_tokens, join_like
from otherwords.text.turns import context_of, turns_of

# All that a decoder knows at one position. Each tensor has a row for each reply.
Carry = tuple[Tensor, ...]


class Responder(WordGenerator):
    def __init__(self, settings: WordModel, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.embedding.requires_grad_(True)  # vectors from a file are only where it starts

    @classmethod
    def for_texts(cls, settings: WordModel, texts: Sequence[str]) -> Self:
        """Contexts overlap, so each distinct turn counts once."""
        turns = dict.fromkeys(turn for text in texts for turn in turns_of(text))
        with torch.no_grad():
            return super().for_texts(settings, list(turns))

    @abstractmethod
    def read(self, contexts: Sequence[str]) -> Carry:
        """What the decoder starts from, with no sight of any response."""

    @abstractmethod
    def write(self, previous: Tensor, carry: Carry) -> tuple[Tensor, Carry]:
        """From embeddings [rows, steps, width], the outputs for those steps."""

    @abstractmethod
    def word_logits(self, outputs: Tensor) -> Tensor:
        """[outputs, words]"""

    def taught(self, carry: Carry, targets: Tensor, smoothing: float = 0.0) -> Tensor:
        """The targets' log-probabilities [rows, tokens], 0 on padding."""
        outputs, _ = self.write(self.embed_previous(targets), carry)
        return self.scored(self.word_logits(outputs[targets >= 0]), targets, smoothing)

    def token_log_probabilities(
        self, sources: Sequence[str], outputs: Sequence[Sequence[Tokens]]
    ) -> Tensor:
        contexts = [source for source, own in zip(sources, outputs, strict=True) for _ in own]
        targets = padded([tokens.ids for own in outputs for tokens in own], NO_TOKEN, self.device)
        return self.taught(self.read(contexts), targets)

    def begin(self, prompts: Sequence[Prompt]) -> Decoding:
        return _Decoding(self, [prompt.source for prompt in prompts])

    def decode(self, source: str, ids: Sequence[int]) -> str:
        """In lower case: a context does not show which words of its reply have capitals."""
        written = [self.vocabulary.tokens[i] for i in ids if i not in (PAD, START, END)]
        return join_like(written, "a")

    def fitted(self, text: str) -> str:
        return context_of([first_tokens(turn, self.settings.max_tokens) for turn in turns_of(text)])

    def source_ids(self, sources: Sequence[str]) -> Tensor:
        """[contexts, tokens]: the turns in one row, each closed by the end token."""
        rows = [[i for turn in turns_of(text) for i in self.encode("", turn)] for text in sources]
        return padded(rows, PAD, self.device)

    def target_ids(self, responses: Sequence[str]) -> Tensor:
        return padded([self.encode("", text) for text in responses], NO_TOKEN, self.device)

    def noise(self, contexts: Sequence[str], width: int) -> Tensor:
        """[contexts, width]. Out of training it depends on the context alone, so replies repeat."""
        if self.training:
            return torch.randn(len(contexts), width, device=self.device)
        return torch.cat([noise_of(context, 1, width) for context in contexts]).to(self.device)


def output_layer(width: int, words: int, dropout: float) -> nn.Module:
    return with_zipf_bias(nn.Sequential(nn.Dropout(dropout), nn.Linear(width, words)))


def with_zipf_bias(layers: nn.Sequential) -> nn.Sequential:
    """Start the last layer at P(word) ∝ 1 / rank, as a vocabulary is sorted by frequency.

    Otherwise the layers below it saturate in their haste to supply those frequencies.
    """
    bias = layers.get_parameter(f"{len(layers) - 1}.bias")
    ranks = (torch.arange(len(bias)) - END).clamp(min=1)  # the unknown and end tokens are common
    ranks[[PAD, START]] = len(bias)
    bias.data = -ranks.log()
    return layers


class _Decoding(Decoding):
    end, unknown = END, UNK

    def __init__(self, model: Responder, contexts: Sequence[str]) -> None:
        self._model, self._carry = model, model.read(contexts)
        self.limits = [model.settings.max_tokens + 1] * len(contexts)
        rows = torch.arange(len(contexts), device=model.device)
        self.advance(rows, torch.full_like(rows, START))

    def log_probabilities(self) -> Tensor:
        return self._model.word_logits(self._outputs[:, 0]).log_softmax(1)

    def advance(self, rows: Tensor, tokens: Tensor) -> None:
        carry = tuple(part.index_select(0, rows) for part in self._carry)
        self._outputs, self._carry = self._model.write(self._model.embed(tokens[:, None]), carry)
