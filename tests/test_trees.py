"""Training tree classifiers, and using them."""

import json
import math
import random
from collections import Counter
from typing import get_args

import pytest
import torch
from pydantic import ValidationError
from typer.testing import CliRunner

from otherwords import InputError, Judge, ModelError, RecipeError
from otherwords.cli.main import app
from otherwords.engine.hardware import Hardware
from otherwords.experiments.evaluate import evaluate
from otherwords.formats.brackets import read_tree
from otherwords.formats.labelled import Labelled
from otherwords.learn import run
from otherwords.learn.checkpoint import RunState, read_state
from otherwords.learn.curricula.shuffle import Shuffle
from otherwords.learn.evaluators.trees import TreeClassifier
from otherwords.learn.expressions import expressions
from otherwords.learn.loop import Loop
from otherwords.learn.objectives import policy_gradient
from otherwords.learn.objectives.interface import Progress
from otherwords.learn.recipe.training import Training
from otherwords.learn.recipe.trees import Structure, TreeModel, TreeObjective
from otherwords.learn.team import Team
from otherwords.learn.tree_analyses import threshold_accuracy
from otherwords.learn.tree_parts import build_tree_objective
from otherwords.text.trees import Tree
from tests import toys

BATCH_SIZE = 32
CPU = Hardware("cpu")


def objective_for(rows, model=(), **settings):
    torch.manual_seed(0)
    named = TreeModel(**{"kind": "tree-classifier", "embedding": 8, "hidden": 16, **dict(model)})
    objective = build_tree_objective(
        named, TreeObjective(kind="trees", **settings), rows, BATCH_SIZE, 0
    )
    examples = objective.examples(rows, Counter())
    objective.check(examples)
    return objective, examples


def train(folder, rows, steps, model=(), *, until=None, **settings):
    """Goes on from the folder's checkpoint, if it has one."""
    objective, examples = objective_for(rows, model, **settings)
    sampler = Shuffle([example.length for example in examples], BATCH_SIZE, 0)
    training = Training(steps=steps, max_steps=until, learning_rate=0.02, log_every=5)
    folder.mkdir(exist_ok=True)
    state = read_state(folder) if any(folder.iterdir()) else RunState({}, "", sampler.state_dict())
    loop = Loop(objective, examples, [examples], sampler, training, steps, Team(CPU), folder)
    loop.run(state, math.inf, lambda *_: None)
    return objective


def marked(count=200):
    """The label is the word after `then`. The trees are left-branching."""
    chance, rows = random.Random(0), []
    for _ in range(count):
        words = chance.choices(["red", "blue"], k=chance.randint(1, 3))
        place = chance.randrange(len(words))
        tokens = [*words[:place], "then", *words[place:]]
        tree = Tree(tokens, [0] * len(words))
        rows.append(Labelled((" ".join(tokens),), words[place], "toy", (tree,)))
    return rows


def pairs():
    rows = toys.labelled(toys.sets()[0])
    return [Labelled((row["source"], row["target"]), str(row["label"]), "toy") for row in rows]


def gradients(objective, batch, part):
    """Of the first update of this part."""
    torch.manual_seed(1)
    update = next(own for own in objective.updates(batch, Progress(1, 2)) if own.part == part)
    objective.zero_grad()
    update.loss.backward()
    return {name: p.grad for name, p in objective.model.named_parameters() if p.grad is not None}


@pytest.fixture(scope="module")
def listops(tmp_path_factory):
    folder = tmp_path_factory.mktemp("listops")
    train(
        folder, expressions(100, "toy", 12), 3, {"tokens": "listops", "parser_hidden": 8}, passes=2
    )
    return folder


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    folder = tmp_path_factory.mktemp("judge")
    train(folder, pairs(), 40, {"leaves": "lstm", "classifier_hidden": 8, "dropout": 0.1}, passes=1)
    return folder


def test_ppo_gives_the_worked_example():
    objective, _ = objective_for(marked())
    losses = [torch.tensor([0.2, 6, 1, 0.5]), torch.tensor([2.2, 1, 1, 4.5])]
    advantages = objective.advantages(losses)
    assert float(objective.normalised.variance) == pytest.approx(2.391667)
    assert (-advantages).tolist() == pytest.approx([-1.293242, 3.233104, 0, -2.586483])
    log_p = torch.tensor([1.3, 1.3, 1, 0.7]).log().requires_grad_()
    loss = policy_gradient.clipped_loss(log_p.exp(), advantages, 0.2).mean()
    loss.backward()
    assert loss.item() == pytest.approx(0.210152, abs=1e-5)
    assert log_p.grad.tolist() == pytest.approx([0, 1.050759, 0, -0.452635], abs=1e-5)
    assert policy_gradient.is_clipped(log_p.exp(), advantages, 0.2).tolist() == [1, 0, 0, 0]


def test_a_moving_average_is_used_before_it_moves_and_one_row_has_no_variance():
    objective, _ = objective_for(marked(), baseline="moving-average")
    first, second = (float(objective.advantages([torch.ones(1)])) for _ in range(2))
    assert (first, second) == pytest.approx((math.log(2) - 1, 0.9 * (math.log(2) - 1)))


def test_thinning_keeps_the_expected_advantage():
    torch.manual_seed(0)
    advantages = torch.tensor([0, 0.1, -0.3, 2])
    thinned = advantages * policy_gradient.thinning(advantages.repeat(20_000, 1), 0.5)
    assert thinned.mean(0).tolist() == pytest.approx(advantages.tolist(), abs=0.01)
    assert (thinned != 0).float().mean(0).tolist() == pytest.approx([0, 0.2, 0.6, 1], abs=0.02)


def test_thinning_keeps_the_entropy_bonus_of_a_row_without_an_advantage():
    torch.manual_seed(0)
    weights = policy_gradient.thinning(torch.tensor([0, 0.3, 2]).repeat(50_000, 1), 0.5, 0.1)
    assert weights.mean(0).tolist() == pytest.approx([1, 1, 1], abs=0.04)
    assert (weights != 0).float().mean(0).tolist() == pytest.approx([0.1, 0.6, 1], abs=0.02)


@pytest.mark.parametrize("structure", ["cooperative", "rl-spinn"])
def test_no_gradient_passes_between_parser_and_composer(structure):
    objective, examples = objective_for(marked(), {"structure": structure})
    owners = {
        part: {name.partition(".")[0] for name in gradients(objective, examples[:20], part)}
        for part in ("model", "parser")
    }
    assert owners == {"model": {"composer", "head"}, "parser": {"parser"}}


@pytest.mark.parametrize(
    ("model", "settings"),
    [({"compiled": False}, {}), ({}, {"entropy_weight": 0.0}), ({}, {"ppo": False})],
    ids=["in plain torch", "without the rows that have no advantage", "without PPO"],
)
def test_the_first_parser_gradient_is_the_same(model, settings):
    found = []
    for more, keys in (({}, {}), (model, settings)):
        keys = {"entropy_weight": 1e-12, "normalisation": "none", **keys}
        objective, examples = objective_for(pairs(), more, **keys)
        for table in (own for own in objective.modules() if isinstance(own, torch.nn.Embedding)):
            table.weight.data *= 100
        found.append(gradients(objective, examples[:20], "parser"))
    assert found[0]["parser.query"].abs().max() > 1e-4
    torch.testing.assert_close(*found, atol=2e-6, rtol=1e-2)


@pytest.mark.parametrize("structure", get_args(Structure))
def test_each_structure_learns_a_toy_task_and_opens_again(tmp_path, structure):
    passes = {"passes": 2} if structure in ("cooperative", "tied", "rl-spinn") else {}
    objective = train(tmp_path, marked(), 80, {"structure": structure}, **passes)
    assert toys.logged(tmp_path)[-1]["dev_accuracy"] > 0.9
    opened = TreeClassifier.open(tmp_path).state_dict()
    torch.testing.assert_close(opened, objective.model.state_dict(), atol=0, rtol=0)


@pytest.mark.parametrize(
    ("structure", "settings"),
    [
        ("cooperative", {"passes": 3, "thin_below": 0.1}),
        ("cooperative", {"ppo": False}),
        ("rl-spinn", {"ppo": False, "baseline": "moving-average"}),
    ],
)
def test_a_parser_finds_the_trees_that_its_composer_needs(tmp_path, structure, settings):
    """From the loss alone, under a composer that has learned on left-branching trees."""
    rows = expressions(400, "flat", 6)
    given = train(tmp_path, rows, 60, {"tokens": "listops", "structure": "reference"}).model
    objective, examples = objective_for(
        rows, {"tokens": "listops", "structure": structure}, **settings
    )
    objective.model.load_state_dict(given.state_dict(), strict=False)
    optimizer = torch.optim.Adam(objective.model.parser.parameters(), 0.01)
    for step in range(45):
        for update in objective.updates(examples[step % 10 :: 10], Progress(step, 45)):
            if update.part == "parser":
                optimizer.zero_grad()
                update.loss.backward()
                optimizer.step()
    with torch.no_grad():
        texts, _ = objective.tensors(examples)
        merges = objective.model.parser.sample(texts, objective.model.composer, False).merges
    assert (~merges.any(1)).mean() > 0.5  # by chance, under 0.2


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path):
    model = {"dropout": 0.2, "classifier_hidden": 4}
    curriculum = {"caps": [2, 3], "max_steps": 5}
    settings = {"passes": 2, "thin_below": 0.01, "curriculum": curriculum, "collapse": {}}
    for name, stops in (("whole", [None]), ("broken", [7, None])):
        for until in stops:
            train(tmp_path / name, marked(), 15, model, until=until, **settings)
    whole, broken = (
        (tmp_path / name / "weights.safetensors").read_bytes() for name in ("whole", "broken")
    )
    assert whole == broken
    assert [row.get("cap") for row in toys.logged(tmp_path / "whole")] == [2, 3, None]


def test_the_length_cap_rises_with_accuracy():
    objective, examples = objective_for(marked(), curriculum={"caps": [2], "accuracy": 0.5})
    caps = objective.curriculum
    assert {example.length for example in caps.batch(examples, 0)} == {2}
    assert all(caps.add(0.45) for _ in range(300))
    assert not all(caps.add(1.0) for _ in range(300))
    assert caps.batch(examples, 0) is examples


def test_passes_end_once_enough_is_clipped(tmp_path):
    train(tmp_path, marked(), 20, passes=10, clip=1e-4, stop_when_clipped=0.3)
    assert 2 <= toys.logged(tmp_path)[-1]["passes"] < 10


@pytest.mark.parametrize(
    ("figures", "stops"),
    [({}, True), ({"entropy": 0.3}, False), ({"span_f1": 1.0}, False), ({"accuracy": 0.95}, False)],
)
def test_only_a_sure_parser_with_wrong_trees_counts_as_collapsed(figures, stops):
    objective, _ = objective_for(marked(), collapse={"steps": 100})
    for _ in range(40):
        objective.watch.add({"entropy": 0.0, "accuracy": 0.6, "span_f1": 0.5, **figures})
    assert bool(objective.stop_reason()) == stops


def test_a_key_that_would_do_nothing_is_refused():
    with pytest.raises(RecipeError, match="`passes` does nothing with the structure gumbel"):
        objective_for(marked(), {"structure": "gumbel"}, passes=3)
    with pytest.raises(ValidationError, match="`clip` does nothing without PPO"):
        objective_for(marked(), ppo=False, clip=0.1)
    with pytest.raises(ValidationError, match="`parser_leaves` does nothing"):
        objective_for(marked(), {"structure": "tied", "parser_leaves": "affine"})


def test_polarity_joins_ratings_and_counts_the_neutral_rows():
    rows = [Labelled(("so so",), str(rating), "toy") for rating in range(5)]
    objective, _ = objective_for(rows, {"classes": "polarity"})
    notes = Counter()
    assert [example.label for example in objective.examples(rows, notes)] == [0, 0, 1, 1]
    assert list(notes.values()) == [1]


def test_a_word_is_known_whatever_its_case_or_unicode_form():
    rows = [Labelled(("caf\u00e9",), "a", "toy"), Labelled(("CAFE\u0301",), "b", "toy")]
    objective, (first, second) = objective_for(rows)
    assert objective.model.inputs.vocabulary.words == ["caf\u00e9"]
    assert first.sentences == second.sentences


def test_word_vectors_start_both_tables_and_stay_frozen(tmp_path):
    (tmp_path / "vectors.txt").write_text("red 1 0\nblue 0 1\n")
    model = {"vectors": str(tmp_path / "vectors.txt"), "embedding": 2}
    model = train(tmp_path / "run", marked(), 3, model, passes=1).model
    for encoder in (model.composer, model.parser.encoder):
        red = encoder.leaves.embedding.weight[model.inputs.vocabulary.ids["red"]]
        assert red.tolist() == [1, 0]


def test_a_pair_model_is_an_evaluator(judge, listops):
    model = TreeClassifier.open(judge, as_judge=True)
    source = "open the door today"
    good, bad = Judge(judge).score(
        [(source, "today open the door"), (source, "today open never door")]
    )
    assert good > 0.5 > bad
    assert model.train().logits([(source, "")]).isfinite().all()
    assert not model.can_read((source, "a " * 2000))
    with pytest.raises(ModelError, match="is no judge"):
        Judge(listops).score([("1", "2")])


def test_rbm_takes_its_reward_from_a_pair_model(judge, tmp_path):
    data = toys.write_jsonl(tmp_path / "pairs.jsonl", toys.labelled(toys.sets()[1]))
    keys = [f"data.train={data}", f"objective.evaluator.start_from={judge}", "training.steps=2"]
    folder = run.train("rbm-sl", tmp_path / "rbm", set=keys + toys.tiny("pointer")).folder
    (figures,) = toys.logged(folder)
    assert figures["score_of_references"] > 0.5
    assert 0 < figures["reward"] < 1


def test_evaluating_gives_every_analysis(listops, tmp_path):
    rows = [{"text": row.texts[0], "label": int(row.label)} for row in expressions(60, "test", 30)]
    data = toys.write_jsonl(tmp_path / "test.jsonl", [*rows, {"text": "7", "label": 7}])
    found = evaluate(data, model=listops, long=1)
    assert (
        {*found.metrics} == {*found.baseline} == {"accuracy", "span_f1", "left_branching", "depth"}
    )
    assert (found.count, found.baseline["left_branching"]) == (61, 100)
    assert {"accuracy_11_to_20", "accuracy_sm", "generated_901_to_1000"} < {*found.diagnostics}
    assert {"probe_parser", "probe_parser_inner", "probe_composer"} < {*found.diagnostics}
    pair = toys.write_jsonl(tmp_path / "pair.jsonl", [{"source": "1", "target": "2", "label": 1}])
    with pytest.raises(InputError, match="line 1: this model reads single texts"):
        evaluate(pair, model=listops)
    with pytest.raises(InputError, match="--long is for"):
        evaluate(pair, copy=True, long=1)
    with pytest.raises(InputError, match="otherwords parse --input"):
        evaluate(data, model=listops, save_outputs=tmp_path / "out.jsonl")


def test_the_probes_threshold_is_scored_on_rows_that_did_not_choose_it():
    values = torch.tensor([0.1, 0.4, 0.6, 0.9, 0.45, 0.55, 0.7, 0.8])
    is_high = torch.tensor([0, 0, 1, 1, 0, 1, 0, 1]).bool()
    assert threshold_accuracy(values, is_high, torch.arange(8) < 4) == 75


def parsed(*arguments):
    return CliRunner().invoke(app, ["parse", *map(str, arguments)], catch_exceptions=False).stdout


def test_parse_prints_a_row_for_each_line(listops, tmp_path):
    (tmp_path / "in.txt").write_text("[MAX 2 9]\n\n5\n")
    printed = parsed("--model", listops, "--input", tmp_path / "in.txt", "--json")
    first, blank, last = map(json.loads, printed.splitlines())
    assert (list(first), first["label"] in range(10)) == (["text", "label", "tree"], True)
    assert read_tree(first["tree"], "here")[0].tokens == ["[MAX", "2", "9", "]"]
    assert (blank, last["tree"]) == ({"text": "", "label": None, "tree": None}, "5")


def test_parse_draws_in_the_terminal_or_in_a_file(listops, judge, tmp_path):
    label, *lines = parsed("--model", listops, "[SM 1 2 ]").strip().splitlines()
    assert [line.split()[0] for line in lines] == ["[SM", "1", "2", "]"]
    assert parsed("--model", listops, "[SM 1 2 ]", "--svg", tmp_path / "a.svg") == f"{label}\n"
    assert ">[SM</text>" in (tmp_path / "a.svg").read_text()
    assert json.loads(parsed("--model", judge, "fix it", "Mend", "--json"))["target_tree"] == "Mend"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["[MAX 1 x ]"], "Text 1: not a ListOps expression"),
        ([" "], "blank"),
        (["1", "2", "--svg", "a.svg"], "one text"),
        (["[SM " * 600 + "1 " + "] " * 600], "1,201 tokens"),
    ],
)
def test_parse_refuses_what_it_cannot_read(listops, arguments, message):
    with pytest.raises(InputError, match=message):
        parsed("--model", listops, *arguments)


def test_parse_refuses_a_model_of_another_kind():
    with pytest.raises(ModelError, match="tree-classifier is needed"):
        parsed("--model", "judge", "some words")


def test_a_row_that_is_too_long_is_left_out_of_the_score_and_named(listops, tmp_path):
    data, long = tmp_path / "rows.csv", "[MAX " + "1 " * 1100 + "]"
    data.write_text(f"text,label\n[MAX 1 2 ],2\n{long},1\n")
    [note] = evaluate(data, model=listops).notes
    assert note.startswith("Long rows left out: 1 of 2.")
    assert "has 1,102 tokens" in note
    data.write_text(f"text,label\n{long},1\n")
    with pytest.raises(InputError, match="has 1,102 tokens"):
        evaluate(data, model=listops)
