"""From a recipe to a trained model folder."""

import hashlib
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from filelock import FileLock, Timeout

from otherwords.batching import in_chunks
from otherwords.engine.hardware import Hardware
from otherwords.engine.manifest import RECIPE_FILE
from otherwords.errors import InputError, RecipeError, TrainingError
from otherwords.files import write_whole
from otherwords.learn.checkpoint import CHECKPOINT_FILE, RunState, read_state
from otherwords.learn.curricula.shuffle import Shuffle
from otherwords.learn.data import Record, read_records
from otherwords.learn.loop import Loop, OnStep
from otherwords.learn.metrics_log import METRICS_FILE
from otherwords.learn.objectives.interface import Objective
from otherwords.learn.parts import build_objective
from otherwords.learn.recipe import DataFile, Recipe
from otherwords.learn.recipe_file import load_recipe, recipe_text

_LOCK_FILE = ".lock"


@dataclass(frozen=True)
class Outcome:
    folder: Path
    step: int
    total_steps: int

    @property
    def finished(self) -> bool:
        return self.step == self.total_steps


def train(
    recipe: str | Path,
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
    if minutes is not None and not minutes > 0:
        raise InputError(f"minutes must be above 0, not {minutes}.")
    deadline = time.monotonic() + 60 * minutes if minutes else math.inf
    settings, folder = load_recipe(recipe, set), Path(output)
    state = _earlier_state(folder, settings, resume)
    train_files = [(file, read_records(file, settings.seed)) for file in settings.data.train]
    dev_files = [(file, read_records(file, settings.seed)) for file in settings.data.dev]
    accelerator = _accelerator(Hardware(device, threads))

    torch.manual_seed(settings.seed)
    objective = build_objective(settings)
    examples = _examples(objective, train_files, on_note)
    if not examples:
        raise InputError("data.train has no usable example. Give pairs that differ in wording.")
    objective.check(examples)
    dev = sorted(_examples(objective, dev_files, on_note), key=objective.size)
    digest = hashlib.sha256(repr(examples).encode()).hexdigest()
    if state and state.data_digest != digest:
        raise RecipeError(
            f"The training data has changed since {folder} was begun, so the run cannot go on "
            "exactly. Restore the data, or train into a new folder."
        )

    batch_size = settings.sampler.batch_size
    sampler = Shuffle([objective.size(example) for example in examples], batch_size, settings.seed)
    planned = math.ceil(settings.training.epochs * sampler.batches_per_epoch)
    state = state or RunState(settings.model_dump(), digest, sampler.state_dict())
    dev_batches = list(in_chunks(dev, batch_size))
    loop = Loop(
        objective, examples, dev_batches, sampler, settings.training, planned, accelerator, folder
    )
    with _claimed(folder):
        write_whole(folder / RECIPE_FILE, recipe_text(settings).encode())
        loop.run(state, deadline, on_step)
    return Outcome(folder, state.step, loop.total_steps)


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
    objective: Objective[Any],
    files: Sequence[tuple[DataFile, list[Record]]],
    on_note: Callable[[str], None],
) -> list[Any]:
    examples = []
    for file, records in files:
        left_out: Counter[str] = Counter()
        made = objective.examples(records, left_out)
        on_note(f"{file.path}: {len(made):,} examples from {len(records):,} rows")
        for reason, count in left_out.most_common():
            on_note(f"  targets left out: {count:,} ({reason})")
        examples += made * file.repeat
    return examples


def _accelerator(hardware: Hardware) -> Accelerator:
    if hardware.device == "cuda" and not torch.cuda.is_available():
        raise InputError(
            "torch finds no CUDA device. Use the device cpu, or a CUDA build of torch."
        )
    if hardware.threads:
        torch.set_num_threads(hardware.threads)
    accelerator = Accelerator(cpu=hardware.device == "cpu" or not torch.cuda.is_available())
    if accelerator.num_processes > 1:
        raise TrainingError("Training runs in one process. Start it without a launcher.")
    return accelerator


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
