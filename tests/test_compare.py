"""Studies, with stand-ins for training and scoring."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock

from otherwords.cli.main import main
from otherwords.engine.manifest import Base, Drafting, Manifest
from otherwords.errors import InputError, RecipeError, TrainingError
from otherwords.experiments import plots, report, worker
from otherwords.experiments.compare import compare
from otherwords.experiments.standings import Standing
from otherwords.learn.recipe.file import load_recipe

STUDY = """
seeds = [0, 1]
metrics = ["rouge1"]
beams = 4

[data.quora]
folder = "pairs/quora"
dev = "{folder}/dev.jsonl"
test = "{folder}/test.jsonl"
set = { "data.train" = [{ path = "{folder}/train.jsonl", sample = 9 }] }

[data.tweets]
folder = "pairs/tweets"
dev = "{folder}/dev.jsonl"
set = { "data.train" = "{folder}/train.jsonl" }

[variants.copy]
copy = true

[variants.tuned]
recipe = "tuned.toml"
data = ["quora"]
set = { "model.start_from" = "{run:base}", objective.evaluator.start_from = "{run:judge}" }
published.quora = { rouge1 = 57.34 }

[variants.base]
recipe = "base.toml"
shared = true
set_on.tweets = { training.epochs = 3 }

[variants.judge]
recipe = "judge.toml"
data = ["quora"]
"""
RECIPES = {
    "base": 'model.kind = "pointer"\nobjective.kind = "likelihood"\ntraining.learning_rate = 0.5',
    "judge": 'model = { kind = "decomposable", embedding = 4 }\nobjective.kind = "matching"',
    "tuned": 'model.kind = "trained"\nobjective = { kind = "rbm", evaluator.kind = "trained" }',
}
SCORES = {"copy": 60.0, "base": 40.0, "tuned": 44.0, "judge": 80.0}
TABLES = """\
## quora (dev)

| Variant | Seeds | rouge1 |
| --- | --: | --: |
| copy | 1 | 60.00 [59.00, 61.00] |
| tuned | 2 | 45.00 ± 1.41 |
| base | 1 | 40.00 [39.00, 41.00] |

| Judge | Seeds | accuracy | auc |
| --- | --: | --: | --: |
| judge | 2 | 81.00 ± 1.41 | – |

| Variant | rouge1 | published |
| --- | --: | --: |
| tuned | 45.00 | 57.34 |

## tweets (dev)

- copy, seed 0: not yet run
- base, seed 0: not yet run
"""


class Lab:
    """A study on disk, and a note of all that was trained and scored for it."""

    def __init__(self, folder):
        self.study, self.data, self.output = folder / "study.toml", folder / "data", folder / "out"
        self.study.write_text(STUDY)
        for name, text in RECIPES.items():
            (folder / f"{name}.toml").write_text(text)
        for name in ("quora", "tweets"):
            (self.data / "pairs" / name).mkdir(parents=True)
            for split in ("train", "dev", "test"):
                (self.data / "pairs" / name / f"{split}.jsonl").write_text(split)
        self.trained, self.scored = {}, {}
        self.clock, self.weights, self.base = 0.0, "first", None

    def compare(self, **options):
        self.trained, self.scored = {}, {}
        return compare(self.study, **{"data": self.data, "output": self.output, **options})

    def edit(self, old, new, file="study.toml"):
        path = self.study.with_name(file)
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def name(self, folder):
        return folder.relative_to(self.output).as_posix().replace("/seed-", ":")

    def results(self):
        return json.loads((self.output / "results.json").read_bytes())

    def train(self, recipe, folder, *, set, resume, minutes, **_):
        """Takes a minute."""
        settings = self.trained[self.name(folder)] = load_recipe(recipe, set)
        assert resume
        drafting = Drafting("", {}, 0, "judge", 0.5)
        role = "judge" if settings.trains_a_judge else "generator"
        manifest = Manifest(role, "toy", self.base, 1, 1.0, drafting, architecture={})
        manifest.write(folder)
        for file in manifest.files:
            (folder / file).write_text(self.weights)
        log = '{"step": 7, "seconds": 1.5, "loss": 2.0}\n{"step": 8, "sec'
        (folder / "metrics.jsonl").write_text(log)
        self.clock += 60
        return SimpleNamespace(step=7, finished=minutes is None or minutes >= 1)

    def evaluate(self, data, *, model, copy, save_outputs, **options):
        assert copy == (model is None)
        folder = model or save_outputs.parent
        self.scored[self.name(folder)] = {"data": data, "save_outputs": save_outputs, **options}
        score = SCORES[folder.parent.name] + 2 * int(folder.name[-1])
        metric = "accuracy" if folder.parent.name == "judge" else "rouge1"
        return SimpleNamespace(
            diagnostics={},
            samples=[],
            metrics={metric: score},
            intervals={metric: (score - 1, score + 1)},
            signatures={metric: "toy"},
            count=5,
            notes=[],
        )


@pytest.fixture
def lab(tmp_path, monkeypatch):
    lab = Lab(tmp_path)
    monkeypatch.setitem(sys.modules, "otherwords.learn.run", SimpleNamespace(train=lab.train))
    monkeypatch.setattr(worker, "evaluate", lab.evaluate)
    monkeypatch.setattr(report, "write_plots", lambda *_: None)
    clock = SimpleNamespace(monotonic=lambda: lab.clock, sleep=pytest.fail)
    monkeypatch.setattr(worker, "time", clock)
    monkeypatch.setattr("otherwords.experiments.compare.time", clock)
    return lab


def test_parents_come_first_and_a_shared_run_is_trained_once(lab):
    assert lab.compare().finished
    order = "quora/base:0 quora/judge:0 quora/tuned:0 quora/judge:1 quora/tuned:1 tweets/base:0"
    assert list(lab.trained) == order.split()
    tuned = lab.trained["quora/tuned:1"]
    assert tuned.seed == 1
    assert Path(tuned.model.start_from) == lab.output / "quora/base/seed-0"
    assert Path(tuned.objective.evaluator.start_from) == lab.output / "quora/judge/seed-1"
    (file,) = tuned.data.train
    assert (Path(file.path), file.sample) == (lab.data / "pairs/quora/train.jsonl", 9)
    training = lab.trained["tweets/base:0"].training
    assert (training.epochs, training.learning_rate) == (3, 0.5)


def test_the_tables_and_results_hold_every_finished_run(lab):
    lab.compare(only=["copy"], on=["quora"])
    comparison = lab.compare(only=["tuned"])
    assert comparison.table.startswith(TABLES)
    assert (lab.output / "results.md").read_text("utf-8") == comparison.table + "\n"
    assert lab.results()["rows"] == comparison.rows
    assert lab.results()["signatures"]["quora"] == {"rouge1": "toy", "accuracy": "toy"}
    assert comparison.rows[2] == {
        **{"data": "quora", "variant": "tuned", "seed": 1, "metrics": {"rouge1": 46.0}},
        **{"intervals": {"rouge1": [45.0, 47.0]}, "count": 5, "beams": 4},
        **{"steps": 7, "training_seconds": 1.5},
    }


def test_results_are_rewritten_after_each_run_and_an_error_names_its_run(lab):
    def diverge(*_, **__):
        raise TrainingError("Training diverged.")

    sys.modules["otherwords.learn.run"].train = diverge
    with pytest.raises(TrainingError, match="quora/base/seed-0: Training diverged"):
        lab.compare()
    assert [row["variant"] for row in lab.results()["rows"]] == ["copy"]
    sys.modules["otherwords.learn.run"].train = lab.train
    assert lab.compare(only=["base"], set=["training.learning_rate=0.1"]).finished


def test_results_hold_no_path(lab, tmp_path):
    (tmp_path / "my own.txt").touch()
    files = f'data.dev=["{lab.data}/pairs/quora/dev.jsonl", "{tmp_path}/my own.txt"]'
    lab.compare(only=["base"], set=[files], sample=3, threads=1)
    assert lab.results()["command"] == (
        "otherwords compare study.toml --data DATA -o OUT --split dev "
        """--set 'data.dev=["DATA/pairs/quora/dev.jsonl", "my own.txt"]' --sample 3 --threads 1"""
    )
    assert tmp_path.name not in json.dumps(lab.results())


def test_other_seeds_keep_the_shared_run_and_stay_in_the_results(lab):
    lab.compare(only=["tuned"], seeds=[2])
    assert list(lab.trained) == ["quora/base:0", "quora/judge:2", "quora/tuned:2"]
    rows = lab.compare(only=["copy"]).rows
    assert [row["seed"] for row in rows if row["variant"] == "tuned"] == [2]


def test_finished_work_is_skipped_even_when_moved_and_without_its_training_data(lab, tmp_path):
    first = lab.compare()
    (lab.data / "pairs/quora/train.jsonl").unlink()
    lab.data = lab.data.rename(tmp_path / "elsewhere")
    lab.output = lab.output.rename(tmp_path / "moved")
    assert lab.compare() == first
    assert (lab.trained, lab.scored) == ({}, {})


def test_beams_go_only_to_whole_generators_and_outputs_are_kept(lab):
    lab.compare(on=["quora"], seeds=[0], split="test")
    beams = {name: asked["beams"] for name, asked in lab.scored.items()}
    assert {name: width for name, width in beams.items() if width is not None} == {
        "quora/base:0": 4,
        "quora/tuned:0": 4,
    }
    asked = lab.scored["quora/base:0"]
    assert asked["data"] == lab.data / "pairs/quora/test.jsonl"
    assert asked["save_outputs"] == lab.output / "quora/base/seed-0/outputs-test.jsonl"
    assert lab.scored["quora/judge:0"]["save_outputs"] is None
    lab.base = Base("t5")
    lab.compare(only=["base"], on=["tweets"])
    assert lab.scored["tweets/base:0"]["beams"] is None


@pytest.mark.parametrize("change", ["split", "sample", "beams", "weights", "file"])
def test_a_score_under_other_conditions_is_not_reused(lab, change):
    chosen = {"only": ["base"], "on": ["quora"]}
    lab.compare(**chosen)
    if change == "beams":
        lab.edit("beams = 4", "beams = 2")
    elif change == "weights":
        (lab.output / "quora/base/seed-0/weights.safetensors").write_text("other")
    elif change == "file":
        (lab.data / "pairs/quora/dev.jsonl").write_text("other")
    lab.compare(**chosen, **{"split": {"split": "test"}, "sample": {"sample": 2}}.get(change, {}))
    assert (list(lab.trained), list(lab.scored)) == ([], ["quora/base:0"])


def test_a_changed_recipe_names_every_folder_to_delete(lab):
    lab.compare(on=["quora"], seeds=[0])
    lab.edit("0.5", "0.25", "base.toml")
    with pytest.raises(RecipeError, match="Delete these folders") as raised:
        lab.compare()
    assert str(raised.value).splitlines()[1:] == [
        f"  {lab.output}/quora/base/seed-0: "
        "it was trained with training.learning_rate = 0.5, not 0.25",
        f"  {lab.output}/quora/tuned/seed-0: it started from quora/base/seed-0, which has changed",
    ]
    assert lab.trained == {}
    comparison = lab.compare(only=["copy"], on=["quora"])
    assert [row["variant"] for row in comparison.rows] == ["copy", "judge"]
    assert "- tuned, seed 0: out of date" in comparison.table


def test_a_parent_trained_again_serves_only_if_its_weights_are_the_same(lab, tmp_path):
    chosen = {"only": ["tuned"], "seeds": [0]}
    lab.compare(**chosen)
    (lab.output / "quora/base").rename(tmp_path / "first")
    assert lab.compare(**chosen).finished
    assert list(lab.trained) == ["quora/base:0"]
    (lab.output / "quora/base").rename(tmp_path / "second")
    lab.weights = "other"
    with pytest.raises(RecipeError, match="tuned/seed-0: it started from quora/base/seed-0"):
        lab.compare(**chosen)
    assert "tuned" not in [row["variant"] for row in lab.results()["rows"]]


def test_minutes_stop_the_study_and_the_same_call_goes_on(lab):
    stopped = lab.compare(only=["tuned"], seeds=[0], minutes=1.5)
    assert (stopped.finished, list(lab.scored)) == (False, ["quora/base:0"])
    assert "- judge, seed 0: in training" in stopped.table
    assert lab.compare(only=["tuned"], seeds=[0], minutes=5).finished
    assert list(lab.trained) == ["quora/judge:0", "quora/tuned:0"]


def test_a_held_run_is_passed_over_and_awaited_only_at_the_end(lab):
    (lab.output / "quora/base").mkdir(parents=True)
    held = FileLock(lab.output / "quora/base/.seed-0.lock")
    held.acquire()
    before_waiting = []

    def other_process_finishes(_):
        before_waiting.extend(lab.trained)
        held.release()
        lab.compare(only=["base"], on=["quora"])
        lab.trained.clear()

    worker.time.sleep = other_process_finishes
    assert lab.compare(seeds=[0]).finished
    assert before_waiting == ["quora/judge:0", "tweets/base:0"]
    assert list(lab.trained) == ["quora/tuned:0"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("shared =", "shard =", "`variants.base.shard` is not a key. Did you mean `shared`"),
        ("{run:base}", "{run:bass}", "needs {run:bass}, which is not trained on quora"),
        ("{run:base}", "{run:copy}", "not trained on quora. Choose from: tuned, base, judge"),
        ("shared = true", 'set.model.judge = "{run:tuned}"', "tuned needs base needs tuned"),
        ("{folder}/dev", "{foldr}/dev", "`data.quora.dev` holds {foldr}"),
        ("set_on.tweets", "set_on.tweet", "`variants.base.set_on` names 'tweet'"),
        ("epochs = 3", "epochs = 0", "Variant base on tweets: .*`training.epochs`"),
        ("training.epochs", "seed", "`seed` cannot be set for base"),
        ('"judge.toml"', '"juge.toml"', "There is no recipe .*juge.toml"),
        ("copy = true", "copy = true\nseeds = [1]", "a copy is not trained; remove `seeds`"),
        ("copy = true", "", "give either `recipe` or `copy = true`"),
        ("variants.copy", 'variants."../copy"', "a name is up to 64 letters"),
        ("[0, 1]", "[0, 0]", "`seeds`.*only once"),
    ],
)
def test_a_faulty_study_is_refused_before_anything_runs(lab, old, new, message):
    lab.edit(old, new)
    with pytest.raises(RecipeError, match=message):
        lab.compare()
    assert not lab.output.exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"only": ["basis"]}, "no variant 'basis'. Choose from: copy, tuned, base, judge"),
        ({"on": ["coco"]}, "no data set 'coco'"),
        ({"only": ["tuned"], "on": ["tweets"]}, "tuned does not run on tweets"),
        ({"split": "train"}, "split must be dev or test"),
        ({"split": "test"}, "`data.tweets.test` is missing"),
        ({"sample": 0}, "sample must be above 0"),
        ({"seeds": [-1]}, "seeds must be whole numbers"),
        ({"data": "nowhere"}, "nowhere/pairs/quora/dev.jsonl, which copy needs"),
        ({"set": ["data.dev={folder}/lost.csv"]}, "pairs/quora/lost.csv, which base needs"),
    ],
)
def test_faulty_options_are_refused_before_anything_runs(lab, options, message):
    with pytest.raises((InputError, RecipeError), match=message):
        lab.compare(**options)
    assert not lab.output.exists()


def test_a_damaged_record_names_its_folder(lab):
    lab.compare(only=["base"], on=["quora"])
    (lab.output / "quora/base/seed-0/.training.json").write_text('{"format": 1}')
    with pytest.raises(InputError, match=r"damaged. Delete .*quora/base/seed-0 "):
        lab.compare()


def test_plots_show_intervals_and_a_panel_for_each_logged_figure():
    row = {"metrics": {"rouge1": 40.0}, "intervals": {"rouge1": [38.0, 41.0]}}
    log = [{"step": 1, "seconds": 1, "loss": 3}, {"step": 2, "loss": 2, "dev_rouge1": 9}]
    standings, places = [Standing("quora", "base", rows=[row], logs=[log])], {"base": 0}
    (panel,) = plots.score_figure(standings, ["rouge1", "absent"], places).axes
    assert panel.collections[0].get_segments()[0].tolist() == [[38, 0], [41, 0]]
    panels = plots.curve_figure(standings, places).axes
    curves = {panel.get_title(): panel.lines[0].get_xydata().tolist() for panel in panels}
    assert curves == {"loss": [[1, 3], [2, 2]], "dev_rouge1": [[2, 9]]}


def test_the_command_prints_the_table_and_draws_the_plots(lab, monkeypatch, capsys):
    lab.compare(only=["base"], on=["quora"])
    monkeypatch.setattr(report, "write_plots", plots.write_plots)
    monkeypatch.setattr("logging.Logger.addHandler", lambda *_: None)
    flags = ["--data", lab.data, "-o", lab.output, "--only", "base", "--on", "quora"]
    words = ["otherwords", "compare", lab.study, *flags, "--seeds", "0,3"]
    monkeypatch.setattr(sys, "argv", list(map(str, words)))
    with pytest.raises(SystemExit, match="0"):
        main()
    printed = capsys.readouterr().out
    assert printed == (lab.output / "results.md").read_text("utf-8")
    assert "- tuned, seed 3: not yet run" in printed
    images = {path.name: path.read_bytes()[1:4] for path in lab.output.glob("*.png")}
    assert images == {"scores-quora.png": b"PNG", "curves-quora.png": b"PNG"}
