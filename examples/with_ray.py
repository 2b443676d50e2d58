"""Paraphrase a column on Ray Data: python with_ray.py IN.jsonl OUT_FOLDER [MODEL]"""

import sys

import pyarrow as pa
import ray

from otherwords import Paraphraser

WORKERS = 2


class Reword:
    """A class, so that each worker loads the weights once."""

    def __init__(self, paraphraser):
        self.paraphraser = paraphraser

    def __call__(self, batch):
        results = self.paraphraser.paraphrase_many(batch["text"].to_pylist(), n=3)
        texts = [[own.text for own in result.paraphrases] for result in results]
        return batch.append_column("paraphrases", pa.array(texts, pa.list_(pa.string())))


if __name__ == "__main__":
    source, target, *model = sys.argv[1:]
    # Several blocks, so that each worker has some. Reading ends before they take the CPUs.
    rows = ray.data.read_json(source).repartition(4 * WORKERS).materialize()
    reworded = rows.map_batches(
        Reword,
        fn_constructor_args=[Paraphraser(*model, threads=1)],
        batch_format="pyarrow",
        batch_size=64,
        compute=ray.data.ActorPoolStrategy(size=WORKERS),
        num_cpus=1,
    )
    reworded.materialize().write_json(target, force_ascii=False)
