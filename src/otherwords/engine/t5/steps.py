"""The decoder's state for one batch, advanced a token at a time."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from otherwords.engine.sessions import rounded_up
from otherwords.engine.t5.family import position_buckets

UNSEEN = -1  # the last row of the graph's position table, which masks

_SLOT_STEP = 8  # the cache is copied when it grows, and read whole at every step
_WORTH_A_COPY = 0.4  # the share of tasks that are left


class Row(NamedTuple):
    """An output under way."""

    task: int
    slots: tuple[int, ...]  # those of its earlier tokens
    token: int
    asked: int  # a next token whose log-probability is wanted


class Choices(NamedTuple):
    """For one row."""

    slot: int  # where its token now is
    ids: list[int]  # the likeliest next tokens, best first
    log_p: list[float]
    of_asked: float


class Steps:
    """Keys and values stay in the slot where they were written, and a row sees only its own.

    So a task's outputs share what they have in common, and one can branch off at any token.
    """

    def __init__(
        self,
        session: Any,
        config: dict[str, Any],
        embeddings: np.ndarray,
        memory: list[np.ndarray],
        padding: np.ndarray,
    ) -> None:
        self._session, self._config, self._embeddings = session, config, embeddings
        self._memory, self._padding = memory, padding
        tasks, heads, _, width = memory[0].shape
        self._past = [np.zeros((tasks, heads, _SLOT_STEP, width), np.float32) for _ in memory]
        self._tasks, self._used = np.arange(tasks), np.zeros(tasks, np.int64)

    def keep(self, tasks: Sequence[int]) -> None:
        """No other task will have a row again, so it may be dropped."""
        if len(tasks) <= _WORTH_A_COPY * len(self._tasks):
            kept = self._tasks.searchsorted(tasks)
            for parts in (self._memory, self._past):
                _replace_each(parts, lambda part: part[kept])
            self._padding = self._padding[kept]
            self._tasks, self._used = self._tasks[kept], self._used[kept]

    def advance(self, rows: Sequence[Row], lanes: int, count: int) -> list[Choices]:
        """A task may have up to `lanes` rows, and each gets `count` choices."""
        task = self._tasks.searchsorted([row.task for row in rows])  # in order
        lane = np.arange(len(rows)) - task.searchsorted(task)
        slot, tasks = self._used[task] + lane, int(task[-1]) + 1  # later ones are left out
        grid = np.zeros((tasks, lanes), np.int64)
        grid[task, lane] = np.arange(len(rows))
        inputs = {
            "words": self._embeddings[[row.token for row in rows]].astype(np.float32),
            "grid": grid,
            "places": task * lanes + lane,
            "padding": self._padding[:tasks],
            "buckets": self._buckets(rows, task, lane, grid.shape),
            "count": np.array([min(count, len(self._embeddings) - 1)], np.int64),
            "asked": np.array([[row.asked] for row in rows], np.int64),
        }
        for index, memory in enumerate(self._memory):
            inputs[f"memory_{index}"] = memory[:tasks]
            inputs[f"past_{index}"] = self._past[index][:tasks]
        log_p, ids, of_asked, *fresh = self._session.run(None, inputs)

        _, heads, slots, width = self._past[0].shape
        if (more := rounded_up(int(slot.max()) + 1, _SLOT_STEP) - slots) > 0:
            room = np.zeros((len(self._tasks), heads, more, width), np.float32)
            _replace_each(self._past, lambda part: np.concatenate([part, room], axis=2))
        for index, own in enumerate(fresh):
            self._past[index][task, :, slot] = own.reshape(-1, heads, width)
        np.add.at(self._used, task, 1)
        return list(map(Choices, *(x.tolist() for x in (slot, ids, log_p, of_asked[:, 0]))))

    def _buckets(
        self, rows: Sequence[Row], tasks: np.ndarray, lanes: np.ndarray, grid: tuple[int, ...]
    ) -> np.ndarray:
        """[tasks, lanes, 1 + slots]: for the new token, and then for each slot."""
        ahead = np.arange(-max(len(row.slots) for row in rows), 0)
        earlier = position_buckets(self._config, ahead, both_ways=False)
        buckets = np.full((*grid, 1 + self._past[0].shape[2]), UNSEEN, np.int64)
        buckets[:, :, 0] = 0
        for row, task, lane in zip(rows, tasks, lanes, strict=True):
            buckets[task, lane, 1:][list(row.slots)] = earlier[len(earlier) - len(row.slots) :]
        return buckets


def _replace_each(parts: list[np.ndarray], change: Callable[[np.ndarray], np.ndarray]) -> None:
    """One at a time, so that each can reuse the last one's memory. Fresh pages are slow."""
    for index in range(len(parts)):
        parts[index] = change(parts[index])
