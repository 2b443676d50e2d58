"""`otherwords serve`"""

from typing import Annotated

from typer import Option

import otherwords
from otherwords.cli import options
from otherwords.cli.terminal import note
from otherwords.engine.hub import DEFAULT_GENERATOR


def serve(
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", help="0 picks a free one.")] = 8000,
    api_key: Annotated[
        str | None,
        Option(metavar="KEY", envvar="OTHERWORDS_API_KEY", help="Refuse requests without this."),
    ] = None,
    max_queue: Annotated[
        int, Option(metavar="N", help="The most texts and pairs that may wait.")
    ] = 1000,
    max_megabytes: Annotated[float, Option(metavar="MB", help="The largest request body.")] = 10,
    model: options.Generator = DEFAULT_GENERATOR,
    judge: options.OtherJudge = None,
    second_pass: options.SecondPass = False,
    reviser: options.OtherReviser = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Serve the paraphraser over HTTP, with a page for the browser."""
    from otherwords.server import run  # needs the `serve` extra
    from otherwords.server.settings import Settings

    settings = Settings(api_key, max_queue, max_megabytes)
    paraphraser = otherwords.Paraphraser(
        model, judge=judge, second_pass=second_pass, reviser=reviser, device=device, threads=threads
    )
    run.serve(paraphraser, settings, host, port, note)
