"""A training run's progress, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from typer import Exit

from otherwords.cli.terminal import note, progress_bar

_INTERRUPTED = 130


@contextmanager
def showing_steps(if_stopped: str) -> Iterator[Callable[[int, int, dict[str, float]], None]]:
    """Yields the `on_step` of a training run. Ctrl-C ends the command with `if_stopped`."""
    with progress_bar("Steps") as update:

        def on_step(step: int, total: int, figures: dict[str, float]) -> None:
            update(completed=step, total=total)
            if figures:
                listed = "  ".join(f"{name} {value:.4g}" for name, value in figures.items())
                note(f"step {step}/{total}  {listed}")

        try:
            yield on_step
        except KeyboardInterrupt:
            note(if_stopped)
            raise Exit(_INTERRUPTED) from None
