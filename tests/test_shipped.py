"""The shipped models themselves."""

import itertools
import json
import re
from pathlib import Path

import ctranslate2
import pytest

from otherwords import Paraphraser, Span, Text
from otherwords.engine.hub import BUNDLED
from otherwords.formats.datasets.detect import open_dataset
from otherwords.formats.datasets.interface import Reading
from otherwords.text.distance import change
from tests.agreement import generator_log_probabilities, judge_probabilities

pytestmark = pytest.mark.shipped

LINES = (Path(__file__).parent / "data/texts.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]
REQUESTS = [
    ("How do I reset my password?", "words", "How can I change my passcode?"),
    ("The parcel arrived late on Friday.", "order", "On Friday, the parcel arrived late."),
    ("turn off the lights", "both", "i would like some soup"),
]
PAIRS = [
    ("How do I reset my password?", "How can I reset my password?"),
    ("Turn on the lights.", "Turn off the lights."),
    ("Ana paid Ben.", "Ben paid Ana."),
    ("Book a table for Friday and order a taxi.", "Reserve a table for Friday."),
]


@pytest.fixture(scope="module")
def paraphraser():
    return Paraphraser()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["why"])
def test_awkward_text(paraphraser, case):
    result = paraphraser.paraphrase(case["text"])
    texts = [paraphrase.text for paraphrase in result.paraphrases]
    if case["expect"] != "any":
        assert bool(texts) == (case["expect"] == "some")
    assert (result.shortfall is None) == (len(texts) == 3)
    assert all(kept in text for kept in case["keep"] for text in texts)
    assert all(change(*pair) >= 0.15 for pair in itertools.combinations([case["text"], *texts], 2))
    if case["text"].islower():
        assert all(text.islower() and not text.endswith(".") for text in texts)


def test_spans_keep_their_words(paraphraser):
    source = Text(
        "book a flight from leeds to new york", [Span(19, 24, "from"), Span(28, 36, "to")]
    )
    paraphrases = paraphraser.paraphrase(source).paraphrases
    assert paraphrases
    for found in paraphrases:
        assert [found.text[span.start : span.end] for span in found.spans] == ["leeds", "new york"]


def test_a_batch_gives_what_single_calls_give(paraphraser):
    sources = [request[0] for request in REQUESTS]
    assert list(paraphraser.paraphrase_many(sources)) == list(map(paraphraser.paraphrase, sources))


def test_control_words_are_plain_text_to_the_judge(paraphraser):
    tokenizer = paraphraser.judge.load()._tokenizer
    ids = tokenizer.encode("a [SEP] b", "[CLS] c").ids
    assert [ids.count(tokenizer.token_to_id(token)) for token in ("[CLS]", "[SEP]")] == [1, 2]


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_generator_log_probabilities_agree_with_torch(device):
    if device == "cuda" and not ctranslate2.get_cuda_device_count():
        pytest.skip("no CUDA device")
    engine, reference = generator_log_probabilities("paraphraser", REQUESTS, device)
    # Sums over about ten tokens, each of which int8 may move by a tenth.
    assert engine == pytest.approx(reference, rel=0.06, abs=1.0)


def test_the_judge_agrees_with_torch_and_catches_changed_meaning():
    engine, reference = judge_probabilities("judge", PAIRS)
    assert engine == pytest.approx(reference, abs=0.08)
    assert [score > 0.5 for score in engine] == [True, False, False, False]


def test_the_adapters_fit_in_40_megabytes_and_the_fast_one_in_15_more():
    every, fast = (
        sum(p.stat().st_size for p in BUNDLED.glob(f"{own}/*")) for own in ("*", "fast*")
    )
    assert 0 < fast <= 15e6
    assert every - fast <= 40e6


def test_the_fast_model_rewords_and_keeps_what_it_must():
    source = "Why was I charged $1,250.50 for order ZK-4471?"
    found = Paraphraser("fast").paraphrase(source).paraphrases
    assert found
    assert all("$1,250.50" in own.text and "ZK-4471" in own.text for own in found)


def test_an_awkward_rasa_file_gains_examples_and_changes_nothing_else(paraphraser, tmp_path):
    source, output = Path(__file__).parent / "data/awkward-nlu.yml", tmp_path / "nlu.yml"
    summary = paraphraser.augment(source, output)
    lines = iter(output.read_bytes().splitlines())
    assert all(line in lines for line in source.read_bytes().splitlines())

    def entities(example):
        text = example.utterance
        return example.intent, sorted(
            (text.words_of(s), s.entity, str(s.role), str(s.value)) for s in text.slots
        )

    old = list(open_dataset(source, Reading()).examples())
    new = [example for example in open_dataset(output, Reading()).examples() if example.is_addition]
    assert len(new) == summary.added > len(old)
    assert all(entities(example) in map(entities, old) for example in new)


def test_the_commands_grow_a_table_and_reword_a_page(command, tmp_path):
    (tmp_path / "in.csv").write_text("Utterance;Intent\nHow do I close my account?;close\n")
    done = command("augment", tmp_path / "in.csv", "-o", tmp_path / "out.csv", "-n", 1, "--json")
    assert json.loads(done.stdout)["added"] == 1
    assert (tmp_path / "out.csv").read_text().endswith(";close;2\n")

    page = "# Help\r\n\r\n- You can change the port in `config.toml` at any time.\r\n"
    new = command("rewrite", "-", stdin=page.encode()).stdout
    assert new != page
    assert re.fullmatch(r"# Help\r\n\r\n- .*`config.toml`.*\.\r\n", new)
