"""What a run's folder says of how it was trained and scored, and whether that still holds."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from otherwords.engine.manifest import Manifest
from otherwords.errors import InputError, RecipeError
from otherwords.experiments.overrides import flattened
from otherwords.experiments.plan import Plan, Run
from otherwords.experiments.results import write_results
from otherwords.learn.recipe import Recipe

FORMAT = 1
# Hidden, since `train` does not start in a folder that holds other files.
TRAINING_FILE = ".training.json"


@dataclass(frozen=True)
class Trained:
    recipe: dict[str, Any]  # with DATA and OUT for their paths, so that both may be moved
    parents: dict[str, str]  # variant -> the digest of its weights
    steps: int | None = None  # once it is finished
    seconds: float | None = None
    format: int = FORMAT


@dataclass(frozen=True)
class Scored:
    conditions: dict[str, Any]  # all that the figures depend on
    metrics: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    signatures: dict[str, str]
    count: int
    samples: tuple[tuple[str, str], ...] = ()  # queries and replies
    format: int = FORMAT


Entry = TypeVar("Entry", Trained, Scored)
_ADAPTERS: dict[type, TypeAdapter[Any]] = {kind: TypeAdapter(kind) for kind in (Trained, Scored)}


@dataclass(frozen=True)
class Ledger:
    plan: Plan
    split: str
    sample: int | None

    def training(self, run: Run) -> Trained | None:
        return _read(run.folder / TRAINING_FILE, Trained)

    def is_trained(self, run: Run) -> bool:
        if run.recipe_name is None:
            return all(map(self.is_trained, run.parents))
        entry = self.training(run)
        return entry is not None and entry.steps is not None

    def begin(self, run: Run, recipe: Recipe) -> None:
        parents = {parent.variant: _weights_digest(parent) for parent in run.parents}
        write_results(run.folder / TRAINING_FILE, asdict(Trained(self._portable(recipe), parents)))

    def finish(self, run: Run, steps: int, seconds: float | None) -> None:
        if entry := self.training(run):
            finished = replace(entry, steps=steps, seconds=seconds)
            write_results(run.folder / TRAINING_FILE, asdict(finished))

    def change(self, run: Run) -> str | None:
        """Why the weights in the run's folder are not those that the study now asks for."""
        if not any(run.folder.glob("*.safetensors")):
            return None
        entry = self.training(run)
        if entry is None or run.recipe is None:
            return "it holds a model that this variant did not train"
        try:  # validated again, so that a key added since then has its default
            before = flattened(Recipe.model_validate(entry.recipe).model_dump(exclude_none=True))
        except ValueError:
            return "its recipe is no longer valid"
        now = flattened(self._portable(run.recipe))
        for key in before | now:
            if before.get(key) != now.get(key):
                return f"it was trained with {key} = {before.get(key)!r}, not {now.get(key)!r}"
        for parent in run.parents:
            has_other_weights = self.is_trained(parent) and (
                entry.parents.get(parent.variant) != _weights_digest(parent)
            )
            if has_other_weights or self.change(parent):
                return f"it started from {parent}, which has changed"
        return None

    def check_unchanged(self, runs: list[Run]) -> None:
        if lines := [f"  {run.folder}: {why}" for run in runs if (why := self.change(run))]:
            mend = "Delete these folders to train them again, or pick another output folder:"
            raise RecipeError("\n".join([f"The study has changed. {mend}", *lines]))

    def beams(self, run: Run) -> int | None:
        """Only a whole generator searches with beams; an adapter drafts as the pipeline does."""
        if run.recipe is None or run.is_judge or Manifest.read(run.folder).base:
            return None
        return self.plan.study.beams

    def conditions(self, run: Run) -> dict[str, Any]:
        return {
            "weights": _weights_digest(run.model) if run.model.recipe else None,
            "file": _digest([self.plan.split_file(run.data, self.split)], run),
            "sample": self.sample,
            "beams": self.beams(run.model),
        }

    def score(self, run: Run) -> Scored | None:
        """The run's score, if it is of these weights, this split, sample and beam width."""
        entry = _read(self._score_file(run), Scored)
        if entry is None or not self.is_trained(run):
            return None
        return entry if entry.conditions == self.conditions(run) else None

    def add_score(self, run: Run, entry: Scored) -> None:
        write_results(self._score_file(run), asdict(entry))

    def _score_file(self, run: Run) -> Path:
        return run.folder / f"scores-{self.split}.json"

    def _portable(self, recipe: Recipe) -> dict[str, Any]:
        text = json.dumps(recipe.model_dump(exclude_none=True), ensure_ascii=False)
        return dict(json.loads(self.plan.places.portable(text)))


def _read(path: Path, kind: type[Entry]) -> Entry | None:
    try:
        fields = json.loads(path.read_bytes())
        is_later = fields["format"] > FORMAT
        entry = None if is_later else _ADAPTERS[kind].validate_python(fields)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged. Delete {path.parent} to run it again.") from None
    if is_later:
        raise InputError(f"{path} comes from a later otherwords. Upgrade otherwords.")
    return entry


def _weights_digest(run: Run) -> str:
    return _digest([run.folder / name for name in Manifest.read(run.folder).files], run)


def _digest(files: list[Path], run: Run) -> str:
    try:
        return "-".join(_file_digest(file, file.stat().st_ctime_ns) for file in files)
    except OSError as error:
        raise InputError(
            f"Cannot read {error.filename}, which {run} needs: {error.strerror}. Restore it."
        ) from None


@cache
def _file_digest(file: Path, changed_at: int) -> str:
    """Remembered until the file changes, since every report asks for every run's."""
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()[:16]
