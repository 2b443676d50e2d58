"""Training and scoring a study's runs, beside any other process that works on the same folder."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from otherwords.engine.hardware import Hardware
from otherwords.errors import OtherwordsError
from otherwords.experiments.evaluate import evaluate
from otherwords.experiments.ledger import Ledger, Scored
from otherwords.experiments.plan import Run
from otherwords.learn.metrics_log import read_log

if TYPE_CHECKING:
    from otherwords.learn.loop import OnStep

POLL_SECONDS = 2.0


@dataclass(frozen=True)
class Worker:
    ledger: Ledger
    hardware: Hardware
    deadline: float  # on the monotonic clock
    on_step: "OnStep"
    on_note: Callable[[str], None]
    on_scored: Callable[[], object]

    def work(self, runs: list[Run]) -> bool:
        """Whether every run was finished, here or elsewhere, before the deadline."""
        left, was_waiting = runs, False
        while left := [run for run in runs if self._needs_work(run, left)]:
            if self._minutes_left <= 0:
                return False
            is_waiting = not any(self._try(run) for run in left)
            if is_waiting:
                if not was_waiting:
                    self.on_note(f"Waiting for another process to finish {left[0]}.")
                time.sleep(POLL_SECONDS)
            was_waiting = is_waiting
        self.ledger.check_unchanged(runs)
        return True

    @property
    def _minutes_left(self) -> float:
        return (self.deadline - time.monotonic()) / 60

    def _needs_work(self, run: Run, left: list[Run]) -> bool:
        """Each is scored once: two processes with different samples would never both be done."""
        return not (self.ledger.score(run) if run in left else self.ledger.is_trained(run))

    def _try(self, run: Run) -> bool:
        """Work on the run, unless its parents are unfinished or another process holds it."""
        if not all(map(self.ledger.is_trained, run.ancestors)):
            return False
        run.folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(run.folder.with_name(f".{run.folder.name}.lock"), blocking=False)
        try:
            lock.acquire()
        except Timeout:
            return False
        try:
            # Another process may have changed these since they were last checked.
            self.ledger.check_unchanged([*run.ancestors, run])
            self._advance(run)
        finally:
            lock.release()
        return True

    def _advance(self, run: Run) -> None:
        try:
            if not self.ledger.is_trained(run):
                self._train(run)
            if (
                self.ledger.is_trained(run)
                and not self.ledger.score(run)
                and self._minutes_left > 0
            ):
                self._score(run)
                self.on_scored()
        except OtherwordsError as error:
            raise type(error)(f"{run}: {error}") from None

    def _train(self, run: Run) -> None:
        from otherwords.learn.run import train  # loads torch, which a finished study never needs

        minutes = self._minutes_left
        if run.recipe_name is None or run.recipe is None or minutes <= 0:
            return
        self.on_note(f"Training {run}")
        self.ledger.begin(run, run.recipe)
        outcome = train(
            run.recipe_name,
            run.folder,
            set=run.overrides,
            resume=True,
            minutes=minutes if math.isfinite(minutes) else None,
            device=self.hardware.device,
            threads=self.hardware.threads,
            on_step=self.on_step,
            on_note=self.on_note,
        )
        if outcome.finished:
            log = read_log(run.folder)
            self.ledger.finish(run, outcome.step, log[-1]["seconds"] if log else None)

    def _score(self, run: Run) -> None:
        ledger = self.ledger
        self.on_note(f"Scoring {run} on {ledger.split}")
        run.folder.mkdir(exist_ok=True)
        conditions = ledger.conditions(run)
        found = evaluate(
            ledger.plan.split_file(run.data, ledger.split),
            model=run.model.folder if run.model.recipe else None,
            copy=run.model.recipe is None,
            leak=run.leaks,
            beams=conditions["beams"],
            sample=ledger.sample,
            save_outputs=None if run.is_judge else run.folder / f"outputs-{ledger.split}.jsonl",
            device=self.hardware.device,
            threads=self.hardware.threads,
        )
        for note in found.notes:
            self.on_note(note)
        columns = () if run.has_judges_table else ledger.plan.study.metrics_on(run.data)
        metrics = found.metrics | found.diagnostics
        if absent := [name for name in columns if name not in metrics]:
            self.on_note(f"{run} has no {absent[0]}. Its metrics: {', '.join(metrics)}.")
        samples = tuple(found.samples)
        entry = Scored(conditions, metrics, found.intervals, found.signatures, found.count, samples)
        ledger.add_score(run, entry)
