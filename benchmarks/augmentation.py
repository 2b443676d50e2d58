"""Measure whether augmenting a few examples an intent makes a better classifier or tagger."""

import argparse
import sys
from functools import partial
from importlib.metadata import version
from pathlib import Path

from benchmarks import embedder, nlpaug_baseline
from benchmarks.cache import digest, remembered_vectors
from benchmarks.classifiers import embedding_accuracy, tfidf_accuracy
from benchmarks.intent_study import VARIANTS, IntentStudy, Metric
from benchmarks.samples import INTENT_SETS
from benchmarks.seed_table import seed_table
from benchmarks.tagger import slot_f1
from benchmarks.training_sets import Augmenters, digest_of_models
from otherwords import OtherwordsError, Paraphraser
from otherwords.engine.hub import open_model
from otherwords.experiments.results import provenance, write_results


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds intents/")
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="a folder; work found in it is reused"
    )
    parser.add_argument("--shots", type=int, default=5, help="examples an intent")
    parser.add_argument("--seeds", type=int, nargs="+", default=(0, 1, 2))
    parser.add_argument("--sets", nargs="+", choices=INTENT_SETS, default=INTENT_SETS)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=VARIANTS)
    parser.add_argument(
        "--nlpaug",
        nargs="+",
        choices=nlpaug_baseline.AUGMENTERS,
        help="the augmenters to choose from; by default, all that can run",
    )
    parser.add_argument("--model", default="paraphraser")
    parser.add_argument("--judge")
    parser.add_argument("--threads", type=int, help="for the paraphraser")
    arguments = parser.parse_args()
    if arguments.shots < 1:
        parser.error("--shots must be 1 or more.")
    for name in arguments.sets:
        for split in ("train", "dev", arguments.split):
            if not (path := arguments.data / f"intents/{name}/{split}.jsonl.gz").is_file():
                parser.error(f"There is no {path}. Give the folder that holds intents/.")
    if not all(map(nlpaug_baseline.can_run, arguments.nlpaug or ())):
        parser.error("WordNet needs nltk, with its wordnet and its tagger. Install them first.")
    return arguments


def run(arguments: argparse.Namespace, command: str) -> None:
    origin, cache = provenance(command), arguments.output / "cache"
    paraphraser = Paraphraser(arguments.model, judge=arguments.judge, threads=arguments.threads)
    models = digest_of_models(open_model(arguments.model, "generator")[0], paraphraser.judge.folder)
    augmenters = Augmenters(paraphraser, models, nlpaug_baseline.augment)
    runnable = list(filter(nlpaug_baseline.can_run, nlpaug_baseline.AUGMENTERS))
    candidates = arguments.nlpaug or runnable
    vectors = cache / f"vectors-{digest(embedder.MODEL)}.sqlite"
    embed = partial(remembered_vectors, vectors, embedder.embed)
    metrics: dict[str, Metric] = {
        "tfidf_accuracy": tfidf_accuracy,
        "embedding_accuracy": partial(embedding_accuracy, embed=embed),
        "slot_f1": slot_f1,
    }
    settings = {
        "split": arguments.split,
        "shots": arguments.shots,
        "models": models,
        "embedder": "@".join(embedder.MODEL),
        "scikit-learn": version("scikit-learn"),
    }
    rows, choices = [], {}
    for name in arguments.sets:
        data = arguments.data / "intents" / name
        study = IntentStudy(data, cache, arguments.shots, augmenters, candidates, metrics)
        for seed in arguments.seeds:
            rows += study.rows(arguments.variants, seed, arguments.split)
        if "nlpaug" in arguments.variants:
            choices[name] = study.nlpaug_choice
            settings["nlpaug"] = version("nlpaug")
    results = {**origin, "settings": settings, "nlpaug_choices": choices, "rows": rows}
    write_results(arguments.output / "results.json", results)
    print(f"\n{seed_table(rows, list(metrics), 'repeated')}")


def main() -> None:
    arguments = parse_arguments()
    shown = ["DATA" if Path(word) == arguments.data else word for word in sys.argv[1:]]
    try:
        run(arguments, " ".join(["python -m benchmarks.augmentation", *shown]))
    except OtherwordsError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
