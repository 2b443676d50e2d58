"""A study's `set` tables as `key=value` overrides, with their placeholders filled."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import tomli_w

# Takes a string of the study's, and returns it with its placeholders filled.
Fill = Callable[[str], str]

PLACEHOLDER = re.compile(r"\{(\w+)(?::([^{}]*))?\}")


def as_overrides(table: Mapping[str, Any], fill: Fill) -> list[str]:
    overrides = []
    for key, value in table.items():
        # TOML reads an unquoted `training.epochs` as a table; it must not replace the section.
        settings = {key: value} if "." in key else flattened({key: value})
        overrides += [f"{name}={_inline(setting, fill)}" for name, setting in settings.items()]
    return overrides


def flattened(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """`{"a": {"b": 1}}` as `{"a.b": 1}`."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        is_table = isinstance(value, dict)
        flat |= flattened(value, f"{prefix}{key}.") if is_table else {prefix + key: value}
    return flat


def _inline(value: Any, fill: Fill) -> str:
    """tomli_w writes tables as sections, and an override needs them on one line."""
    if isinstance(value, dict):
        pairs = (f"{_inline(key, str)} = {_inline(item, fill)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(_inline(item, fill) for item in value)}]"
    filled = fill(value) if isinstance(value, str) else value
    return tomli_w.dumps({"value": filled}).removeprefix("value = ").rstrip("\n")
