import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import torch
from transformers import AutoModelForSequenceClassification

from otherwords import InputError, Judge, ModelError, Paraphraser
from otherwords.engine import cache
from otherwords.engine.manifest import Manifest
from otherwords.learn.evaluators.pretrained import PretrainedJudge
from otherwords.learn.recipe.models import JudgeModel
from tests.agreement import generator_log_probabilities, judge_probabilities

PAIR = ("open the door today", "unlock the door today")
PAIRS = [PAIR, ("fix", "never"), ("open the box " * 15, "the safe today " * 9)]


@pytest.fixture
def copy(toy_judge, tmp_path, monkeypatch):
    """A judge that a test may damage, and an empty cache."""
    monkeypatch.setenv("OTHERWORDS_CACHE", str(tmp_path / "cache"))
    return shutil.copytree(toy_judge, tmp_path / "judge")


def entries(folder):
    return [path for path in (folder / "cache").iterdir() if path.is_dir()]


@pytest.mark.parametrize("kind", ["flan", "t5"])
def test_generator_log_probabilities_agree_with_torch(workshop, kind):
    folder = workshop.train(workshop.generator_recipe(kind), f"brief-{kind}", "training.epochs=3")
    requests = [(PAIR[0], "words", PAIR[1]), ("fix the box", "order", "never the gate box safe")]
    engine, reference = generator_log_probabilities(folder, requests)
    assert engine == pytest.approx(reference, rel=0.03, abs=0.3)


@pytest.mark.parametrize("kind", ["deberta", "roberta"])
def test_judge_probabilities_agree_with_torch(workshop, kind):
    folder = workshop.train(workshop.judge_recipe(kind), f"brief-{kind}", "training.epochs=0.3")
    engine, reference = judge_probabilities(folder, PAIRS)
    assert engine == pytest.approx(reference, abs=0.02)
    assert max(reference) - min(reference) > 0.05


def test_trimming_debertas_positions_changes_nothing(workshop):
    base = workshop.base("deberta")
    ours = PretrainedJudge(JudgeModel(kind="pretrained-judge", base=base)).eval()
    stock = AutoModelForSequenceClassification.from_pretrained(base)
    for pair in PAIRS:
        expected = stock(torch.tensor([ours.tokenizer.encode(*pair).ids])).logits.softmax(1)[0, 1]
        assert ours.logits([pair]).sigmoid().item() == pytest.approx(expected.item(), abs=1e-5)


def test_a_score_does_not_depend_on_its_neighbours(toy_judge):
    judge = Judge(toy_judge)
    pairs = [*PAIRS, ("shut the gate tonight", "never fix the box")]
    assert judge.score(pairs) == pytest.approx([judge.score([p])[0] for p in pairs], abs=1e-6)


def test_the_judge_cuts_nothing_and_passes_no_blank(toy_judge):
    judge = Judge(toy_judge)
    assert judge.score([("open the door", " ")]) == [0]
    with pytest.raises(InputError, match="Pair 2 is too long"):
        judge.score([PAIR, ("the " * 600, "door")])
    with pytest.raises(InputError, match="not two strings"):
        judge.score(PAIR)


def test_two_first_runs_at_once_share_one_build(copy, command, tmp_path):
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: command("judge", *PAIR, "--model", copy), range(2)))
    assert [run.returncode for run in runs] == [0, 0]
    assert runs[0].stdout == runs[1].stdout
    assert sum("First use" in run.stderr for run in runs) == len(entries(tmp_path)) == 1


def test_an_interrupted_build_leaves_nothing_that_is_used(copy, tmp_path, monkeypatch):
    def interrupted(model, base, output, device):
        (output / "model.onnx").write_text("half")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(cache, "_run_builder", interrupted)
        patch.setattr(shutil, "rmtree", lambda *_, **__: None)  # as after a kill
        Judge(copy).load()
    assert "partial" in entries(tmp_path)[0].name
    assert Judge(copy).score([PAIR])[0] > 0.5
    assert ["partial" in entry.name for entry in entries(tmp_path)] == [False]


def test_a_cut_cache_entry_is_rebuilt(copy, tmp_path):
    before = Judge(copy).score([PAIR])
    (entries(tmp_path)[0] / "model.onnx.data").write_bytes(b"cut")
    assert Judge(copy).score([PAIR]) == before


def flip_a_bit(path):
    content = path.read_bytes()
    path.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))


def edit(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("adapter.safetensors", Path.unlink, "missing or damaged"),
        ("adapter.safetensors", lambda path: path.write_bytes(b"cut"), "missing or damaged"),
        ("adapter.safetensors", flip_a_bit, "checksum"),
        ("otherwords.json", Path.unlink, "not an otherwords model"),
        ("otherwords.json", lambda path: path.write_text("{"), "damaged"),
        ("otherwords.json", lambda path: edit(path, lora_rank="x"), "damaged"),
        ("otherwords.json", lambda path: edit(path, format=99), "Upgrade otherwords"),
        ("otherwords.json", lambda path: edit(path, base={"name": "/gone"}), "neither a folder"),
    ],
)
def test_a_damaged_model_is_named(copy, file, damage, message):
    damage(copy / file)
    with pytest.raises(ModelError, match=message):
        Judge(copy).load()


def test_an_adapter_on_the_wrong_base_is_refused(copy, workshop):
    edit(copy / "otherwords.json", base={"name": workshop.base("roberta")})
    with pytest.raises(ModelError, match="does not fit"):
        Judge(copy).load()


def test_a_missing_or_wrong_model_is_named(toy_judge):
    with pytest.raises(ModelError, match="no model at 'absent'"):
        Paraphraser("absent")
    with pytest.raises(ModelError, match="is a judge, but a generator is needed"):
        Paraphraser(toy_judge)


@pytest.fixture
def hub(copy, tmp_path):
    """A hub on this machine, which serves the judge as toy/judge and its base as toy/base."""
    commit = "a" * 40
    folders = {"judge": copy, "base": Path(Manifest.read(copy).base.name)}
    edit(copy / "otherwords.json", base={"name": "toy/base", "revision": commit})

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            parts = self.path.split("/")
            path = folders.get(parts[2], tmp_path) / parts[-1]
            content = path.read_bytes() if path.is_file() else b""
            self.send_response(200 if content else 404)
            self.send_header("X-Repo-Commit", commit)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(content)

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        yield server, {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path / "hub")}
        server.shutdown()


def test_only_the_first_use_needs_the_network(hub, command):
    server, environment = hub
    first = command("judge", *PAIR, "--model", "toy/judge", **environment)
    absent = command("judge", *PAIR, "--model", "toy/absent", **environment)
    server.shutdown()
    server.server_close()
    later = command("judge", *PAIR, "--model", "toy/judge", **environment)
    assert (first.returncode, later.returncode, later.stdout) == (0, 0, first.stdout)
    assert "HTTP 404" in absent.stderr


def test_no_network_on_first_use_gets_one_message(hub, copy, command):
    server, environment = hub
    server.shutdown()
    server.server_close()
    run = command("judge", *PAIR, "--model", copy, **environment)
    assert run.returncode == 1
    assert len(run.stderr.splitlines()) == 2  # the note that a build has begun, and the message
    assert "Cannot download toy/base" in run.stderr


def test_paraphrasing_imports_no_torch_and_sends_no_telemetry(toy_generator, tmp_path):
    program = (
        "import os, sys, otherwords;"
        f"result = otherwords.Paraphraser({str(toy_generator)!r}).paraphrase('fix the box today');"
        "print(bool(result.paraphrases), {'torch', 'transformers'} & set(sys.modules),"
        "os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    environment = {**os.environ, "OTHERWORDS_CACHE": str(tmp_path)}
    environment.pop("ORT_DISABLE_TELEMETRY", None)
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert printed == "True set() 1\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only the Linux wheel uses GNU OpenMP")
def test_waiting_threads_soon_give_up_their_core():
    program = (
        "import os; from otherwords.engine.runtimes import load_ctranslate2;"
        "load_ctranslate2(); print('GOMP_SPINCOUNT' in os.environ)"
    )
    environment = {name: value for name, value in os.environ.items() if "OMP_" not in name}
    environment["OMP_DISPLAY_ENV"] = "verbose"
    run = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True)
    assert b"GOMP_SPINCOUNT = '2000'" in run.stderr
    assert run.stdout == b"False\n"
