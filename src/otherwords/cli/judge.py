"""`otherwords judge`"""

from collections.abc import Sequence
from typing import Annotated

from typer import Argument, Option

import otherwords
from otherwords.cli import options
from otherwords.cli.streams import check_one_source, process_rows
from otherwords.cli.terminal import show, show_json
from otherwords.engine.hub import DEFAULT_JUDGE
from otherwords.errors import InputError
from otherwords.formats.row import Row


def judge(
    source: Annotated[str | None, Argument(show_default=False)] = None,
    target: Annotated[str | None, Argument(show_default=False)] = None,
    input_path: options.Input = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
    model: Annotated[
        str, Option(metavar="NAME", help="A bundled name, a folder or a hub name.")
    ] = DEFAULT_JUDGE,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Print the probability that TARGET says what SOURCE says, in good English."""
    check_one_source(source is not None, input_path, encoding)
    if source is not None and target is None:
        raise InputError('Give two texts: otherwords judge "SOURCE" "TARGET".')
    scorer = otherwords.Judge(model, device=device, threads=threads)

    def parse(row: Row) -> tuple[str, str]:
        return scorer.check((row.text("source"), row.text("target")), f"{row.where}: the pair")

    def handle(pairs: Sequence[tuple[str, str]]) -> None:
        for (first, second), meaning in zip(pairs, scorer.score(pairs), strict=True):
            if as_json:
                show_json({"source": first, "target": second, "meaning": round(meaning, 4)})
            else:
                show(f"{meaning:.2f}")

    if input_path is not None:
        process_rows(input_path, ["source", "target"], encoding, parse, handle)
    elif source is not None and target is not None:
        handle([scorer.check((source, target), "The pair")])
