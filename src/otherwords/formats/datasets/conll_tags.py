"""Tags that mark runs of tokens: BIO, IOB1, BIOES and BILOU."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

OUTSIDE = "O"

_TAG = re.compile(r"O|[BIESLU]-\S.*")

Run = tuple[int, int, str]  # the first token, the one after the last, and the entity


def is_tag(cell: str) -> bool:
    return _TAG.fullmatch(cell) is not None


def runs_of(tags: Sequence[str]) -> list[Run]:
    """In any of the schemes. As in conlleval, a tag that continues nothing begins a run."""
    runs: list[Run] = []
    open_entity = None
    for index, tag in enumerate(tags):
        letter, entity = tag[0], tag[2:]
        if letter in "IEL" and entity == open_entity:
            runs[-1] = (runs[-1][0], index + 1, entity)
        elif tag != OUTSIDE:
            runs.append((index, index + 1, entity))
        open_entity = entity if letter in "BI" else None
    return runs


def signs_of_scheme(tags: Sequence[str]) -> Counter[str]:
    signs = Counter(tag[0] for tag in tags)
    for start, _, entity in runs_of(tags):
        if not (start and tags[start - 1][2:] == entity):
            signs[f"opens with {tags[start][0]}"] += 1
    return signs


@dataclass(frozen=True)
class Scheme:
    """The letter for each place in a run."""

    first: str
    last: str
    only: str

    @classmethod
    def shown_by(cls, signs: Counter[str]) -> "Scheme":
        if signs["L"] or signs["U"]:
            return cls("B", "L", "U")
        if signs["E"] or signs["S"]:
            return cls("B", "E", "S")
        letter = "I" if signs["opens with I"] > signs["opens with B"] else "B"
        return cls(letter, "I", letter)

    def tags(self, runs: Sequence[Run], length: int) -> list[str]:
        tags = [OUTSIDE] * length
        for start, end, entity in sorted(runs):
            size = end - start
            letters = self.only if size == 1 else self.first + "I" * (size - 2) + self.last
            if letters[0] == "I" and start and tags[start - 1][2:] == entity:
                letters = "B" + letters[1:]
            tags[start:end] = [f"{letter}-{entity}" for letter in letters]
        return tags
