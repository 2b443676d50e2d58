"""All that the pipeline asks of models: "draft these" and "score these"."""

from collections.abc import Sequence
from typing import Protocol

from otherwords.engine.generator import Hypothesis, Request


class Drafter(Protocol):
    def can_read(self, text: str) -> bool: ...

    def draft(self, requests: Sequence[Request], beams: int) -> list[list[Hypothesis]]: ...


class Scorer(Protocol):
    def can_read(self, pair: tuple[str, str]) -> bool: ...

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]: ...
