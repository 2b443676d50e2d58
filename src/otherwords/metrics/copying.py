"""How often a generator hands back its source."""

from collections.abc import Sequence

import regex

from otherwords.metrics.bootstrap import Measure, mean_percent

_IGNORED = regex.compile(r"[\s\p{P}]+")


def is_copy(source: str, output: str) -> bool:
    """Whether the two are equal but for case, spacing and punctuation."""
    return _IGNORED.sub("", source.casefold()) == _IGNORED.sub("", output.casefold())


def measure_copying(sources: Sequence[str], outputs: Sequence[str]) -> Measure:
    copies = [is_copy(*pair) for pair in zip(sources, outputs, strict=True)]
    return mean_percent(copies, "output = source|ignoring:case,spacing,punctuation")
