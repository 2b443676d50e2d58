"""Paraphrase a column with `datasets.map`: python with_datasets.py IN.jsonl OUT.jsonl [MODEL]"""

import sys

from datasets import Dataset, List, Value

from otherwords import Paraphraser

WORKERS = 2


def reworded(batch, paraphraser):
    results = paraphraser.paraphrase_many(batch["text"], n=3)
    return {"paraphrases": [[own.text for own in result.paraphrases] for result in results]}


if __name__ == "__main__":
    source, target, *model = sys.argv[1:]
    rows = Dataset.from_json(source)
    # Stated, since a batch with no paraphrase at all would give the column no type.
    features = rows.features.copy()
    features["paraphrases"] = List(Value("string"))
    rows.map(
        reworded,
        fn_kwargs={"paraphraser": Paraphraser(*model, threads=1)},
        batched=True,
        num_proc=WORKERS,
        features=features,
        load_from_cache_file=False,  # its key holds the model's name, not its weights
    ).to_json(target, force_ascii=False)
