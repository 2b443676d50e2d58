"""Measure the paraphraser, and write the sheets for a blind reading of its output."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean, median
from typing import TypeVar

from benchmarks import samples
from benchmarks.results import printed_row
from benchmarks.sheet import write_sheets
from otherwords import Paraphraser
from otherwords.experiments.results import Row, provenance, write_results
from otherwords.metrics.ranking import auc
from otherwords.text.distance import change, new_word_share

N = 3
PARTS = ("yield", "short", "judge", "start", "speed")
USUAL = "usual-recipe"
ONE_SENTENCE = "How do I reset my password?"

# Each source with what a system returned for it.
Outputs = list[tuple[str, list[str]]]
Answer = TypeVar("Answer")


def yield_metrics(outputs: Outputs) -> dict[str, float]:
    pairs = [(source, text) for source, texts in outputs for text in texts]
    return {
        "sources": len(outputs),
        "returned": len(pairs),
        "at_least_one": 100 * fmean(bool(texts) for _, texts in outputs),
        "three": 100 * fmean(len(texts) == N for _, texts in outputs),
        "new_words": 100 * sum(new_word_share(*pair) for pair in pairs) / max(len(pairs), 1),
    }


def timed_singly(
    paraphrase: Callable[[str, int], Answer], texts: Sequence[str]
) -> tuple[list[Answer], list[float]]:
    answers, seconds = [], []
    for text in texts:
        started = time.perf_counter()
        answers.append(paraphrase(text, N))
        seconds.append(time.perf_counter() - started)
    return answers, seconds


class Benchmark:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.data, self.split, self.seed = arguments.data, arguments.split, arguments.seed
        self.sentences = samples.sentences(self.data, self.split, arguments.sentences, self.seed)
        for model in arguments.models:  # a missing one is named now, and not after the others' runs
            Paraphraser(model, judge=arguments.judge)
        self.to_read: list[tuple[str, str, Outputs]] = []  # data, variant, outputs

    def measure_yield(self) -> Iterator[Row]:
        corpus_of = {text: corpus for corpus, text in self.sentences}
        for model in self.arguments.models:
            outputs, rate = self._in_bulk(model, [text for _, text in self.sentences])
            yield self._for_reading("sentences", model, outputs, {"sentences_per_second": rate})
            for corpus in dict.fromkeys(corpus_of.values()):
                own = [output for output in outputs if corpus_of[output[0]] == corpus]
                yield self._for_reading(corpus, model, own, {})

    def measure_short(self) -> Iterator[Row]:
        texts = samples.short_utterances(self.data, self.split, 100, self.seed)
        for model in self.arguments.models:
            yield self._for_reading("short", model, self._in_bulk(model, texts)[0], {})

    def measure_judge(self) -> Iterator[Row]:
        judges = [self._warm(model).judge for model in self.arguments.models]
        for name, labelled in (
            ("written", samples.near_misses(self.split)),
            ("apt", samples.apt(self.data, self.split)),
            ("drafts", samples.shipped_drafts(self.split)),
        ):
            pairs, labels = [item[:2] for item in labelled], [item[2] for item in labelled]
            for variant, scores in (
                *((judge.folder.name, judge.score(pairs)) for judge in judges),
                ("word-overlap", [1 - change(*pair) for pair in pairs]),
            ):
                figures = {"pairs": len(pairs), "auc": auc(scores, labels)}
                yield printed_row(name, variant, self.seed, figures)

    def measure_start(self) -> Iterator[Row]:
        for model in self.arguments.models:
            command = ["benchmarks.start_up", "paraphrase", ONE_SENTENCE, "--model", model]
            for flag in ("judge", "threads"):
                if value := getattr(self.arguments, flag):
                    command += [f"--{flag}", str(value)]
            timed = subprocess.check_output([sys.executable, "-m", *command])
            yield printed_row("one-sentence", model, self.seed, json.loads(timed))

    def measure_speed(self) -> Iterator[Row]:
        texts = [text for _, text in self.sentences[: self.arguments.speed_sentences]]
        # Half before ours and half after, so that a drift in the machine's speed favours neither.
        recipe, half = self._usual_recipe(), len(texts) // 2
        before = timed_singly(recipe, texts[:half])
        ours = [
            (model, *self._in_bulk(model, texts), self._singly(model, texts))
            for model in self.arguments.models
        ]
        after = timed_singly(recipe, texts[half:])
        usual, seconds = before[0] + after[0], before[1] + after[1]
        usual_rate, usual_wait = 1 / fmean(seconds), median(seconds)
        for model, outputs, rate, wait in ours:
            figures = {"sentences_per_second": rate, "speed_up": rate / usual_rate}
            figures |= {"single_seconds": wait, "single_speed_up": usual_wait / wait}
            yield self._for_reading("speed", model, outputs, figures)
        figures = {"sentences_per_second": usual_rate, "single_seconds": usual_wait}
        yield self._for_reading("speed", USUAL, list(zip(texts, usual, strict=True)), figures)

    def write_sheets(self, folder: Path) -> None:
        outputs = [output for _, _, own in self.to_read for output in own]
        pairs = [(source, text) for source, texts in outputs for text in texts]
        write_sheets(pairs, folder, self.arguments.readers, self.seed)
        (folder / "outputs.json").write_text(json.dumps(self.to_read), encoding="utf-8")

    def _warm(self, model: str) -> Paraphraser:
        """A new one for each timing, as an engine remembers the sources that it has encoded."""
        paraphraser = Paraphraser(model, judge=self.arguments.judge, threads=self.arguments.threads)
        paraphraser.paraphrase(ONE_SENTENCE, N)
        return paraphraser

    def _in_bulk(self, model: str, texts: Sequence[str]) -> tuple[Outputs, float]:
        paraphraser, started = self._warm(model), time.perf_counter()
        results = list(paraphraser.paraphrase_many(texts, N))
        rate = len(texts) / (time.perf_counter() - started)
        return [(r.source, [p.text for p in r.paraphrases]) for r in results], rate

    def _singly(self, model: str, texts: Sequence[str]) -> float:
        return median(timed_singly(self._warm(model).paraphrase, texts)[1])

    def _usual_recipe(self) -> Callable[[str, int], list[str]]:
        import torch

        from benchmarks.usual_recipe import UsualRecipe

        torch.set_num_threads(self.arguments.threads or torch.get_num_threads())
        recipe = UsualRecipe(self.seed)
        recipe.paraphrase(ONE_SENTENCE, N)  # weights are read on first use
        return recipe.paraphrase

    def _for_reading(
        self, data: str, variant: str, outputs: Outputs, figures: dict[str, float]
    ) -> Row:
        self.to_read.append((data, variant, outputs))
        return printed_row(data, variant, self.seed, yield_metrics(outputs) | figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds intents/ and paraphrase/")
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a new folder")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--models", nargs="+", default=["paraphraser", "fast"])
    parser.add_argument("--judge")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sentences", type=int, default=200)
    parser.add_argument("--speed-sentences", type=int, default=100)
    parser.add_argument("--readers", type=int, default=4)
    arguments = parser.parse_args()
    if arguments.output.exists():
        parser.error(f"{arguments.output} exists. Pick a new folder.")

    shown = ["DATA" if word == str(arguments.data) else word for word in sys.argv[1:]]
    origin = provenance(" ".join(["python -m benchmarks.paraphrase", *shown]))
    benchmark = Benchmark(arguments)
    rows = [row for part in arguments.only for row in getattr(benchmark, f"measure_{part}")()]
    write_results(arguments.output / "results.json", {**origin, "rows": rows})
    benchmark.write_sheets(arguments.output)


if __name__ == "__main__":
    main()
