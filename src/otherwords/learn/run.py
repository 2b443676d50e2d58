"""From a recipe to a trained model folder."""

import hashlib
import math
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from otherwords.batching import in_chunks
from otherwords.engine.hardware import Hardware
from otherwords.engine.manifest import RECIPE_FILE
from otherwords.errors import InputError, RecipeError, TrainingError
from otherwords.files import write_whole
from otherwords.learn.checkpoint import CHECKPOINT_FILE, RunState, read_state
from otherwords.learn.curricula.guided import GuidedSampler
from otherwords.learn.curricula.interface import Sampler
from otherwords.learn.curricula.planning import PILOT_FOLDER, CurriculaPlan
from otherwords.learn.curricula.shuffle import Shuffle
from otherwords.learn.loop import Loop, OnStep, deadline_after
from otherwords.learn.metrics_log import METRICS_FILE
from otherwords.learn.objectives.interface import RecipeObjective
from otherwords.learn.parts import Files, build_objective, load_files
from otherwords.learn.recipe import Recipe
from otherwords.learn.recipe.file import load_recipe, recipe_text
from otherwords.learn.recipe.objectives import Replying
from otherwords.learn.recipe.samplers import CurriculaSampler
from otherwords.learn.team import Team

_LOCK_FILE = ".lock"


@dataclass(frozen=True)
class Outcome:
    folder: Path
    step: int
    total_steps: int
    is_leader: bool = True  # under a launcher, whether this process wrote the folder

    @property
    def finished(self) -> bool:
        return self.step == self.total_steps


def train(
    recipe: str | Path | Recipe,
    output: str | Path,
    *,
    set: Sequence[str] = (),
    resume: bool = False,
    minutes: float | None = None,
    device: str = "auto",
    threads: int | None = None,
    on_step: OnStep = lambda *_: None,
    on_note: Callable[[str], None] = lambda _: None,
) -> Outcome:
    """Train the recipe's model into the folder `output`. `set` holds `key=value` overrides."""
    deadline = deadline_after(minutes)
    if set and isinstance(recipe, Recipe):
        raise InputError("`set` changes a recipe's file, not a loaded recipe. Leave it out.")
    settings = recipe if isinstance(recipe, Recipe) else load_recipe(recipe, set)
    folder, hardware = Path(output), Hardware(device, threads)
    state = _earlier_state(folder, settings, resume)
    team = Team(hardware)
    if not team.is_leader:
        on_step, on_note = _ignore, _ignore
    train_files, dev_files = load_files(settings, on_note)

    torch.manual_seed(settings.seed)
    objective = build_objective(settings, [r for _, records in train_files for r in records])
    examples = _examples(objective, train_files, on_note)
    if not examples:
        raise InputError("data.train has no usable example. Give pairs that differ in wording.")
    objective.check(examples)
    dev = sorted(_examples(objective, dev_files, on_note), key=objective.size)
    if settings.training.keep_best:
        objective.check_dev(dev, settings.training.keep_best)
    digest = hashlib.sha256(repr((examples, dev, objective.other_inputs())).encode()).hexdigest()
    if state and state.data_digest != digest:
        raise RecipeError(
            f"The data has changed since {folder} was begun, or its evaluator has, so the run "
            "cannot go on exactly. Restore them, or train into a new folder."
        )
    _check_agreement(team, settings, digest, state)

    batch_size = settings.sampler.batch_size
    sampler: Sampler = Shuffle(
        [objective.size(example) for example in examples], batch_size, settings.seed
    )
    planned = settings.training.steps or math.ceil(
        (settings.training.epochs or 1) * sampler.batches_per_epoch
    )
    dev_batches, training = list(in_chunks(dev, batch_size)), settings.training
    with _claimed(folder) if team.is_leader else nullcontext():
        if isinstance(settings.sampler, CurriculaSampler):
            plan = CurriculaPlan(settings, objective, examples, dev, planned, on_note)
            if not (state or _prepared(plan, folder, hardware, deadline, on_step)):
                return Outcome(folder, 0, planned, team.is_leader)
            if team.is_leader:
                sampler = plan.sampler(folder, hardware, state.sampler if state else None)
            torch.manual_seed(settings.seed + 1)  # whatever a pilot run has drawn
        state = state or RunState(settings.model_dump(), digest, sampler.state_dict())
        loop = Loop(objective, examples, dev_batches, sampler, training, planned, team, folder)
        if team.is_leader:
            write_whole(folder / RECIPE_FILE, recipe_text(settings).encode())
        loop.run(state, deadline, on_step)
        has_report = isinstance(sampler, GuidedSampler) or isinstance(settings.objective, Replying)
        if team.is_leader and has_report:
            _finish(folder, examples, sampler)
    if reason := objective.stop_reason():
        on_note(reason)
    return Outcome(folder, state.step, loop.total_steps(state), team.is_leader)


def _ignore(*_: object) -> None:
    pass


def _check_agreement(team: Team, recipe: Recipe, digest: str, state: RunState | None) -> None:
    """No process passes this before all have read the folder, so the leader may then write."""
    if len(set(team.gathered((recipe_text(recipe), digest, state and state.step)))) > 1:
        raise TrainingError(
            "The processes differ in their recipe, data or checkpoint. "
            "Give every machine the same files, and an output folder that all can read."
        )
    if recipe.sampler.batch_size < team.size:
        raise RecipeError(
            f"{team.size} processes cannot share a batch of {recipe.sampler.batch_size}. "
            "Raise sampler.batch_size, or start fewer."
        )


def _prepared(
    plan: CurriculaPlan, folder: Path, hardware: Hardware, deadline: float, on_step: OnStep
) -> bool:
    """Train the pilot, if the curricula need one. False if the time runs out first."""
    plan.check()
    if (pilot := plan.pilot()) is None:
        return True
    plan.on_note(f"A plain run of {pilot.training.steps:,} steps comes first, to give confidence.")
    return train(
        pilot,
        folder / PILOT_FOLDER,
        resume=True,
        minutes=max((deadline - time.monotonic()) / 60, 1e-9),
        device=hardware.device,
        threads=hardware.threads,
        on_step=on_step,
    ).finished


def _finish(folder: Path, examples: Sequence[Any], sampler: Sampler) -> None:
    from otherwords.learn.run_report import write_run_report  # matplotlib is slow to load

    # The checkpoint now holds the orderings.
    shutil.rmtree(folder / PILOT_FOLDER, ignore_errors=True)
    if folder.name != PILOT_FOLDER:
        curricula = sampler.curricula if isinstance(sampler, GuidedSampler) else None
        write_run_report(folder, examples, curricula)


def _earlier_state(folder: Path, recipe: Recipe, resume: bool) -> RunState | None:
    if (folder / CHECKPOINT_FILE).exists():
        if not resume:
            raise InputError(f"{folder} holds a run already. Add --resume, or pick a new folder.")
        state = read_state(folder)
        before, now = _flat(Recipe.model_validate(state.recipe)), _flat(recipe)
        if changed := [key for key in before | now if before.get(key) != now.get(key)]:
            raise RecipeError(
                f"{folder} was begun with {changed[0]} = {before.get(changed[0])!r}, not "
                f"{now.get(changed[0])!r}. Resume with {folder / RECIPE_FILE}, or use a new folder."
            )
        return state
    # A run that died before its first checkpoint leaves these, and may simply start again.
    leftovers = {RECIPE_FILE, METRICS_FILE} if (folder / METRICS_FILE).exists() else {None}
    if folder.is_file() or any(path.name not in leftovers for path in folder.glob("[!.]*")):
        raise InputError(f"{folder} is in use and has no run to resume. Pick a new folder.")
    return None


def _flat(recipe: Recipe) -> dict[str, Any]:
    return {
        f"{name}.{key}".rstrip("."): value
        for name, section in recipe.model_dump().items()
        for key, value in (section if isinstance(section, dict) else {"": section}).items()
    }


def _examples(
    objective: RecipeObjective[Any],
    files: Files,
    on_note: Callable[[str], None],
) -> list[Any]:
    examples = []
    for file, records in files:
        notes: Counter[str] = Counter()
        made = objective.examples(records, notes)
        on_note(f"{file.path}: {len(made):,} examples from {len(records):,} rows")
        for note, count in (+notes).most_common():
            on_note("  " + note.format(f"{count:,}"))
        examples += made * file.repeat
    return examples


@contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / _LOCK_FILE, blocking=False):
            yield
    except Timeout:
        raise TrainingError(f"Another run is writing to {folder}. Wait, or pick another.") from None
    except OSError as error:
        raise TrainingError(
            f"Cannot write to {folder}: {error.strerror}. Free some space or pick another folder."
        ) from None
