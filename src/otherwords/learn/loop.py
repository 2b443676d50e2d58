"""The one training loop."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from otherwords.errors import InputError, TrainingError
from otherwords.learn.checkpoint import Optimizers, RunState, restore_tensors, save_checkpoint
from otherwords.learn.curricula.interface import Sampler
from otherwords.learn.metrics_log import MetricsLog
from otherwords.learn.objectives.interface import MODEL, Objective, Progress
from otherwords.learn.optimizers import build_optimizer, gradient_cap, rate_share, watch_gains
from otherwords.learn.pooling import pooled
from otherwords.learn.recipe.training import Optimizing, Training
from otherwords.learn.team import Team
from otherwords.learn.tensors import evaluating

# Called after each step with the step, the total and whatever was logged at that step.
OnStep = Callable[[int, int, dict[str, float]], None]


@dataclass
class Loop:
    objective: Objective[Any]
    examples: Sequence[Any]
    dev_batches: Sequence[Sequence[Any]]
    sampler: Sampler  # only the leader's is used
    settings: Training
    planned_steps: int  # what the learning rate's schedule spans
    team: Team
    folder: Path

    def total_steps(self, state: RunState) -> int:
        if state.has_given_up or self.objective.stop_reason():
            return state.step
        return min(self.planned_steps, self.settings.max_steps or self.planned_steps)

    def run(self, state: RunState, deadline: float, on_step: OnStep) -> None:
        """Train from `state` until the last step, the deadline, or a signal to stop."""
        team = self.team
        self.objective.to(team.accelerator.device)
        optimizers = {
            name: team.accelerator.prepare(build_optimizer(part, self._optimizing(name)))
            for name, part in self.objective.parts().items()
        }
        if state.step:
            restore_tensors(self.folder, self.objective, optimizers)
        if state.step and team.is_leader:
            self.sampler.load_state_dict(state.sampler)
            self._save_model(state)  # a crash may have come between the checkpoint and the model
        log = MetricsLog(self.folder, state.step) if team.is_leader else None
        is_stopped = False
        with _stop_signal() as stop:
            is_last = state.step >= self.total_steps(state)
            while not is_last:
                started = time.monotonic()
                share = rate_share(self.settings, state.step, self.planned_steps, state.rate_cuts)
                self._step(optimizers, state, share)
                state.seconds += time.monotonic() - started
                held_out = self._evaluated(state)  # first, as it may end the run
                figures = self._logged(state, share) | held_out
                if log and figures:
                    log.add({"step": state.step, "seconds": round(state.seconds, 1), **figures})
                total = self.total_steps(state)
                on_step(state.step, total, figures)
                reasons = team.gathered((stop.is_set(), time.monotonic() > deadline))
                is_stopped, is_late = map(any, zip(*reasons, strict=True))
                is_last = state.step == total or is_stopped or is_late
                is_due = self._is_due(state, self.settings.checkpoint_every)
                if team.is_leader and (is_last or is_due or state.best_step == state.step):
                    state.sampler = self.sampler.state_dict()
                    save_checkpoint(self.folder, state, self.objective, optimizers)
                    self._save_model(state)
        if is_stopped or stop.is_set():
            raise KeyboardInterrupt

    def _optimizing(self, part: str) -> Optimizing:
        return self.objective.parts()[part].optimizing or self.settings

    def _step(self, optimizers: Optimizers, state: RunState, share: float) -> None:
        team, sampler = self.team, self.sampler
        self.objective.train()
        drawn, an_epoch = team.from_leader(
            lambda: (sampler.next_batch(), sampler.batches_per_epoch)
        )
        progress = Progress(state.step, self.planned_steps, an_epoch, team.rank, team.size)
        whole = self.objective.chosen([self.examples[index] for index in drawn], state.step)
        batch = progress.share_of(whole)
        team.part_chances()
        updates = self.objective.updates(batch, progress)
        logged, model_loss = [], 0.0
        while descent := pooled(team, next(updates, None), len(batch), team.rank >= len(whole)):
            optimizer, settings = optimizers[descent.part], self._optimizing(descent.part)
            (group,) = optimizer.param_groups
            group["lr"] = share * settings.learning_rate
            team.sum_gradients(group["params"], descent.own_share)
            norm = team.accelerator.clip_grad_norm_(group["params"], *gradient_cap(settings))
            if not math.isfinite(descent.loss + float(norm)):
                raise TrainingError(
                    f"Training diverged at step {state.step + 1}. "
                    "Lower training.learning_rate and train into a new folder."
                )
            optimizer.step()
            self.objective.zero_grad()
            name = "loss" if descent.part == MODEL else f"{descent.part}_loss"
            logged.append({name: descent.loss, **descent.figures})
            model_loss = logged[-1].get("loss", model_loss)
        self.objective.zero_grad()  # a spare example's update may not have been descended
        team.follow_running_figures(self.objective)
        for named in (*logged, sampler.after_step(model_loss) if team.is_leader else {}):
            for name, value in named.items():
                state.unlogged.setdefault(name, []).append(value)
        state.step += 1

    def _is_due(self, state: RunState, every: int) -> bool:
        return state.step == self.total_steps(state) or state.step % every == 0

    def _logged(self, state: RunState, share: float) -> dict[str, float]:
        if not self._is_due(state, self.settings.log_every):
            return {}
        figures = {name: fmean(values) for name, values in state.unlogged.items()}
        state.unlogged = {}
        return figures | {"learning_rate": share * self.settings.learning_rate}

    def _evaluated(self, state: RunState) -> dict[str, float]:
        if not (self.dev_batches and self._is_due(state, self.settings.evaluate_every)):
            return {}
        with evaluating(self.objective):
            held_out = self.team.from_leader(lambda: self.objective.evaluate(self.dev_batches))
        if (name := self.settings.watched) in held_out:
            merit = -held_out[name] if name == "loss" else held_out[name]
            if self.settings.keep_best and (state.best is None or merit > state.best):
                state.best, state.best_step = merit, state.step
            if self.settings.watches_gains:
                watch_gains(self.settings, state, merit)
        return {f"dev_{name}": value for name, value in held_out.items()}

    def _save_model(self, state: RunState) -> None:
        if state.best_step in (None, state.step):
            self.objective.save(self.folder)


def deadline_after(minutes: float | None) -> float:
    if minutes is not None and not minutes > 0:
        raise InputError(f"minutes must be above 0, not {minutes}.")
    return time.monotonic() + 60 * minutes if minutes else math.inf


@contextmanager
def _stop_signal() -> Iterator[threading.Event]:
    """Turn Ctrl-C and SIGTERM into a flag, so that the step ends and is saved."""
    stop = threading.Event()
    is_main = threading.current_thread() is threading.main_thread()
    earlier = {
        number: signal.signal(number, lambda *_: stop.set())
        for number in ((signal.SIGINT, signal.SIGTERM) if is_main else ())
    }
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
