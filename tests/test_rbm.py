import gzip
import json
import shutil

import pytest
import torch
from safetensors.torch import load_file

from otherwords import Judge, RecipeError
from otherwords.experiments.compare import compare
from otherwords.learn.generators.interface import Prompt
from otherwords.learn.layers.decoding import Sample
from otherwords.learn.models import open_evaluator, open_generator
from otherwords.learn.objectives.interface import Progress
from otherwords.learn.objectives.irl import curriculum, drift, hinge
from otherwords.learn.objectives.policy_gradient import reinforce, rescaled
from otherwords.learn.objectives.rbm import Rbm
from otherwords.learn.objectives.reinforcing import Case, RougeReinforced
from otherwords.learn.recipe.file import load_recipe
from otherwords.learn.recipe.objectives import RbmObjective, RougeObjective
from otherwords.learn.run import train
from otherwords.learn.writing import best_outputs
from otherwords.metrics.rouge import rouge
from tests import toys

TRAIN, HELD_OUT = toys.sets()
FROZEN = {"kind": "rbm", "evaluator": {"kind": "trained", "start_from": "any"}}
NO_MODEL = torch.nn.Identity()
QUICK = ["sampler.batch_size=16", "training.learning_rate=5e-3", "training.log_every=5"]
NEW_EVALUATOR = "objective.evaluator={kind='decomposable', embedding=16, hidden=16, dropout=0.0}"


def close(values):
    return pytest.approx(values, abs=1e-6)


def rbm(generator=NO_MODEL, evaluator=None, unpaired=(), **settings):
    return Rbm(generator, evaluator, RbmObjective(**FROZEN, **settings), unpaired)


def test_rescaling_and_the_loss_match_the_oracle():
    values = torch.tensor([[0.5, 0.7, 0.9], [0.2, 0, 0], [0.1, 0.6, 0], [0.4, 0, 0]])
    lengths = torch.tensor([3, 1, 2, 1])
    by_sequence = rbm(rollouts=0).advantages(values, lengths, 12)
    assert by_sequence[:, 0].tolist() == close([0.452574, -0.497527, 0, -0.452574])
    by_step = rbm().advantages(values, lengths, 12)
    assert by_step[0].tolist() == close([0.330115, 0.411004, 0.494145])
    assert by_step[2].tolist() == close([-0.122459, 0, 0])  # padding takes no rank
    log_p = torch.tensor([[0.5, 0.25, 0.8]]).log()
    assert reinforce(log_p, by_step[:1]).item() == close(0.908855)


def test_ties_share_a_rank_and_centred_ranks_sum_to_nothing():
    rewards = torch.tensor([0.9, 0.5, 0.5, 0.1])
    assert rescaled(rewards, 12)[1:3].tolist() == close([-0.317574] * 2)
    assert rescaled(rewards, 12, centred=True).sum().item() == close(0)


def test_several_samples_of_a_source_are_ranked_among_themselves():
    values, lengths = torch.tensor([[0.9], [0.8], [0.1], [0.2]]), torch.ones(4, dtype=torch.long)
    objective = rbm(rollouts=0, samples_per_source=2)
    assert objective.advantages(values, lengths, 12).sign()[:, 0].tolist() == [1, -1, -1, 1]


def test_the_moving_average_starts_at_nothing_and_trails():
    objective = RougeReinforced(NO_MODEL, RougeObjective(kind="rl-rouge"))
    values, lengths = torch.tensor([[0.2, 0.4], [0.9, 0]]), torch.tensor([2, 1])
    firsts = [objective.advantages(values, lengths, 12)[0, 0].item() for _ in range(3)]
    assert firsts == close([0.2, 0.2 - 0.05, 0.2 - 0.095])


def test_the_hinge_and_the_curriculum_match_the_oracles():
    slack = rouge("rougeL", "how do i learn python", "how can i learn python fast")
    assert hinge(torch.tensor(0.8), torch.tensor([0.7, 0.3]), slack).tolist() == close(
        [0.172727, 0]
    )
    distances = torch.tensor([1.0, 5, 3, 9])
    assert curriculum(distances, 15).tolist() == close([0.977023, 0.022977, 0.5, 0.000553])
    assert curriculum(distances, 8).tolist() == close([0.880797, 0.119203, 0.5, 0.017986])
    assert curriculum(distances, 0).tolist() == [0.5] * 4
    assert [Progress(step, 3).between(15, 8) for step in range(3)] == [15, 11.5, 8]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """A generator that mostly says "never", an evaluator that dislikes it, and good pairs."""
    folder = tmp_path_factory.mktemp("rbm")
    good = [{"source": row["source"], "target": row["words"]} for row in TRAIN]
    bad = [row | {"target": row["target"].replace("the", "never")} for row in good]
    files = {"good": good, "mixed": good + 2 * bad, "labelled": toys.labelled(TRAIN)}
    files["dev"] = [{"source": row["source"], "target": row["words"]} for row in HELD_OUT]
    paths = {name: toys.write_jsonl(folder / f"{name}.jsonl", rows) for name, rows in files.items()}
    settings = ["training.steps=120", "sampler.batch_size=26", "training.learning_rate=0.02"]
    pointer = [f"data.train={paths['mixed']}", *toys.tiny("pointer"), *settings]
    evaluator = [f"data.train={paths['labelled']}", "model.hidden=16", "model.embedding=16"]
    evaluator += ["training.steps=40", "training.learning_rate=0.01"]
    paths["pointer"] = train("pointer", folder / "pointer", set=pointer).folder
    paths["evaluator"] = train("decomposable", folder / "evaluator", set=evaluator).folder
    assert share_mended(paths["pointer"]) == 0
    return paths


def share_mended(folder):
    found = best_outputs(open_generator(folder), [row["source"] for row in HELD_OUT], 1)
    return sum(" the " in output.text and "never" not in output.text for output in found) / 8


def reinforced(world, recipe, folder, *more, **keywords):
    settings = [f"data.train={world['good']}", f"model.start_from={world['pointer']}", *QUICK]
    settings += {
        "rbm-sl": [f"objective.evaluator.start_from={world['evaluator']}"],
        "rbm-irl": [NEW_EVALUATOR, "objective.evaluator_training.learning_rate=0.01"],
    }.get(recipe, [])
    if recipe == "rbm-irl":
        settings += ["objective.evaluator_steps=3", "objective.generator_steps=5"]
    # Without the reference's own reward, only reinforcement can teach.
    settings += ["objective.reference_weight=0.0", *more]
    return train(recipe, folder, set=settings, device="cpu", **keywords).folder


@pytest.mark.parametrize(
    ("recipe", "switches"),
    [
        ("rbm-sl", []),
        ("rbm-sl", ["objective.rollouts=0", "objective.baseline=moving-average"]),
        ("rbm-sl", ["objective.samples_per_source=3"]),
        ("rl-rouge", []),
    ],
)
def test_the_reward_alone_teaches_the_generator(world, tmp_path, recipe, switches):
    folder = reinforced(world, recipe, tmp_path, "training.steps=20", *switches)
    assert share_mended(folder) >= 0.75


@pytest.mark.parametrize("switches", [[], ["objective.curriculum=false", "objective.slack=false"]])
def test_irl_finds_the_generators_fault_with_no_negative_pairs(world, tmp_path, switches):
    settings = ["training.steps=30", "objective.samples_per_source=2", *switches]
    settings += ["objective.warm_up_preference=1.0", "objective.max_warm_up_steps=12"]
    settings += ["objective.evaluator_training.learning_rate=0.003"]
    folder = reinforced(world, "rbm-irl", tmp_path, *settings)
    assert share_mended(folder) >= 0.75


def test_irl_brings_back_an_evaluator_whose_scores_have_all_drifted_to_one():
    logits = torch.full((4,), 30.0, requires_grad=True)
    of_references, of_samples = logits.sigmoid().chunk(2)
    (hinge(of_references, of_samples, torch.zeros(2)).sum() + drift(logits)).backward()
    assert logits.grad.min() > 0.1
    assert drift(torch.tensor([9.0, -7.0])) == 0


def test_irl_warms_up_then_takes_turns_and_keeps_its_evaluator(world, tmp_path):
    settings = ["training.log_every=1", "training.steps=30", "objective.max_warm_up_steps=6"]
    settings += ["objective.warm_up_preference=1.0", "objective.curriculum=false"]
    rows = toys.logged(reinforced(world, "rbm-irl", tmp_path, *settings))
    turns = "".join("e" if "evaluator_loss" in row else "g" for row in rows)
    assert turns == "e" * 6 + "gggggeee" * 3
    source, target = HELD_OUT[0]["source"], HELD_OUT[0]["words"]
    pairs = [(source, target), (source, target.replace("the", "never"))]
    reference, sample = Judge(tmp_path / "evaluator").score(pairs)
    assert reference > sample


@pytest.mark.parametrize("recipe", ["rl-rouge", "rbm-irl"])
def test_a_resumed_run_is_the_unbroken_run(world, tmp_path, recipe):
    def crash(step, total, figures):
        if step == 7:
            raise KeyboardInterrupt

    settings = ["training.steps=12", "training.checkpoint_every=3", f"data.dev={world['dev']}"]
    settings += ["training.keep_best=loss", "training.evaluate_every=4"]
    settings += ["objective.max_warm_up_steps=2"] * (recipe == "rbm-irl")
    whole = reinforced(world, recipe, tmp_path / "whole", *settings)
    with pytest.raises(KeyboardInterrupt):
        reinforced(world, recipe, tmp_path / "broken", *settings, on_step=crash)
    resumed = reinforced(world, recipe, tmp_path / "broken", *settings, resume=True)
    assert toys.logged(resumed) == toys.logged(whole)
    for file in ("checkpoint.safetensors", "weights.safetensors"):
        ours, theirs = load_file(resumed / file), load_file(whole / file)
        assert all(torch.equal(ours[name], theirs[name]) for name in theirs)


def test_a_run_is_not_resumed_against_another_evaluator(world, tmp_path):
    evaluator = shutil.copytree(world["evaluator"], tmp_path / "evaluator")
    setting = f"objective.evaluator.start_from={evaluator}"
    reinforced(world, "rbm-sl", tmp_path / "run", setting, minutes=1e-9)
    changed = open_evaluator(evaluator)
    changed.project.weight.data += 1
    changed.save(evaluator)
    with pytest.raises(RecipeError, match="or its evaluator has"):
        reinforced(world, "rbm-sl", tmp_path / "run", setting, resume=True)


def test_the_best_model_on_dev_is_the_one_that_is_kept(world, tmp_path):
    # Dev wants what the model says at first, and training takes it away from that.
    rows = [{"source": r["source"], "target": r["words"].replace("the", "never")} for r in HELD_OUT]
    settings = [f"data.dev={toys.write_jsonl(tmp_path / 'dev.jsonl', rows)}", "training.steps=20"]
    settings += ["training.keep_best=loss", "training.evaluate_every=1"]
    best = reinforced(world, "rbm-sl", tmp_path / "best", *settings)
    losses = [row["dev_loss"] for row in toys.logged(best)]
    step = losses.index(min(losses)) + 1
    assert step < 20
    stopped = reinforced(
        world, "rbm-sl", tmp_path / "stop", *settings, f"training.max_steps={step}"
    )
    assert len({(f / "weights.safetensors").read_bytes() for f in (best, stopped)}) == 1


def test_a_prefix_is_worth_the_mean_of_its_rollouts(world):
    pointer, case = open_generator(world["pointer"]), Case(Prompt("fix the box", "free"), None)
    objective = rbm(pointer, self_bleu_penalty=0.5)
    objective.rewards = lambda outputs: [len(text.split()) / 10 for _, text in outputs]
    three, two, one = (pointer.encode("", t) for t in ("shut door gate", "shut door", "shut"))
    copy = pointer.encode("", "fix the box")
    drawings = [Sample(two, [[one, three, three], [two]]), Sample(copy)]
    values = objective.step_values([case, case], drawings)
    assert values[0].tolist() == close([0.7 / 3, 0.2, 0.2, 0])
    assert values[1].tolist() == close([0.3 - 0.5] * 4)


def test_the_reference_is_one_more_sample_and_unpaired_sources_have_none(world):
    pointer, evaluator = open_generator(world["pointer"]), open_evaluator(world["evaluator"])
    batch = [Case(Prompt(row["source"], "free"), row["words"]) for row in TRAIN[:6]]
    losses, asked = [], []
    for weight in (0.0, 0.1):
        objective = rbm(pointer, evaluator, ["find the safe"], reference_weight=weight)
        objective.check(batch)
        draw = objective.draw
        objective.draw = lambda cases, count, draw=draw: asked.append(cases) or draw(cases, count)
        torch.manual_seed(0)
        losses.append(next(objective.updates(batch, Progress(0, 1))).loss.item())
    assert asked[0] == batch[3:] + [Case(Prompt("find the safe", "free"), None)] * 3
    with torch.no_grad():
        likelihood = objective.evaluate([batch[3:]])["loss"] * 15  # tokens
    assert losses[1] - losses[0] == pytest.approx(0.1 * likelihood / 6, abs=1e-4)


def test_the_log_shows_what_hacking_would_earn(world, tmp_path):
    (tmp_path / "more.txt").write_text("open the safe today\n")
    settings = ["training.steps=5", f"data.unpaired={tmp_path / 'more.txt'}"]
    (row,) = toys.logged(reinforced(world, "rbm-sl", tmp_path / "run", *settings))
    assert row["score_of_references"] > 0.9 > row["reward"]
    assert 4.5 < row["length"] < 5.5
    assert 0 < row["entropy"] < 1
    assert {"copy_rate", *(f"score_of_{n}" for n in ("copies", "shuffles", "truncations"))} < {*row}


@pytest.mark.parametrize("recipe", ["rbm-sl", "rbm-irl"])
def test_the_pretrained_models_take_part_too(world, toy_generator, toy_judge, tmp_path, recipe):
    settings = [f"model.start_from={toy_generator}", "training.steps=2", "sampler.batch_size=4"]
    settings += [f"objective.evaluator={{kind='trained', start_from='{toy_judge}'}}"]
    settings += ["objective.max_warm_up_steps=1"] * (recipe == "rbm-irl")
    folder = reinforced(world, recipe, tmp_path, *settings)
    assert toys.logged(folder)[-1]["reward"] > 0.5
    before, after = (load_file(f / "adapter.safetensors") for f in (toy_generator, folder))
    assert any(not torch.equal(before[name], after[name]) for name in before)
    assert (folder / "evaluator/adapter.safetensors").exists() == (recipe == "rbm-irl")


@pytest.mark.parametrize(
    ("recipe", "override", "message"),
    [
        ("rbm-sl", "seed=0", "`objective.evaluator.start_from` is missing"),
        ("rbm-sl", NEW_EVALUATOR, "never trains its evaluator"),
        ("rl-rouge", "data.unpaired=more.txt", "`data.unpaired` needs"),
        ("rl-rouge", "objective.step_delta=2", "`step_delta` does nothing with the baseline"),
        ("rl-rouge", "objective.slack=false", "`objective.slack` is not a key here"),
        ("rbm-irl", "objective.evaluator.hiden=3", "`objective.evaluator.hiden` .* `hidden`"),
        ("rbm-irl", "training.keep_best=rouge1", "chooses on `data.dev`"),
        ("rbm-irl", "training.keep_best=auc", "must be one of loss, rouge1, bleu2"),
        ("further", "data.train={path='a', mined_negatives=1}", "are for objective.kind"),
    ],
)
def test_a_recipe_that_cannot_work_says_why(recipe, override, message):
    with pytest.raises(RecipeError, match=message):
        load_recipe(recipe, ["data.train=a.csv", "model.start_from=a", override])


def test_the_bundled_study_runs_from_end_to_end(tmp_path, monkeypatch):
    monkeypatch.setattr("otherwords.experiments.report.write_plots", lambda *_: None)
    for name in ("quora", "twitter_url"):
        (tmp_path / "paraphrase" / name).mkdir(parents=True)
        for split, rows in [("train", TRAIN), ("dev", HELD_OUT)]:
            pairs = [row for row in toys.labelled(rows) if row["label"] or name == "quora"]
            lines = "".join(json.dumps(pair) + "\n" for pair in pairs).encode()
            (tmp_path / f"paraphrase/{name}/{split}.jsonl.gz").write_bytes(gzip.compress(lines))
    (tmp_path / "vectors").mkdir()
    (tmp_path / "vectors/glove-6b-50d-top50k.txt.gz").write_bytes(gzip.compress(b"door 1 2\n"))
    settings = ["training.max_steps=1", "sampler.batch_size=2"]
    study = compare("rbm", data=tmp_path, output=tmp_path / "out", set=settings, sample=2)
    assert study.finished
    on_both = ["copy", "pointer", "evaluator", "rl-rouge", "rbm-sl", "rbm-irl"]
    assert {(row["data"], row["variant"]) for row in study.rows} == {
        *(("twitter_url", variant) for variant in on_both),
        *(("quora", v) for v in [*on_both, "seq2seq", "residual-lstm"]),
        *(("quora", v) for v in ["pointer-further", "evaluator-wary", "rbm-sl-wary"]),
    }
