"""Writing outputs token by token: what a generator provides, and sampling with rollouts."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor


class Decoding(ABC):
    """Rows that are being written, all at one position. It begins with one row a prompt."""

    end: int
    unknown: int | None
    limits: Sequence[int]  # for each prompt, the most tokens, the end token included

    @abstractmethod
    def log_probabilities(self) -> Tensor:
        """[rows, tokens]: of each row's next token."""

    def draw(self) -> Tensor:
        """[rows]: a sample of each row's next token."""
        return drawn(self.log_probabilities().exp())

    @abstractmethod
    def advance(self, rows: Tensor, tokens: Tensor) -> None:
        """Go on with these rows alone, each fed its token. A row may be named many times."""


@dataclass
class Sample:
    tokens: list[int] = field(default_factory=list)
    # For each prefix short of the whole, its completions, each with the prefix in front.
    rollouts: list[list[list[int]]] = field(default_factory=list)


def drawn(weights: Tensor) -> Tensor:
    """[rows]: an index by each row's weights. On a CPU this is far quicker than `multinomial`."""
    totals = weights.cumsum(1)
    marks = (1 - torch.rand_like(totals[:, :1])) * totals[:, -1:]  # above 0: no weight, no draw
    return torch.searchsorted(totals, marks).squeeze(1)


@torch.no_grad()
def sample(decoding: Decoding, rollouts: int = 0) -> list[Sample]:
    """One sample a prompt, and `rollouts` completions of each of its prefixes.

    A rollout is a copy of its sample's row, made as the sample reaches that prefix. So all run
    in one batch from cached states, no prefix is replayed, and a row leaves when it ends.
    """
    samples = [Sample() for _ in decoding.limits]
    live = [(prompt, own.tokens) for prompt, own in enumerate(samples)]
    while True:
        tokens = decoding.draw()
        rows, going_on = [], []
        for row, ((prompt, written), token) in enumerate(zip(live, tokens.tolist(), strict=True)):
            written.append(token)
            if token == decoding.end or len(written) >= decoding.limits[prompt]:
                continue
            forks = []
            if rollouts and written is samples[prompt].tokens:
                forks = [list(written) for _ in range(rollouts)]
                samples[prompt].rollouts.append(forks)
            going_on += [(prompt, own) for own in (written, *forks)]
            rows += [row] * (1 + len(forks))
        if not rows:
            return samples
        live, kept = going_on, tokens.new_tensor(rows)
        decoding.advance(kept, tokens[kept])
