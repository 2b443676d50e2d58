"""One record of a file, which knows where it came from."""

from dataclasses import dataclass
from typing import Any

from otherwords.errors import InputError
from otherwords.formats.lines import is_text


@dataclass(frozen=True)
class Row:
    fields: dict[str, Any]
    where: str

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.where}: {problem}")

    def text(self, name: str) -> str:
        if name not in self.fields:
            present = ", ".join(map(repr, self.fields)) or "nothing"
            raise self.error(f"there is no {name!r}, only {present}. Rename or add that field.")
        value = self.fields[name]
        if not isinstance(value, str) or not is_text(value):
            raise self.error(f"{name!r} must be text in quotes, not {ascii(value)[:40]}.")
        return value


def field_name(written: str) -> str:
    return written.strip().lower()
