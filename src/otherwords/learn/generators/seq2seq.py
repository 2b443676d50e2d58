"""A BiLSTM encoder, and an LSTM decoder that attends to it and is fed its last context."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from otherwords.learn.generators.interface import Prompt, Tokens
from otherwords.learn.generators.words import WordGenerator
from otherwords.learn.layers.attention import AdditiveAttention, Memory
from otherwords.learn.layers.decoding import Decoding, drawn
from otherwords.learn.layers.margins import margins
from otherwords.learn.layers.recurrent import BiEncoder, CellStack, State
from otherwords.learn.recipe.models import RecurrentModel
from otherwords.learn.tensors import padded
from otherwords.learn.vocabulary import END, PAD, START, UNK, Vocabulary

# Margins take a second pass through the output layer, so only one token in so many gets one.
_MARGIN_STRIDE = 16


class Step(NamedTuple):
    """What the next word is chosen from. Each is [rows, width]."""

    inputs: Tensor  # u_t
    output: Tensor  # s_t
    context: Tensor  # c_t
    attention: Tensor  # a_t


class Seq2Seq(WordGenerator):
    is_residual = False

    def __init__(self, settings: RecurrentModel, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        embedding, hidden, memory = settings.embedding, settings.hidden, 2 * settings.encoder_hidden
        stack = settings.layers, settings.dropout, self.is_residual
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
        fed = self.embed_previous(targets)
        context, steps = torch.zeros_like(memory.states[:, 0]), []
        for vectors, count in zip(fed.unbind(1), is_token.sum(0).tolist(), strict=True):
            if count < len(context):
                memory = Memory(*(part[:count] for part in memory))
                state, context = (state[0][:count], state[1][:count]), context[:count]
            step, state = self.step(vectors[:count], context, state, memory)
            context = step.context
            steps.append(step)
        positions, rows = is_token.T.nonzero(as_tuple=True)  # in the order of `steps`
        joined = Step(*map(torch.cat, zip(*steps, strict=True)))
        taught = joined, source_ids[owners[rows]], targets[rows, positions]
        log_p = self.target_log_probabilities(*taught)
        places = torch.tensor(order, device=device)[rows], positions
        log_p = log_p.new_zeros(targets.shape).index_put(places, log_p)
        self.tell_watcher(log_p, places[0].bincount(), lambda: self._some_margins(*taught))
        return log_p

    def _some_margins(self, step: Step, source_ids: Tensor, targets: Tensor) -> Tensor:
        some = slice(None, None, _MARGIN_STRIDE)
        log_p = self.next_log_probabilities(Step(*(part[some] for part in step)), source_ids[some])
        return margins(log_p, targets[some])

    def begin(self, prompts: Sequence[Prompt]) -> Decoding:
        return _Decoding(self, [prompt.source for prompt in prompts])

    def read(self, sources: Sequence[str]) -> tuple[Tensor, Memory, State]:
        """The sources' ids [sources, tokens], their memory, and the decoder's first state."""
        ids = self.source_ids(sources)
        states, finals = self.encoder(self.embed(ids), (ids != PAD).sum(1))
        hidden, cell = (layer(x).relu() for layer, x in zip(self.to_state, finals, strict=True))
        return ids, self.attention.memorize(states, ids == PAD), (hidden, cell)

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
        self.limits = model.limits(self._ids)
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
