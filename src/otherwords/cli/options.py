"""Flags that several commands share."""

from typing import Annotated

from typer import Option

Device = Annotated[str, Option(metavar="auto|cpu|cuda", help="Where the model runs.")]
Threads = Annotated[int | None, Option(metavar="N", help="CPU threads to use.")]
Input = Annotated[
    str | None,
    Option(
        "--input",
        "-i",
        metavar="FILE",
        help="Read plain lines, .jsonl, .csv or .tsv; - is standard input.",
    ),
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The input's encoding, if not UTF-8 or UTF-16.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON line for each input row.")]
