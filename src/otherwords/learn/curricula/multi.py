"""Several curricula at once, as a batch sampler for any PyTorch loop."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from otherwords.errors import InputError
from otherwords.learn.curricula.competence import competence, pool_size
from otherwords.learn.curricula.scheduler import FIGURE_SCALES, Scheduler


class MultiCurriculum:
    """Each batch comes from the open, easy end of one ordering. It never runs out.

    `orderings` holds, by name, examples' indices from the easiest on. An ordering is all open
    once it has given `competence_steps` batches. Unless `adaptive`, each is equally likely.
    """

    def __init__(
        self,
        orderings: Mapping[str, ArrayLike],
        batch_size: int,
        competence_steps: int,
        *,
        adaptive: bool = True,
        policy_rate: float = 1e-4,
        literal_reward: bool = False,
        seed: int = 0,
    ) -> None:
        rows = [np.asarray(ordering) for ordering in orderings.values()]
        are_indices = all(r.ndim == 1 and r.dtype.kind in "iu" and r.size for r in rows)
        if not are_indices or len({len(row) for row in rows}) != 1 or np.min(rows) < 0:
            raise InputError("Give one or more orderings, each a list of indices, of one length.")
        if not all(type(n) is int and n >= 1 for n in (batch_size, competence_steps)):
            raise InputError("batch_size and competence_steps must be whole numbers from 1.")
        self.names, self.orderings = list(orderings), np.stack(rows).astype(np.int64)
        self.batch_size, self.competence_steps, self.seed = batch_size, competence_steps, seed
        self.counts = [0] * len(rows)  # ϱ: the batches that each ordering has given
        self.draws = np.zeros(self.orderings.max() + 1, np.int64)  # of each example
        self.probabilities = [1 / len(rows)] * len(rows)  # at the last batch
        learns = adaptive and len(rows) > 1
        self.scheduler = Scheduler(len(rows), policy_rate, literal_reward, seed) if learns else None

    def __iter__(self) -> Iterator[list[int]]:
        while True:
            yield self.next_batch()

    @property
    def step(self) -> int:
        return sum(self.counts)

    @property
    def competences(self) -> list[float]:
        return [competence(count, self.competence_steps) for count in self.counts]

    def next_batch(self) -> list[int]:
        chance = np.random.default_rng([self.seed, self.step])
        if self.scheduler:
            state = self.scheduler.state(self.step / self.competence_steps, self.counts)
            self.probabilities = self.scheduler.probabilities(state)
        totals = np.cumsum(self.probabilities)
        action = int(totals.searchsorted(chance.random() * totals[-1]))
        if self.scheduler:
            self.scheduler.remember(state, action)
        self.counts[action] += 1
        pool = pool_size(self.counts[action], self.competence_steps, self.orderings.shape[1])
        batch = self.orderings[action, chance.integers(pool, size=self.batch_size)]
        np.add.at(self.draws, batch, 1)
        return list(batch.tolist())

    def observe(self, losses: Tensor | Sequence[float], margins: Tensor | None = None) -> None:
        """Show the policy the last batch: each example's loss, and each token's margin."""
        if self.scheduler:
            self.scheduler.observe(_numbers(losses), [] if margins is None else _numbers(margins))

    def validated(self, score: float, figures: Mapping[str, float] | None = None) -> float | None:
        """Give a validation score, the higher the better. Returns the policy's reward, if any."""
        known = {name: float(value) for name, value in (figures or {}).items()}
        if unknown := known.keys() - FIGURE_SCALES.keys():
            raise InputError(
                f"The policy reads no {min(unknown)!r}. Choose from: {', '.join(FIGURE_SCALES)}."
            )
        if not all(map(math.isfinite, [score, *known.values()])):
            raise InputError("A validation figure is not finite. Has the model diverged?")
        return self.scheduler.validated(float(score), known) if self.scheduler else None

    def state_dict(self) -> dict[str, Any]:
        """JSON values and tensors, the orderings among them."""
        return {
            "names": self.names,
            "orderings": torch.tensor(self.orderings, dtype=torch.int32),
            "competence_steps": self.competence_steps,
            "counts": list(self.counts),
            "draws": torch.tensor(self.draws),
            **(self.scheduler.state_dict() if self.scheduler else {}),
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        if state["names"] != self.names or state["orderings"].shape != self.orderings.shape:
            raise InputError("This state is of other orderings. Give those that it was made with.")
        self.orderings = state["orderings"].long().numpy()
        self.competence_steps, self.counts = state["competence_steps"], list(state["counts"])
        self.draws = state["draws"].numpy().copy()
        if self.scheduler:
            self.scheduler.load_state_dict(state)


def _numbers(values: Tensor | Sequence[float]) -> list[float]:
    return torch.as_tensor(values).detach().flatten().tolist()
