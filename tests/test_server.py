import base64
import json
import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from otherwords import InputError, Span, Text
from otherwords.server.batcher import BATCH_ITEMS
from otherwords.server.run import exposure_warning
from otherwords.server.settings import Settings
from tests.scripted import rotating
from tests.serving import Held, serving, until

JSON = {"Content-Type": "application/json"}
NOUNS = "door gate box safe window drawer letter parcel".split()
TEXTS = [f"open the {first} and close the {last} now" for first in NOUNS for last in NOUNS]
NLU = (Path(__file__).parents[1] / "examples/nlu.yml").read_bytes()
BAD_LABEL = {"start": 0, "end": 1, "label": "\ud800"}
TABLE = "text;intent\r\nopen the café door now;open\r\n=close the big gate today;shut\r\n"


@pytest.fixture(scope="module")
def client():
    with serving(rotating(), max_queue=40, max_megabytes=0.1) as client:
        yield client


@pytest.fixture
def held():
    paraphraser = rotating()
    held = Held(paraphraser)
    with serving(paraphraser, max_queue=50) as held.client, ThreadPoolExecutor(40) as pool:
        held.send = lambda *texts, **options: pool.submit(ask, held.client, *texts, **options)
        held.waiting = lambda: held.client.get("/health").json()["waiting"]
        yield held
        held.go.set()


def ask(client, *texts, **options):
    return client.post("/paraphrase", json={"texts": texts, **options})


def expected(*texts, **options):
    return [result.to_dict() for result in rotating().paraphrase_many(texts, **options)]


def upload(name, content, **reading):
    return {"name": name, "content": base64.b64encode(content).decode(), **reading}


def proposed(client, file, **options):
    answer = client.post("/augment/proposals", json={"file": file, **options})
    *progress, end = map(json.loads, answer.text.splitlines())
    return progress, end, [new for source in end["sources"] for new in source["additions"]]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"n": 1, "change": "order"},
        {"keep": ["open the door"]},
        {"min_meaning": 1},
        {"seed": 4, "n": 1},
    ],
)
def test_the_rows_are_those_of_the_library(client, options):
    texts = [*TEXTS[:37], "", "¿Puedo cambiar mi vuelo al miércoles?", "a" * 6000]
    assert ask(client, *texts, **options).json() == {"results": expected(*texts, **options)}
    assert not options or expected(*texts, **options) != expected(*texts)


def test_spans_explanations_and_no_texts(client):
    given = {"text": TEXTS[1], "spans": [{"start": 9, "end": 13, "label": "thing"}]}
    results = ask(client, given, explain=True).json()["results"]
    assert results == expected(Text(TEXTS[1], [Span(9, 13, "thing")]), explain=True)
    assert results[0]["paraphrases"][0]["spans"] and results[0]["drafts"]
    assert ask(client).json() == {"results": []}


def test_pairs_are_judged_in_either_shape(client):
    pairs = [["go", "never go"], {"source": "go", "target": "leave"}, ["go", " "]]
    results = client.post("/judge", json={"pairs": pairs}).json()["results"]
    assert results[0] == {"source": "go", "target": "never go", "meaning": 0.1}
    assert [row["meaning"] for row in results] == [0.1, 0.99, 0]


@pytest.mark.parametrize("text", ["", " ", "- One is here.  😀 Two is here.\r\n\nThree\n"])
def test_sentences_and_gaps_make_up_the_text(client, text):
    found = client.post("/sentences", json={"text": text}).json()
    pairs = zip(found["gaps"], [*found["sentences"], ""], strict=True)
    assert "".join(gap + sentence for gap, sentence in pairs) == text
    assert len(found["sentences"]) == 3 * bool(text.strip())


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("paraphrase", b"", "must be a JSON object"),
        ("paraphrase", b"[]", "must be a JSON object"),
        ("paraphrase", b'{"texts": ["a",]}', "not JSON: .*character 1"),
        ("paraphrase", b'{"texts": ["caf\xe9"]}', "UTF-8"),
        ("paraphrase", b"[" * 50_000, "nests too deeply"),
        ("paraphrase", b'{"text": "a"}', "texts: this field is required.*text: there is no such"),
        ("paraphrase", b'{"texts": "a"}', "texts: .*list"),
        ("paraphrase", b'{"texts": ["a", 1]}', r"texts\[1\]: give a string"),
        ("paraphrase", b'{"texts": ["a", "\\ud800"]}', r"texts\[1\]"),
        ("paraphrase", b'{"texts": [], "\\ud800": 1}', "unicode"),
        ("paraphrase", b'{"texts": [], "n": 0}', "n must be a whole number from 1"),
        ("paraphrase", b'{"texts": [], "n": true}', "n: .*integer"),
        ("paraphrase", b'{"texts": [], "min_meaning": NaN}', "min_meaning must be"),
        ("paraphrase", b'{"texts": [], "change": "all"}', "change: .*'words'"),
        ("paraphrase", b'{"texts": [], "keep": [" "]}', "keep takes"),
        ("paraphrase", b'{"texts": [{"text": "a", "spans": [{"start": 0, "end": 2}]}]}', "0:2"),
        ("paraphrase", json.dumps({"texts": [{"text": "a", "spans": [BAD_LABEL]}]}), "A label"),
        ("augment/proposals", json.dumps({"file": upload("a.txt", b"a", encoding="\0")}), "utf-8"),
        ("augment/proposals", json.dumps({"file": upload("a.csv", b"x,y\n1,2\n")}), "column field"),
        ("judge", b'{"pairs": [["a"]]}', r"pairs\[0\]: give"),
        ("judge", json.dumps({"pairs": [["a", "b" * 6000]]}), r"pairs\[0\] is too long"),
        ("sentences", json.dumps({"text": "a" * 60_000}), "over 50,000"),
        ("augment/proposals", b'{"file": {"name": "a.txt", "content": "no way!"}}', "content"),
        ("augment/proposals", json.dumps({"file": upload("..", b"a")}), "file.name"),
        ("augment/proposals", json.dumps({"file": upload("a.txt", b"")}), "^a.txt has no examples"),
        ("augment/proposals", json.dumps({"file": upload("x/a.jsonl", b"{")}), "^a.jsonl, line 1"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_malformed_body_is_refused_with_its_cause(client, route, body, cause):
    answer = client.post(route, content=body, headers=JSON)
    assert answer.status_code == 422
    assert re.search(cause, answer.json()["detail"]), answer.text


def test_a_byte_order_mark_is_read_and_a_form_is_not(client):
    body = json.dumps({"texts": TEXTS[:1]})
    marked = client.post("/paraphrase", content=body.encode("utf-8-sig"), headers=JSON)
    assert marked.json()["results"] == expected(TEXTS[0])
    form = client.post("/paraphrase", content=body, headers={"Content-Type": "text/plain"})
    assert form.status_code == 422 and "Content-Type" in form.text


def test_too_much_at_once_is_refused(client):
    body = json.dumps({"texts": ["a" * 200_000]}).encode()
    for content in (body, iter([body[:90_000], body[90_000:]])):  # with a length, and chunked
        answer = client.post("/paraphrase", content=content, headers=JSON)
        assert answer.status_code == 413 and "--max-megabytes" in answer.text
    for answer in (ask(client, *TEXTS), client.post("/judge", json={"pairs": [["a", "b"]] * 41})):
        assert answer.status_code == 413 and "--max-queue" in answer.text


def test_concurrent_requests_share_a_batch_and_get_their_own_answers(held):
    first = held.send(TEXTS[0])
    until(lambda: held.batches)
    asked = [(text, 1 + number % 2) for number, text in enumerate(TEXTS[1:31])]
    answers = [held.send(text, n=n) for text, n in asked]
    until(lambda: held.waiting() == 31)
    held.go.set()
    assert first.result().json()["results"] == expected(TEXTS[0])
    for (text, n), answer in zip(asked, answers, strict=True):
        assert answer.result().json()["results"] == expected(text, n=n)
    assert list(map(len, held.batches)) == [1, 15, 15]


def test_a_small_request_does_not_wait_for_all_of_a_large_one(held):
    large = held.send(*TEXTS[:49])
    until(lambda: held.batches)
    small = held.send(TEXTS[60], n=1)
    until(lambda: held.waiting() == 50)
    held.go.set()
    assert large.result().json()["results"] == expected(*TEXTS[:49])
    assert small.result().status_code == 200
    assert held.batches == [TEXTS[:BATCH_ITEMS], [TEXTS[60]], TEXTS[BATCH_ITEMS:49]]


def test_a_full_queue_says_when_to_come_back_and_then_recovers(held):
    first = held.send(*TEXTS[:45])
    until(lambda: held.waiting() == 45)
    refused = ask(held.client, *TEXTS[:6])
    assert refused.status_code == 503 and int(refused.headers["Retry-After"]) >= 1
    held.go.set()
    assert first.result().status_code == 200
    assert ask(held.client, *TEXTS[:6]).status_code == 200


def test_a_client_that_leaves_gives_up_its_place(held):
    first = held.send(TEXTS[0])
    until(lambda: held.batches)
    with pytest.raises(httpx.ReadTimeout):
        held.client.post("/paraphrase", json={"texts": TEXTS[1:9]}, timeout=0.5)
    until(lambda: held.waiting() == 1)
    held.go.set()
    assert first.result().status_code == ask(held.client, TEXTS[9]).status_code == 200
    assert held.batches == [[TEXTS[0]], [TEXTS[9]]]


def test_a_request_that_breaks_the_model_fails_alone(held):
    held.send(TEXTS[0])
    until(lambda: held.batches)
    bad, good = held.send("explode the gate now"), held.send(TEXTS[1])
    until(lambda: held.waiting() == 3)
    held.go.set()
    assert good.result().json()["results"] == expected(TEXTS[1])
    assert bad.result().status_code == 500 and "log" in bad.result().json()["detail"]


def test_the_key_guards_every_route_that_works():
    with serving(rotating(), api_key="sesame") as client:
        routes = client.get("/openapi.json").json()["paths"]
        posts = [route for route, methods in routes.items() if "post" in methods]
        assert {client.post(route, json={}).status_code for route in posts} == {401}
        assert {client.get(route).status_code for route in ("/", "/health", "/docs")} == {200}
        for headers, status in [
            ({"Authorization": "Bearer sesame"}, 200),
            ({"X-API-Key": "sesame"}, 200),
            ({"Authorization": "Bearer sésame".encode()}, 401),
            ({"Authorization": "Basic sesame"}, 401),
        ]:
            answer = client.post("/paraphrase", json={"texts": []}, headers=headers)
            assert answer.status_code == status


def test_listening_beyond_loopback_without_a_key_is_warned_of():
    assert "no API key" in exposure_warning("0.0.0.0", Settings())
    assert exposure_warning("0.0.0.0", Settings("sesame")) is None
    assert {exposure_warning(address, Settings()) for address in ("127.0.0.1", "::1")} == {None}


@pytest.mark.parametrize("settings", [{"api_key": ""}, {"max_queue": 0}, {"max_megabytes": 0}])
def test_settings_that_would_refuse_or_admit_everything_are_errors(settings):
    with pytest.raises(InputError):
        Settings(**settings)


@pytest.mark.parametrize(
    ("name", "content"), [("nlu.yml", NLU), ("café <1>.csv", TABLE.encode("utf-8-sig"))]
)
def test_with_every_addition_the_file_is_the_one_that_augment_writes(
    client, tmp_path, name, content
):
    (tmp_path / name).write_bytes(content)
    summary = rotating().augment(tmp_path / name, tmp_path / f"out-{name}", n=2)
    progress, end, additions = proposed(client, upload(name, content), n=2)
    assert progress == [{"done": 0, "total": 2}, {"done": 2, "total": 2}]
    assert end["summary"] == summary.to_dict() and len(additions) == summary.added > 1

    def written(chosen):
        body = {"file": upload(name, content), "additions": chosen}
        return client.post("/augment/file", json=body).content

    assert written(additions) == (tmp_path / f"out-{name}").read_bytes()
    assert len(content) <= len(written([])) < len(written(additions[1:])) < len(written(additions))


@pytest.mark.parametrize("example", [0, 9])
def test_an_addition_that_does_not_fit_the_file_is_refused(client, example):
    additions = [{"example": example, "wording": "this has no slots"}]
    answer = client.post(
        "/augment/file", json={"file": upload("nlu.yml", NLU), "additions": additions}
    )
    assert answer.status_code == 422 and "additions[0] does not fit" in answer.text


def test_a_readers_warning_reaches_the_client(client):
    file = upload("nlu.yml", NLU + b"    open the gate with no dash\n")
    (note,) = proposed(client, file)[1]["notes"]
    assert note.startswith("nlu.yml, line")


def test_one_file_grows_at_a_time_and_stops_when_its_client_leaves(held):
    lines = [f"{verb} {text}" for verb in ("first", "then", "later") for text in TEXTS]
    body = {"file": upload("many.txt", "\n".join(lines).encode()), "n": 1}
    with held.client.stream("POST", "/augment/proposals", json=body):
        until(lambda: held.batches)
        refused = held.client.post("/augment/proposals", json=body)
        assert refused.status_code == 503 and refused.headers["Retry-After"]
    for _ in range(3):
        held.waiting()  # round trips, by which the server has seen the client leave
    held.go.set()
    small = {"file": upload("one.txt", TEXTS[0].encode())}
    assert held.client.post("/augment/proposals", json=small).status_code == 200
    assert not any(lines[-1] in batch for batch in held.batches)


def test_the_command_finishes_what_it_has_accepted(toy_generator):
    server = subprocess.Popen(
        [sys.executable, "-m", "otherwords", "serve", "--port", "0", "--model", toy_generator],
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, "OTHERWORDS_API_KEY": "sesame"},
    )
    try:
        url = next(
            found[0] for line in server.stderr if (found := re.search(r"http://[^,]+", line))
        )
        assert url.startswith("http://127.0.0.1:")
        client = httpx.Client(base_url=url, timeout=120, trust_env=False)
        with client, ThreadPoolExecutor(1) as pool:
            assert ask(client).status_code == 401
            client.headers["X-API-Key"] = "sesame"
            answer = pool.submit(ask, client, *TEXTS * 4)
            until(lambda: client.get("/health").json()["waiting"])
            server.send_signal(signal.SIGTERM)
            assert [row["source"] for row in answer.result().json()["results"]] == TEXTS * 4
        assert server.wait(60) == 0 and "Traceback" not in server.stderr.read()
    finally:
        server.kill()
        server.stderr.close()


def test_a_port_in_use_is_one_message(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = command("serve", "--port", taken.getsockname()[1])
    assert done.returncode == 1 and "Pick another --host or --port" in done.stderr
