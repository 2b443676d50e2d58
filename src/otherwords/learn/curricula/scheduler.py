"""The policy that picks an ordering for each batch, and learns by REINFORCE from validation."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from otherwords.learn.objectives.policy_gradient import reinforce

MAX_REWARD = 10.0
ENTROPY_BONUS = 0.001
MAX_GRADIENT_NORM = 0.1

# The validation figures in the state, each with what it is divided by. Most come in percent.
FIGURE_SCALES = {
    **dict.fromkeys(("bleu", "dist1", "dist2", "dist3", "avg", "gre", "ext", "coh"), 100),
    **dict.fromkeys(("intra1", "intra2", "intra3"), 1000),
    **dict.fromkeys(("ent1", "ent2", "ent3"), 100),
    "loss": 10,
    "length": 128,
}
_SUMMARY = 7
_TINY = 1e-6
_AS_JSON = ("mean_loss", "batches_seen", "of_batch", "of_validation", "scores")


def reward(scores: Sequence[float], is_literal: bool = False) -> float:
    """m, from the last three validation scores.

    The paper's δ_j / δ_{j-1} - 1 rewards a fall that gets faster. Dividing by |δ_{j-1}| does not.
    """
    before, now = scores[-2] - scores[-3], scores[-1] - scores[-2]
    divisor = max(abs(before), _TINY) * (-1 if is_literal and before < 0 else 1)
    return min(max((now - before) / divisor, -MAX_REWARD), MAX_REWARD)


def summary(values: ArrayLike) -> list[float]:
    """The mean, deviation, minimum, quartiles and maximum, scaled together to unit length."""
    ordered = np.sort(np.asarray(values, np.float64), axis=None)
    if not len(ordered):
        return [0.0] * _SUMMARY
    quartiles = np.interp(np.linspace(0, len(ordered) - 1, 5), np.arange(len(ordered)), ordered)
    figures = np.array([ordered.mean(), ordered.std(), *quartiles])
    return list((figures / max(float(np.linalg.norm(figures)), _TINY)).tolist())


class Scheduler:
    """It stays on the CPU, and leaves torch's random state alone."""

    def __init__(self, actions: int, rate: float, is_literal: bool, seed: int) -> None:
        self.is_literal = is_literal
        self.inputs = 2 + len(FIGURE_SCALES) + 2 * _SUMMARY + actions
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.policy = nn.Sequential(
                *(nn.Linear(self.inputs, 128), nn.Tanh()),
                *(nn.Linear(128, 64), nn.Tanh()),
                *(nn.Linear(64, actions), nn.Tanh()),
                nn.LogSoftmax(-1),
            )
        self.optimizer = torch.optim.Adam(self.policy.parameters(), rate, amsgrad=True)
        self.mean_loss, self.batches_seen = 0.0, 0
        self.of_batch = [0.0] * 2 * _SUMMARY
        self.of_validation = [0.0] * len(FIGURE_SCALES)
        self.scores: list[float] = []  # S, at the last three validations
        self.states: list[Tensor] = []  # since the last validation
        self.actions: list[int] = []

    def state(self, progress: float, counts: Sequence[int]) -> Tensor:
        """`progress` is step / T, and `counts` holds the batches taken from each ordering."""
        low, span = min(counts), max(counts) - min(counts) or 1
        of_run = [min(progress, 1), self.mean_loss / 10]
        of_orderings = [(count - low) / span for count in counts]
        return torch.tensor([*of_run, *self.of_validation, *self.of_batch, *of_orderings])

    @torch.no_grad()
    def probabilities(self, state: Tensor) -> list[float]:
        return list(self.policy(state).exp().tolist())

    def remember(self, state: Tensor, action: int) -> None:
        self.states.append(state)
        self.actions.append(action)

    def observe(self, losses: Sequence[float], margins: Sequence[float]) -> None:
        self.batches_seen += 1
        self.mean_loss += (float(np.mean(losses)) - self.mean_loss) / self.batches_seen
        self.of_batch = summary(losses) + summary(margins)

    def validated(self, score: float, figures: Mapping[str, float]) -> float | None:
        """From the third validation on, take one step, and return its reward."""
        self.scores = [*self.scores[-2:], score]
        self.of_validation = [figures.get(name, 0) / by for name, by in FIGURE_SCALES.items()]
        earned = None
        if len(self.scores) == 3 and self.actions:
            earned = reward(self.scores, self.is_literal)
            self._learn(earned)
        self.states, self.actions = [], []
        return earned

    def state_dict(self) -> dict[str, Any]:
        saved = {name: getattr(self, name) for name in _AS_JSON} | {"actions": list(self.actions)}
        saved["states"] = torch.stack(self.states) if self.states else torch.zeros(0, self.inputs)
        saved |= {f"policy/{name}": v.clone() for name, v in self.policy.state_dict().items()}
        for index, moments in self.optimizer.state_dict()["state"].items():
            saved |= {f"moments/{index}/{name}": v.clone() for name, v in moments.items()}
        return saved

    def load_state_dict(self, saved: Mapping[str, Any]) -> None:
        for name in _AS_JSON:
            setattr(self, name, saved[name])
        self.states, self.actions = list(saved["states"]), list(saved["actions"])
        self.policy.load_state_dict({n: saved[f"policy/{n}"] for n in self.policy.state_dict()})
        moments: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for key, value in saved.items():
            if key.startswith("moments/"):
                _, index, name = key.split("/")
                moments[int(index)][name] = value.clone()
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": dict(moments)})

    def _learn(self, earned: float) -> None:
        with torch.enable_grad():  # validation usually runs without
            log_p = self.policy(torch.stack(self.states))  # [steps, actions]
            chosen = log_p.gather(1, torch.tensor(self.actions)[:, None]).T
            entropy = -(log_p.exp() * log_p).sum()
            self.optimizer.zero_grad()
            (reinforce(chosen, torch.tensor(earned)) - ENTROPY_BONUS * entropy).backward()
        nn.utils.clip_grad_norm_(self.policy.parameters(), MAX_GRADIENT_NORM)
        self.optimizer.step()
