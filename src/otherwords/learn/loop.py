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

import torch
from accelerate import Accelerator

from otherwords.errors import TrainingError
from otherwords.learn.checkpoint import RunState, restore_tensors, save_checkpoint
from otherwords.learn.curricula.interface import Sampler
from otherwords.learn.metrics_log import MetricsLog
from otherwords.learn.objectives.interface import Objective
from otherwords.learn.recipe import Training

# Called after each step with the step, the total and whatever was logged at that step.
OnStep = Callable[[int, int, dict[str, float]], None]


@dataclass
class Loop:
    objective: Objective[Any]
    examples: Sequence[Any]
    dev_batches: Sequence[Sequence[Any]]
    sampler: Sampler
    settings: Training
    planned_steps: int  # what the learning rate's schedule spans
    accelerator: Accelerator
    folder: Path

    @property
    def total_steps(self) -> int:
        return min(self.planned_steps, self.settings.max_steps or self.planned_steps)

    def run(self, state: RunState, deadline: float, on_step: OnStep) -> None:
        """Train from `state` until the last step, the deadline, or a signal to stop."""
        trainable = [p for p in self.objective.parameters() if p.requires_grad]
        optimizer = torch.optim.AdamW(
            trainable, betas=(0.9, 0.98), weight_decay=self.settings.weight_decay, foreach=True
        )
        model, optimizer = self.accelerator.prepare(self.objective, optimizer)
        if state.step:
            restore_tensors(self.folder, self.objective, optimizer)
            self.sampler.load_state_dict(state.sampler)
        log = MetricsLog(self.folder, state.step)
        with _stop_signal() as stop:
            is_last = state.step >= self.total_steps
            while not is_last:
                started = time.monotonic()
                state.unlogged_losses = (
                    *state.unlogged_losses,
                    self._step(model, optimizer, state),
                )
                state.step += 1
                state.seconds += time.monotonic() - started
                if figures := self._figures(state):
                    log.add({"step": state.step, "seconds": round(state.seconds, 1), **figures})
                on_step(state.step, self.total_steps, figures)
                is_last = (
                    state.step == self.total_steps or stop.is_set() or time.monotonic() > deadline
                )
                if is_last or state.step % self.settings.checkpoint_every == 0:
                    state.sampler = self.sampler.state_dict()
                    save_checkpoint(self.folder, state, self.objective, optimizer)
                    if not is_last:
                        self.objective.save(self.folder)
            self.objective.save(self.folder)
        if stop.is_set():
            raise KeyboardInterrupt

    def _step(self, model: torch.nn.Module, optimizer: Any, state: RunState) -> float:
        for group in optimizer.param_groups:
            group["lr"] = learning_rate(self.settings, state.step, self.planned_steps)
        model.train()
        loss = model([self.examples[index] for index in self.sampler.next_batch()])
        self.accelerator.backward(loss)
        norm = self.accelerator.clip_grad_norm_(model.parameters(), self.settings.max_gradient_norm)
        if not math.isfinite(loss.item() + float(norm)):
            raise TrainingError(
                f"Training diverged at step {state.step + 1}. "
                "Lower training.learning_rate and train into a new folder."
            )
        optimizer.step()
        optimizer.zero_grad()
        return float(loss.item())

    def _figures(self, state: RunState) -> dict[str, float]:
        figures = {}
        finished = state.step == self.total_steps
        if finished or state.step % self.settings.log_every == 0:
            figures["loss"] = fmean(state.unlogged_losses)
            figures["learning_rate"] = learning_rate(
                self.settings, state.step - 1, self.planned_steps
            )
            state.unlogged_losses = ()
        if self.dev_batches and (finished or state.step % self.settings.evaluate_every == 0):
            self.objective.eval()
            with torch.no_grad():
                held_out = self.objective.evaluate(self.dev_batches)
            figures |= {f"dev_{name}": value for name, value in held_out.items()}
        return figures


def learning_rate(settings: Training, step: int, total_steps: int) -> float:
    """A linear rise, then a linear fall towards `final_rate_share` of the peak."""
    warmup = round(settings.warmup_share * total_steps)
    if step < warmup:
        return settings.learning_rate * (step + 1) / warmup
    fallen = (step - warmup) / (total_steps - warmup)
    return settings.learning_rate * (1 - fallen * (1 - settings.final_rate_share))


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
