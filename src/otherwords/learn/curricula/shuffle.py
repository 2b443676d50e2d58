"""No curriculum: every example once an epoch, in random batches of a like length."""

import math
import random
from collections.abc import Sequence
from typing import Any

from otherwords.batching import in_chunks

# Examples are sorted by length within pools of this many batches: little padding, still random.
_POOL_BATCHES = 100


class Shuffle:
    def __init__(self, sizes: Sequence[int], batch_size: int, seed: int) -> None:
        self.sizes, self.batch_size, self.seed = sizes, batch_size, seed
        self.batches_per_epoch = math.ceil(len(sizes) / batch_size)
        self.drawn = 0
        self._epoch = -1
        self._batches: list[list[int]] = []

    def next_batch(self) -> list[int]:
        epoch, position = divmod(self.drawn, self.batches_per_epoch)
        if epoch != self._epoch:
            self._epoch, self._batches = epoch, self._plan(epoch)
        self.drawn += 1
        return self._batches[position]

    def after_step(self, loss: float) -> dict[str, float]:
        return {}

    def state_dict(self) -> dict[str, Any]:
        return {"drawn": self.drawn}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.drawn = state["drawn"]

    def _plan(self, epoch: int) -> list[list[int]]:
        chance = random.Random(f"{self.seed}/{epoch}")
        order = chance.sample(range(len(self.sizes)), len(self.sizes))
        batches = [
            batch
            for pool in in_chunks(order, self.batch_size * _POOL_BATCHES)
            for batch in in_chunks(sorted(pool, key=self.sizes.__getitem__), self.batch_size)
        ]
        chance.shuffle(batches)
        return batches
