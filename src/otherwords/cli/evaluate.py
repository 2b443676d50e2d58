"""`otherwords evaluate`"""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from otherwords.cli import options
from otherwords.cli.terminal import note, progress_bar, show, show_json

if TYPE_CHECKING:
    from otherwords.experiments.evaluation import Evaluation


def evaluate(
    data: Annotated[str, Argument(metavar="DATA", help="Pairs or dialogues, as train reads them.")],
    model: Annotated[
        str | None, Option(metavar="NAME", help="Score this generator, judge or tree classifier.")
    ] = None,
    outputs: Annotated[
        str | None, Option(metavar="FILE", help="Score these outputs: plain lines or JSON Lines.")
    ] = None,
    copy: Annotated[bool, Option("--copy", help="Score the unchanged sources.")] = False,
    beams: Annotated[
        int | None,
        Option(metavar="N", help="Beams for a model from scratch (8, or 1 to reply)."),
    ] = None,
    leak: Annotated[
        bool, Option("--leak", help="A diagnostic: feed the reference to the earlier decoders.")
    ] = False,
    long: Annotated[
        int | None, Option(metavar="N", help="ListOps: also N new expressions in each long bin.")
    ] = None,
    sample: Annotated[
        int | None, Option(metavar="N", help="Score a seeded subset of N rows.")
    ] = None,
    save_outputs: Annotated[
        str | None, Option(metavar="FILE", help="Write sources, outputs and references here.")
    ] = None,
    train: Annotated[
        str | None, Option(metavar="FILE", help="For replies: the corpus to count words on.")
    ] = None,
    vectors: options.Vectors = None,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
    encoding: options.Encoding = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Score a model or a file of outputs, beside a baseline.

    Give exactly one of --model, --outputs and --copy.
    """
    from otherwords.experiments import evaluate as scoring  # slow to load

    with progress_bar("Rows") as update:
        evaluation = scoring.evaluate(
            data,
            model=model,
            outputs=outputs,
            copy=copy,
            beams=beams,
            leak=leak,
            long=long,
            sample=sample,
            save_outputs=save_outputs,
            train=train,
            vectors=vectors,
            encoding=encoding,
            device=device,
            threads=threads,
            progress=lambda done, total: update(completed=done, total=total),
        )
    if as_json:
        show_json(evaluation.to_dict())
    else:
        _show(evaluation)
    for remark in evaluation.notes:
        note(remark)
    if model is None and (device != "auto" or threads is not None):
        note("No model was run, so --device and --threads had no effect.")


def _show(evaluation: "Evaluation") -> None:
    width = max(10, *map(len, evaluation.metrics))
    show(f"{'metric':{width}} {'system':>7}  {'95% interval':>16}  {evaluation.baseline_name:>8}")
    for name, value in evaluation.metrics.items():
        interval = " to ".join(f"{end:6.2f}" for end in evaluation.intervals.get(name, ()))
        show(f"{name:{width}} {value:7.2f}  {interval:16}  {evaluation.baseline[name]:8.2f}")
    bits = ", but ent1 and ent2 in bits" * ("ent1" in evaluation.metrics)
    show(f"\nIn percent{bits}. Scored: {evaluation.count:,}.\n")
    for name, value in evaluation.diagnostics.items():
        show(f"{name:22} {value:7.2f}")
    for name, signature in evaluation.signatures.items():
        show(f"{name:{width}} {signature}")
    for query, reply in evaluation.samples:
        show(f"\n> {query}\n{reply}")
