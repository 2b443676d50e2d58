import shutil
import signal

import pytest
import torch
from safetensors.torch import load_file

from otherwords import InputError, Judge, ModelError, Paraphraser, RecipeError, TrainingError
from otherwords.learn.curricula.shuffle import Shuffle
from otherwords.learn.evaluators.pretrained import PretrainedJudge
from otherwords.learn.generators.interface import Output
from otherwords.learn.generators.pretrained import PretrainedGenerator
from otherwords.learn.optimizers import rate_share
from otherwords.learn.recipe.models import GeneratorModel, JudgeModel
from otherwords.learn.recipe.training import Training
from otherwords.learn.run import train
from tests import toys
from tests.toys import logged

SHORT = ["training.epochs=2", "training.checkpoint_every=4", "training.log_every=3"]


def opened(folder):
    return PretrainedGenerator(GeneratorModel(kind="pretrained-generator", start_from=str(folder)))


@pytest.fixture(scope="module")
def unbroken(workshop):
    return workshop.train(workshop.generator_recipe(), "unbroken", *SHORT)


def test_the_generator_learns_each_move_and_runs_on_the_engine(toy_generator):
    paraphraser, held_out = Paraphraser(toy_generator), toys.sets()[1]
    for move in ("words", "order"):
        results = paraphraser.paraphrase_many([row["source"] for row in held_out], 1, change=move)
        written = [[p.text for p in result.paraphrases] for result in results]
        assert written == [[row[move]] for row in held_out]


def test_the_judge_learns_and_runs_on_the_engine(toy_judge):
    held_out = toys.labelled(toys.sets()[1])
    scores = Judge(toy_judge).score([(row["source"], row["target"]) for row in held_out])
    assert [round(score) for score in scores] == [row["label"] for row in held_out]
    assert logged(toy_judge)[-1]["dev_auc"] == 1


def test_outputs_that_share_a_row_score_as_they_do_alone(toy_generator):
    generator = opened(toy_generator)
    sources = ["open the door today", "fix the box"]
    outputs = [
        [Output("words", "unlock the door today"), Output("order", "never shut the gate")],
        [Output("order", "the box")],
    ]
    together = generator.log_probabilities(sources, outputs)
    alone = [
        generator.log_probabilities([source], [[output]]).log_probability
        for source, own in zip(sources, outputs, strict=True)
        for output in own
    ]
    assert torch.allclose(together.log_probability, torch.cat(alone), atol=1e-3)
    assert together.length.tolist() == [5, 5, 3]
    assert (together.of_new_words < 0).tolist() == [True, True, False]
    assert together.of_departure[0] == together.of_new_words[0]  # both are "unlock" alone
    assert (together.log_probability < together.of_departure).all()


def test_unlikelihood_turns_the_generator_from_rejected_drafts(workshop, toy_generator, tmp_path):
    rows = [
        {"source": row["source"], "draft": row[move], "move": move, "label": label}
        for row in toys.sets()[0]
        for move, label in (("words", "U"), ("order", "M"))
    ]
    data = toys.write_jsonl(tmp_path / "drafts.jsonl", rows)
    sources = [row["source"] for row in toys.sets()[1]]
    outputs = [[Output(move, row[move]) for move in ("words", "order")] for row in toys.sets()[1]]

    def trained(weight):
        settings = [f"data.train={data}", f"model.start_from={toy_generator}", "training.epochs=4"]
        settings += [f"objective.unlikelihood={weight}", "training.learning_rate=2e-3"]
        folder = train("generator", tmp_path / str(weight), set=settings).folder
        scored = opened(folder).log_probabilities(sources, outputs).log_probability
        return scored.view(-1, 2).median(0).values  # any one sentence can go astray

    plain, repelled = trained(0), trained(1)
    assert repelled[1] < plain[1] - 3
    assert repelled[0] > -2


@pytest.mark.parametrize("stop", ["interrupt", "crash", "minutes"])
def test_a_resumed_run_is_the_unbroken_run(workshop, unbroken, tmp_path, stop):
    def on_step(step, total, figures):
        if step == 7 and stop == "interrupt":
            signal.raise_signal(signal.SIGINT)
        if step == 7 and stop == "crash":
            raise KeyboardInterrupt  # straight out of the loop, with nothing saved

    recipe = workshop.generator_recipe()
    if stop == "minutes":
        assert not train(recipe, tmp_path, set=SHORT, minutes=1e-9, device="cpu").finished
    else:
        with pytest.raises(KeyboardInterrupt):
            train(recipe, tmp_path, set=SHORT, on_step=on_step, device="cpu")
    steps = []
    resumed = train(
        recipe,
        tmp_path,
        set=SHORT,
        resume=True,
        device="cpu",
        on_step=lambda s, *_: steps.append(s),
    )

    assert resumed.finished
    assert steps[0] == {"interrupt": 8, "crash": 5, "minutes": 2}[stop]
    assert logged(tmp_path) == logged(unbroken)
    ours, theirs = (load_file(f / "checkpoint.safetensors") for f in (tmp_path, unbroken))
    assert ours.keys() == theirs.keys()
    assert all(torch.equal(ours[name], theirs[name]) for name in ours)


def test_max_steps_ends_a_run_without_changing_it(workshop, unbroken, tmp_path):
    outcome = train(workshop.generator_recipe(), tmp_path, set=[*SHORT, "training.max_steps=6"])
    assert (outcome.step, outcome.finished) == (6, True)
    assert logged(tmp_path)[1].items() >= logged(unbroken)[1].items()


def test_a_run_is_never_overwritten_or_continued_differently(workshop, unbroken, tmp_path):
    recipe = workshop.generator_recipe()
    with pytest.raises(InputError, match="--resume"):
        train(recipe, unbroken, set=SHORT)
    with pytest.raises(RecipeError, match="seed = 0, not 1"):
        train(recipe, unbroken, set=[*SHORT, "seed=1"], resume=True)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="in use"):
        train(recipe, tmp_path, resume=True)


def test_changed_data_stops_a_resume(workshop, tmp_path):
    data = tmp_path / "pairs.jsonl"
    settings = [f"data.train={toys.write_jsonl(data, toys.sets()[0])}"]
    train(workshop.generator_recipe(), tmp_path / "run", set=settings, minutes=1e-9)
    toys.write_jsonl(data, toys.sets()[1])
    with pytest.raises(RecipeError, match="data has changed"):
        train(workshop.generator_recipe(), tmp_path / "run", set=settings, resume=True)


def test_a_users_csv_trains_only_the_moves_that_it_shows(workshop, toy_judge, tmp_path):
    lines = [f"{row['source']},{row['order']}" for row in toys.sets()[0]]
    data = tmp_path / "pairs.csv"
    data.write_text("\n".join(["Source,Target", *lines, "fix the box,Fix the box!"]))
    notes = []
    settings = [f"data.train={data}", "training.epochs=1"]
    train(workshop.generator_recipe(), tmp_path / "run", set=settings, on_note=notes.append)
    assert "  targets left out: 1 (near-copy of the source)" in notes
    with pytest.raises(ModelError, match="not trained to change words"):
        Paraphraser(tmp_path / "run", judge=toy_judge).paraphrase("fix the box", change="words")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"source": "a", "target": "b"}, "only one kind of pair"),
        ({"source": "a", "target": "b", "label": 0.5}, "line 1: the label '0.5'"),
        ({"source": "a", "target": " "}, "line 1: 'target' is blank"),
        ({"source": "a " * 400, "target": "b " * 400}, "line 1: too long"),
    ],
)
def test_bad_training_rows_are_refused_before_anything_is_written(workshop, tmp_path, row, message):
    settings = [f"data.train={toys.write_jsonl(tmp_path / 'a.jsonl', [row])}"]
    with pytest.raises(InputError, match=message):
        train(workshop.judge_recipe("deberta"), tmp_path / "run", set=settings)
    assert not (tmp_path / "run").exists()


def test_a_generators_judge_is_checked_first_and_found_from_anywhere(
    workshop, toy_judge, tmp_path, monkeypatch
):
    monkeypatch.chdir(toy_judge.parent)
    shutil.copytree(toy_judge, "mine")
    with pytest.raises(ModelError, match="no model at 'mien'"):
        train(workshop.generator_recipe(), tmp_path, set=["model.judge=mien"])
    train(workshop.generator_recipe(), tmp_path, set=["model.judge=mine"], minutes=1e-9)
    monkeypatch.chdir(tmp_path)
    assert Paraphraser(tmp_path).judge.score([("fix the box", "repair the box")])[0] > 0.5


def test_a_diverged_run_says_so(workshop, tmp_path):
    with pytest.raises(TrainingError, match="diverged"):
        train(workshop.judge_recipe("deberta"), tmp_path, set=["training.learning_rate=1e30"])


def test_an_epoch_holds_every_example_once():
    sampler = Shuffle([index % 7 for index in range(50)], batch_size=8, seed=3)
    first, second = ([i for _ in range(7) for i in sampler.next_batch()] for _ in range(2))
    assert sorted(first) == sorted(second) == list(range(50))
    assert first != second


def test_the_rate_rises_then_falls():
    settings = Training(warmup_share=0.2, final_rate_share=0.2)
    rates = [rate_share(settings, step, 10) for step in range(10)]
    assert rates == pytest.approx([0.5, 1, 1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3])


@pytest.mark.parametrize("role", ["generator", "judge"])
def test_bfloat16_moves_a_models_scores_by_rounding_alone(toy_generator, toy_judge, role):
    source, target = "open the door today", "never unlock the box"

    def score(**keys):
        if role == "judge":
            settings = JudgeModel(kind="pretrained-judge", start_from=str(toy_judge), **keys)
            return PretrainedJudge(settings).logits([(source, target)])
        settings = GeneratorModel(
            kind="pretrained-generator", start_from=str(toy_generator), **keys
        )
        outputs = [[Output("words", target)]]
        return PretrainedGenerator(settings).log_probabilities([source], outputs).log_probability

    rounded, exact = score(bfloat16=True), score()
    assert (rounded.dtype, rounded.requires_grad) == (torch.float32, True)
    assert rounded.item() != exact.item() == pytest.approx(rounded.item(), rel=0.05, abs=0.05)
