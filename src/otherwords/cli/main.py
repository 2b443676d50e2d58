"""The entry point: the commands, and the one place where an error becomes an exit code."""

import io
import logging
import os
import sys
from typing import Annotated

import typer

import otherwords
from otherwords.cli.adapt import adapt
from otherwords.cli.analyze import analyze
from otherwords.cli.augment import augment
from otherwords.cli.chat import chat
from otherwords.cli.compare import compare
from otherwords.cli.evaluate import evaluate
from otherwords.cli.judge import judge
from otherwords.cli.paraphrase import paraphrase
from otherwords.cli.parse import parse
from otherwords.cli.rewrite import rewrite
from otherwords.cli.serve import serve
from otherwords.cli.terminal import note
from otherwords.cli.train import train
from otherwords.errors import OtherwordsError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    paraphrase,
    judge,
    augment,
    rewrite,
    serve,
    adapt,
    train,
    evaluate,
    compare,
    analyze,
    chat,
    parse,
):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"otherwords {otherwords.__version__}")
        raise typer.Exit


@app.callback()
def _describe(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Say a text in other words, and check that it still means the same."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    log = logging.getLogger("otherwords")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    # The hub client logs each retry; a failed download gets one message of ours instead.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    try:
        app(prog_name="otherwords")
    except (OtherwordsError, OSError) as error:
        note(f"otherwords: {error}")
        sys.exit(1)
