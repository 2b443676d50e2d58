"""Attributes, competence, the scheduler, and curricula in training and in `analyze`."""

import csv
import re
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from otherwords import InputError, RecipeError
from otherwords.cli.main import app
from otherwords.experiments.analyze import analyze
from otherwords.learn.checkpoint import read_state
from otherwords.learn.curricula.attributes import easiest_first, score_pairs
from otherwords.learn.curricula.competence import competence, pool_size, steps_to_converge
from otherwords.learn.curricula.multi import MultiCurriculum
from otherwords.learn.curricula.scheduler import reward, summary
from otherwords.learn.generators.interface import Output
from otherwords.learn.layers.margins import margins
from otherwords.learn.models import build_generator
from otherwords.learn.recipe.file import load_recipe
from otherwords.learn.run import train
from otherwords.learn.run_report import write_run_report
from otherwords.metrics.yardstick import Yardstick
from tests import chats, toys

ON = "sampler.kind=curricula"
FIVE = {name: np.roll(np.arange(100), -20 * n) for n, name in enumerate("abcde")}
PAIRS = [{"source": row["source"], "target": row["words"]} for row in toys.sets()[0]]


@pytest.fixture(autouse=True)
def reports():
    with patch("otherwords.learn.run_report.write_run_report") as asked:
        yield asked


@pytest.fixture(scope="module")
def quick_judge(tmp_path_factory):
    folder = tmp_path_factory.mktemp("judge")
    data = toys.write_jsonl(folder / "pairs.jsonl", toys.labelled(toys.sets()[1]))
    model = "model={kind='decomposable', embedding=8, hidden=8}"
    settings = [f"data.train={data}", model, "training.steps=1"]
    return train("decomposable", folder / "judge", set=settings, device="cpu").folder


def test_competence_matches_the_oracle():
    steps = [0, 1, 100, 250, 1000]
    wanted = [0.01, 0.033165, 0.316370, 0.500075, 1]
    assert [competence(t, 1000) for t in steps] == pytest.approx(wanted, abs=1e-6)
    assert [pool_size(t, 1000, 5000) for t in steps] == [50, 165, 1581, 2500, 5000]
    assert (pool_size(0, 1000, 3), pool_size(5000, 1000, 3)) == (1, 3)


def test_t_is_where_the_loss_comes_to_110_percent_of_its_last():
    log = [{"step": 100 * n, "dev_loss": loss} for n, loss in enumerate([9, 6, 5, 5], 1)]
    assert steps_to_converge(log) == 250
    assert (steps_to_converge(log[:1]), steps_to_converge([])) == (100, None)


def test_the_attributes_match_the_oracles():
    responses = ["i like tea", "i like you", "i do not know", "no no no i do"]
    scores = score_pairs([("i like tea", response) for response in responses])
    assert scores["specificity"] == pytest.approx([0.5, 0.5, 0.625, 0.7])
    assert scores["repetitiveness"] == pytest.approx([0, 0, 0, 0.4])
    assert scores["distance"][:2] == pytest.approx([0, 1 / 3])

    yardstick = Yardstick.of(["x", "y"], lambda _: (np.eye(2, dtype=np.float32), "toy"))
    scores = score_pairs([("y\nx", "x", "y"), ("x\ny", "x", "x"), ("?", "x")], None, yardstick)
    assert scores["relatedness"] == pytest.approx([1, 0, -1])
    assert scores["continuity"] == pytest.approx([0, 1, -1])


def test_orderings_start_at_the_easy_end_and_break_ties_at_random():
    scores = dict.fromkeys(("specificity", "judge"), (0.5, np.nan, 0.1, 0.9))
    assert [own.tolist() for own in easiest_first(scores).values()] == [[2, 0, 3, 1], [3, 0, 2, 1]]
    first, second = (easiest_first({"tied": [0] * 50}, seed)["tied"].tolist() for seed in (0, 1))
    assert sorted(first) == list(range(50)) and sorted(first) != first != second


def test_the_reward_matches_the_oracle():
    scores = [5.0, 5.2, 5.5, 5.4, 5.1]
    for is_literal, last in ((True, 2), (False, -2)):
        found = [reward(scores[:end], is_literal) for end in (3, 4, 5)]
        assert found == pytest.approx([0.5, -4 / 3, last])
    assert reward([1, 1, 2]) == 10


def test_a_margin_is_the_lead_over_the_best_other_word():
    log_p, targets = torch.tensor([[0.6, 0.3, 0.1]] * 2).log(), torch.tensor([0, 2])
    assert margins(log_p, targets).tolist() == pytest.approx([0.3, -0.5])
    assert margins(log_p + 7, targets, log_p[0, targets]).tolist() == pytest.approx(
        [0.3, -0.5], 1e-5
    )


@pytest.mark.parametrize("kind", ["pointer", "iterdec2", "hred", "pretrained"])
def test_every_kind_of_generator_shows_its_losses_in_order(kind, workshop):
    if kind == "pretrained":
        recipe = load_recipe(workshop.generator_recipe())
    else:
        recipe = load_recipe(kind, ["data.train=none", "model.hidden=8", "model.embedding=8"])
    model, seen = build_generator(recipe.model, toys.WORDS), []
    model.watcher = lambda *shown: seen.append(shown)
    outputs = [[Output("words", "safe")], [Output("words", "shut the gate")]]
    scored = model.log_probabilities(["fix box", "open the door"], outputs)
    losses, leads = seen[-1]
    assert torch.allclose(losses, -scored.log_probability / scored.length)
    assert len(leads) and leads.abs().max() <= 1 and not leads.requires_grad


def test_the_state_has_the_37_numbers():
    sampler = MultiCurriculum(FIVE, 4, 10)
    sampler.observe([1, 2, 3, 4, 5], torch.tensor([0.5]))
    sampler.validated(1.0, {"bleu": 50, "length": 64})
    state = sampler.scheduler.state(0.25, [1, 3, 5, 1, 1]).tolist()
    losses = np.array([3, 2**0.5, 1, 2, 3, 4, 5])
    of_batch = [*losses / np.linalg.norm(losses), *summary([0.5])]
    assert state == pytest.approx([0.25, 0.3, 0.5, *[0] * 14, 0.5, *of_batch, 0, 0.5, 1, 0, 0])


@pytest.mark.parametrize("adaptive", [True, False])
def test_each_ordering_opens_by_its_own_count(adaptive):
    sampler = MultiCurriculum(FIVE, 30, 40, adaptive=adaptive)
    for _ in range(150):
        before = list(sampler.counts)
        batch = sampler.next_batch()
        (action,) = np.flatnonzero(np.subtract(sampler.counts, before))
        pool = FIVE["abcde"[action]][: pool_size(sampler.counts[action], 40, 100)]
        assert len(batch) == 30 and set(batch) <= set(pool)
    assert min(sampler.counts) > 15 and sampler.draws.sum() == 4500 and sampler.draws.all()


def test_the_policy_learns_which_ordering_speeds_progress():
    sampler, score, gain = MultiCurriculum(FIVE, 1, 10, policy_rate=3e-3), 0.0, 1.0
    for _ in range(150):
        before = sampler.counts[3]
        for _ in range(3):
            sampler.next_batch()
        gain *= 1 + 0.1 * (sampler.counts[3] - before - 1)
        score += gain
        sampler.validated(score)
    assert 0.5 < sampler.probabilities[3] < 0.65  # the last tanh allows no more


def test_the_sampler_refuses_what_it_cannot_use():
    for orderings in ({}, {"a": [0.5, 0.1]}, {"a": [0], "b": [0, 1]}):
        with pytest.raises(InputError, match="list of indices"):
            MultiCurriculum(orderings, 1, 1)
    with pytest.raises(InputError, match="reads no 'rouge'"):
        MultiCurriculum(FIVE, 1, 1).validated(1.0, {"rouge": 1.0})
    with pytest.raises(InputError, match="not finite"):
        MultiCurriculum(FIVE, 1, 1).validated(float("nan"))


def test_the_manuals_loop_runs():
    manual = (Path(__file__).parents[1] / "docs/curricula.md").read_text("utf-8")
    example = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[0]
    weight = torch.ones((), requires_grad=True)
    names = {
        "pairs": [(pair["source"], pair["target"]) for pair in PAIRS],
        "dataset": torch.ones(len(PAIRS)),
        "model": lambda batch: (weight * batch) ** 2,
        "optimizer": torch.optim.SGD([weight], 0.001),
        "validate": lambda model: -weight.item(),
        "steps": 600,
    }
    exec(example, names)
    assert len(example.splitlines()) <= 15
    assert names["sampler"].step == 600 and names["sampler"].scheduler.optimizer.state
    assert weight < 0.5


def test_a_resumed_run_is_the_unbroken_run_and_reports_its_choices(tmp_path, reports):
    settings = [ON, "training.steps=11", "training.log_every=1", "sampler.validate_every=2"]
    settings += ["model.dropout=0.2", "sampler.policy_rate=0.01", "sampler.pilot_share=0.1"]
    # The checkpoint falls between two validations, after the policy's first step.
    settings.append("training.checkpoint_every=7")
    whole = chats.trained("dialogwae", tmp_path / "whole", *settings).folder
    write_run_report(*reports.call_args.args)

    broken = tmp_path / "broken"
    assert chats.trained("dialogwae", broken, *settings, minutes=1e-9).step == 0  # in the pilot

    def crash(step, total, figures):
        if step == 8:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        chats.trained("dialogwae", broken, *settings, resume=True, on_step=crash)
    assert read_state(broken).step == 7
    assert chats.trained("dialogwae", broken, *settings, resume=True).finished

    log = toys.logged(whole)
    assert toys.logged(broken) == log
    assert len({(f / "weights.safetensors").read_bytes() for f in (whole, broken)}) == 1
    assert [entry["step"] for entry in log if "policy_reward" in entry] == [6, 8, 10]
    assert read_state(whole).sampler["batches_seen"] == 11
    assert not (broken / ".pilot").exists()
    page = (whole / "report.html").read_text("utf-8")
    assert page.count("<img") == 2
    assert all(part in page for part in ("dev_ent2", "<td>continuity</td>", "Drawn least"))


def test_the_controls_order_as_they_say(tmp_path):
    rows = [{"turns": ["say", "no " * count]} for count in (3, 1, 4, 2)]
    common = [ON, "training.steps=1", f"data.train={toys.write_jsonl(tmp_path / 'no.jsonl', rows)}"]

    def state(name, *settings):
        return read_state(chats.trained("hred", tmp_path / name, *common, *settings).folder).sampler

    one = "sampler.attributes=['repetitiveness']"
    assert state("single", one)["orderings"].tolist() == [[1, 3, 0, 2]]
    for switch in ("order=hard-first", "repetitive_first=true"):
        assert state(switch, one, f"sampler.{switch}")["orderings"].tolist() == [[2, 0, 3, 1]]
    steps = ["sampler.competence_steps=40", "sampler.divides_steps=true"]
    random = state("random", "sampler.order=random", "sampler.policy=random", *steps)
    assert (len(random["names"]), random["competence_steps"]) == (4, 10)
    assert len(set(map(tuple, random["orderings"].tolist()))) > 1 and "scores" not in random
    with pytest.raises(RecipeError, match="has no continuity"):
        state("lacking", "sampler.attributes=['continuity']")
    with pytest.raises(RecipeError, match="gives no T"):
        state("no-log", one, f"sampler.plain={tmp_path}")


def test_one_line_gives_a_paraphraser_curricula_and_then_its_reinforcement(quick_judge, tmp_path):
    data = f"data.train={toys.write_jsonl(tmp_path / 'pairs.jsonl', PAIRS)}"
    common = [data, ON, f"sampler.judge={quick_judge}", "sampler.batch_size=16"]
    settings = [*common, *toys.tiny("pointer"), "training.steps=40", "training.learning_rate=0.03"]
    first = train("pointer", tmp_path / "a", set=[*settings, "training.log_every=5"]).folder
    log, saved = toys.logged(first), read_state(first).sampler
    assert log[-1]["loss"] < log[0]["loss"] / 2 and "policy_reward" in log[-1]
    assert saved["names"][3:] == ["distance", "judge", "confidence"]
    assert saved["orderings"].shape == (6, len(PAIRS) - 3)  # the rest are held out
    settings = [*common, f"model.start_from={first}", "training.steps=1"]
    assert read_state(train("rl-rouge", tmp_path / "b", set=settings).folder).sampler["mean_loss"]

    wrong = {"source": PAIRS[0]["source"], "target": "today today the the"}
    noisy = toys.write_jsonl(tmp_path / "noisy.jsonl", [*PAIRS[:9], wrong, *PAIRS[9:]])
    scores = analyze(noisy, model=first, judge=quick_judge).scores
    assert list(scores) == saved["names"]
    assert scores["confidence"].argmin() == scores["distance"].argmax() == 9


@pytest.mark.parametrize(
    ("recipe", "settings", "message"),
    [
        ("judge", [ON], "order a generator's examples"),
        ("hred", ["sampler.policy=random"], "`sampler.policy` is not a key here"),
        ("hred", [ON, "sampler.policy=random", "sampler.policy_rate=0.1"], "does nothing"),
        ("generator", [ON, "sampler.pilot_share=0.5"], "does nothing"),
        ("pointer", ["data.vectors=glove.txt"], "set `model.vectors`"),
    ],
)
def test_a_key_that_would_do_nothing_is_refused(recipe, settings, message):
    with pytest.raises(RecipeError, match=message):
        load_recipe(recipe, ["data.train=a", *settings])


def test_analyze_writes_a_page_and_scores_in_which_text_stays_text(tmp_path):
    rows = [{"turns": ["=1+1", "<script>no no no no no</script>", "bye"]}, *chats.TRAIN]
    data = toys.write_jsonl(tmp_path / "chats.jsonl", rows)
    flags = ["-o", str(tmp_path / "a.html"), "--scores", str(tmp_path / "a.csv")]
    done = CliRunner().invoke(app, ["analyze", data, *flags])
    assert len(done.stdout.splitlines()) == 1 + 6 and "needs --model" in done.stderr
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page and "data:image/png" in page
    scored = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines(True)))
    assert len(scored) == 2 * len(rows) and scored[0]["source"] == "'=1+1"
    assert max(scored, key=lambda row: float(row["repetitiveness"])) is scored[0]

    found = analyze(data, sample=20)
    a, b = (np.sign(own[:, None] - own) for own in map(found.scores.get, list(found.scores)[::2]))
    tau = (a * b).sum() / np.sqrt((a * a).sum() * (b * b).sum())
    assert found.correlations["specificity", "relatedness"] == pytest.approx(tau)
    for options, message in [
        ({"output": data}, "would be replaced"),
        ({"scores": tmp_path / "a.xlsx"}, "end the name in"),
        ({"judge": "judge"}, "is for paraphrase pairs"),
        ({"model": "paraphraser"}, "these are dialogues"),
    ]:
        with pytest.raises(InputError, match=message):
            analyze(data, **options)


def test_an_adapter_judges_pairs_and_passes_over_one_too_long(toy_judge, tmp_path):
    source, target = PAIRS[0].values()
    texts = [target, target.replace("the", "never"), "the " * 490]
    rows = [{"source": source + " the" * 40 * (len(t) > 99), "target": t} for t in texts]
    scores = tmp_path / "scores.jsonl"
    found = analyze(toys.write_jsonl(tmp_path / "a.jsonl", rows), scores=scores, judge=toy_judge)
    good, bad, _ = found.scores["judge"]
    assert good > 0.5 > bad and "Pairs too long to judge: 1." in found.notes
    assert '"judge": null' in scores.read_text().splitlines()[2]
