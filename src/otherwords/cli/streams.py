"""Feeding an input file, or a pipe, to a command in batches."""

import contextlib
import os
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from otherwords.cli.terminal import progress_bar
from otherwords.errors import InputError
from otherwords.formats.lines import STANDARD_INPUT
from otherwords.formats.row import Row
from otherwords.formats.rows import read_rows
from otherwords.pipeline.options import BATCH_TEXTS

Item = TypeVar("Item")

# A pipe that goes quiet for this long gets answers to the lines that it has sent.
_PIPE_PATIENCE_SECONDS = 0.1


def check_one_source(has_arguments: bool, path: str | None, encoding: str | None) -> None:
    if has_arguments == (path is not None):
        raise InputError(
            "Give the text either as arguments or with --input FILE (- for standard input)."
        )
    if encoding and path is None:
        raise InputError("--encoding describes an --input file. Add one, or leave it out.")


def process_rows(
    path: str,
    columns: Sequence[str],
    encoding: str | None,
    parse: Callable[[Row], Item],
    handle: Callable[[list[Item]], None],
) -> None:
    """Hand every row to `handle`, in order.

    A file is read through once first, so that a bad row stops the run before any work is done.
    A pipe cannot be: there, the rows before a bad one are answered.
    """

    def items() -> Iterator[Item]:
        return map(parse, read_rows(path, columns, encoding))

    is_file = path != STANDARD_INPUT and Path(path).is_file()
    total = sum(1 for _ in items()) if is_file else None
    is_typed = path == STANDARD_INPUT and os.isatty(0)
    with progress_bar("Rows", enabled=not is_typed) as update:
        update(total=total)
        for batch in _batches(items(), None if is_file else _PIPE_PATIENCE_SECONDS):
            handle(batch)
            update(advance=len(batch))


def _batches(items: Iterator[Item], patience: float | None) -> Iterator[list[Item]]:
    arrivals: queue.Queue[Item | Exception] = queue.Queue(BATCH_TEXTS)

    def read() -> None:
        try:
            while True:
                arrivals.put(next(items))
        except Exception as end:  # StopIteration, or a fault to raise in the caller's thread
            arrivals.put(end)

    threading.Thread(target=read, daemon=True).start()
    while True:
        batch: list[Item] = []
        with contextlib.suppress(queue.Empty):
            while len(batch) < BATCH_TEXTS:
                arrival = arrivals.get(timeout=patience if batch else None)
                if isinstance(arrival, Exception):
                    if batch:
                        yield batch
                    if isinstance(arrival, StopIteration):
                        return
                    raise arrival
                batch.append(arrival)
        yield batch
