"""Reading settings from TOML, with overrides, and saying plainly what is wrong with them."""

import difflib
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from otherwords.errors import RecipeError
from otherwords.formats.lines import read_lines
from otherwords.learn.recipe.section import Section

Settings = TypeVar("Settings", bound=Section)

_MANUALS = {"recipe": "docs/training.md", "study": "docs/compare.md"}
_LENGTHS = {"epochs": "steps", "steps": "epochs"}


def read_settings(
    model_class: type[Settings],
    name: str | Path,
    bundled_folder: Path,
    what: str,
    overrides: Sequence[str] = (),
) -> Settings:
    """Read a file or a bundled name, then apply `key=value` overrides."""
    path = settings_path(name, bundled_folder, what)
    try:
        fields = tomllib.loads("\n".join(line for _, line in read_lines(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise RecipeError(f"{name} is not valid TOML: {error}.") from None
    for override in overrides:
        _apply(fields, override)
    try:
        return model_class.model_validate(fields)
    except ValidationError as error:
        # A misspelt key also leaves the right one missing: the misspelling is the cause.
        first = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise RecipeError(f"{what.title()} {name}: {_explain(first, fields, what)}") from None


def settings_path(name: str | Path, bundled_folder: Path, what: str) -> Path:
    bundled = {path.stem: path for path in sorted(bundled_folder.glob("*.toml"))}
    if Path(name).is_file():
        return Path(name)
    if str(name) in bundled:
        return bundled[str(name)]
    raise RecipeError(
        f"There is no {what} {str(name)!r}. Give a TOML file or one of: {', '.join(bundled)}."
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
    if sections == ["training"] and last in _LENGTHS:  # either takes the other's place
        fields.pop(_LENGTHS[last], None)


def _explain(fault: Mapping[str, Any], fields: Any, what: str) -> str:
    parts = _key_path(fault["loc"], fields)
    key = ".".join(parts)
    if fault["type"] == "extra_forbidden":
        known = {
            field.alias or name
            for section in _sections(Section)
            for name, field in section.model_fields.items()
        }
        close = [] if parts[-1] in known else difflib.get_close_matches(parts[-1], known, n=1)
        mend = f"Did you mean `{close[0]}`?" if close else f"See {_MANUALS[what]} for the keys."
        return f"`{key}` is not a key{' here' * (parts[-1] in known)}. {mend}"
    if fault["type"] in ("missing", "union_tag_not_found"):
        key += {"union_tag_not_found": ".kind"}.get(fault["type"], "")
        if what != "recipe":
            return f"`{key}` is missing. Add it."
        key = {"data": "data.train"}.get(key, key)
        return f"`{key}` is missing. Add it, or pass --set {key}=..."
    problem = fault["msg"].removeprefix("Value error, ").rstrip(".")
    given = "" if isinstance(fault["input"], dict) else f" (it is {fault['input']!r})"
    return f"`{key}`{given}: {problem}." if key else f"{problem}."


def _key_path(location: Sequence[str | int], fields: Any) -> list[str]:
    """pydantic puts a table's `kind` into the path, where the user wrote no such key."""
    parts: list[str] = []
    for part in location:
        default = "shuffle" if parts == ["sampler"] else None
        is_table = isinstance(fields, dict)
        if not (is_table and fields.get("kind", default) == part and part not in fields):
            parts.append(str(part))
            fields = fields.get(part) if isinstance(fields, dict) else None
    return parts


def _sections(parent: type[Section]) -> Iterator[type[Section]]:
    for child in parent.__subclasses__():
        yield child
        yield from _sections(child)
