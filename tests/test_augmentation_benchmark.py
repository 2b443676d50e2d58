"""The augmentation benchmark, with scripted augmenters and toy data."""

import gzip
import json
import random
from collections import Counter

import numpy as np
import pytest

from benchmarks.cache import remembered_vectors
from benchmarks.few_shot import Labelled, draw, repeated, write_examples
from benchmarks.intent_study import VARIANTS, IntentStudy
from benchmarks.seed_table import seed_table
from benchmarks.slot_edits import edited_outside_slots
from benchmarks.training_sets import Augmenters, TrainingSets
from otherwords.text.spans import Span
from tests.scripted import Scripted, rotating

CITIES = ("Leeds", "York", "New Mills", "Bath", "Long Eaton", "Hull", "Ely", "Deal", "Rye")
FRAMES = {
    "travel": "please book my seat to [city:{}] early tomorrow",
    "weather": "will it rain over [place:{}] during the weekend",
}


@pytest.fixture
def sklearn():
    pytest.importorskip("sklearn", reason="the benchmark's learners need scikit-learn")


def marked(written, intent="travel"):
    """From "to [city:Leeds]"."""
    text, *parts = written.split("[")
    slots = []
    for part in parts:
        label, rest = part.split(":", 1)
        words, after = rest.split("]")
        slots.append(Span(len(text), len(text) + len(words), label))
        text += words + after
    return Labelled(text, intent, tuple(slots))


def toy(cities=CITIES):
    return [marked(frame.format(c), intent) for intent, frame in FRAMES.items() for c in cities]


def letter_counts(texts):
    return np.array([[text.count(c) for c in "abcdefghijklmnopqrstuvwxyz"] for text in texts])


def prefixing(name, texts, n, seed):
    return [[f"{name} {text}"] * n for text in texts]


def unused(*arguments):
    raise AssertionError("finished work was done again")


@pytest.fixture
def data(tmp_path):
    splits = {"train": CITIES[:5], "dev": CITIES[5:8], "test": CITIES[8:]}
    for name in ("snips", "hwu64"):
        (folder := tmp_path / "data/intents" / name).mkdir(parents=True)
        for split, cities in splits.items():
            write_examples(plain := tmp_path / "plain.jsonl", toy(cities))
            (folder / f"{split}.jsonl.gz").write_bytes(gzip.compress(plain.read_bytes()))
    return tmp_path / "data"


def test_a_draw_has_distinct_examples_of_each_intent_and_depends_on_the_seed_alone():
    drawn = draw(toy() * 3, 5, seed=0)
    assert [example.intent for example in drawn] == ["travel", "weather"] * 5
    assert len(set(drawn)) == 10 and set(drawn) < set(toy())
    assert drawn == draw(reversed(toy()), 5, seed=0)
    assert set(drawn) != set(draw(toy(), 5, seed=1))


def test_an_intent_with_too_few_examples_is_refused():
    with pytest.raises(SystemExit, match="travel has only 9 examples"):
        draw(toy(), 10, seed=0)


@pytest.mark.parametrize("size", [10, 11, 27, 40])
def test_repetition_is_even_over_examples_and_intents(size):
    drawn = draw(toy(), 5, seed=0)
    copies = repeated(drawn, size)
    assert len(copies) == size and set(copies) == set(drawn)
    for counts in (Counter(copies), Counter(example.intent for example in copies)):
        assert max(counts.values()) - min(counts.values()) <= 1


@pytest.mark.parametrize(
    ("edited", "expected"),
    [
        ("go to new york now.", "go to [city:New York] now."),
        ("kindly go to new big york now.", "kindly go to [city:New York] now."),
        ("go to lovely new york city now.", "go to lovely [city:New York] city now."),
        ("go past old york today.", "go past [city:New York] today."),
        ("york now.", "[city:New York] now."),
        ("go to york new now.", "go to [city:New York] now."),
        ("to go new york now.", "to go [city:New York] now."),
    ],
)
def test_nlpaug_changes_only_words_outside_slots(edited, expected):
    source = marked("go to [city:New York] now.")
    assert edited_outside_slots(source, edited) == marked(expected)


def test_slots_keep_their_words_under_any_edit():
    source = marked('[a:Go] to "[b:to York]", [c:É-2] [d:to]day or to[e:night].')
    chance = random.Random(0)
    for _ in range(300):
        words = chance.choices([*source.text.split(), "to", "x", "-", "."], k=chance.randrange(12))
        new = edited_outside_slots(source, " ".join(words))
        assert [new.text[s.start : s.end] for s in new.slots] == [
            "Go", "to York", "É-2", "to", "night",
        ]  # fmt: skip


def test_span_f1_counts_only_exact_spans_with_the_right_label(sklearn):
    from benchmarks.tagger import span_f1

    gold = [[Span(0, 4, "a"), Span(5, 9, "b")], [Span(0, 3, "a")], [Span(2, 6, "c")], []]
    found = [
        [Span(0, 4, "a"), Span(5, 8, "b")],  # right; too short
        [Span(0, 3, "b")],  # the wrong label
        [Span(2, 6, "c")],  # right
        [Span(0, 3, "a")],  # another text's slot
    ]
    # Precision is 2/5 and recall 2/4, so F1 is 2 * 0.2 / 0.9.
    assert span_f1(gold, found) == pytest.approx(100 * 4 / 9)
    assert (span_f1(gold, gold), span_f1(gold, [[]] * 4)) == (100, 0)


def test_the_tagger_labels_unseen_values_by_their_context(sklearn):
    from benchmarks.tagger import Tagger

    tagger = Tagger(toy())
    for example in toy(["Derby", "Great Malvern"]):
        assert tuple(tagger.slots(example.text)) == example.slots


def test_the_classifiers_score_held_out_examples_in_percent(sklearn):
    from benchmarks.classifiers import embedding_accuracy, tfidf_accuracy

    held_out = [*toy(["Derby", "Ware"])[:3], marked(FRAMES["travel"].format("Diss"), "weather")]
    assert tfidf_accuracy(toy(), held_out) == 75
    assert embedding_accuracy(toy(), held_out, letter_counts) == 75


def test_each_text_is_embedded_once(tmp_path):
    seen = []

    def embed(texts):
        seen.extend(texts)
        return letter_counts(texts)

    for texts in (["bad", "a", "bad"], ["cab", "a"]):
        vectors = remembered_vectors(tmp_path / "vectors.sqlite", embed, texts)
        assert vectors.tolist() == letter_counts(texts).tolist()
    assert seen == ["a", "bad", "cab"]


def study(data, name, augmenters, metric):
    metrics = {"tfidf_accuracy": metric, "slot_f1": metric}
    folder, cache = data / "intents" / name, data.parent / "cache"
    return IntentStudy(folder, cache, 2, augmenters, ["oh", "well"], metrics)


def held_out_size(train, held_out):
    return len(held_out)


def test_finished_work_is_skipped_and_the_splits_share_their_training_sets(data):
    working, idle = Augmenters(rotating(), "a", prefixing), Augmenters(None, "a", unused)
    dev = study(data, "snips", working, held_out_size).rows(VARIANTS, 1, "dev")
    assert study(data, "snips", idle, unused).rows(VARIANTS, 1, "dev") == dev
    test = study(data, "snips", idle, held_out_size).rows(VARIANTS, 1, "test")
    assert [row["metrics"]["slot_f1"] for row in dev + test] == [6] * 5 + [2] * 5
    sizes = {row["variant"]: row["metrics"]["examples"] for row in test}
    assert (sizes["originals"], sizes["nlpaug"]) == (4, 16)
    assert sizes["repeated"] == sizes["otherwords"] == 4 + test[3]["added"] > 4


def test_nlpaug_is_chosen_on_the_dev_split(data):
    def prefers_well_on_dev(train, held_out):
        return float(train[-1].text.startswith("well" if len(held_out) == 6 else "oh"))

    hwu = study(data, "hwu64", Augmenters(None, "a", prefixing), prefers_well_on_dev)
    [row] = hwu.rows(["nlpaug", "otherwords-swap-slots"], 2, "test")
    assert (row["augmenter"], row["metrics"]) == ("well", {"examples": 16, "tfidf_accuracy": 0})
    assert hwu.nlpaug_choice["dev"] == {"oh": 0, "well": 1}


def test_other_models_paraphrase_anew(tmp_path):
    def size(paraphraser, models):
        sets = TrainingSets(toy(["Ely"]), 0, tmp_path, Augmenters(paraphraser, models, unused))
        return len(sets.otherwords(swap_slots=False)[0])

    assert size(Scripted(lambda text, move: []), "old") == size(rotating(), "old") == 2
    assert size(rotating(), "new") > 2


def test_a_stopped_run_goes_on_from_its_last_batch(tmp_path, monkeypatch):
    monkeypatch.setattr("otherwords.augment.run.BATCH_TEXTS", 1)
    write = rotating().write

    def stopping_at(word):
        def stop_or_write(text, move):
            if word in text:
                raise KeyboardInterrupt
            return write(text, move)

        return Scripted(stop_or_write)

    def grow(paraphraser, folder):
        augmenters = Augmenters(paraphraser, "a", unused)
        return TrainingSets(toy(["Ely"]), 0, tmp_path / folder, augmenters).otherwords(False)

    with pytest.raises(KeyboardInterrupt):
        grow(stopping_at("rain"), "stopped")
    resumed = rotating()
    assert grow(resumed, "stopped") == grow(rotating(), "whole")
    assert {"rain" in source for source, _ in resumed.judged} == {True}


def test_the_table_pairs_differences_by_seed():
    scores = {"repeated": {0: 50, 1: 60, 2: 70}, "ours": {2: 73, 0: 51, 1: 62}}
    rows = [
        {"data": "toy", "variant": variant, "seed": seed, "metrics": {"examples": 8, "f1": score}}
        for variant, own in scores.items()
        for seed, score in own.items()
    ]
    assert seed_table(rows, ["f1", "absent"], "repeated").splitlines() == [
        "| Data | Variant | Examples | f1 | vs repeated |",
        "| --- | --- | --: | --: | --: |",
        "| toy | repeated | 8 | 60.0 ± 10.0 |  |",
        "| toy | ours | 8 | 62.0 ± 11.0 | +2.0 ± 1.0 |",
    ]


def test_the_command_writes_results_and_prints_the_table(sklearn, data, monkeypatch, capsys):
    from benchmarks import augmentation

    def write(text, move):
        return [f"never {text} at all", *rotating().write(text, move)]

    output = data.parent / "out"
    flags = ["--sets", "snips", "--shots", "2", "--seeds", "0", "-o", str(output)]
    monkeypatch.setattr("sys.argv", ["", f"{data}/", *flags])
    monkeypatch.setattr(augmentation, "Paraphraser", lambda *_, **__: Scripted(write))
    monkeypatch.setattr(augmentation, "version", lambda package: "1")
    monkeypatch.setattr("benchmarks.embedder.embed", letter_counts)
    monkeypatch.setattr("benchmarks.nlpaug_baseline.augment", prefixing)
    augmentation.main()

    results = json.loads((output / "results.json").read_text())
    rows = {row["variant"]: row for row in results["rows"]}
    assert tuple(rows) == VARIANTS
    assert results["command"].startswith("python -m benchmarks.augmentation DATA --sets")
    assert results["nlpaug_choices"]["snips"]["chosen"] == rows["nlpaug"]["augmenter"]
    assert sum(rows["otherwords"]["rejected"].values()) >= 4
    assert "| snips | originals | 4 | 100.0 | +0.0 | 100.0 | +0.0 |" in capsys.readouterr().out
