"""`otherwords parse`"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from otherwords.cli import options
from otherwords.cli.streams import check_one_source, process_rows
from otherwords.cli.terminal import show, show_json
from otherwords.errors import InputError
from otherwords.files import check_can_write, write_whole

if TYPE_CHECKING:
    from otherwords.learn.parsing import Checked


def parse(
    model: Annotated[str, Option(metavar="NAME", help="A tree classifier's folder or name.")],
    texts: Annotated[list[str] | None, Argument(metavar="TEXT...", show_default=False)] = None,
    input_path: options.Input = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
    svg: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the tree in this file instead.")
    ] = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Print the label of TEXT, or of a pair, and draw the tree that the model read it by."""
    check_one_source(bool(texts), input_path, encoding)
    if svg:
        check_can_write(svg)
    from otherwords.formats.tree_drawing import as_lines, as_svg
    from otherwords.learn.parsing import TreeReader  # loads torch

    reader = TreeReader(model, device=device, threads=threads)
    groups = [[text] for text in texts or ()] if len(reader.fields) == 1 else [texts or []]
    if svg and (input_path is not None or len(groups) > 1):
        raise InputError("--svg draws one text, or one pair. Give just that, as arguments.")

    def handle(inputs: Sequence["Checked"]) -> None:
        for found in reader.parse(inputs):
            if svg:
                write_whole(svg, as_svg(found.trees, found.label or "").encode())
            if as_json:
                show_json(found.to_dict())
            else:
                drawings = [] if svg else ["\n".join(as_lines(tree)) + "\n" for tree in found.trees]
                show("\n".join([found.label or "", *drawings]))

    if input_path is not None:
        process_rows(
            input_path,
            reader.fields,
            encoding,
            lambda row: reader.check([row.text(name) for name in reader.fields], row.where),
            handle,
        )
    elif not all(map(str.strip, texts or ())):
        raise InputError("A text is blank. Give some words to parse.")
    else:
        handle([reader.check(group, f"Text {number}") for number, group in enumerate(groups, 1)])
