"""Does `adapt` raise usable paraphrases per draft? No judge has a say in it.

`write` drafts with each model and makes the sheets of a blind reading (reader.md). `collect` reads
the marks. The first model is the one that the others are measured against.
"""

import argparse
import json
import random
import sys
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from benchmarks.results import printed_row
from benchmarks.samples import draw
from benchmarks.sheet import bootstrap_interval, read_marks, write_sheets
from otherwords import Paraphraser, Text
from otherwords.batching import in_chunks
from otherwords.engine.generator import Request
from otherwords.experiments.results import provenance, write_results
from otherwords.pipeline.candidates import Pool
from otherwords.pipeline.protect import Sentence, split_and_protect
from otherwords.text.distance import new_word_share, without_near_copies
from otherwords.text.moves import MOVES

CORPUS = "intents/banking77"


def sound_drafts(model: str, sentences: Sequence[Sentence], threads: int | None) -> list[list[str]]:
    """For each sentence, the greedy drafts of its moves that break no rule."""
    drafter, _ = Paraphraser(model, threads=threads).load()
    asked = [(Pool(sentence), move) for sentence, move in product(sentences, MOVES)]
    drafts = drafter.draft([Request(pool.sentence.masked.text, move) for pool, move in asked], 1)
    for (pool, move), [draft] in zip(asked, drafts, strict=True):
        pool.add(draft, (move,))
    found = in_chunks((pool.candidates[0] for pool, _ in asked), len(MOVES))
    return [[draft.text for draft in own if not draft.fault] for own in found]


def write(arguments: argparse.Namespace) -> None:
    texts = draw([arguments.data / CORPUS], arguments.split, range(4, 31), None, arguments.seed)
    found = {s.text: s for t in texts for s in split_and_protect(Text(t), ()) if not s.obstacle}
    sentences = random.Random(arguments.seed).sample(list(found.values()), arguments.sentences)
    sources = [sentence.text for sentence in sentences]
    drafts = {
        name: sound_drafts(model, sentences, arguments.threads)
        for name, _, model in (named.partition("=") for named in arguments.models)
    }
    pairs = [
        (source, text)
        for own in drafts.values()
        for source, texts in zip(sources, own, strict=True)
        for text in texts
    ]
    write_sheets(pairs, arguments.output, arguments.readers, arguments.seed)
    shown = ["DATA" if word == str(arguments.data) else word for word in sys.argv[1:]]
    origin = provenance(" ".join(["python -m benchmarks.adaptation", *shown]))
    record = {"origin": origin, "seed": arguments.seed, "sources": sources, "drafts": drafts}
    write_results(arguments.output / "drafts.json", record)


def collect(arguments: argparse.Namespace) -> None:
    marks = read_marks(arguments.folder)
    record = json.loads((arguments.folder / "drafts.json").read_bytes())
    sources, seed, rows = record["sources"], record["seed"], []
    drafted = len(sources) * len(MOVES)
    first: dict[str, list[int]] = {}
    for name, drafts in record["drafts"].items():
        usable = [
            [draft for draft in own if marks[source, draft] == "U"]
            for source, own in zip(sources, drafts, strict=True)
        ]
        good = [(source, text) for source, own in zip(sources, usable, strict=True) for text in own]
        figures = {
            "drafts": drafted,
            "sound": 100 * sum(map(len, drafts)) / drafted,
            "new_words": 100 * sum(new_word_share(*pair) for pair in good) / len(good),
        }
        for figure, kept in [("usable", usable), ("different", map(without_near_copies, usable))]:
            counts = list(map(len, kept))
            paired = list(zip(counts, first.setdefault(figure, counts), strict=True))
            low, high = bootstrap_interval(_gain, paired, seed)
            figures |= {
                figure: 100 * sum(counts) / drafted,
                f"{figure}_gain": _gain(paired),
                f"{figure}_gain_low": low,
                f"{figure}_gain_high": high,
            }
        rows.append(printed_row(Path(CORPUS).name, name, seed, figures))
    write_results(arguments.output, {**record["origin"], "rows": rows})


def _gain(paired: Sequence[tuple[int, int]]) -> float:
    own, first = map(sum, zip(*paired, strict=True))
    return 100 * (own / first - 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    writer = commands.add_parser("write")
    writer.add_argument("data", type=Path, help="the folder that holds intents/")
    writer.add_argument("models", nargs="+", metavar="NAME=MODEL")
    writer.add_argument("--split", choices=("dev", "test"), default="dev")
    writer.add_argument("-o", "--output", type=Path, required=True, help="a new folder")
    writer.add_argument("--sentences", type=int, default=200)
    writer.add_argument("--seed", type=int, default=0)
    writer.add_argument("--readers", type=int, default=3)
    writer.add_argument("--threads", type=int)
    writer.set_defaults(run=write)
    collector = commands.add_parser("collect")
    collector.add_argument("folder", type=Path, help="with marks-K.txt added")
    collector.add_argument("-o", "--output", type=Path, required=True, help="the results file")
    collector.set_defaults(run=collect)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
