"""What an `augment` run did."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from otherwords.formats.datasets.interface import Utterance

REJECTIONS = {
    "meaning": "the judge doubted the meaning",
    "too_close": "too close to the source",
    "damaged": "a slot, name, number or the sentence's shape was damaged",
    "role": "a slot may have changed its role",
    "duplicate": "the file already has it",
    "other_intent": "closer to another intent",
    "unwritable": "the format cannot hold it",
}
# The shortfall of a source that needed nothing: its intent is large, or an earlier run served it.
ENOUGH = "enough"


@dataclass(frozen=True)
class IntentCount:
    intent: str | None
    before: int
    after: int


@dataclass(frozen=True)
class Summary:
    read: int  # examples in the input
    sources: int  # those that were to gain something
    added: int
    rejected: dict[str, int]  # drafts, by the keys of REJECTIONS
    sources_with_none: int
    intents: list[IntentCount]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Outcome:
    """What became of one source."""

    intent: str | None
    source: Utterance
    added: Sequence[Utterance]
    shortfall: str | None  # why it gained nothing, if so: a `Shortfall` or a key of REJECTIONS
