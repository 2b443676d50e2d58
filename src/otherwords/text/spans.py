"""A text with marked stretches."""

from collections.abc import Sequence
from dataclasses import dataclass

from otherwords.errors import InputError


@dataclass(frozen=True)
class Span:
    """The characters `text[start:end]`, with the caller's label for them."""

    start: int
    end: int
    label: str = ""

    def shifted(self, offset: int) -> "Span":
        return Span(self.start + offset, self.end + offset, self.label)


@dataclass(frozen=True)
class Text:
    """A text whose spans must come back exactly. Spans may overlap."""

    text: str
    spans: Sequence[Span] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise InputError(f"A text must be a string, not {type(self.text).__name__}.")
        object.__setattr__(self, "spans", tuple(self.spans))
        for span in self.spans:
            if not isinstance(span, Span):
                raise InputError(f"{span!r} is not a span. Write Span(start, end, label).")
            whole = type(span.start) is int and type(span.end) is int
            if not (whole and 0 <= span.start < span.end <= len(self.text)):
                raise InputError(
                    f"The span {span.start!r}:{span.end!r} does not fit a text of {len(self.text)} "
                    "characters. Offsets are whole numbers from 0, with the end excluded."
                )
