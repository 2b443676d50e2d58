"""The second pass, against spending the same processor time on more first-pass drafts.

All three variants share one first pass. `benchmarks.reading` adds the blind reading's marks.
"""

import argparse
import copy
import json
import sys
import time
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path

from benchmarks import samples
from benchmarks.paraphrase import N, Outputs, yield_metrics
from benchmarks.results import printed_row
from benchmarks.sheet import write_sheets
from otherwords import Paraphraser, Text
from otherwords.batching import in_chunks
from otherwords.engine.hub import DEFAULT_REVISER
from otherwords.experiments.results import provenance, write_results
from otherwords.pipeline.candidates import Pool
from otherwords.pipeline.options import Options
from otherwords.pipeline.protect import split_and_protect
from otherwords.pipeline.search import Round, Search
from otherwords.pipeline.second_pass import SecondPass
from otherwords.pipeline.select import select
from otherwords.text.moves import MOVES

DATA = "sentences"
OPTIONS = Options(N, "any", (), None, None, explain=False)
# The control's rounds: first those that the pipeline leaves out, and then wider ones.
MORE_ROUNDS = (
    Round({"light": 12}),
    Round({"order": 6}),
    Round({"order": 1}, other_openings=True),
    Round({"both": 4}),
    Round({"words": 12, "order": 12, "both": 12}),
)
_CONTROL_BATCH = 16

Pools = list[list[Pool]]  # for each text, those of its sentences


def draft_more(search: Search, pools: Sequence[Pool], seconds: float) -> None:
    """The batch in hand is finished, so the control never has the less time."""
    deadline = time.process_time() + seconds
    for round_, batch in product(MORE_ROUNDS, in_chunks(pools, _CONTROL_BATCH)):
        if time.process_time() >= deadline:
            return
        short = search.short(batch)
        search.draft(short, round_)
        search.assess(short)


def timed(fill: Callable[[list[Pool]], None], start: Pools) -> tuple[Pools, float]:
    pools = copy.deepcopy(start)
    started = time.process_time()
    fill([pool for own in pools for pool in own if not pool.sentence.obstacle])
    return pools, time.process_time() - started


def outputs_of(texts: Sequence[str], pools: Pools) -> Outputs:
    results = (select(Text(text), own, OPTIONS) for text, own in zip(texts, pools, strict=True))
    return [(result.source, [p.text for p in result.paraphrases]) for result in results]


def measure(paraphraser: Paraphraser, texts: Sequence[str]) -> dict[str, tuple[Pools, float]]:
    """Each variant's drafts, and the seconds of its own part."""
    assert paraphraser.reviser
    search = Search(*paraphraser.load(), list(MOVES), paraphraser.pass_mark(OPTIONS), N)
    second = SecondPass(search, paraphraser.reviser.load(), paraphraser.reviser.revisions("any"))
    empty = [[Pool(sentence) for sentence in split_and_protect(Text(t), ())] for t in texts]
    first = timed(search.fill, empty)
    revised = timed(second.fill, first[0])
    more = timed(lambda pools: draft_more(search, search.short(pools), revised[1]), first[0])
    return {"first-pass": first, "second-pass": revised, "more-drafts": more}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds intents/ and paraphrase/")
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a new folder")
    parser.add_argument("--reviser", default=DEFAULT_REVISER)
    parser.add_argument("--sentences", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--readers", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.output.exists():
        parser.error(f"{arguments.output} exists. Pick a new folder.")

    shown = ["DATA" if word == str(arguments.data) else word for word in sys.argv[1:]]
    origin = provenance(" ".join(["python -m benchmarks.second_pass", *shown]))
    drawn = samples.sentences(arguments.data, arguments.split, arguments.sentences, arguments.seed)
    texts = [text for _, text in drawn]
    # One thread, as processor time would count a second one's waiting.
    variants = measure(Paraphraser(reviser=arguments.reviser, threads=1), texts)
    to_read, rows = [], []
    for variant, (pools, seconds) in variants.items():
        outputs = outputs_of(texts, pools)
        to_read.append((DATA, variant, outputs))
        figures = yield_metrics(outputs) | {"processor_seconds": seconds}
        rows.append(printed_row(DATA, variant, arguments.seed, figures))
    write_results(arguments.output / "results.json", {**origin, "rows": rows})
    pairs = [(source, text) for _, _, own in to_read for source, texts in own for text in texts]
    write_sheets(pairs, arguments.output, arguments.readers, arguments.seed)
    (arguments.output / "outputs.json").write_text(json.dumps(to_read), encoding="utf-8")


if __name__ == "__main__":
    main()
