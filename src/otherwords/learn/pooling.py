"""Making one descent of the updates that a team's processes found on their shares of a batch."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from otherwords.learn.objectives.interface import Update
from otherwords.learn.team import Team


class Descent(NamedTuple):
    part: str
    loss: float
    figures: dict[str, float]
    own_share: float  # of the gradient


def pooled(team: Team, update: Update | None, examples: int, is_spare: bool) -> Descent | None:
    """Back-propagates this process's update. None, once no process has one left.

    One may run out before the others, as when its PPO passes stop early. Its gradient is then 0.
    """
    weight = 0 if is_spare else (update and update.tokens) or examples
    found = None
    if update:
        team.accelerator.backward(update.loss)
        found = Descent(update.part, update.loss.item(), dict(update.figures), 1.0)
    if team.size == 1:
        return found
    reports = team.gathered((found, weight))
    counted = [(own, count) for own, count in reports if own and count]
    if not counted:
        return None
    names = dict.fromkeys(name for own, _ in counted for name in own.figures)
    figures = {
        name: _mean([(own.figures[name], count) for own, count in counted if name in own.figures])
        for name in names
    }
    loss = _mean([(own.loss, count) for own, count in counted])
    return Descent(counted[0][0].part, loss, figures, weight / sum(count for _, count in reports))


def _mean(weighed: Sequence[tuple[float, int]]) -> float:
    return fmean([value for value, _ in weighed], [weight for _, weight in weighed])
