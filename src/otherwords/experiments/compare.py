"""Running a study: each variant and seed, trained, scored and set side by side."""

import math
import re
import shlex
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import otherwords.learn  # noqa: F401  (first, to say if the `train` extra is missing)
from otherwords.engine.hardware import Hardware, refuse_a_launcher
from otherwords.errors import InputError
from otherwords.experiments.ledger import Ledger
from otherwords.experiments.plan import Places, Plan, Run
from otherwords.experiments.report import write_report
from otherwords.experiments.results import Row, provenance
from otherwords.experiments.study import load_study
from otherwords.experiments.worker import Worker
from otherwords.learn.recipe.trees import GENERATED

if TYPE_CHECKING:
    from otherwords.learn.loop import OnStep

SPLITS = ("dev", "test")
_FOLDERS_OF_A_PATH = re.compile(r"""(?<![\w./}])/[^"',]*/""")


@dataclass(frozen=True)
class Comparison:
    rows: list[Row]  # as in results.json
    table: str  # as in results.md
    finished: bool  # False if `minutes` ran out first


def compare(
    study: str | Path,
    *,
    data: str | Path,
    output: str | Path,
    split: str = "dev",
    only: Sequence[str] = (),
    on: Sequence[str] = (),
    seeds: Sequence[int] = (),
    set: Sequence[str] = (),
    sample: int | None = None,
    minutes: float | None = None,
    device: str = "auto",
    threads: int | None = None,
    on_step: "OnStep" = lambda *_: None,
    on_note: Callable[[str], None] = lambda _: None,
) -> Comparison:
    """Train and score whatever the folder `output` lacks, and write the results there."""
    _check_options(split, seeds, sample, minutes)
    refuse_a_launcher("compare", "To share its runs out, start it several times without one.")
    hardware = Hardware(device, threads)
    deadline = time.monotonic() + 60 * minutes if minutes else math.inf
    places = Places(Path(data).resolve(), Path(output).resolve())
    plan = Plan(*load_study(study), places, seeds, set)
    ledger = Ledger(plan, split, sample)
    runs = plan.runs(only, on)
    for run in runs:
        _check_files(run, ledger)
    ledger.check_unchanged(runs)
    try:
        places.output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make {output}: {error.strerror}. Pick another folder.") from None

    report = partial(write_report, ledger, provenance(_command(study, ledger, hardware)))
    finished = Worker(ledger, hardware, deadline, on_step, on_note, report).work(runs)
    return Comparison(*report(), finished)


def _check_options(
    split: str, seeds: Sequence[int], sample: int | None, minutes: float | None
) -> None:
    if split not in SPLITS:
        raise InputError(f"split must be {' or '.join(SPLITS)}, not {split!r}.")
    if not all(type(seed) is int and seed >= 0 for seed in seeds):
        raise InputError(f"seeds must be whole numbers from 0 up, not {seeds!r}.")
    for name, value in (("sample", sample), ("minutes", minutes)):
        if value is not None and not value > 0:
            raise InputError(f"{name} must be above 0, not {value}.")


def _check_files(run: Run, ledger: Ledger) -> None:
    """Fail now, rather than hours later when the run's turn comes."""
    paths = [ledger.plan.split_file(run.data, ledger.split)]
    if run.recipe and not ledger.is_trained(run):
        paths += map(Path, run.recipe.data.paths)
    for path in paths:
        is_a_parents = any(path.is_relative_to(parent.folder) for parent in run.parents)
        if not (path.exists() or is_a_parents or str(path) in GENERATED):
            folder = ledger.plan.study.data[run.data].folder
            raise InputError(
                f"There is no {path}, which {run.variant} needs on {run.data}. "
                f"Give as --data the folder that holds {folder}, or mend the study."
            )


def _command(study: str | Path, ledger: Ledger, hardware: Hardware) -> str:
    """What makes the same results anywhere: no path, and no flag that only shares out the work."""
    plan = ledger.plan
    flags = [
        ("--split", ledger.split),
        ("--seeds", ",".join(map(str, plan.seeds))),
        *(("--set", _FOLDERS_OF_A_PATH.sub("", plan.places.portable(o))) for o in plan.overrides),
        ("--sample", ledger.sample),
        ("--device", None if hardware.device == "auto" else hardware.device),
        ("--threads", hardware.threads),
    ]
    words = ["otherwords", "compare", Path(study).name, "--data", "DATA", "-o", "OUT"]
    return shlex.join(
        words + [word for flag, value in flags if value for word in (flag, str(value))]
    )
