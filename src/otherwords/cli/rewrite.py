"""`otherwords rewrite`"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import otherwords
from otherwords.cli import options
from otherwords.cli.terminal import note, progress_bar, show
from otherwords.engine.hub import DEFAULT_GENERATOR
from otherwords.errors import InputError
from otherwords.formats.document import Document
from otherwords.formats.lines import display_name, extension
from otherwords.pipeline.options import Options


def rewrite(
    file: Annotated[str, Argument(metavar="FILE", show_default=False)],
    output: Annotated[
        str | None, Option("--output", "-o", metavar="OUT", help="Write here, saved as FILE is.")
    ] = None,
    diff: Annotated[bool, Option("--diff", help="Print a unified diff, not the text.")] = False,
    plain: Annotated[
        bool | None,
        Option("--plain/--markdown", help="How to read FILE. Only .txt is plain by default."),
    ] = None,
    overwrite: options.Overwrite = False,
    change: options.Change = "any",
    keep: options.Keep = None,
    min_meaning: options.MinMeaning = None,
    seed: options.Seed = None,
    encoding: options.Encoding = None,
    model: options.Generator = DEFAULT_GENERATOR,
    judge: options.OtherJudge = None,
    second_pass: options.SecondPass = False,
    reviser: options.OtherReviser = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Reword the prose of a Markdown or text file, and leave all else as it is.

    FILE may be - for standard input. A sentence with no good paraphrase stays.
    """
    from otherwords.augment.rewrite import rewrite_document  # `--help` need not wait for it

    asked = Options(1, change, keep or (), min_meaning, seed, explain=False)
    target = None if output in (None, "-") else Path(str(output))
    if overwrite and not target:
        raise InputError(f"--overwrite needs an output. To reword in place, add -o {file}.")
    document = Document(Path(file), encoding)
    if target:
        document.check_output(target, overwrite)
    is_plain = extension(file) == ".txt" if plain is None else plain

    paraphraser = otherwords.Paraphraser(
        model, judge=judge, second_pass=second_pass, reviser=reviser, device=device, threads=threads
    )
    with progress_bar("Sentences") as update:
        new = rewrite_document(
            paraphraser,
            document.text,
            asked,
            not is_plain,
            lambda done, total: update(completed=done, total=total),
            document.file.can_encode,
            display_name(file),
        )
    if target:
        document.write(new.text, target)
    if diff:
        changes = document.diff(new.text)
        _print(changes, document.encode_diff(changes))
    elif not target:
        _print(new.text, new.text.encode())
    noun = "sentence" if new.sentences == 1 else "sentences"
    wrote = f" Wrote {target}." if target else ""
    note(f"Reworded {new.changed:,} of {new.sentences:,} {noun}.{wrote}")


def _print(text: str, exact: bytes) -> None:
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(exact)  # as bytes, or Windows would change the line ends
        sys.stdout.buffer.flush()
    elif text:
        show(text.removesuffix("\n"))
