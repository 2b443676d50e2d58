"""`otherwords analyze`"""

from typing import Annotated

from typer import Argument, Option

from otherwords.cli import options
from otherwords.cli.terminal import note, progress_bar, show


def analyze(
    data: Annotated[str, Argument(metavar="DATA", help="Dialogues or pairs, as train reads them.")],
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="Write the HTML report here.")
    ] = None,
    scores: Annotated[
        str | None, Option(metavar="FILE", help="Write each row's scores: .jsonl, .csv or .tsv.")
    ] = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="Add this trained generator's confidence.")
    ] = None,
    judge: Annotated[
        str | None, Option(metavar="NAME", help="For pairs: a judge other than the shipped one.")
    ] = None,
    no_judge: Annotated[bool, Option("--no-judge", help="Leave out the slow judge.")] = False,
    vectors: options.Vectors = None,
    sample: Annotated[
        int | None, Option(metavar="N", help="Score a seeded subset of N rows.")
    ] = None,
    encoding: options.Encoding = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Score how hard each example of a corpus is, and print how the measures correlate."""
    from otherwords.experiments import analyze as analyzing  # slow to load

    with progress_bar("Rows") as update:
        analysis = analyzing.analyze(
            data,
            output,
            scores=scores,
            model=model,
            judge=judge,
            no_judge=no_judge,
            vectors=vectors,
            sample=sample,
            encoding=encoding,
            device=device,
            threads=threads,
            progress=lambda done, total: update(completed=done, total=total),
        )
    for first, second, tau in [("attribute", "attribute", "tau-b"), *analysis.correlation_rows()]:
        show(f"{first:15} {second:15} {tau:>9}")
    note(" ".join([f"Scored: {len(analysis.pairs):,}.", *analysis.notes]))
    if saved := [path for path in (output, scores) if path]:
        note(f"Saved {' and '.join(saved)}.")
