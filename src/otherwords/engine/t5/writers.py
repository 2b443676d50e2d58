"""Ways to choose one task's tokens: the best output and its runners-up, or samples."""

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

from otherwords.engine.t5.family import Ids, Task, Written
from otherwords.engine.t5.steps import Choices

_REJOINING = 2  # tokens that a detour must have in common with the greedy output
_DRIFT = 2  # how many tokens longer or shorter it may then be


class Branch(NamedTuple):
    ids: Ids = ()
    log_p: tuple[float, ...] = ()  # for each token; an opening's count as certain
    slots: tuple[int, ...] = ()
    left_at: int = 0  # for a detour, its first token that is not the greedy output's

    def extended(self, choices: Choices, rank: int) -> "Branch":
        return self.followed_by(choices.ids[rank], choices.log_p[rank], choices.slot)

    def followed_by(self, token: int, log_p: float, slot: int) -> "Branch":
        return Branch((*self.ids, token), (*self.log_p, log_p), (*self.slots, slot), self.left_at)


class Writer:
    """Follows the opening, and then takes the likeliest token each time."""

    def __init__(self, task: Task, end: int) -> None:
        self.task, self.end = task, end
        self.live, self.ended = [Branch()], list[Branch]()
        self.opening_log_p: list[float] = []

    @property
    def forced(self) -> int | None:
        done = len(self.opening_log_p)
        return self.task.opening[done] if done < len(self.task.opening) else None

    @property
    def written(self) -> list[Written]:
        return [Written(own.ids, sum(own.log_p) / len(own.ids)) for own in self.ended]

    def advance(self, choices: Sequence[Choices]) -> None:
        """`choices` has an entry for each live branch."""
        if (token := self.forced) is None:
            self._take(self._chosen(choices))
        else:
            self.opening_log_p.append(choices[0].of_asked)
            self._take([self.live[0].followed_by(token, 0.0, choices[0].slot)])

    def _chosen(self, choices: Sequence[Choices]) -> list[Branch]:
        return [branch.extended(own, 0) for branch, own in zip(self.live, choices, strict=True)]

    def _take(self, branches: Sequence[Branch]) -> None:
        self.live = []
        for branch in branches:
            has_ended = branch.ids[-1] == self.end or len(branch.ids) >= self.task.limit
            (self.ended if has_ended else self.live).append(branch)


class Detours(Writer):
    """The greedy output, and then detours from it at its closest choices.

    Most of a beam's work is on endings that its outputs share. A detour is decoded only until it
    rejoins the greedy output, and then takes that ending.
    """

    def __init__(self, task: Task, end: int) -> None:
        super().__init__(task, end)
        self._passed_over: list[tuple[float, Branch]] = []  # each with its gap to the best token

    def branch_off(self) -> None:
        """Once the greedy output has ended."""
        closest = sorted(self._passed_over)[: self.task.outputs - 1]
        self._take([branch._replace(left_at=len(branch.ids) - 1) for _, branch in closest])

    def _chosen(self, choices: Sequence[Choices]) -> list[Branch]:
        branches = super()._chosen(choices)
        if self.ended:
            return list(map(self._rejoined, branches))
        [branch], [own] = self.live, choices
        for rank in range(1, len(own.ids)):
            self._passed_over.append((own.log_p[0] - own.log_p[rank], branch.extended(own, rank)))
        return branches

    def _rejoined(self, detour: Branch) -> Branch:
        best, length = self.ended[0], len(detour.ids)
        if best.ids[-1] != self.end or length - detour.left_at < _REJOINING:
            return detour
        for drift in sorted(range(-_DRIFT, _DRIFT + 1), key=abs):
            start = length + drift - _REJOINING
            end = start + _REJOINING
            if start >= detour.left_at and best.ids[start:end] == detour.ids[-_REJOINING:]:
                return Branch(detour.ids + best.ids[end:], detour.log_p + best.log_p[end:])
        return detour


class Sampling(Writer):
    def __init__(self, task: Task, end: int, count: int, chance: random.Random) -> None:
        super().__init__(task, end)
        self._count, self._chance = count, chance

    def _chosen(self, choices: Sequence[Choices]) -> list[Branch]:
        copies = self._count if len(self.live[0].ids) == len(self.task.opening) else 1
        return [
            branch.extended(own, rank)
            for branch, own in zip(self.live, choices, strict=True)
            for rank in self._chance.choices(
                range(len(own.ids)), list(map(math.exp, own.log_p)), k=copies
            )
        ]
