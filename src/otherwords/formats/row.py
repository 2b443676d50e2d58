"""One record of a file, which knows where it came from."""

from dataclasses import dataclass
from typing import Any

from otherwords.errors import InputError
from otherwords.formats.lines import is_text
from otherwords.text.spans import Span, Text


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

    def text_with_spans(self) -> Text:
        """The row's `text`, with its `spans` if it has any."""
        text, listed = self.text("text"), self.fields.get("spans") or ()
        try:
            return Text(text, [Span(s["start"], s["end"], s.get("label", "")) for s in listed])
        except InputError as error:
            raise self.error(str(error)) from None
        except (TypeError, KeyError):
            raise self.error(
                'write \'spans\' as [{"start": 0, "end": 4, "label": "city"}].'
            ) from None


def field_name(written: str) -> str:
    return written.strip().lower()
