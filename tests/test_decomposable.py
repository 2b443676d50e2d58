import random

import pytest
import torch

from otherwords import InputError, Judge
from otherwords.learn.models import build_evaluator, open_evaluator
from otherwords.learn.recipe.models import DecomposableModel
from otherwords.learn.run import train
from tests import toys

SMALL = ["model.hidden=24", "model.embedding=24", "model.dropout=0.0", "sampler.batch_size=32"]


def untrained(**settings):
    torch.manual_seed(0)
    return build_evaluator(DecomposableModel(kind="decomposable", hidden=8, **settings), ["a b c"])


def test_padding_and_shared_sources_change_no_score():
    evaluator = untrained(embedding=8)
    pairs = [("a b", "b"), ("a b", "c a b zig"), ("c c c a b", "a"), ("a b", "b"), ("a", "")]
    alone = [evaluator.score([pair])[0] for pair in pairs]
    assert evaluator.score(pairs) == pytest.approx(alone, abs=1e-6)
    assert len(set(alone)) == 4
    assert evaluator.training


def test_order_and_unknown_words_are_told_apart():
    scores = untrained(embedding=8).score([("a zig", t) for t in ("a zig", "a zag", "zig a")])
    assert len(set(scores)) == 3


def test_vectors_are_frozen_at_unit_length_and_kept_in_the_folder(tmp_path):
    (tmp_path / "glove.txt").write_text("door 3 4\nelse 1 0\n")
    data = toys.write_jsonl(tmp_path / "a.jsonl", toys.labelled(toys.sets()[1]))
    settings = [f"data.train={data}", f"model.vectors={tmp_path / 'glove.txt'}", *SMALL]
    settings += ["model.embedding=0", "training.steps=2", "training.optimizer=adagrad"]
    folder = train("decomposable", tmp_path / "run", set=settings).folder
    (tmp_path / "glove.txt").write_text("else 1 0\n")
    evaluator = open_evaluator(folder)
    assert evaluator.frozen[evaluator.vocabulary.ids["door"]].tolist() == pytest.approx([0.6, 0.8])
    with pytest.raises(InputError, match="none of the training data's words"):
        train("decomposable", tmp_path / "other", set=settings)


def test_it_learns_to_match_words_that_it_has_never_seen(tmp_path):
    chance = random.Random(0)

    def rows(count):
        for _ in range(count):
            one, other, label = f"w{chance.random()}", f"w{chance.random()}", chance.random() < 0.5
            target = f"shut {one if label else other}"
            yield {"source": f"close {one}", "target": target, "label": int(label)}

    files = [toys.write_jsonl(tmp_path / f"{n}.jsonl", rows(n)) for n in (4000, 100)]
    settings = [f"data.train={files[0]}", f"data.dev={files[1]}", *SMALL, "model.vocabulary=2"]
    settings += ["training.epochs=3", "training.learning_rate=3e-3", "training.keep_best=accuracy"]
    folder = train("decomposable", tmp_path / "run", set=settings).folder
    assert toys.logged(folder)[-1]["dev_accuracy"] > 0.9
    same, different = Judge(folder).score([("close zig", "shut zig"), ("close zig", "shut zag")])
    assert same > 0.5 > different
    with pytest.raises(InputError, match="too long"):
        Judge(folder).score([("a " * 500, "b")])


def test_corrupted_negatives_teach_that_a_copy_is_no_paraphrase(tmp_path):
    rows = [{"source": row["source"], "target": row["words"]} for row in toys.sets()[0]]
    settings = [f"data.train={toys.write_jsonl(tmp_path / 'a.jsonl', rows)}", *SMALL]
    settings += [
        "objective.corrupted_share=1.0",
        "training.steps=60",
        "training.learning_rate=0.01",
    ]
    judge = Judge(train("decomposable", tmp_path / "run", set=settings).folder)
    row = toys.sets()[1][0]
    good, copy = judge.score([(row["source"], row["words"]), (row["source"], row["source"])])
    assert good > 0.5 > copy
