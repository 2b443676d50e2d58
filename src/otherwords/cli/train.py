"""`otherwords train`"""

from typing import Annotated

from typer import Argument, Exit, Option

from otherwords.cli import options
from otherwords.cli.terminal import note, progress_bar

_INTERRUPTED = 130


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
    """Train a generator or a judge."""
    from otherwords.learn import run  # loads torch, which no other command may

    with progress_bar("Steps") as update:

        def on_step(step: int, total: int, figures: dict[str, float]) -> None:
            update(completed=step, total=total)
            if figures:
                listed = "  ".join(f"{name} {value:.4g}" for name, value in figures.items())
                note(f"step {step}/{total}  {listed}")

        try:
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
        except KeyboardInterrupt:
            note("Stopped. Run the same command with --resume to go on.")
            raise Exit(_INTERRUPTED) from None
    rest = "" if outcome.finished else " Add --resume to go on."
    note(f"Saved {outcome.folder} at step {outcome.step} of {outcome.total_steps}.{rest}")
