"""`otherwords chat`"""

import os
import sys
from typing import Annotated

from typer import Argument, Option

from otherwords.cli import options
from otherwords.cli.terminal import note, show
from otherwords.formats.lines import STANDARD_INPUT, read_lines


def chat(
    model: Annotated[str, Argument(help="A dialogue model's folder or hub name.")],
    beams: Annotated[int, Option(metavar="N", help="The beam's width. 1 is greedy.")] = 1,
    encoding: options.Encoding = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Talk to a dialogue model: one reply for each line, typed or piped.

    A blank line starts a new conversation.
    """
    from otherwords.learn.chat import Chat  # loads torch

    conversation = Chat(model, beams=beams, device=device, threads=threads)
    is_typed = os.isatty(0)
    if is_typed:
        note("A blank line starts a new conversation. Ctrl-D or Ctrl-C leaves.")
        _prompt()
    for number, line in read_lines(STANDARD_INPUT, encoding):
        if line.strip():
            if not conversation.reads_whole(line):
                note(f"Line {number} is longer than the model reads, so only its start counts.")
            show(conversation.reply(line))
        else:
            conversation.reset()
            show("")
        if is_typed:
            _prompt()


def _prompt() -> None:
    print("> ", end="", file=sys.stderr, flush=True)
