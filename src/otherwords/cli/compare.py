"""`otherwords compare`"""

from typing import Annotated

from typer import Argument, Option

from otherwords.cli import options
from otherwords.cli.steps import showing_steps
from otherwords.cli.terminal import note, show
from otherwords.errors import InputError

_GO_ON = "Run the same command to go on."


def compare(
    study: Annotated[str, Argument(help="A TOML file, or a bundled study's name.")],
    data: Annotated[str, Option(metavar="DIR", help="The folder that holds the data sets.")],
    output: Annotated[
        str, Option("--output", "-o", metavar="DIR", help="Work found in this folder is reused.")
    ],
    split: Annotated[str, Option(metavar="dev|test", help="What to score on.")] = "dev",
    only: Annotated[
        list[str] | None,
        Option(metavar="VARIANT", help="Run this and what it needs. May be repeated."),
    ] = None,
    on: Annotated[
        list[str] | None, Option(metavar="DATA", help="Run on this data set. May be repeated.")
    ] = None,
    seeds: Annotated[
        list[str] | None, Option(metavar="N,N", help="These seeds, in place of the study's.")
    ] = None,
    overrides: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Override a key of every recipe. Repeatable."),
    ] = None,
    sample: Annotated[
        int | None, Option(metavar="N", help="Score a seeded subset of N rows.")
    ] = None,
    minutes: Annotated[
        float | None, Option(metavar="M", help="Stop, resumably, after this long.")
    ] = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Train and score a study's variants, and print their table."""
    numbers = _numbers(seeds or [])
    from otherwords.experiments import compare as comparing  # slow to load

    with showing_steps(f"Stopped. {_GO_ON}") as on_step:
        comparison = comparing.compare(
            study,
            data=data,
            output=output,
            split=split,
            only=only or (),
            on=on or (),
            seeds=numbers,
            set=overrides or (),
            sample=sample,
            minutes=minutes,
            device=device,
            threads=threads,
            on_step=on_step,
            on_note=note,
        )
    show(comparison.table)
    rest = "" if comparison.finished else f" The time is up. {_GO_ON}"
    note(f"Saved the results and plots in {output}.{rest}")


def _numbers(seeds: list[str]) -> list[int]:
    try:
        return [int(seed) for listed in seeds for seed in listed.split(",")]
    except ValueError:
        raise InputError(f"--seeds {','.join(seeds)}: write whole numbers, as in 0,1,2.") from None
