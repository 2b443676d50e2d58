"""Data-parallel training, with two CPU processes."""

import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from otherwords import InputError
from otherwords.adapt.run import adapt
from otherwords.experiments.compare import compare
from otherwords.learn.checkpoint import read_state
from otherwords.learn.objectives.interface import Progress
from otherwords.learn.run import train
from tests import chats, toys

LOOPBACK = next(name for _, name in socket.if_nameindex() if name.startswith("lo"))
ENVIRONMENT = {**os.environ, "GLOO_SOCKET_IFNAME": LOOPBACK, "OMP_NUM_THREADS": "1"}
TORCHRUN = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node", "2"]
TORCHRUN += ["--local-addr", "127.0.0.1"]
# Targets differ in length, and 25 pairs in batches of 8 leave a last batch of one.
PAIRS = [
    {"source": row["source"], "target": row["words"] + " never" * (number % 4)}
    for number, row in enumerate(toys.sets()[0][:25])
]
SHORT = ["sampler.batch_size=8", "training.steps=12", "training.log_every=1"]
PLAIN = [*toys.tiny("pointer", dropout=0.0), *SHORT, "training.optimizer=sgd"]
PLAIN += ["training.learning_rate=0.5"]
EVALUATOR = "objective.evaluator={kind='decomposable', embedding=8, hidden=8}"
GUIDED = ["sampler.kind=curricula", "sampler.validate_every=3"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    pairs = f"data.train={toys.write_jsonl(folder / 'pairs.jsonl', PAIRS)}"
    talk = f"data.train={toys.write_jsonl(folder / 'talk.jsonl', chats.TRAIN)}"
    further = [pairs, *SHORT, f"model.start_from={folder / 'plain'}"]
    irl = [*further, EVALUATOR, "objective.max_warm_up_steps=3", "objective.generator_steps=2"]
    irl += ["objective.evaluator_steps=2"]
    frozen = f"objective.evaluator={{kind='trained', start_from='{folder / 'irl/evaluator'}'}}"
    guided = [talk, *chats.tiny("dialogwae"), *SHORT, *GUIDED]
    trees = [*SHORT, "model.hidden=8", "objective.listops={train=200, dev=8}"]
    trees += ["objective.curriculum={caps=[20], max_steps=5}", "objective.stop_when_clipped=0.01"]
    jobs = [
        ("plain", "pointer", [pairs, *PLAIN], {}),
        ("irl", "rbm-irl", irl, {}),
        ("resumed", "rbm-irl", irl, {"minutes": 1e-9}),
        ("resumed", "rbm-irl", irl, {"resume": True}),
        ("rbm", "rbm-sl", [*further, frozen], {}),
        ("guided", "dialogwae", guided, {}),
        ("trees", "listops", trees, {}),
        ("unlike", "pointer", [pairs, *PLAIN, "seed=RANK"], {}),
        ("narrow", "pointer", [pairs, *PLAIN, "sampler.batch_size=1"], {}),
    ]
    (folder / "jobs.json").write_text(json.dumps(jobs))
    command = [*TORCHRUN, "-m", "tests.team_member", folder / "jobs.json"]
    subprocess.run(command, cwd=Path(__file__).parents[1], env=ENVIRONMENT, check=True, timeout=600)
    return folder


def held(folder, name):
    return [json.loads((folder / f"held-{rank}.json").read_text())[name] for rank in (0, 1)]


def test_likelihood_training_matches_one_process(folder):
    settings = [f"data.train={folder / 'pairs.jsonl'}", *PLAIN]
    alone = train("pointer", folder / "alone", set=settings, device="cpu").folder
    weights = [load_file(own / "weights.safetensors") for own in (alone, folder / "plain")]
    torch.testing.assert_close(*weights, atol=1e-4, rtol=0)
    first, second = ([row["loss"] for row in toys.logged(own)] for own in (alone, folder / "plain"))
    assert second == pytest.approx(first, abs=1e-4) and first[-1] < first[0] - 0.3


@pytest.mark.parametrize("name", ["plain", "irl", "rbm", "guided", "trees"])
def test_the_processes_end_with_the_same_weights_and_counters(folder, name):
    first, second = held(folder, name)
    assert first == second and len(first) == 64
    assert [row["step"] for row in toys.logged(folder / name)] == list(range(1, 13))


def test_each_process_draws_its_own_samples(folder):
    assert len(set(held(folder, "chance"))) == 2


def test_the_scheduler_chooses_once_a_step_and_learns(folder):
    assert sum(read_state(folder / "guided").sampler["counts"]) == 12
    assert any("policy_reward" in row for row in toys.logged(folder / "guided"))


def test_a_resumed_run_is_the_unbroken_run(folder):
    assert held(folder, "resumed") == held(folder, "irl")


def test_processes_that_cannot_work_together_all_say_so(folder):
    assert all("differ in their recipe" in message for message in held(folder, "unlike"))
    assert all("cannot share a batch of 1" in message for message in held(folder, "narrow"))


def test_the_command_saves_when_its_launcher_is_stopped(tmp_path):
    settings = [f"data.train={toys.write_jsonl(tmp_path / 'pairs.jsonl', PAIRS)}", *PLAIN]
    settings += ["training.steps=100000", "training.checkpoint_every=100000"]
    command = [*TORCHRUN, "-m", "otherwords", "train", "pointer", "-o", tmp_path / "run"]
    command += ["--device", "cpu", *(word for setting in settings for word in ("--set", setting))]
    with subprocess.Popen(command, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True) as launcher:
        lines = [next(line for line in launcher.stderr if line.startswith("step")) for _ in "abc"]
        launcher.send_signal(signal.SIGTERM)
        launcher.communicate(timeout=120)
    assert [line.split()[1] for line in lines] == ["1/100000", "2/100000", "3/100000"]
    assert read_state(tmp_path / "run").step >= 3


def test_a_count_that_is_less_than_one_a_process_is_not_rounded_away():
    assert [Progress(0, 1, 1, process, 4).count_of(2) for process in range(4)] == [1, 1, 0, 0]


def test_other_commands_refuse_a_launcher(monkeypatch, tmp_path):
    monkeypatch.setenv("WORLD_SIZE", "2")
    with pytest.raises(InputError, match="compare runs in one process"):
        compare("rbm", data=tmp_path, output=tmp_path)
    with pytest.raises(InputError, match="adapt runs in one process"):
        adapt(tmp_path / "texts.txt", tmp_path / "out")
