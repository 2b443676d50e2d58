"""A BiLSTM encoder, and an LSTM decoder that attends to it and is fed its last context."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from otherwords.learn.generators.interface import Generator, Prompt, Tokens, new_drafting
from otherwords.learn.layers.attention import AdditiveAttention, Memory
from otherwords.learn.layers.decoding import Decoding, drawn
from otherwords.learn.layers.recurrent import BiEncoder, CellStack, State
from otherwords.learn.recipe.models import RecurrentModel
from otherwords.learn.tensors import padded
from otherwords.learn.vocabulary import END, PAD, START, UNK, Vocabulary
from otherwords.learn.whole_model import save_whole
from otherwords.text.moves import FREE
from otherwords.text.tokens import first_tokens, join_like, tokenize


class Step(NamedTuple):
    """What the next word is chosen from. Each is [rows, width]."""

    inputs: Tensor  # u_t
    output: Tensor  # s_t
    context: Tensor  # c_t
    attention: Tensor  # a_t


class Seq2Seq(Generator):
    is_residual = False

    def __init__(self, settings: RecurrentModel, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.settings, self.vocabulary = settings, vocabulary
        self.drafting = new_drafting("{text}", {FREE: ""})
        embedding, hidden, memory = settings.embedding, settings.hidden, 2 * settings.encoder_hidden
        stack = settings.layers, settings.dropout, self.is_residual
        self.embedding = nn.Embedding(len(vocabulary), embedding)
        self.encoder = BiEncoder(embedding, settings.encoder_hidden, *stack)
        self.to_state = nn.ModuleList(nn.Linear(memory, hidden) for _ in range(2))
        self.to_inputs = nn.Linear(embedding + memory, embedding)
        self.decoder = CellStack(embedding, hidden, *stack)
        self.attention = AdditiveAttention(memory, hidden)
        self.to_words = nn.Sequential(
            nn.Linear(hidden + memory, hidden),
            nn.Dropout(settings.dropout),
            nn.Linear(hidden, len(vocabulary)),
        )

    def extra_words(self, source: str) -> list[str]:
        """The words that can be written for this source alone. Their ids are V, V + 1, ..."""
        return []

    def next_log_probabilities(self, step: Step, source_ids: Tensor) -> Tensor:
        """[rows, words]"""
        return self.word_logits(step).log_softmax(1)

    def target_log_probabilities(self, step: Step, source_ids: Tensor, targets: Tensor) -> Tensor:
        """[rows]"""
        return -nn.functional.cross_entropy(self.word_logits(step), targets, reduction="none")

    def draw_next(self, step: Step, source_ids: Tensor) -> Tensor:
        """[rows]"""
        return drawn(self.word_logits(step).softmax(1))

    def word_logits(self, step: Step) -> Tensor:
        logits: Tensor = self.to_words(torch.cat([step.output, step.context], 1))
        return logits

    def encode(self, source: str, text: str) -> list[int]:
        extra = {word: len(self.vocabulary) + n for n, word in enumerate(self.extra_words(source))}
        known = self.vocabulary.ids
        return [*(known.get(word) or extra.get(word, UNK) for word in tokenize(text)), END]

    def decode(self, source: str, ids: Sequence[int]) -> str:
        known, size = self.vocabulary.tokens, len(self.vocabulary)
        extra = self.extra_words(source) if max(ids) >= size else []
        written = [index for index in ids if index not in (PAD, START, END)]
        return join_like([known[i] if i < size else extra[i - size] for i in written], source)

    def new_words(self, source: str, ids: Sequence[int]) -> list[bool]:
        known = set(self.encode(source, source))
        return [index not in known and self.vocabulary.tokens[index].isalpha() for index in ids]

    def fitted(self, text: str) -> str:
        return first_tokens(text, self.settings.max_tokens)

    def token_log_probabilities(
        self, sources: Sequence[str], outputs: Sequence[Sequence[Tokens]]
    ) -> Tensor:
        source_ids, memory, state = self.read(sources)
        device = source_ids.device
        flat = [(row, tokens.ids) for row, own in enumerate(outputs) for tokens in own]
        # Longest first, so that the rows still running at any step are the first few.
        order = sorted(range(len(flat)), key=lambda index: -len(flat[index][1]))
        owners = torch.tensor([flat[index][0] for index in order], device=device)
        targets = padded([flat[index][1] for index in order], -1, device)  # [outputs, longest]
        is_token = targets >= 0
        memory, state = memory.of(owners), (state[0][owners], state[1][owners])
        fed = self.embed(nn.functional.pad(targets[:, :-1].clamp(min=0), (1, 0), value=START))
        context, steps = torch.zeros_like(memory.states[:, 0]), []
        for vectors, count in zip(fed.unbind(1), is_token.sum(0).tolist(), strict=True):
            if count < len(context):
                memory = Memory(*(part[:count] for part in memory))
                state, context = (state[0][:count], state[1][:count]), context[:count]
            step, state = self.step(vectors[:count], context, state, memory)
            context = step.context
            steps.append(step)
        positions, rows = is_token.T.nonzero(as_tuple=True)  # in the order of `steps`
        log_p = self.target_log_probabilities(
            Step(*map(torch.cat, zip(*steps, strict=True))),
            source_ids[owners[rows]],
            targets[rows, positions],
        )
        places = torch.tensor(order, device=device)[rows], positions
        return log_p.new_zeros(targets.shape).index_put(places, log_p)

    def begin(self, prompts: Sequence[Prompt]) -> Decoding:
        return _Decoding(self, [prompt.source for prompt in prompts])

    def save(self, folder: Path, moves: set[str]) -> None:
        save_whole(folder, self, self.settings, self.vocabulary, self.drafting)

    def read(self, sources: Sequence[str]) -> tuple[Tensor, Memory, State]:
        """The sources' ids [sources, tokens], their memory, and the decoder's first state."""
        rows = [self.encode(source, source)[:-1] or [UNK] for source in sources]
        ids = padded(rows, PAD, self.embedding.weight.device)
        states, finals = self.encoder(self.embed(ids), (ids != PAD).sum(1))
        hidden, cell = (layer(x).relu() for layer, x in zip(self.to_state, finals, strict=True))
        return ids, self.attention.memorize(states, ids == PAD), (hidden, cell)

    def embed(self, ids: Tensor) -> Tensor:
        vectors: Tensor = self.embedding(ids.masked_fill(ids >= len(self.vocabulary), UNK))
        return vectors

    def step(
        self, previous: Tensor, context: Tensor, state: State, memory: Memory
    ) -> tuple[Step, State]:
        inputs = self.to_inputs(torch.cat([previous, context], 1))
        output, state = self.decoder(inputs, state)
        return Step(inputs, output, *self.attention(output, memory)), state


class _Decoding(Decoding):
    end, unknown = END, UNK

    def __init__(self, model: Seq2Seq, sources: Sequence[str]) -> None:
        self._model = model
        self._ids, self._memory, state = model.read(sources)
        lengths = (self._ids != PAD).sum(1).tolist()
        self.limits = [max(length, model.settings.max_tokens) + 1 for length in lengths]
        self._owners = torch.arange(len(sources), device=self._ids.device)
        context = torch.zeros_like(self._memory.states[:, 0])
        self._feed(torch.full_like(self._owners, START), context, state)

    def log_probabilities(self) -> Tensor:
        return self._model.next_log_probabilities(self._step, self._ids[self._owners])

    def draw(self) -> Tensor:
        return self._model.draw_next(self._step, self._ids[self._owners])

    def advance(self, rows: Tensor, tokens: Tensor) -> None:
        self._owners = self._owners[rows]
        self._feed(tokens, self._step.context[rows], (self._state[0][rows], self._state[1][rows]))

    def _feed(self, tokens: Tensor, context: Tensor, state: State) -> None:
        vectors, memory = self._model.embed(tokens), self._memory.of(self._owners)
        self._step, self._state = self._model.step(vectors, context, state, memory)
