import json
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import ANY

import nltk
import pytest
from typer.testing import CliRunner

import otherwords
from otherwords.cli.main import app
from otherwords.engine.hardware import Hardware
from otherwords.engine.manifest import Drafting, Manifest
from otherwords.errors import InputError, MissingExtraError, ModelError
from otherwords.experiments.evaluate import evaluate
from otherwords.metrics import bootstrap
from tests.scripted import Scripted
from tests.toys import write_jsonl

SOURCES = ["How do I open the door?", "Where is the nearest café?", "Please close the red window."]
TARGETS = [
    "How can I unlock the door?",
    "Which café is the closest?",
    "Shut the window that is red.",
]
REFERENCES = [[TARGETS[0]], [TARGETS[1], "What café is near here?"], [TARGETS[2]]]
ROWS = [
    {"source": SOURCES[0], "target": TARGETS[0], "label": 1},
    {"source": "Is it raining?", "target": "Is it never dry?", "label": 0},
    {"source": SOURCES[1], "paraphrases": REFERENCES[1]},
    {"source": SOURCES[2], "target": TARGETS[2], "near_miss": "Please open the red window."},
]
KEYS = "bleu2 bleu4 self_bleu ibleu rouge1 rouge2 rougeL ter copy_rate".split()


@pytest.fixture(autouse=True)
def quick(monkeypatch, tmp_path):
    """Few resamples and no WordNet: the metrics' own tests cover both."""
    monkeypatch.setattr(bootstrap, "RESAMPLES", 40)
    monkeypatch.setattr(nltk.data, "path", [])
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))


@pytest.fixture
def data(tmp_path):
    return Path(write_jsonl(tmp_path / "data.jsonl", ROWS))


@pytest.fixture
def whole_model(tmp_path):
    drafting = Drafting("{text}", {}, 1, "judge", 0.5)
    Manifest("generator", "pointer", drafting=drafting, architecture={}).write(tmp_path)
    return tmp_path


def saved_rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def outputs_read(data, path, **options):
    saved = data.with_name("saved.jsonl")
    evaluate(data, outputs=path, save_outputs=saved, **options)
    return [row["output"] for row in saved_rows(saved)]


def test_copying_is_its_own_baseline(data):
    result = evaluate(data, copy=True)
    metrics = result.metrics
    assert list(metrics) == list(result.intervals) == list(result.signatures) == KEYS
    assert (result.count, result.baseline, metrics["copy_rate"]) == (3, metrics, 100)
    assert metrics["self_bleu"] == pytest.approx(100)
    assert metrics["ibleu"] == pytest.approx(0.8 * metrics["bleu4"] - 20)
    assert "alpha:0.8" in result.signatures["ibleu"] and "nrefs:var" in result.signatures["bleu4"]
    assert result.notes[0] == "Rows left out as non-paraphrases: 1 of 4."
    assert "METEOR is left out" in result.notes[1]


def test_references_score_in_full_whatever_their_case_and_spacing(data, tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("\n".join(t.lower()[:-1] + " " + t[-1] for t in TARGETS), encoding="utf-8")
    result = evaluate(data, outputs=path)
    for name in ("bleu2", "bleu4", "rouge1", "rouge2", "rougeL"):
        assert (result.metrics[name], *result.intervals[name]) == pytest.approx((100, 100, 100))
    assert result.metrics["ter"] == result.metrics["copy_rate"] == 0
    assert result.baseline == evaluate(data, copy=True).metrics


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_plain_lines_read_as_they_are_really_saved(encoding, data, tmp_path):
    path = tmp_path / "out.txt"
    path.write_bytes(f"{TARGETS[0]}\r\n\r\n{TARGETS[1]}\r\n\r\n".encode(encoding))
    assert outputs_read(data, path) == [TARGETS[0], "", TARGETS[1]]
    assert "Blank outputs, scored as they are: 1." in evaluate(data, outputs=path).notes


@pytest.mark.parametrize("name", ["out.jsonl", "out.txt"])
@pytest.mark.parametrize("field", ["output", "text"])
def test_json_lines_are_read_under_any_name(name, field, data, tmp_path):
    path = write_jsonl(tmp_path / name, [{field: text} for text in TARGETS])
    assert outputs_read(data, path) == TARGETS


def test_paraphrase_rows_give_their_first_paraphrase_or_their_source(data, tmp_path):
    offers = [[{"text": "first"}, {"text": "second"}], [], [{"text": "only"}]]
    rows = [{"source": s, "paraphrases": p} for s, p in zip(SOURCES, offers, strict=True)]
    path = write_jsonl(tmp_path / "out.jsonl", rows)
    assert outputs_read(data, path) == ["first", SOURCES[1], "only"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "outputs number 0, and the rows to score 3"),
        ([{"output": "a"}] * 4, "outputs number 4, and the rows to score 3"),
        ([{"answer": "a"}] * 3, "line 1: there is no 'output'"),
        ([{"output": None}] * 3, "line 1: 'output' must be text"),
        ([{"paraphrases": "a"}] * 3, "line 1: write 'paraphrases' as"),
        ([{"source": SOURCES[0], "output": "a"}] * 3, "line 2: its source is not that of .*line 3"),
    ],
)
def test_outputs_that_do_not_fit_are_refused(rows, message, data, tmp_path):
    with pytest.raises(InputError, match=message):
        evaluate(data, outputs=write_jsonl(tmp_path / "out.jsonl", rows))


@pytest.mark.parametrize("name", ["saved.jsonl", "saved.jsonl.gz"])
def test_a_saved_sample_scores_the_same_again(name, data, tmp_path):
    everything = write_jsonl(tmp_path / "out.jsonl", [{"output": text} for text in TARGETS])
    first = evaluate(data, outputs=everything, sample=2, save_outputs=tmp_path / name)
    assert (first.count, first.metrics["rouge1"]) == (2, 100)
    assert "A seeded sample: 2 of 3 rows." in first.notes
    assert evaluate(data, outputs=tmp_path / name, sample=2) == first


def test_an_adapter_runs_through_the_paraphraser(data, tmp_path, monkeypatch):
    scripted = Scripted(lambda text, move: [TARGETS[0]] if "door" in text else [])
    monkeypatch.setattr(otherwords, "Paraphraser", lambda *_, **__: scripted)
    result = evaluate(data, model="paraphraser", save_outputs=tmp_path / "saved.jsonl")
    assert saved_rows(tmp_path / "saved.jsonl") == [
        {"source": source, "output": output, "references": own}
        for source, output, own in zip(SOURCES, [TARGETS[0], *SOURCES[1:]], REFERENCES, strict=True)
    ]
    assert result.metrics["copy_rate"] == pytest.approx(200 / 3)
    assert "Rows with no paraphrase, where the source stands in: 2." in result.notes


@pytest.mark.parametrize(("beams", "used"), [(None, 8), (2, 2)])
def test_a_whole_model_is_decoded_raw(beams, used, data, whole_model, monkeypatch):
    calls = []
    writing = SimpleNamespace(write_outputs=lambda *given: calls.append(given) or (TARGETS, {}))
    monkeypatch.setitem(sys.modules, "otherwords.learn.writing", writing)
    result = evaluate(data, model=whole_model, beams=beams, device="cpu", threads=1)
    assert calls == [(whole_model, SOURCES, ANY, used, Hardware("cpu", 1), False)]
    assert result.metrics["rouge1"] == 100


def test_a_judge_is_scored_on_every_labelled_pair(data, monkeypatch):
    judge = SimpleNamespace(check=lambda pair, where: pair, score=Scripted(None).score)
    monkeypatch.setattr(otherwords, "Judge", lambda *_, **__: judge)
    result = evaluate(data, model="judge")
    # It passes all four paraphrases, and one of the two others.
    assert result.metrics == pytest.approx({"accuracy": 500 / 6, "auc": 75})
    assert result.baseline == pytest.approx({"accuracy": 400 / 6, "auc": 50})
    assert (result.count, result.baseline_name) == (6, "majority")
    assert all(low <= result.metrics[key] <= high for key, (low, high) in result.intervals.items())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "exactly one"),
        ({"copy": True, "model": "judge"}, "exactly one"),
        ({"copy": True, "sample": 0}, "sample must be"),
        ({"copy": True, "beams": 4}, "--beams"),
        ({"model": "judge", "beams": 4}, "--beams"),
        ({"model": "paraphraser", "beams": 8}, "picks its own beams"),
        ({"model": "judge", "save_outputs": "x.jsonl"}, "A judge writes no outputs"),
        ({"copy": True, "save_outputs": "absent/x.jsonl"}, "there is no folder"),
        ({"copy": True, "save_outputs": "data.jsonl"}, "would replace the input"),
        ({"outputs": "absent.txt"}, "Cannot read absent.txt"),
    ],
)
def test_options_that_cannot_be_met_are_refused(options, message, data, monkeypatch):
    monkeypatch.chdir(data.parent)
    with pytest.raises(InputError, match=message):
        evaluate(data, **options)
    assert list(data.parent.iterdir()) == [data] and saved_rows(data) == ROWS


def test_a_bad_model_or_beam_is_refused(data, whole_model):
    with pytest.raises(InputError, match="beams must be"):
        evaluate(data, model=whole_model, beams=0)
    with pytest.raises(ModelError, match="no model at"):
        evaluate(data, model=whole_model / "absent")


def test_data_without_paraphrases_is_refused(tmp_path):
    with pytest.raises(InputError, match="no paraphrase to serve as a reference"):
        evaluate(write_jsonl(tmp_path / "data.jsonl", ROWS[1:2]), copy=True)


def test_without_the_extra_the_error_names_it(data, monkeypatch):
    monkeypatch.setitem(sys.modules, "sacrebleu.metrics", None)
    for name in ("paraphrasing", "bleu"):
        monkeypatch.delitem(sys.modules, f"otherwords.metrics.{name}", raising=False)
    with pytest.raises(MissingExtraError, match=r"sacrebleu not installed.*\[train\]"):
        evaluate(data, copy=True)


def test_the_command_prints_a_table_or_json(data, tmp_path):
    path = write_jsonl(tmp_path / "out.jsonl", [{"output": text} for text in TARGETS])
    arguments = ["evaluate", str(data), "--outputs", str(path)]
    table = CliRunner().invoke(app, arguments)
    lines = [" ".join(line.split()) for line in table.stdout.splitlines()]
    assert lines[0] == "metric system 95% interval copy"
    assert "copy_rate 0.00 0.00 to 0.00 100.00" in lines
    assert "non-paraphrases: 1 of 4" in table.stderr
    printed = CliRunner().invoke(app, [*arguments, "--json"]).stdout
    assert json.loads(printed) == evaluate(data, outputs=path).to_dict()
