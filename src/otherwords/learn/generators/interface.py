"""What objectives need of a generator."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import torch
from torch import nn

from otherwords.engine.generator import Hypothesis
from otherwords.engine.hub import DEFAULT_JUDGE, lasting_name
from otherwords.engine.manifest import Drafting
from otherwords.learn.layers.beam import beam_search
from otherwords.learn.layers.decoding import Decoding
from otherwords.learn.recipe.models import Checked
from otherwords.learn.tensors import padded
from otherwords.text.standins import SCHEME

DEFAULT_MIN_MEANING = 0.5


class Prompt(NamedTuple):
    source: str
    move: str


class Output(NamedTuple):
    move: str
    text: str


class Tokens(NamedTuple):
    move: str
    ids: Sequence[int]


class Scored(NamedTuple):
    log_probability: torch.Tensor  # [outputs], summed over each output's tokens
    of_new_words: torch.Tensor  # [outputs], the part of that sum from words not in the source
    of_departure: torch.Tensor  # [outputs], the part from the first token that copies no longer
    length: torch.Tensor  # [outputs], in tokens, the end token included

    def emphasised(self, new_word_weight: float, departure_weight: float) -> torch.Tensor:
        """Copying a word is likelier than any one synonym, so plain likelihood learns to copy."""
        of_new_words = (new_word_weight - 1) * self.of_new_words
        return self.log_probability + of_new_words + (departure_weight - 1) * self.of_departure


class Generator(nn.Module, ABC):
    drafting: Drafting
    # A steered generator is asked for a move by name, and sees stand-ins for protected text.
    is_steered = False
    # Is told each output's loss a token, and the tokens' margins, whenever gradients are taken.
    watcher: Callable[[torch.Tensor, torch.Tensor], None] | None = None

    @abstractmethod
    def encode(self, source: str, text: str) -> list[int]:
        """An output's tokens, the end token included. Their meaning may depend on the source."""

    @abstractmethod
    def decode(self, source: str, ids: Sequence[int]) -> str: ...

    @abstractmethod
    def token_log_probabilities(
        self, sources: Sequence[str], outputs: Sequence[Sequence[Tokens]]
    ) -> torch.Tensor:
        """[outputs, longest], 0 on padding: each source's outputs, flat, in the order given."""

    @abstractmethod
    def begin(self, prompts: Sequence[Prompt]) -> Decoding:
        """Start to write one output for each prompt. Call it without gradients."""

    @abstractmethod
    def new_words(self, source: str, ids: Sequence[int]) -> list[bool]:
        """For each token, whether it is a word, or part of one, that the source lacks."""

    @abstractmethod
    def save(self, folder: Path, moves: set[str]) -> None:
        """Write a model folder that also offers the moves that training has shown it."""

    def can_write(self, text: str) -> bool:
        """Whether the text is worth teaching."""
        return True

    def fitted(self, text: str) -> str:
        """The text, cut to the length that the model is trained on."""
        return text

    def tell_watcher(
        self, log_p: torch.Tensor, lengths: torch.Tensor, margins: Callable[[], torch.Tensor]
    ) -> None:
        """`log_p` is [outputs, longest]. The margins are worked out only if they are wanted."""
        if self.watcher and torch.is_grad_enabled():
            with torch.no_grad():
                self.watcher(-log_p.sum(1) / lengths, margins())

    def log_probabilities(
        self, sources: Sequence[str], outputs: Sequence[Sequence[Output]]
    ) -> Scored:
        """Score each source's outputs; the result is flat, in the order given."""
        encoded = [
            [Tokens(output.move, self.encode(source, output.text)) for output in own]
            for source, own in zip(sources, outputs, strict=True)
        ]
        log_p = self.token_log_probabilities(sources, encoded)
        is_new, departs = [], []
        for source, own in zip(sources, encoded, strict=True):
            copy = self.encode(source, source)
            is_new += [self.new_words(source, tokens.ids) for tokens in own]
            departs += [_departure(copy, tokens.ids) for tokens in own]
        parts = [(log_p * padded(marks, 0, log_p.device)).sum(1) for marks in (is_new, departs)]
        lengths = torch.tensor(list(map(len, is_new)), device=log_p.device)
        return Scored(log_p.sum(1), parts[0], parts[1], lengths)

    @torch.no_grad()
    def search(self, prompts: Sequence[Prompt], beams: int) -> list[list[Hypothesis]]:
        """For each prompt, its best outputs, the best first."""
        decoding = self.begin(prompts)
        return [
            [
                Hypothesis(
                    self.decode(source, b.tokens), b.confidence, b.tokens[-1] == decoding.end
                )
                for b in found
            ]
            for (source, _), found in zip(prompts, beam_search(decoding, beams), strict=True)
        ]

    def alternatives(self, prompts: Sequence[Prompt], count: int) -> list[list[Hypothesis]]:
        """For each prompt, several outputs to choose from."""
        return self.search(prompts, count)


def new_drafting(prompt: str, moves: dict[str, str]) -> Drafting:
    return Drafting(prompt, moves, SCHEME, DEFAULT_JUDGE, DEFAULT_MIN_MEANING)


def checked_by(drafting: Drafting, settings: Checked) -> Drafting:
    """With the recipe's judge and pass mark, where it gives them."""
    if settings.judge:
        drafting = replace(drafting, judge=lasting_name(settings.judge, "judge"))
    if settings.min_meaning is not None:
        drafting = replace(drafting, min_meaning=settings.min_meaning)
    return drafting


def _departure(copy: Sequence[int], ids: Sequence[int]) -> list[bool]:
    """Marks the first token that differs from the source's at its place."""
    first = next((place for place, (a, b) in enumerate(zip_longest(copy, ids)) if a != b), None)
    return [place == first for place in range(len(ids))]
