import json
import signal
from dataclasses import replace

import pytest
import torch

from otherwords import InputError, ModelError, Paraphraser, Text
from otherwords.adapt import run, sampling
from otherwords.adapt.holding import Tether, written_sets
from otherwords.adapt.mending import Mender
from otherwords.adapt.reward import assess
from otherwords.adapt.verdict import Adaptation, Standing
from otherwords.cli.adapt import adapt as command
from otherwords.engine.generator import Hypothesis
from otherwords.formats.pairs import read_records
from otherwords.learn.models import build_generator
from otherwords.learn.recipe.models import TrainedModel
from otherwords.learn.run import train
from otherwords.pipeline.protect import split_and_protect
from tests import toys
from tests.scripted import Scripted, offering

ROWS = [row for half in toys.sets() for row in half]


def test_the_reward_is_meaning_times_change_times_intact():
    (sentence,) = split_and_protect(Text("Send the parcel to my sister by Friday at 4."), ())
    drafts = [
        "By Friday at 4, post the package to my sister.",
        "Post the package to my sister by Friday at 4.",  # 2 words in 10
        "By Friday at 4, never post the package to my sister.",
        "By Friday at 5, post the package to my sister.",
        "Send the parcel to my sister by Friday at 4.",
    ]
    hypotheses = [*(Hypothesis(text, 0) for text in drafts), Hypothesis(drafts[0], 0, False)]
    rewards = [own.reward for own in assess([(sentence, h) for h in hypotheses], offering())]
    assert rewards == pytest.approx([0.99, 0.99 * 0.2 / 0.3, 0.1, 0, 0, 0])


def test_each_move_is_taught_its_best_output_that_passes_and_differs():
    (sentence,) = split_and_protect(Text("Send the parcel to my sister by Friday."), ())
    worded, ordered = (
        "Post the package to my sister by Friday.",
        "By Friday, send the parcel to my sister.",
    )
    sampled = "Ship the box to my sister by Friday."
    greedy = {
        "light": worded,
        "words": worded,
        "order": ordered,
        "both": "It is never sent by Friday.",
    }
    engine = Scripted(lambda _, move: [greedy[move]])
    samples = [Hypothesis(text, 0) for text in ("Never ship it by Monday.", worded, sampled)]
    engine.sample = lambda requests, count, seed: [samples for _ in requests]
    (lesson,) = Mender(engine, engine, list(greedy), 0.85).lessons([sentence], 0)
    assert {move: own.masked for move, own in lesson.chosen.items()} == {
        "light": worded,
        "words": sampled,
        "order": ordered,
        "both": "By Friday, post the package to my sister.",
    }


@pytest.mark.parametrize(
    ("changes", "objection"),
    [
        ({"probe_loss": 1.05, "repetition": 2.0, "length": 0.88}, None),
        ({"reward": 0.52}, "the reward has not risen"),
        ({"probe_loss": 1.2}, "sentences of other fields have become less likely"),
        ({"passed": 60, "different": 25}, "fewer different paraphrases pass"),
        ({"repetition": 4.0}, "drafts repeat themselves more"),
        ({"length": 1.2}, "drafts have moved away from their sources' length"),
        ({"length": 0.8}, "drafts have moved away from their sources' length"),
    ],
)
def test_each_check_can_refuse_a_higher_reward(changes, objection):
    before = Standing(
        reward=0.5, passed=40, different=30, probe_loss=1.0, repetition=1.0, length=1.1
    )
    adaptation = Adaptation(
        1, 1, 1, before, replace(before, **{"reward": 0.6, **changes}), 0.03, []
    )
    assert adaptation.objections == ([objection] if objection else [])


@pytest.fixture(scope="module")
def careless(workshop, toy_generator, tmp_path_factory):
    """It mostly says "never" where the judge wants "the"."""
    rows = [{"source": r["source"], "words": r["words"].replace("the", "never")} for r in ROWS]
    rows += [{"source": row["source"], "words": row["words"]} for row in ROWS[::2]]
    data = toys.write_jsonl(tmp_path_factory.mktemp("careless") / "a.jsonl", rows)
    settings = [f"data.train={data}", f"model.start_from={toy_generator}", "training.epochs=4"]
    settings += ["training.learning_rate=3e-3", "objective.new_word_weight=1.0"]
    return workshop.train("generator", "careless", *settings)


@pytest.fixture
def sentences(tmp_path):
    lines = [row["source"] for row in ROWS] + [ROWS[0]["source"].upper(), "42"]
    (tmp_path / "mine.txt").write_text("\n".join(lines))
    return tmp_path / "mine.txt"


def test_plain_sentences_mend_a_careless_model(careless, sentences, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(run, "_LEARNING_RATE", 3e-3)
    monkeypatch.setattr(run, "_EPOCHS", 3)
    monkeypatch.setattr(sampling, "REBUILD_EVERY", 8)
    command(str(sentences), str(tmp_path / "new"), model=str(careless), device="cpu")
    printed = capsys.readouterr()
    assert "  left out: 1 (repeated)\n  left out: 1 (nothing to reword)" in printed.err
    assert any("before: " in line and "never" in line for line in printed.out.splitlines())
    report = json.loads((tmp_path / "new/adaptation.json").read_bytes())
    assert (report["steps"], report["held_back"], report["sentences_seen"]) == (12, 12, 48)
    assert report["is_better"]
    assert report["after"]["passed"] > report["before"]["passed"] + 20
    result = Paraphraser(tmp_path / "new").paraphrase(
        ROWS[0]["source"], 1, change="words", explain=True
    )
    assert result.drafts[0].text == ROWS[0]["words"]


def test_a_damaged_model_is_not_kept(careless, sentences, tmp_path, monkeypatch):
    def stop(step, total, figures):
        if step == 2:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(run, "_LEARNING_RATE", 0.5)
    monkeypatch.setattr(run, "PROBE_FILE", toys.write_jsonl(tmp_path / "probe.jsonl", ROWS[:5]))
    adaptation = run.adapt(sentences, tmp_path / "new", model=careless, on_step=stop)
    assert adaptation.steps == 2
    assert "sentences of other fields have become less likely" in adaptation.objections
    assert (
        len({(f / "adapter.safetensors").read_bytes() for f in (careless, tmp_path / "new")}) == 1
    )


@pytest.mark.parametrize(("growth", "share"), [(1.001, 1.0), (-9.0, 0.4)])
def test_only_a_harmful_change_is_pulled_back(toy_generator, tmp_path, growth, share):
    generator = build_generator(TrainedModel(kind="trained", start_from=str(toy_generator)), ())
    tether = Tether(
        generator, written_sets(generator, toys.write_jsonl(tmp_path / "a.jsonl", ROWS[:5]))
    )
    trainable = [p for p in generator.parameters() if p.requires_grad]
    start = trainable[0].detach().clone()
    for weights in trainable:
        weights.data *= growth
    assert tether.pull_back() == share
    assert torch.allclose(trainable[0], start * (1 + share * (growth - 1)), atol=1e-6)


def test_no_probe_is_rehearsed():
    probes, rehearsed = (
        {record.source for record in read_records(file)}
        for file in (run.PROBE_FILE, run.REHEARSAL_FILE)
    )
    assert probes.isdisjoint(rehearsed)


def test_bad_requests_are_refused_before_anything_is_written(toy_generator, sentences, tmp_path):
    with pytest.raises(InputError, match="is in use"):
        run.adapt(sentences, tmp_path, model=toy_generator)
    with pytest.raises(InputError, match="minutes must be above 0"):
        run.adapt(sentences, tmp_path / "new", minutes=0)
    pairs = toys.write_jsonl(tmp_path / "a.jsonl", ROWS[:2])
    settings = [f"data.train={pairs}", *toys.tiny("pointer"), "training.steps=1"]
    with pytest.raises(ModelError, match="train rbm-sl"):
        run.adapt(
            sentences, tmp_path / "new", model=train("pointer", tmp_path / "p", set=settings).folder
        )
    sentences.write_text("open the door\nfix the box\n")
    with pytest.raises(InputError, match=r"mine\.txt has 2 different .* at least 20"):
        run.adapt(sentences, tmp_path / "new", model=toy_generator)
    assert not (tmp_path / "new").exists()
