"""Sending a paraphraser to other processes."""

import json
import multiprocessing
import os
import pickle
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from otherwords import Paraphraser
from tests import toys

EXAMPLES = Path(__file__).parents[1] / "examples"
TEXTS = [*(row["source"] for row in toys.sets()[0][:20]), "", "¿Dónde está el baño?"]
# Ray is started here, on loopback, and the example finds it running.
ON_RAY = """
import ray, runpy, sys
ray.init("local", num_cpus=2, include_dashboard=False, _node_ip_address="127.0.0.1")
runpy.run_path(sys.argv.pop(1), run_name="__main__")
"""


@pytest.fixture
def offline(tmp_path):
    """An environment whose HTTP ends at a closed port of our own.

    Even with usage reports off, Ray asks the clouds' metadata addresses where it is running.
    """
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{dead_end.getsockname()[1]}"
        yield {
            **{name: value for name, value in os.environ.items() if "proxy" not in name.lower()},
            **{"http_proxy": proxy, "https_proxy": proxy, "no_proxy": "127.0.0.1"},
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # keeps Ray on loopback, on Linux too
            "RAY_worker_niceness": "0",  # or other tests would starve its workers
            "HF_HUB_OFFLINE": "1",
            "HF_DATASETS_CACHE": str(tmp_path / "cache"),
        }


def test_a_paraphraser_travels_as_names_whether_or_not_it_has_run(toy_generator, monkeypatch):
    monkeypatch.chdir(toy_generator.parent)
    paraphraser = Paraphraser(toy_generator.name, threads=1)
    sent = pickle.dumps(paraphraser)
    results = list(paraphraser.paraphrase_many(TEXTS))
    assert pickle.dumps(paraphraser) == sent
    monkeypatch.chdir(EXAMPLES)
    assert list(pickle.loads(sent).paraphrase_many(TEXTS)) == results
    assert any(result.paraphrases for result in results)


def test_bundled_models_travel_with_no_path_of_the_senders():
    sent = pickle.dumps(Paraphraser(second_pass=True))
    assert b"/models/" not in sent and pickle.loads(sent).reviser.folder.name == "reviser"


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_paraphraser_that_has_run_works_after_a_fork(toy_generator):
    paraphraser = Paraphraser(toy_generator, threads=1)
    result = paraphraser.paraphrase(TEXTS[0])
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(paraphraser.paraphrase(TEXTS[0]) != result), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0


@pytest.mark.parametrize(
    "start", [["with_datasets.py"], ["-c", ON_RAY, "with_ray.py"]], ids=["datasets", "ray"]
)
def test_the_example_gives_the_rows_of_one_process(toy_generator, tmp_path, offline, start):
    rows = [{"id": number, "text": text} for number, text in enumerate(TEXTS)]
    source, target = toys.write_jsonl(tmp_path / "in.jsonl", rows), tmp_path / "out"
    subprocess.run(
        [sys.executable, *start, source, target, toy_generator],
        cwd=EXAMPLES,
        env=offline,
        check=True,
        timeout=600,
    )
    files = target.iterdir() if target.is_dir() else [target]
    written = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    results = Paraphraser(toy_generator).paraphrase_many(TEXTS)
    assert sorted(written, key=lambda row: row["id"]) == [
        row | {"paraphrases": [own.text for own in result.paraphrases]}
        for row, result in zip(rows, results, strict=True)
    ]
