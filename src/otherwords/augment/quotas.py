"""How many additions each source may have."""

import math
from collections import Counter


class Quotas:
    """`n` each or, to balance, a fair part of what the source's intent still lacks."""

    def __init__(
        self, n: int, balance: bool, counts: Counter[str | None], sources: Counter[str | None]
    ) -> None:
        self._n = n
        self._balance = balance
        largest = max((count for intent, count in counts.items() if intent), default=0)
        self._lacking = {i: largest - count if i else 0 for i, count in counts.items()}
        self._sources_left = sources.copy()

    def of(self, intent: str | None) -> int:
        if not self._balance:
            return self._n
        return min(math.ceil(self._lacking[intent] / self._sources_left[intent]), self._n)

    def to_ask(self, intent: str | None) -> int:
        """One to spare, since a quota grows when the sources before it fall short."""
        return min(self.of(intent) + 1, self._n) if self.of(intent) else 0

    def record(self, intent: str | None, added: int) -> None:
        self._lacking[intent] -= added
        self._sources_left[intent] -= 1
