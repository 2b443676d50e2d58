"""Leaving out a published corpus's faulty rows, which its user cannot be asked to mend."""

import logging
from collections import Counter

_log = logging.getLogger("otherwords")


class Skipped:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first: dict[str, str] = {}

    def add(self, reason: str, where: str) -> None:
        self._counts[reason] += 1
        self._first.setdefault(reason, where)

    def warn(self, name: str) -> None:
        """One line for the file. Each `where` starts with `name`."""
        reasons = [
            f"{count:,} row{'s' * (count > 1)} {reason} "
            f"(first: {self._first[reason].removeprefix(f'{name}, ')})"
            for reason, count in self._counts.items()
        ]
        if reasons:
            _log.warning(f"{name}: skipped {'; '.join(reasons)}.")
