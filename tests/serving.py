"""A real server on a free loopback port, with a scripted model behind it."""

import socket
import threading
import time
from contextlib import contextmanager

import httpx
import uvicorn

from otherwords.server.app import create_app
from otherwords.server.settings import Settings


@contextmanager
def serving(paraphraser, **settings):
    """Yields a client of it."""
    paraphraser.judge.load = lambda: paraphraser
    app = create_app(paraphraser, Settings(**settings))
    server = uvicorn.Server(uvicorn.Config(app, log_level="critical"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join(60)


class Held:
    """Records a paraphraser's batches, and holds each back until `go` is set."""

    def __init__(self, paraphraser):
        self.batches, self.go, run = [], threading.Event(), paraphraser._batch

        def held(texts, *rest):
            self.batches.append([text.text for text in texts])
            self.go.wait(60)
            if any("explode" in text.text for text in texts):
                raise RuntimeError("the model broke")
            return run(texts, *rest)

        paraphraser._batch = held


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
