"""From a study to its runs, each after those that it starts from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from otherwords.errors import InputError, RecipeError
from otherwords.experiments.overrides import PLACEHOLDER, as_overrides
from otherwords.experiments.study import Study
from otherwords.learn.recipe import Recipe
from otherwords.learn.recipe.file import load_recipe


@dataclass(frozen=True)
class Places:
    """The two folders that differ from machine to machine, as absolute paths."""

    data: Path
    output: Path

    def portable(self, text: str) -> str:
        """The text with DATA and OUT in place of their paths."""
        names = {self.data.as_posix(): "DATA", self.output.as_posix(): "OUT"}
        for path in sorted(names, key=len, reverse=True):  # one may lie within the other
            text = re.sub(rf"(?<![\w/.]){re.escape(path)}(?![\w.-])", names[path], text)
        return text


@dataclass(frozen=True)
class Run:
    data: str
    variant: str
    seed: int
    folder: Path
    recipe_name: str | None  # None copies the source or, with a parent, scores that with a leak
    overrides: tuple[str, ...]
    parents: tuple["Run", ...]

    def __str__(self) -> str:
        return f"{self.data}/{self.variant}/{self.folder.name}"

    @cached_property
    def recipe(self) -> Recipe | None:
        try:
            return load_recipe(self.recipe_name, self.overrides) if self.recipe_name else None
        except RecipeError as error:
            raise RecipeError(f"Variant {self.variant} on {self.data}: {error}") from None

    @property
    def is_judge(self) -> bool:
        return self.recipe is not None and self.recipe.trains_a_judge

    @property
    def has_judges_table(self) -> bool:
        """A tree classifier is no aid to other variants, so the study's `metrics` are its own."""
        return self.is_judge and not (self.recipe and self.recipe.objective.kind == "trees")

    @property
    def leaks(self) -> bool:
        return self.recipe_name is None and bool(self.parents)

    @property
    def model(self) -> "Run":
        """The run whose weights are scored."""
        return self.parents[0] if self.leaks else self

    @property
    def ancestors(self) -> list["Run"]:
        return [run for parent in self.parents for run in (*parent.ancestors, parent)]


@dataclass(frozen=True)
class Plan:
    study: Study
    path: Path  # the study file's
    places: Places
    seeds: Sequence[int] = ()  # in place of the study's
    overrides: Sequence[str] = ()  # for every recipe

    def runs(self, only: Sequence[str] = (), on: Sequence[str] = ()) -> list[Run]:
        """The chosen runs and those that they need, parents first."""
        _check_known("variant", only, self.study.variants)
        _check_known("data set", on, self.study.data)
        chosen = [
            run
            for run in self.known_runs(found=False)
            if run.variant in (only or self.study.variants) and run.data in (on or self.study.data)
        ]
        if idle := [name for name in only if all(run.variant != name for run in chosen)]:
            raise InputError(
                f"The variant {idle[0]} does not run on {', '.join(on) or 'any data'}. "
                "Choose other data, or add to the variant's `data`."
            )
        return list(dict.fromkeys(run for last in chosen for run in (*last.ancestors, last)))

    def known_runs(self, found: bool = True) -> list[Run]:
        """Every run of the study, in its order; if `found`, also other seeds that were begun."""
        runs = []
        for data in self.study.data:
            for name, variant in self.study.variants.items():
                if data in self.study.data_of(name):
                    own = self.study.variants.get(variant.leak or name, variant)
                    listed = own.seeds_on.get(data) or own.seeds or self.study.seeds
                    seeds = list(self.seeds or listed)
                    seeds += self._begun_seeds(data, name) if found else []
                    runs += [self._run(data, name, seed) for seed in sorted(seeds)]
        return list(dict.fromkeys(runs))

    def split_file(self, data: str, split: str) -> Path:
        written = getattr(self.study.data[data], split)
        if written is None:
            raise self._fault(f"`data.{data}.{split}` is missing. Add it, or score another split.")
        return Path(self._fill(written, data, f"data.{data}.{split}"))

    def _begun_seeds(self, data: str, variant: str) -> list[int]:
        folders = (self.places.output / data / variant).glob("seed-*")
        return [
            int(seed[1]) for path in folders if (seed := re.fullmatch(r"seed-(\d+)", path.name))
        ]

    def _run(self, data: str, name: str, seed: int, waiting: tuple[str, ...] = ()) -> Run:
        """`waiting` names the variants that start from this one, to tell a cycle."""
        variant, chain = self.study.variants[name], (*waiting, name)
        if name in waiting:
            raise self._fault(f"{' needs '.join(chain)}, so none can start. Remove a {{run:...}}.")
        if variant.shared or variant.copies:
            seed = (variant.seeds or self.study.seeds)[0]
        folder = self.places.output / data / name / f"seed-{seed}"
        if variant.leak:
            self._check_can_start_from(variant.leak, data, name)
            scored = self._run(data, variant.leak, seed)
            folder = folder.with_name(scored.folder.name)
            return Run(data, name, scored.seed, folder, None, (), (scored,))
        if variant.recipe is None:
            return Run(data, name, seed, folder, None, (), ())

        parents: dict[str, Run] = {}

        def fill(text: str) -> str:
            for kind, parent in PLACEHOLDER.findall(text):
                if kind == "run":
                    self._check_can_start_from(parent, data, name)
                    parents[parent] = self._run(data, parent, seed, chain)
            return self._fill(text, data, f"variants.{name}", parents)

        tables = (self.study.data[data].set, variant.set, variant.set_on.get(data, {}))
        overrides = [override for table in tables for override in as_overrides(table, fill)]
        overrides += map(fill, self.overrides)
        if any(override.partition("=")[0].strip() == "seed" for override in overrides):
            raise self._fault(f"`seed` cannot be set for {name}. Use `seeds` or --seeds.")
        recipe, overrides = self._recipe_name(variant.recipe), [*overrides, f"seed={seed}"]
        return Run(data, name, seed, folder, recipe, tuple(overrides), tuple(parents.values()))

    def _recipe_name(self, written: str) -> str:
        beside = self.path.parent / written
        is_path = beside.is_file() or bool(Path(written).suffix) or Path(written).name != written
        return str(beside) if is_path else written

    def _check_can_start_from(self, parent: str, data: str, name: str) -> None:
        trained = [
            other
            for other, variant in self.study.variants.items()
            if variant.recipe and data in self.study.data_of(other)
        ]
        if parent not in trained:
            raise self._fault(
                f"`variants.{name}` needs {{run:{parent}}}, which is not trained on {data}. "
                f"Choose from: {', '.join(trained)}."
            )

    def _fill(self, text: str, data: str, key: str, parents: dict[str, Run] | None = None) -> str:
        paths = {f"{{run:{name}}}": run.folder for name, run in (parents or {}).items()}
        paths["{folder}"] = self.places.data / self.study.data[data].folder

        def path_for(placeholder: re.Match[str]) -> str:
            if placeholder[0] not in paths:
                raise self._fault(
                    f"`{key}` holds {placeholder[0]}, which means nothing there. "
                    "Write {folder}, or in a `set` table {run:VARIANT}."
                )
            return paths[placeholder[0]].as_posix()

        return PLACEHOLDER.sub(path_for, text)

    def _fault(self, problem: str) -> RecipeError:
        return RecipeError(f"Study {self.path.name}: {problem}")


def _check_known(what: str, names: Iterable[str], known: Iterable[str]) -> None:
    if unknown := [name for name in names if name not in known]:
        raise InputError(
            f"The study has no {what} {unknown[0]!r}. Choose from: {', '.join(known)}."
        )
