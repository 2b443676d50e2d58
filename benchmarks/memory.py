"""Whether `augment` needs more memory for a larger file: `python -m benchmarks.memory`.

The paraphraser is scripted, so that the models' weights do not hide what grows.
"""

import json
import random
import resource
import sys
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from otherwords import Paraphrase, Paraphraser, Result, Text
from otherwords.text import lexicon

SIZES = (2_000, 20_000)
FORMATS = ("csv", "jsonl", "conll", "txt")
INTENTS = 50

_OPENING = "go and "
_CHOICES = [
    "book find send move check order change cancel show print".split(),
    "old new small large red blue cheap early late spare".split(),
    "ticket table room parcel letter card seat car bill report".split(),
    "mother father friend teacher doctor sister brother boss neighbour cousin".split(),
    "breakfast lunch dinner noon midnight work school dark dawn spring".split(),
    "Leeds York Hull Bath Derby Exeter Oxford Dover Bristol Durham".split(),
]


class Prefixing(Paraphraser):
    def paraphrase_many(self, texts: Iterable[Text], **_: Any) -> Iterator[Result]:
        lexicon.is_common("load")  # as any real run does
        for text in texts:
            spans = tuple(span.shifted(len(_OPENING)) for span in text.spans)
            yield Result(text.text, [Paraphrase(_OPENING + text.text, 1, 1, spans)], None)


def distinct_rows(extension: str, count: int) -> Iterator[str]:
    """Each digit of a six-digit number picks one word."""
    if extension == "csv":
        yield "text,intent"
    for number in random.Random(0).sample(range(10**6), count):
        picked = (words[int(digit)] for words, digit in zip(_CHOICES, f"{number:06}", strict=True))
        verb, kind, thing, person, time, city = picked
        lead = f"{verb} the {kind} {thing} for my {person} before {time} in "
        intent = f"intent_{number * INTENTS // 10**6}"
        entity = {"start": len(lead), "end": len(lead + city), "entity": "city"}
        yield {
            "csv": f"{lead}[{city}](city),{intent}",
            "jsonl": json.dumps({"text": lead + city, "intent": intent, "entities": [entity]}),
            "conll": f"# intent = {intent}\n" + lead.replace(" ", "\tO\n") + f"{city}\tB-city\n",
            "txt": lead + city,
        }[extension]


def peak_megabytes(extension: str, count: int) -> float:
    """Of the whole process, so each call needs a new one."""
    with tempfile.TemporaryDirectory() as folder:
        source, output = (Path(folder, f"{name}.{extension}") for name in ("in", "out"))
        with source.open("w", encoding="utf-8") as file:
            file.writelines(f"{row}\n" for row in distinct_rows(extension, count))
        summary = Prefixing().augment(source, output, n=1, report=Path(folder, "report.html"))
    assert summary.added == count, summary.rejected
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6


if __name__ == "__main__":
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for extension in sys.argv[1:] or FORMATS:
            small, large = (pool.submit(peak_megabytes, extension, n).result() for n in SIZES)
            growth = large / small - 1
            print(f"{extension:6}{small:7.1f} MB{large:7.1f} MB{growth:+8.1%}", flush=True)
