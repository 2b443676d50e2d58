"""Load `otherwords serve` on loopback, and compare its rate and answers with bulk paraphrasing."""

import argparse
import json
import re
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import samples
from benchmarks.results import printed_row
from otherwords import Paraphraser
from otherwords.experiments.results import provenance, write_results

WARM_UP = "How do I reset my password?"
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@contextmanager
def running_server() -> Iterator[str]:
    command = [sys.executable, "-m", "otherwords", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(
                url[0] for line in server.stderr if (url := re.search(r"http://[^,]+", line))
            )
        finally:
            server.terminate()


def ask(url: str, text: str) -> tuple[dict[str, Any], float]:
    """The text's row, and the seconds that it took."""
    body, started = json.dumps({"texts": [text]}).encode(), time.perf_counter()
    request = urllib.request.Request(
        f"{url}/paraphrase", body, {"Content-Type": "application/json"}
    )
    with _DIRECT.open(request) as answer:
        (row,) = json.load(answer)["results"]
    return row, time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds intents/ and paraphrase/")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a .json file")
    parser.add_argument("--sentences", type=int, default=160)
    parser.add_argument("--clients", type=int, default=32)
    arguments = parser.parse_args()
    texts = [text for _, text in samples.sentences(arguments.data, "dev", arguments.sentences, 0)]

    paraphraser = Paraphraser()
    paraphraser.paraphrase(WARM_UP)
    started = time.perf_counter()
    bulk = [result.to_dict() for result in paraphraser.paraphrase_many(texts)]
    bulk_rate = len(texts) / (time.perf_counter() - started)

    with running_server() as url, ThreadPoolExecutor(arguments.clients) as clients:
        ask(url, WARM_UP)
        started = time.perf_counter()
        served, waits = zip(*clients.map(lambda text: ask(url, text), texts), strict=True)
        rate = len(texts) / (time.perf_counter() - started)

    pairs = list(zip(served, bulk, strict=True))
    figures = {
        "sentences_per_second": rate,
        "share_of_bulk": 100 * rate / bulk_rate,
        "median_wait": median(waits),
        "crossed": sum(own["source"] != other["source"] for own, other in pairs),
        "unlike_bulk": sum(own != other for own, other in pairs),
    }
    rows = [
        printed_row("sentences", "bulk", 0, {"sentences_per_second": bulk_rate}),
        printed_row("sentences", "served", 0, figures),
    ]
    flags = f"--sentences {arguments.sentences} --clients {arguments.clients}"
    origin = provenance(f"python -m benchmarks.serving DATA {flags}")
    write_results(arguments.output, {**origin, "rows": rows})


if __name__ == "__main__":
    main()
