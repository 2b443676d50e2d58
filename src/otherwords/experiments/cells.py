"""The pieces of a Markdown table of figures."""

import re
from collections.abc import Sequence
from statistics import fmean, stdev


def markdown_table(header: Sequence[str], lines: Sequence[Sequence[str]], labels: int = 1) -> str:
    """The first `labels` columns are set left, and the figures right."""
    rule = ["---"] * labels + ["--:"] * (len(header) - labels)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *lines))


def as_text(text: str) -> str:
    """A user's or a model's text as a cell, in which none of it is markup."""
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))


def spread(values: Sequence[float], decimals: int = 1, signed: bool = False) -> str:
    """The mean ± the sample standard deviation."""
    if not values:
        return ""
    mean = f"{fmean(values):{'+' * signed}z.{decimals}f}"
    return f"{mean} ± {stdev(values):.{decimals}f}" if len(values) > 1 else mean
