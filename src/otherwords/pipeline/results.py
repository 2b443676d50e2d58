"""What paraphrasing returns."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from otherwords.text.spans import Span

Shortfall = Literal["empty", "not_english", "nothing_to_reword", "too_long", "too_few_passed"]

# The reasons of drafts that failed no check.
KEPT = "passed every check"
LIKE_A_KEPT_ONE = "too close to a kept draft"
NOT_CHOSEN = "passed, but not chosen"
NOT_JUDGED = "not judged"
NOT_AT_FAULT = (KEPT, LIKE_A_KEPT_ONE, NOT_CHOSEN, NOT_JUDGED)


@dataclass(frozen=True)
class Paraphrase:
    text: str
    meaning: float
    change: float
    spans: tuple[Span, ...] = ()


@dataclass(frozen=True)
class Draft:
    """One attempt at one sentence, and what became of it."""

    sentence: str
    text: str
    move: str
    kept: bool
    reason: str
    meaning: float | None
    earlier: tuple[str, ...] = ()  # from a model with several decoders: what each before wrote


@dataclass(frozen=True)
class Result:
    source: str
    paraphrases: list[Paraphrase]
    shortfall: Shortfall | None
    drafts: list[Draft] | None = None

    def to_dict(self) -> dict[str, Any]:
        """The result as `--json` prints it. `spans` and `drafts` appear only when asked for."""
        fields = asdict(self)
        for paraphrase in fields["paraphrases"]:
            if spans := paraphrase.pop("spans"):
                paraphrase["spans"] = list(spans)
        if self.drafts is None:
            del fields["drafts"]
        for draft in fields.get("drafts", ()):
            if earlier := draft.pop("earlier"):
                draft["earlier"] = list(earlier)
        return fields
