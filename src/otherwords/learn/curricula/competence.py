"""How much of an ordering is open, and how soon all of it should be."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

FIRST_COMPETENCE = 0.01  # c0
NEAR_FINAL = 1.1


def competence(batches: int, steps: int) -> float:
    """f(t) = min(1, √(t (1 - c0²) / T + c0²))"""
    return min(1.0, math.sqrt(batches * (1 - FIRST_COMPETENCE**2) / steps + FIRST_COMPETENCE**2))


def pool_size(batches: int, steps: int, examples: int) -> int:
    return max(math.floor(round(competence(batches, steps) * examples, 6)), 1)


def steps_to_converge(log: Sequence[Mapping[str, float]]) -> int | None:
    """T: when a plain run first came down to 110% of its final loss, on dev if it has one."""
    for name in ("dev_loss", "loss"):
        curve = [(entry["step"], entry[name]) for entry in log if name in entry]
        if len(curve) < 2:
            continue
        goal = curve[-1][1] + (NEAR_FINAL - 1) * abs(curve[-1][1])
        if curve[0][1] <= goal:
            return round(curve[0][0])
        for (start, high), (end, low) in pairwise(curve):
            if low <= goal:
                return round(start + (end - start) * (high - goal) / (high - low))
    return round(log[-1]["step"]) if log else None
