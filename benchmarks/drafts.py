"""Make labelled drafts to train on: `write` sheets of drafts, then `collect` their marks."""

import argparse
import gzip
import json
from collections.abc import Sequence
from pathlib import Path

from benchmarks.samples import WRITTEN, records
from benchmarks.sheet import read_marks, write_sheets
from otherwords import Judge, Paraphraser


class PassEverything(Judge):
    """Lets the pipeline show the drafts that a real judge would be asked about."""

    def __init__(self) -> None:
        pass

    def load(self) -> "PassEverything":  # type: ignore[override]
        return self

    def can_read(self, pair: tuple[str, str]) -> bool:
        return True

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:  # type: ignore[override]
        return [1.0] * len(pairs)


def write(arguments: argparse.Namespace) -> None:
    rows = records(WRITTEN / "sentences.jsonl.gz")[arguments.start : arguments.stop]
    paraphraser = Paraphraser(arguments.model, judge=PassEverything(), threads=arguments.threads)
    results = paraphraser.paraphrase_many([r["text"] for r in rows], arguments.n, explain=True)
    drafts = [
        {"source": draft.sentence, "draft": draft.text, "moves": draft.move}
        for result in results
        for draft in result.drafts or ()
        if draft.meaning is not None
    ]
    write_sheets([(d["source"], d["draft"]) for d in drafts], arguments.folder, arguments.readers)
    (arguments.folder / "drafts.json").write_text(json.dumps(drafts), encoding="utf-8")


def collect(arguments: argparse.Namespace) -> None:
    lines = []
    for folder in arguments.folders:
        marks = read_marks(folder)
        for row in json.loads((folder / "drafts.json").read_text(encoding="utf-8")):
            moves = row.pop("moves")
            move = None if "+" in moves else moves
            row |= {"move": move, "label": marks[row["source"], row["draft"]]}
            lines.append(json.dumps(row, ensure_ascii=False) + "\n")
    arguments.output.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    writer = commands.add_parser("write")
    writer.add_argument("folder", type=Path)
    writer.add_argument("--start", type=int, required=True, help="first row of the sentences")
    writer.add_argument("--stop", type=int, required=True)
    writer.add_argument("--model", default="paraphraser")
    writer.add_argument("-n", type=int, default=4)
    writer.add_argument("--readers", type=int, default=1)
    writer.add_argument("--threads", type=int)
    writer.set_defaults(run=write)
    collector = commands.add_parser("collect")
    collector.add_argument("folders", type=Path, nargs="+")
    collector.add_argument("-o", "--output", type=Path, required=True)
    collector.set_defaults(run=collect)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
