"""Taking values from a platform's JSON, with a message for one of the wrong kind."""

from typing import Any

from otherwords.errors import InputError
from otherwords.formats.lines import is_text


def as_object(value: Any, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _wrong_kind(where, "an object, in braces")
    return value


def as_list(value: Any, where: str) -> list[Any]:
    if not isinstance(value, list):
        raise _wrong_kind(where, "a list, in square brackets")
    return value


def as_text(value: Any, where: str) -> str:
    if not isinstance(value, str) or not is_text(value):
        raise _wrong_kind(where, "text, in quotes")
    return value


def objects_in(value: Any, where: str) -> list[tuple[dict[str, Any], str]]:
    """A list's objects, each with its place. An absent list is an empty one."""
    items = [] if value is None else as_list(value, where)
    places = (f"{where}[{index}]" for index in range(len(items)))
    return [(as_object(item, place), place) for item, place in zip(items, places, strict=True)]


def _wrong_kind(where: str, wanted: str) -> InputError:
    return InputError(f"{where}: this must be {wanted}. Mend it, or export the file again.")
