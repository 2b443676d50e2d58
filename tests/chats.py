"""Toy dialogues, whose last reply needs the first turn, and tiny models that learn them."""

import itertools
import random

from otherwords.learn.run import train
from tests import toys

KINDS = ["dialogue-seq2seq", "cvae", "transformer", "hred", "dialogwae"]

_SMALL = {
    "cvae": ["model.latent=4", "objective.kl_midpoint=0.0", "objective.bag_weight=0.1"],
    "transformer": ["model.feed_forward=32", "model.layers=1"],
    "dialogwae": ["model.latent=2", "objective.critic_hidden=8", "objective.critic_steps=1"],
}


def dialogues():
    rows = [
        {"turns": [f"{verb} the {thing}", f"{time}?", f"yes, {thing} {time}"]}
        for verb, thing, time in itertools.product(toys.VERBS, toys.THINGS[:3], toys.TIMES)
    ]
    random.Random(0).shuffle(rows)
    return rows


TRAIN, HELD_OUT = dialogues()[6:], dialogues()[:6]


def tiny(kind):
    sizes = ["model.embedding=16", "model.hidden=32", "model.dropout=0.0", "model.max_tokens=6"]
    return [*sizes, "sampler.batch_size=30", "training.learning_rate=0.02", *_SMALL.get(kind, [])]


def trained(kind, folder, *settings, **options):
    """Trains into `folder`, from data files that are written beside it."""
    files = [
        f"data.{split}={toys.write_jsonl(folder.with_name(f'{split}.jsonl'), rows)}"
        for split, rows in (("train", TRAIN), ("dev", HELD_OUT))
    ]
    return train(kind, folder, set=[*files, *tiny(kind), *settings], device="cpu", **options)
