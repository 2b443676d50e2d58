"""Latent trees through recipes and studies."""

import gzip
import json

import pytest

from otherwords import ModelError, RecipeError
from otherwords.engine.hub import BUNDLED
from otherwords.experiments.compare import compare
from otherwords.experiments.overrides import flattened
from otherwords.experiments.plan import Places, Plan
from otherwords.experiments.study import load_study
from otherwords.learn.expressions import expressions
from otherwords.learn.recipe.file import load_recipe, recipe_text
from otherwords.learn.run import train
from tests import toys

TINY = ["model.hidden=4", "sampler.batch_size=4"]
FEW = ["objective.listops.train=40", "objective.listops.dev=5", "objective.max_tokens=8"]


@pytest.mark.parametrize(
    "name", ["tree-classifier", "listops", "listops-paper", "sst-paper", "nli-paper"]
)
def test_a_bundled_recipe_is_read_back_as_a_run_saves_it(tmp_path, name):
    recipe = load_recipe(name, [] if "listops" in name else ["data.train=a", "data.dev=b"])
    (tmp_path / "again.toml").write_text(recipe_text(recipe))
    assert load_recipe(tmp_path / "again.toml") == recipe


@pytest.mark.parametrize(
    ("recipe", "override", "message"),
    [
        ("tree-classifier", "objective.kind=matching", "needs objective.kind = 'trees'"),
        ("decomposable", "objective.kind=trees", "needs model.kind = 'tree-classifier'"),
        ("tree-classifier", "training.keep_best=auc", "loss or accuracy"),
        ("tree-classifier", "objective.listops.dev=5", "`listops` does nothing unless"),
        ("tree-classifier", "data.dev=listops:dev", "needs model.tokens = 'listops'"),
        ("tree-classifier", "data.dev={path='listops:dev', both_ways=true}", "does nothing for"),
        ("sst-paper", "model={kind='tree-classifier', structure='lstm'}", "`passes` does nothing"),
    ],
)
def test_a_recipe_that_cannot_work_says_why(recipe, override, message):
    with pytest.raises(RecipeError, match=message):
        load_recipe(recipe, ["data.train=a.csv", override])


def test_a_collapsed_run_is_finished_with_its_reason_and_can_be_continued(tmp_path):
    marks = "objective.collapse={entropy=1.0, accuracy=1.0, span_f1=1.0, steps=10}"
    keys, notes = [*TINY, *FEW, marks, "training.steps=50", "objective.passes=1"], []
    keys += ["objective.parser_training={learning_rate=0.3}"]
    for _ in range(2):
        outcome = train("listops", tmp_path / "a", set=keys, resume=True, on_note=notes.append)
        assert outcome.finished and outcome.step < 50
        assert "settled on wrong trees" in notes[-1]
    assert "dev_span_f1" in toys.logged(outcome.folder)[-1]

    def further(start, name):
        model = f"model={{kind='trained', start_from='{start}'}}"
        return train("listops", tmp_path / name, set=[*FEW, model, "training.steps=1"])

    assert further(outcome.folder, "b").finished
    with pytest.raises(ModelError, match="tree-classifier is needed"):
        further("judge", "c")


@pytest.mark.parametrize("name", ["trees", "listops", "listops-grid"])
def test_listops_variants_have_one_budget_and_never_train_on_the_test_set(tmp_path, name):
    plan = Plan(*load_study(name), Places(tmp_path, tmp_path / "out"))
    recipes = [flattened(run.recipe.model_dump()) for run in plan.runs(on=["listops"])]
    for key in ("training.steps", "sampler.batch_size", "model.hidden", "objective.max_tokens"):
        assert len({recipe[key] for recipe in recipes}) == 1
    test = plan.split_file("listops", "test").as_posix()
    assert all(recipe["objective.listops.exclude"] == [test] for recipe in recipes)


def test_the_bundled_study_runs_from_end_to_end(tmp_path, monkeypatch):
    monkeypatch.setattr("otherwords.experiments.report.write_plots", lambda *_: None)
    monkeypatch.setattr("otherwords.metrics.bootstrap.RESAMPLES", 10)
    pairs = toys.labelled(toys.sets()[1])[:8]
    corpora = {
        "trees/listops": [{"text": r.texts[0], "label": r.label} for r in expressions(8, "a", 9)],
        "trees/sst": [
            {"text": "the door shut", "label": n, "tree": f"({n} (2 (2 the) (1 door)) (3 shut))"}
            for n in (0, 2, 4)
        ],
        **dict.fromkeys(["trees/snli", "trees/multinli", "paraphrase/quora"], pairs),
    }
    for folder, rows in corpora.items():
        (tmp_path / folder).mkdir(parents=True)
        content = gzip.compress("".join(json.dumps(row) + "\n" for row in rows).encode())
        for split in ("train", "dev", "test", "dev-matched", "dev-mismatched"):
            (tmp_path / folder / f"{split}.jsonl.gz").write_bytes(content)
    (tmp_path / "vectors").mkdir()
    vectors = gzip.compress(("the" + " 0.1 -0.2" * 25).encode())
    (tmp_path / "vectors/glove-6b-50d-top50k.txt.gz").write_bytes(vectors)

    keys = [*TINY, "training.max_steps=2"]
    places = {"data": tmp_path, "output": tmp_path / "out", "split": "test"}
    few = ["objective.listops.train=40", "objective.listops.dev=2"]
    rows = compare("trees", **places, on=["listops"], set=keys + few).rows
    assert {"cooperative", "no-ppo", "no-self-critical", "tied", "lstm", "rl-spinn", "gumbel"} < {
        row["variant"] for row in rows if {"accuracy", "span_f1"} < row["metrics"].keys()
    }
    study = compare("trees", **places, on=["sst", "snli", "multinli", "quora"], set=keys)
    assert study.finished
    assert sorted(row["data"] for row in study.rows if row["variant"] == "gumbel") == [
        *["multinli"] * 3, "quora", "snli", "sst"
    ]  # fmt: skip
    assert "| Variant | Seeds | accuracy | span_f1 |" in study.table
    assert study.table.count("| accuracy | seed 0 | seed 1 | seed 2 |") == 1


def test_the_shipped_listops_model_was_made_by_its_recipe():
    excluded = "objective.listops.exclude=DATA/trees/listops/test.jsonl.gz"
    # The watch for a collapse changes no weight.
    shipped = load_recipe(BUNDLED / "listops/recipe.toml", ["objective.collapse={}"])
    assert shipped == load_recipe("listops", [excluded])


def test_the_shipped_listops_model_works_out_new_expressions(tmp_path, command):
    rows = expressions(200, "unseen", 200)
    path = toys.write_jsonl(tmp_path / "rows.jsonl", [{"text": row.texts[0]} for row in rows])
    printed = command("parse", "--model", "listops", "--input", path, "--json").stdout
    labels = [json.loads(line)["label"] for line in printed.splitlines()]
    assert sum(label == int(row.label) for label, row in zip(labels, rows, strict=True)) >= 194
