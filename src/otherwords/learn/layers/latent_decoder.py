"""An LSTM decoder that is fed z at every step, and attends to any number of memories."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn

from otherwords.learn.layers.attention import Memory, ProjectedAttention
from otherwords.learn.layers.decoding import Decoding
from otherwords.learn.layers.recurrent import Reader, State
from otherwords.learn.recipe.models import WordModel
from otherwords.learn.vocabulary import END, START, UNK


class Given(NamedTuple):
    """All that a decoder knows before it writes."""

    latent: Tensor  # z: [rows, latent]
    memories: Sequence[Memory] = ()
    state: State | None = None

    def of(self, rows: Tensor) -> "Given":
        state = self.state and (self.state[0][rows], self.state[1][rows])
        return Given(self.latent[rows], [memory.of(rows) for memory in self.memories], state)


class Pass(NamedTuple):
    states: Tensor  # d: [rows, steps, hidden]
    outputs: Tensor  # tanh(W_c [c; d]), which the words are read from
    attention: list[Tensor]  # for each memory, [rows, steps, tokens]
    state: State


class LatentDecoder(nn.Module):
    def __init__(
        self,
        settings: WordModel,
        words: int,
        attentions: Sequence[ProjectedAttention],
        latent: int,
        layers: int,
    ) -> None:
        super().__init__()
        hidden, inputs = settings.hidden, settings.embedding + latent
        self.reader = Reader(inputs, hidden, layers, settings.dropout)
        self.attentions = nn.ModuleList(attentions)
        self.own = nn.Linear(hidden, hidden)
        self.to_words = nn.Sequential(nn.Dropout(settings.dropout), nn.Linear(hidden, words))

    @property
    def word_vectors(self) -> Tensor:
        """W_o: [words, hidden]."""
        return cast(nn.Linear, self.to_words[1]).weight

    def read(self, previous: Tensor, given: Given) -> tuple[Tensor, State]:
        """No context is fed back, so the states need no memory, and take one LSTM call."""
        latent = given.latent[:, None].expand(-1, previous.shape[1], -1)
        return cast(
            tuple[Tensor, State], self.reader(torch.cat([previous, latent], 2), given.state)
        )

    def start_from(self, other: "LatentDecoder") -> None:
        """Take all of its weights but the attention's, which is over another memory."""
        for name in ("reader", "own", "to_words"):
            self.get_submodule(name).load_state_dict(other.get_submodule(name).state_dict())

    def forward(self, previous: Tensor, given: Given) -> Pass:
        states, state = self.read(previous, given)
        attended = [a(states, m) for a, m in zip(self.attentions, given.memories, strict=True)]
        outputs = torch.tanh(sum((context for context, _ in attended), self.own(states)))
        return Pass(states, outputs, [weights for _, weights in attended], state)


class LatentDecoding(Decoding):
    end, unknown = END, UNK

    def __init__(
        self,
        decoder: LatentDecoder,
        embed: Callable[[Tensor], Tensor],
        given: Given,
        limits: Sequence[int],
    ) -> None:
        self._decoder, self._embed, self._given, self.limits = decoder, embed, given, limits
        rows = torch.arange(len(limits), device=given.latent.device)
        self.advance(rows, torch.full_like(rows, START))

    def log_probabilities(self) -> Tensor:
        logits: Tensor = self._decoder.to_words(self._outputs)
        return logits.log_softmax(1)

    def advance(self, rows: Tensor, tokens: Tensor) -> None:
        given = self._given.of(rows)
        step = self._decoder(self._embed(tokens[:, None]), given)
        self._outputs, self._given = step.outputs[:, 0], given._replace(state=step.state)
