"""`otherwords augment`"""

from typing import Annotated

from typer import Argument, Option

import otherwords
from otherwords.augment.summary import REJECTIONS, Summary
from otherwords.cli import options
from otherwords.cli.terminal import note, progress_bar, show, show_json
from otherwords.engine.hub import DEFAULT_GENERATOR
from otherwords.pipeline.options import MAX_N

Intents = list[str] | None


def augment(
    file: Annotated[str, Argument(metavar="FILE", show_default=False)],
    output: Annotated[
        str, Option("--output", "-o", metavar="OUT", help="Where to write, in FILE's format.")
    ],
    n: Annotated[
        int, Option("-n", metavar="N", help=f"New examples for each one, 1 to {MAX_N}.")
    ] = 3,
    text_column: options.TextColumn = None,
    label_column: Annotated[
        str | None, Option(metavar="NAME", help="The column or field with the intent.")
    ] = None,
    balance: Annotated[
        bool, Option("--balance", help="Only top small intents up towards the largest.")
    ] = False,
    only: Annotated[Intents, Option(metavar="INTENT", help="Grow this. May be repeated.")] = None,
    skip: Annotated[Intents, Option(metavar="INTENT", help="Leave this. May be repeated.")] = None,
    swap_slots: Annotated[
        bool, Option("--swap-slots", help="Also vary slot values, from the file's own.")
    ] = False,
    new_only: Annotated[bool, Option("--new-only", help="Write just the new examples.")] = False,
    report: Annotated[
        str | None, Option(metavar="FILE.html", help="Write a page to review the additions.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Continue an interrupted run.")] = False,
    overwrite: options.Overwrite = False,
    change: options.Change = "any",
    keep: options.Keep = None,
    min_meaning: options.MinMeaning = None,
    seed: options.Seed = None,
    encoding: options.Encoding = None,
    as_json: Annotated[bool, Option("--json", help="Print the summary as JSON.")] = False,
    model: options.Generator = DEFAULT_GENERATOR,
    judge: options.OtherJudge = None,
    second_pass: options.SecondPass = False,
    reviser: options.OtherReviser = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Add paraphrases to a training set, each with its source's intent and slots.

    FILE is Rasa YAML or a folder of it, CSV, TSV, xlsx, JSON Lines, JSON, CoNLL, an Alexa
    interaction model, a Dialogflow ES export, or plain lines.
    """
    paraphraser = otherwords.Paraphraser(
        model, judge=judge, second_pass=second_pass, reviser=reviser, device=device, threads=threads
    )
    try:
        with progress_bar("Examples") as update:
            summary = paraphraser.augment(
                file,
                output,
                n,
                text_column=text_column,
                label_column=label_column,
                encoding=encoding,
                balance=balance,
                only=only or (),
                skip=skip or (),
                swap_slots=swap_slots,
                new_only=new_only,
                report=report,
                resume=resume,
                overwrite=overwrite,
                change=change,
                keep=keep or (),
                min_meaning=min_meaning,
                seed=seed,
                progress=lambda done, total: update(completed=done, total=total),
            )
    except KeyboardInterrupt:
        note("Stopped. Run the same command with --resume to go on.")
        raise
    if as_json:
        show_json(summary.to_dict())
    else:
        _show(summary, output)


def _show(summary: Summary, output: str) -> None:
    show(f"Read {summary.read:,} examples and added {summary.added:,}. Wrote {output}.")
    show(f"Sources with none: {summary.sources_with_none:,} of {summary.sources:,}.")
    show(f"Drafts rejected: {sum(summary.rejected.values()):,}.")
    for reason, count in summary.rejected.items():
        show(f"{count:>8,}  {REJECTIONS[reason]}")
