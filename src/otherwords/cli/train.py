"""`otherwords train`"""

from typing import Annotated

from typer import Argument, Option

from otherwords.cli import options
from otherwords.cli.steps import showing_steps
from otherwords.cli.terminal import note


def train(
    recipe: Annotated[str, Argument(help="A TOML file, or a bundled recipe's name.")],
    output: Annotated[str, Option("--output", "-o", metavar="DIR", help="The model's folder.")],
    overrides: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Override a recipe key. May be repeated."),
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from DIR's checkpoint.")] = False,
    minutes: Annotated[
        float | None, Option(metavar="M", help="Stop, resumably, after this long.")
    ] = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Train a generator, a judge or a tree classifier."""
    from otherwords.learn import run  # loads torch, which no other command may

    with showing_steps("Stopped. Run the same command with --resume to go on.") as on_step:
        outcome = run.train(
            recipe,
            output,
            set=overrides or (),
            resume=resume,
            minutes=minutes,
            device=device,
            threads=threads,
            on_step=on_step,
            on_note=note,
        )
    rest = "" if outcome.finished else " Add --resume to go on."
    if outcome.is_leader:
        note(f"Saved {outcome.folder} at step {outcome.step} of {outcome.total_steps}.{rest}")
