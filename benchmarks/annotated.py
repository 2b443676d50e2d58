"""Augment the annotated examples of real files: how many gain, and whether their slots hold."""

import argparse
import random
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest.mock import patch

from benchmarks.results import printed_row
from otherwords import OtherwordsError, Paraphraser, Result, Text
from otherwords.experiments.results import provenance, write_results
from otherwords.formats.datasets.detect import open_dataset
from otherwords.formats.datasets.interface import Example, Reading, Utterance
from otherwords.pipeline.options import Options
from otherwords.text.distance import WORD

READ = 100


class AnnotatedOnly(Paraphraser):
    """Spends no time on examples without slots. They still count as rivals and duplicates."""

    def _batch(self, texts: Sequence[Text], options: Options, moves: list[str]) -> list[Result]:
        made = iter(super()._batch([text for text in texts if text.spans], options, moves))
        return [next(made) if t.spans else Result(t.text, [], "too_few_passed") for t in texts]


def grown(paraphraser: Paraphraser, file: Path, output: Path) -> list[tuple[Example, Utterance]]:
    """Each addition as the written file gives it back, beside the source that it was made from."""
    dataset = type(open_dataset(file, Reading()))
    write, growth = dataset.write, []

    def noting(self, target, additions, new_only):
        growth.extend(additions)
        write(self, target, growth, new_only)

    with patch.object(dataset, "write", noting):
        paraphraser.augment(file, output, resume=True)
    written = {e.utterance.text: e.utterance for e in examples(output) if e.is_addition}
    return [(source, written[new.text]) for source, own in growth for new in own]


def examples(path: Path) -> Iterator[Example]:
    return open_dataset(path, Reading()).examples()


def is_bare_value(utterance: Utterance) -> bool:
    """Whether every word lies in a slot."""
    starts = (word.start() for word in WORD.finditer(utterance.text))
    return all(any(s.start <= start < s.end for s in utterance.slots) for start in starts)


def entities(utterance: Utterance) -> Counter[str]:
    return Counter(
        repr((utterance.words_of(s), s.entity, s.role, s.group, s.value)) for s in utterance.slots
    )


def shown(utterance: Utterance) -> str:
    text = utterance.text
    for start, end in sorted({(s.start, s.end) for s in utterance.slots}, reverse=True):
        own = [s for s in utterance.slots if (s.start, s.end) == (start, end)]
        labels = " + ".join(" ".join(filter(None, (s.entity, s.role, s.group))) for s in own)
        text = f"{text[:start]}[{text[start:end]}]({labels}){text[end:]}"
    return text


def write_sheet(path: Path, pairs: list[tuple[Example, Utterance]]) -> None:
    """Only where a role could be swapped: the source has a role, a group or two slots."""
    at_risk = [
        (source.utterance, new)
        for source, new in pairs
        if len(new.slots) > 1 or any(slot.role or slot.group for slot in new.slots)
    ]
    chosen = random.Random(0).sample(at_risk, min(READ, len(at_risk)))
    lines = [f"{n}\nA: {shown(a)}\nB: {shown(b)}\n" for n, (a, b) in enumerate(chosen, 1)]
    path.write_text("\n".join(lines), encoding="utf-8")


def run(files: Sequence[Path], folder: Path, threads: int | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    paraphraser, rows, all_pairs = AnnotatedOnly(threads=threads), [], []
    for file in files:
        name = file.parent.name if file.stem == "nlu" else file.stem
        pairs = grown(paraphraser, file, folder / f"{name}{file.suffix}")
        gainers = {source.where for source, _ in pairs}
        counts: Counter[str] = Counter(annotated=0, gained=0, bare=0, bare_gained=0)
        for example in (e for e in examples(file) if e.utterance.slots):
            has_gained, is_bare = example.where in gainers, is_bare_value(example.utterance)
            counts.update(annotated=1, gained=has_gained)
            counts.update(bare=is_bare, bare_gained=is_bare and has_gained)
        wrong = sum(entities(source.utterance) != entities(new) for source, new in pairs)
        rows.append(
            printed_row(name, "otherwords", 0, {**counts, "added": len(pairs), "wrong": wrong})
        )
        all_pairs += pairs
    write_sheet(folder / "sheet.txt", all_pairs)
    origin = provenance("python -m benchmarks.annotated FILE... -o OUT")
    write_results(folder / "results.json", {**origin, "rows": rows})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="Rasa NLU files")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    try:
        run(arguments.files, arguments.output, arguments.threads)
    except OtherwordsError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
