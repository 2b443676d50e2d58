"""`otherwords adapt`"""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from otherwords.cli import options
from otherwords.cli.steps import showing_steps
from otherwords.cli.terminal import note, show, show_json
from otherwords.engine.hub import DEFAULT_GENERATOR

if TYPE_CHECKING:
    from otherwords.adapt.verdict import Adaptation

_ROWS = {
    "reward": "Reward",
    "passed": "Drafts passed, %",
    "different": "Passed and different, %",
    "probe_loss": "Loss on other fields",
    "repetition": "Drafts that repeat, %",
    "length": "Length over the source's",
}


def adapt(
    file: Annotated[str, Argument(metavar="FILE", show_default=False)],
    output: Annotated[str, Option("--output", "-o", metavar="DIR", help="The model's folder.")],
    minutes: Annotated[float, Option(metavar="M", help="About how long it may take.")] = 30,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = None,
    seed: Annotated[int, Option(metavar="N", help="For the held-back set and the samples.")] = 0,
    as_json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
    model: options.Generator = DEFAULT_GENERATOR,
    judge: options.OtherJudge = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Tune the paraphraser to your own field, from plain sentences.

    FILE has one text a line, or is any file that augment reads.
    """
    from otherwords.adapt import run  # loads torch

    with showing_steps("Stopped. Nothing was written.") as on_step:
        adaptation = run.adapt(
            file,
            output,
            minutes=minutes,
            model=model,
            judge=judge,
            text_column=text_column,
            encoding=encoding,
            seed=seed,
            device=device,
            threads=threads,
            on_step=on_step,
            on_note=note,
        )
    if as_json:
        show_json(adaptation.to_dict())
    else:
        _show(adaptation, output)


def _show(adaptation: "Adaptation", output: str) -> None:
    show(f"Trained for {adaptation.steps:,} steps, on {adaptation.sentences_seen:,} sentences.")
    if adaptation.share_kept < 1:
        show(f"Kept {adaptation.share_kept:.0%} of the change, for the sake of other fields.")
    show(f"\n{f'On {adaptation.held_back:,} held back':26}{'before':>8}{'after':>8}")
    for name, label in _ROWS.items():
        before, after = getattr(adaptation.before, name), getattr(adaptation.after, name)
        show(f"{label:26}{before:8.2f}{after:8.2f}")
    for example in adaptation.examples:
        show(f"\n{example.source}\n  before: {example.before}\n  after:  {example.after}")
    if adaptation.is_better:
        show(f"\nSaved the new weights in {output}. Use them with --model.")
    else:
        show(f"\n{output} has the old weights, because {' and '.join(adaptation.objections)}.")
