"""Tiny base models, and small adapters trained on them once for the whole suite."""

import os
import subprocess
import sys

import pytest
from hypothesis import settings

from tests import toys

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def cache(request, tmp_path_factory, monkeypatch):
    """Toy models stay out of the user's cache. The shipped ones are built there, once."""
    if not request.node.get_closest_marker("shipped"):
        monkeypatch.setenv("OTHERWORDS_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    return toys.Workshop(tmp_path_factory.mktemp("toys"))


@pytest.fixture(scope="session")
def toy_judge(workshop):
    return workshop.train(workshop.judge_recipe("deberta"), "judge")


@pytest.fixture(scope="session")
def toy_generator(workshop, toy_judge):
    return workshop.train(workshop.generator_recipe(), "generator", f"model.judge={toy_judge}")


@pytest.fixture
def command():
    """Runs the real command line."""

    def run(*arguments, stdin=b"", **environment):
        done = subprocess.run(
            [sys.executable, "-m", "otherwords", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            env={**os.environ, **environment},
            timeout=900,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr
        return done

    return run
