"""Results to standard output; notes and progress to standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
# JSON allows these raw, but many readers split lines on them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def note(message: str) -> None:
    print(_harmless(message), file=sys.stderr, flush=True)


def show(text: str) -> None:
    print(_harmless(text) if sys.stdout.isatty() else text, flush=True)


def show_json(fields: dict[str, Any]) -> None:
    print(json.dumps(fields, ensure_ascii=False).translate(_LINE_BREAKS), flush=True)


@contextmanager
def progress_bar(label: str, enabled: bool = True) -> Iterator[Callable[..., None]]:
    """Yields a function that takes `completed`, `total` or `advance`. Silent off a terminal."""
    if not (enabled and sys.stderr.isatty()):
        yield lambda **_: None
        return
    from rich import progress  # slow to load, and scripts never need it
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn(label),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        redirect_stdout=sys.stdout.isatty(),
        transient=True,
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda **fields: bar.update(task, **fields)


def _harmless(text: str) -> str:
    """A terminal would obey the escape codes in a user's text."""
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text)
