"""A blind reading (reader.md) of the Quora outputs of `otherwords compare rbm`.

`write` makes the sheets. `collect` writes the study's results, with the marks added.
"""

import argparse
import json
import random
from pathlib import Path

from benchmarks.results import printed_row
from benchmarks.samples import records
from benchmarks.sheet import Pair, read_marks, usable_share, write_sheets
from otherwords.experiments.results import write_results
from otherwords.text.distance import is_near_copy

DATA = "quora"
VARIANTS = ("pointer", "rl-rouge", "rbm-sl", "rbm-irl")
SOURCES = 100
SEED = 0


def outputs(study: Path, split: str) -> dict[str, list[Pair]]:
    """Each variant's outputs for the same sources."""
    chosen = {}
    for variant in VARIANTS:
        rows = records(study / DATA / variant / f"seed-{SEED}/outputs-{split}.jsonl")
        written = {row["source"]: row["output"] for row in rows}
        sources = random.Random(SEED).sample(sorted(written), SOURCES)
        chosen[variant] = [(source, written[source]) for source in sources]
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("write", "collect"))
    parser.add_argument("study", type=Path, help="the output folder of compare")
    parser.add_argument("-o", "--output", type=Path, help="for collect, the results file")
    arguments = parser.parse_args()
    if (arguments.action == "collect") != bool(arguments.output):
        parser.error("collect needs --output, and write takes none.")

    results = json.loads((arguments.study / "results.json").read_bytes())
    split = results["settings"]["split"]
    chosen = outputs(arguments.study, split)
    folder = arguments.study / f"reading-{split}"
    if arguments.action == "write":
        write_sheets((pair for pairs in chosen.values() for pair in pairs), folder, 1, SEED)
        return
    marks = read_marks(folder)
    for row in results["rows"]:
        if (row["data"], row["seed"]) == (DATA, SEED) and (pairs := chosen.get(row["variant"])):
            figures = usable_share([[marks[pair] == "U"] for pair in pairs])
            # A copy keeps the meaning, but is no paraphrase.
            reworded = usable_share([[marks[p] == "U" and not is_near_copy(*p)] for p in pairs])
            figures |= {f"reworded_{name}": value for name, value in reworded.items()}
            row["metrics"] |= printed_row(DATA, row["variant"], SEED, figures)["metrics"]
    write_results(arguments.output, results)


if __name__ == "__main__":
    main()
