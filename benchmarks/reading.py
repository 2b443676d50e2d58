"""Add a blind reading's marks to the results of `benchmarks.paraphrase`."""

import argparse
import json
from pathlib import Path
from statistics import fmean

from benchmarks.results import printed_row
from benchmarks.sheet import read_marks, usable_share
from otherwords.experiments.results import write_results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the benchmark's output, with marks-K.txt added")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the results file")
    arguments = parser.parse_args()

    marks = read_marks(arguments.folder)
    results = json.loads((arguments.folder / "results.json").read_bytes())
    rows = {(entry["data"], entry["variant"]): entry for entry in results["rows"]}
    for data, variant, outputs in json.loads((arguments.folder / "outputs.json").read_bytes()):
        marked = [[marks[source, text] for text in texts] for source, texts in outputs]
        figures = usable_share([[mark == "U" for mark in own] for own in marked])
        figures["meaning_differs"] = sum(own.count("M") for own in marked)
        figures["unnatural"] = sum(own.count("F") for own in marked)
        earlier = rows[data, variant]
        if rate := earlier["metrics"].get("sentences_per_second"):
            figures["usable_per_second"] = rate * fmean(own.count("U") for own in marked)
        rows[data, variant] = printed_row(
            data, variant, earlier["seed"], earlier["metrics"] | figures
        )
    write_results(arguments.output, {**results, "rows": list(rows.values())})


if __name__ == "__main__":
    main()
