"""`otherwords paraphrase`"""

from collections.abc import Sequence
from typing import Annotated

from typer import Argument, Option

import otherwords
from otherwords.cli import options
from otherwords.cli.streams import check_one_source, process_rows
from otherwords.cli.terminal import note, show, show_json
from otherwords.engine.hub import DEFAULT_GENERATOR
from otherwords.formats.row import Row
from otherwords.pipeline.options import MAX_N, MAX_TEXT_CHARACTERS
from otherwords.pipeline.results import Result
from otherwords.text.spans import Text

_ADVICE = {
    "empty": "the text is blank",
    "not_english": "only English is reworded",
    "nothing_to_reword": "it has no ordinary English words to change",
    "too_long": f"the limits are {MAX_TEXT_CHARACTERS:,} characters and about 110 words a sentence",
    "too_few_passed": "the other drafts failed the checks, as --explain shows",
}


def paraphrase(
    texts: Annotated[list[str] | None, Argument(metavar="TEXT...", show_default=False)] = None,
    n: Annotated[int, Option("-n", metavar="N", help=f"Paraphrases wanted, 1 to {MAX_N}.")] = 3,
    change: options.Change = "any",
    keep: options.Keep = None,
    min_meaning: options.MinMeaning = None,
    seed: options.Seed = None,
    explain: Annotated[
        bool, Option("--explain", help="Show each draft, and why it was kept or rejected.")
    ] = False,
    input_path: options.Input = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
    model: options.Generator = DEFAULT_GENERATOR,
    judge: options.OtherJudge = None,
    second_pass: options.SecondPass = False,
    reviser: options.OtherReviser = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Say each text in other words."""
    check_one_source(bool(texts), input_path, encoding)
    paraphraser = otherwords.Paraphraser(
        model, judge=judge, second_pass=second_pass, reviser=reviser, device=device, threads=threads
    )
    is_alone = len(texts or ()) == 1

    def handle(batch: Sequence[str | Text]) -> None:
        for result in paraphraser.paraphrase_many(
            batch,
            n,
            change=change,
            keep=keep or (),
            min_meaning=min_meaning,
            seed=seed,
            explain=explain,
        ):
            if as_json:
                show_json(result.to_dict())
            else:
                _show(result, n, is_alone)

    handle(texts or ())  # with no texts this checks the options, before any row is read
    if input_path is not None:
        process_rows(input_path, ["text"], encoding, Row.text_with_spans, handle)


def _show(result: Result, n: int, is_alone: bool) -> None:
    """One text gets bare lines, for scripts. Several get each source with its lines under it."""
    indent = "" if is_alone else "  "
    if not is_alone:
        show(result.source)
    for paraphrase in result.paraphrases:
        show(indent + paraphrase.text)
    if result.shortfall:
        count = f"{len(result.paraphrases)} of {n}"
        line = f"{indent}({count}, {result.shortfall}: {_ADVICE[result.shortfall]})"
        (note if is_alone else show)(line)
    sentence = None
    for draft in result.drafts or ():
        if draft.sentence != sentence:
            sentence = draft.sentence
            show(f"\n{indent}Drafts of: {sentence}")
        verdict = "kept" if draft.kept else "rejected"
        meaning = "" if draft.meaning is None else f"{draft.meaning:.2f}"
        show(f"{indent}  {verdict:8} {meaning:4} {draft.move:11} {draft.text}  [{draft.reason}]")
        for number, text in enumerate(draft.earlier, 1):
            show(f"{indent}  {'':13} {f'decoder {number}':11} {text}")
    if not is_alone:
        show("")
