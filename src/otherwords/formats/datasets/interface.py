"""What `augment` needs of a training set, whatever its format."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from otherwords.errors import InputError
from otherwords.text.spans import Span, Text

# The column or field that marks an addition, and names the row that it came from.
ORIGIN_FIELD = "paraphrase_of"


@dataclass(frozen=True)
class Slot:
    """The characters `text[start:end]` of an utterance, as an entity. Slots may overlap."""

    start: int
    end: int
    entity: str
    role: str | None = None
    group: str | None = None
    value: Any = None  # what the file says that the words stand for, if it says


@dataclass(frozen=True)
class Utterance:
    """Plain text, with no annotation marks in it."""

    text: str
    slots: tuple[Slot, ...] = ()

    def words_of(self, slot: Slot) -> str:
        return self.text[slot.start : slot.end]

    def as_text(self) -> Text:
        return Text(self.text, [Span(slot.start, slot.end, slot.entity) for slot in self.slots])


@dataclass(frozen=True)
class Example:
    utterance: Utterance
    intent: str | None
    where: str  # "nlu.yml, line 12"
    is_addition: bool = False  # marked as one by an earlier run
    record: Any = None  # whatever the format needs to write another like it


# A source and its new wordings. Each has the source's slots, in the source's order, so that
# `new.slots[i]` stands for `source.utterance.slots[i]` wherever it has moved. Only a swap of slot
# values changes a slot's words, and then its `value` too.
Growth = tuple[Example, Sequence[Utterance]]


@dataclass(frozen=True)
class Reading:
    """What the user said about the file. A format refuses a setting that it has no use for."""

    text_column: str | None = None
    label_column: str | None = None
    encoding: str | None = None
    output: Path | None = None  # if it lies in a folder that is read, it is no part of the input

    def refuse_columns(self, what_it_is: str) -> None:
        if self.text_column is not None or self.label_column is not None:
            raise InputError(
                f"{what_it_is}, and has no columns. Leave out --text-column and --label-column."
            )


class Dataset(ABC):
    """A file or folder. Every fault in it is an `InputError`, by the end of `examples`."""

    def __init__(self, path: Path, reading: Reading) -> None:
        self.path = path
        self.reading = reading

    @abstractmethod
    def examples(self) -> Iterator[Example]:
        """Every example, in the same order at each call. Line formats stream."""

    @abstractmethod
    def can_hold(self, source: Example, new: Utterance) -> bool:
        """Whether `new`, written as `source` is, reads back with the same text and slots."""

    @abstractmethod
    def write(self, target: Path, growth: Iterable[Growth], new_only: bool) -> None:
        """Make `target`: the input plus the additions, or the additions alone.

        `growth` can be read once. It has the sources that gained something, in the order of
        `examples`. `target` does not exist yet, and the caller moves it into place.
        """

    def check_can_write(self, new_only: bool) -> None:  # noqa: B027 (most formats always can)
        """Refuse, before any work is done, an output that would lose part of the input."""

    def held_out(self) -> Iterator[Example]:
        """The file's dev and test examples: they do not grow, and must not be repeated."""
        return iter(())

    def can_swap(self, slot: Slot) -> bool:
        """Whether other words may take this slot's place."""
        return True

    def has_warned(self) -> bool:
        """Whether the user has been told of lines that are kept, but are no examples."""
        return False

    def writes_a_folder(self, new_only: bool) -> bool:
        return False

    def holds_originals(self, file: Path) -> bool:
        """Whether a file in this folder holds anything but an earlier run's additions."""
        return file.exists()

    def lookups(self) -> Mapping[str, Sequence[tuple[str, Any]]]:
        """For each entity, the (words, value) that the file lists outside its examples."""
        return {}
