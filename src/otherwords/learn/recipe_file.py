"""Reading recipes from TOML, with overrides, and saying plainly what is wrong with them."""

import difflib
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError

from otherwords.errors import RecipeError
from otherwords.formats.lines import read_lines
from otherwords.learn.recipe import Recipe, Section

BUNDLED = Path(__file__).parents[1] / "recipes"


def load_recipe(name: str | Path, overrides: Sequence[str] = ()) -> Recipe:
    """Read a recipe file or a bundled recipe, then apply `key=value` overrides."""
    path = _recipe_path(name)
    try:
        fields = tomllib.loads("\n".join(line for _, line in read_lines(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise RecipeError(f"{name} is not valid TOML: {error}.") from None
    for override in overrides:
        _apply(fields, override)
    try:
        return Recipe.model_validate(fields)
    except ValidationError as error:
        # A misspelt key also leaves the right one missing: the misspelling is the cause.
        first = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise RecipeError(f"Recipe {name}: {_explain(first)}") from None


def recipe_text(recipe: Recipe) -> str:
    """The recipe as TOML, with every default filled in."""
    return tomli_w.dumps(recipe.model_dump(exclude_none=True))


def _recipe_path(name: str | Path) -> Path:
    bundled = {path.stem: path for path in sorted(BUNDLED.glob("*.toml"))}
    if Path(name).is_file():
        return Path(name)
    if str(name) in bundled:
        return bundled[str(name)]
    raise RecipeError(
        f"There is no recipe {str(name)!r}. Give a TOML file or one of: {', '.join(bundled)}."
    )


def _apply(fields: dict[str, Any], override: str) -> None:
    key, equals, written = override.partition("=")
    if not equals or not key.strip():
        raise RecipeError(f"--set {override}: write key=value, as in training.epochs=2.")
    try:
        value = tomllib.loads(f"value = {written}")["value"]
    except tomllib.TOMLDecodeError:
        value = written  # a string needs no quotes
    *sections, last = key.strip().split(".")
    for section in sections:
        fields = fields.setdefault(section, {})
        if not isinstance(fields, dict):
            raise RecipeError(f"--set {override}: {section} is not a section. Set it whole.")
    fields[last] = value


def _explain(fault: Mapping[str, Any]) -> str:
    parts = [str(part) for part in fault["loc"]]
    if parts[:1] in (["model"], ["objective"]):
        del parts[1:2]  # pydantic puts the kind into the path
    key = ".".join(parts)
    if fault["type"] == "extra_forbidden":
        known = {name for section in _sections(Section) for name in section.model_fields}
        close = difflib.get_close_matches(parts[-1], known - {parts[-1]}, n=1)
        mend = f"Did you mean `{close[0]}`?" if close else "See docs/training.md for the keys."
        return f"`{key}` is not a key. {mend}"
    if fault["type"] in ("missing", "union_tag_not_found"):
        key += {"union_tag_not_found": ".kind"}.get(fault["type"], "")
        key = {"data": "data.train"}.get(key, key)
        return f"`{key}` is missing. Add it, or pass --set {key}=..."
    problem = fault["msg"].removeprefix("Value error, ")
    given = "" if isinstance(fault["input"], dict) else f" (it is {fault['input']!r})"
    return f"`{key}`{given}: {problem}." if key else f"{problem}."


def _sections(parent: type[Section]) -> Iterator[type[Section]]:
    for child in parent.__subclasses__():
        yield child
        yield from _sections(child)
