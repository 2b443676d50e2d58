"""Make training data from a generator's own drafts.

`write` makes sheets to mark (reader.md) and to mend (mender.md). `write-surest` makes only sheets
to mark, of the drafts that a judge meets first. `collect` reads the marks, and `collect-mended` the
mended drafts.
"""

import argparse
import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.samples import save_records, written_sentences
from benchmarks.sheet import read_marks, write_sheets
from otherwords import Paraphraser, Text
from otherwords.batching import in_chunks
from otherwords.engine.generator import Request
from otherwords.pipeline.candidates import Pool
from otherwords.pipeline.interfaces import Drafter
from otherwords.pipeline.options import BATCH_TEXTS
from otherwords.pipeline.protect import Sentence, split_and_protect
from otherwords.pipeline.search import FIRST_ROUND, Search
from otherwords.text.distance import is_near_copy
from otherwords.text.moves import MOVES, openings
from otherwords.text.standins import DamagedError

MARKED_PER_SOURCE = 4


def drafted(drafter: Drafter, texts: Sequence[str]) -> Iterator[tuple[Pool, list[str]]]:
    """Each sentence's checked greedy drafts, and the draft of each move, checked or not."""
    for batch in in_chunks(_rewordable(texts), BATCH_TEXTS):
        asked = [
            [Request(s.masked.text, move) for move in MOVES]
            + [Request(s.masked.text, "order", opening) for opening in openings(s.masked.text)]
            for s in batch
        ]
        answers = iter(drafter.draft([request for own in asked for request in own], beams=1))
        for sentence, requests in zip(batch, asked, strict=True):
            pool, by_move = Pool(sentence), []
            for request, [draft] in zip(requests, answers, strict=False):
                pool.add(draft, (request.move,))
                try:
                    by_move.append(sentence.restore(draft.text)[0])
                except DamagedError:
                    by_move.append(sentence.text)
            yield pool, by_move[: len(MOVES)]


def write(arguments: argparse.Namespace) -> None:
    texts = written_sentences(arguments.start, arguments.stop)
    drafter, _ = Paraphraser(arguments.model, threads=arguments.threads).load()
    chance, to_mark, to_mend = random.Random(0), [], []
    for pool, by_move in drafted(drafter, texts):
        source = pool.sentence.text
        sound = [draft for draft in pool.candidates if not draft.fault]
        for draft in chance.sample(sound, min(len(sound), MARKED_PER_SOURCE)):
            to_mark.append({"source": source, "draft": draft.text, "move": draft.moves[0]})
        to_mend.append((source, by_move))
    folder, readers = arguments.folder, arguments.readers
    _write_to_mark(to_mark, folder, readers)
    (folder / "mendkey.json").write_text(json.dumps(to_mend), encoding="utf-8")
    blocks = [_block(number, *entry) for number, entry in enumerate(to_mend, 1)]
    for reader in range(readers):
        sheet = "".join(blocks[reader::readers])
        (folder / f"mend-{reader + 1}.txt").write_text(sheet, encoding="utf-8")


def write_surest(arguments: argparse.Namespace) -> None:
    texts = written_sentences(arguments.start, arguments.stop)
    pools = [Pool(sentence) for sentence in _rewordable(texts)]
    models = Paraphraser(arguments.model, threads=arguments.threads).load()
    Search(*models, list(MOVES), min_meaning=0, wanted=MARKED_PER_SOURCE).draft(pools, FIRST_ROUND)
    to_mark = [
        {"source": pool.sentence.text, "draft": draft.text, "move": draft.moves[0]}
        for pool in pools
        for draft in pool.worth_judging(MARKED_PER_SOURCE)
    ]
    _write_to_mark(to_mark, arguments.folder, arguments.readers)


def marked(folder: Path) -> Iterator[dict[str, Any]]:
    marks = read_marks(folder)
    for row in json.loads((folder / "drafts.json").read_text(encoding="utf-8")):
        yield row | {"label": marks[row["source"], row["draft"]]}


def mended(folder: Path) -> Iterator[dict[str, Any]]:
    key = json.loads((folder / "mendkey.json").read_text(encoding="utf-8"))
    for path in sorted(folder.glob("mended-*.txt")):
        for line in filter(str.strip, path.read_text(encoding="utf-8").splitlines()):
            number, *answers = map(str.strip, line.split(" | "))
            if len(answers) != len(MOVES):
                raise SystemExit(f"{path}: line {number} needs one answer for each move.")
            source, drafts = key[int(number) - 1]
            texts = [{"=": d, "-": None}.get(a, a) for d, a in zip(drafts, answers, strict=True)]
            if any(texts):
                yield {"source": source, **dict(zip(MOVES, texts, strict=True))}


def collect(arguments: argparse.Namespace) -> None:
    rows = (row for folder in arguments.folders for row in arguments.read(folder))
    save_records(rows, arguments.output)


def _rewordable(texts: Sequence[str]) -> list[Sentence]:
    return [s for text in texts for s in split_and_protect(Text(text), ()) if not s.obstacle]


def _write_to_mark(rows: list[dict[str, str]], folder: Path, readers: int) -> None:
    write_sheets([(row["source"], row["draft"]) for row in rows], folder, readers)
    (folder / "drafts.json").write_text(json.dumps(rows), encoding="utf-8")


def _block(number: int, source: str, drafts: Sequence[str]) -> str:
    lines = [
        f"  {move}: {draft}{' (COPY)' * is_near_copy(source, draft)}\n"
        for move, draft in zip(MOVES, drafts, strict=True)
    ]
    return f"{number} SOURCE: {source}\n{''.join(lines)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for name, run in (("write", write), ("write-surest", write_surest)):
        writer = commands.add_parser(name)
        writer.add_argument("folder", type=Path)
        writer.add_argument("--start", type=int, required=True, help="first row of the sentences")
        writer.add_argument("--stop", type=int, required=True)
        writer.add_argument("--model", default="paraphraser")
        writer.add_argument("--readers", type=int, default=1)
        writer.add_argument("--threads", type=int)
        writer.set_defaults(run=run)
    for name, read in (("collect", marked), ("collect-mended", mended)):
        collector = commands.add_parser(name)
        collector.add_argument("folders", type=Path, nargs="+")
        collector.add_argument("-o", "--output", type=Path, required=True)
        collector.set_defaults(run=collect, read=read)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
