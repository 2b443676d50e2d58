"""What a server was asked to allow, checked once."""

import re
from dataclasses import dataclass

from otherwords.errors import InputError


@dataclass(frozen=True)
class Settings:
    api_key: str | None = None
    max_queue: int = 1000  # texts and pairs that are accepted and not yet answered
    max_megabytes: float = 10  # of one request's body

    def __post_init__(self) -> None:
        if self.api_key is not None and not re.fullmatch(r"[!-~]+", self.api_key):
            raise InputError(
                "The API key is blank, or has a character that a header cannot carry. "
                "Use ASCII letters, digits and punctuation."
            )
        if self.max_queue < 1:
            raise InputError(f"--max-queue must be 1 or more, not {self.max_queue}.")
        if not self.max_megabytes > 0:
            raise InputError(f"--max-megabytes must be above 0, not {self.max_megabytes:g}.")
