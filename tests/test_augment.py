"""Whole `augment` runs, with a scripted generator and judge."""

import json
import re
import sqlite3
import tracemalloc
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from otherwords import InputError
from otherwords.augment.roles import keeps_roles
from otherwords.formats.datasets.interface import Slot, Utterance
from tests.scripted import Scripted, offering, rotating

NLU = """\
version: "3.1"
nlu:
- intent: travel
  examples: |
    - book my seat to [Leeds](city) early tomorrow
- lookup: city
  examples: |
    - York
"""


def row(text, intent, *entities):
    return {"text": text, "intent": intent, "entities": list(entities)}


def entity(text, words, name, **more):
    start = text.rindex(words)
    return {"start": start, "end": start + len(words), "entity": name, **more}


def save(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def additions(path):
    rows = map(json.loads, path.read_text().splitlines())
    return [row for row in rows if "paraphrase_of" in row]


def numbered(count, intent="pay", thing="pay the gas bill number {} before it is due"):
    return [row(thing.format(1000 + number), intent) for number in range(count)]


@pytest.fixture
def grow(tmp_path):
    def run(paraphraser, rows, **keywords):
        output = tmp_path / "out.jsonl"
        summary = paraphraser.augment(save(tmp_path / "in.jsonl", rows), output, **keywords)
        return summary, additions(output)

    return run


def test_an_entity_is_followed_by_position_not_by_its_words(grow):
    text = "this is the shirt that i want in size s"
    _, added = grow(rotating(), [row(text, "buy", entity(text, "s", "size", value="small"))])
    assert len(added) == 3
    for new in added:
        [moved] = new["entities"]
        assert new["text"][: moved["end"]].endswith("size s")
        assert (moved["end"] - moved["start"], moved["value"]) == (1, "small")


def test_the_summary_counts_what_happened(grow):
    script = {
        "words": ["shut my account"],
        "order": ["never close it"],
        "light": ["close my account"],
    }
    paraphraser = Scripted(lambda text, move: script.get(move, []) if "close" in text else [])
    summary, added = grow(paraphraser, [row("close my account", "a"), row("hello there", "b")])
    assert [new["text"] for new in added] == ["shut my account"]
    assert (summary.read, summary.added, summary.sources, summary.sources_with_none) == (2, 1, 2, 1)
    assert summary.rejected == {"meaning": 1, "too_close": 1}
    assert [(c.intent, c.before, c.after) for c in summary.intents] == [("a", 1, 2), ("b", 1, 1)]


def test_what_the_file_has_is_not_added_again(grow):
    rows = [row("close my account", "a"), row("Shut my account!", "a"), row("end my account", "a")]
    summary, added = grow(offering("shut my account", "cancel my account"), rows)
    assert [new["text"] for new in added] == ["cancel my account"]
    assert summary.rejected["duplicate"] == 4


def test_a_test_split_neither_grows_nor_leaks_into_training(tmp_path):
    splits = {"train": [["close my account", "a"]], "test": [["shut my account", "a"]]}
    (tmp_path / "in.json").write_text(json.dumps(splits))
    paraphraser = offering("shut my account", "end my account")
    assert paraphraser.augment(tmp_path / "in.json", tmp_path / "out.json", n=1).read == 1
    splits["train"].append(["end my account", "a"])
    assert json.loads((tmp_path / "out.json").read_text()) == splits


def test_a_paraphrase_nearer_to_another_intent_is_replaced(grow):
    rows = [row("stop my card", "freeze"), row("cancel my card for good", "cancel")]
    paraphraser = offering("cancel my card", "block my card")
    summary, added = grow(paraphraser, rows, n=1, only="freeze")
    assert [new["text"] for new in added] == ["block my card"]
    assert summary.rejected["other_intent"] == 1


def test_a_paraphrase_that_blurs_two_roles_is_dropped(grow):
    text = "fly me from Leeds to York"
    cities = [entity(text, "Leeds", "city", role="a"), entity(text, "York", "city", role="b")]
    paraphraser = offering("fly me between Leeds and York", "get me to York from Leeds")
    summary, added = grow(paraphraser, [row(text, "fly", *cities)])
    assert [new["text"] for new in added] == ["get me to York from Leeds"]
    assert [(e["role"], e["start"]) for e in added[0]["entities"]] == [("a", 20), ("b", 10)]
    assert "role" in summary.rejected


def test_balance_tops_up_to_the_largest_and_no_further(grow):
    rows = (
        numbered(9)
        + numbered(4, "lights", "switch off lamp {} in the hall now")
        + numbered(1, "music", "play track {} very loudly right here")
    )
    summary, added = grow(rotating(), rows, balance=True)
    assert {c.intent: c.after for c in summary.intents} == {"pay": 9, "lights": 9, "music": 4}
    per_source = Counter(new["paraphrase_of"] for new in added if new["intent"] == "lights")
    assert sorted(per_source.values()) == [1, 1, 1, 2]


@pytest.mark.parametrize(
    ("choice", "grown"),
    [
        ({"only": ["pay"]}, {"pay"}),
        ({"skip": ["pay"]}, {"faq/lights", "music"}),
        ({"only": ["faq, music"], "skip": "music"}, {"faq/lights"}),
    ],
)
def test_intents_can_be_chosen(grow, choice, grown):
    rows = (
        numbered(1)
        + numbered(1, "faq/lights", "switch off lamp {} in the hall now")
        + numbered(1, "music", "play track {} very loudly right here")
    )
    assert {new["intent"] for new in grow(rotating(), rows, **choice)[1]} == grown


def test_slot_values_are_swapped_from_a_lookup_table(tmp_path):
    (tmp_path / "nlu.yml").write_text(NLU)
    rotating().augment(tmp_path / "nlu.yml", tmp_path / "new.yml", swap_slots=True, new_only=True)
    new = (tmp_path / "new.yml").read_text()
    assert (new.count("[York](city)"), new.count("Leeds")) == (3, 0)


@pytest.mark.parametrize("name", ["nlu.yml", "rows.csv", "rows.jsonl"])
def test_a_second_run_adds_nothing(tmp_path, name):
    content = {
        "nlu.yml": NLU,
        "rows.csv": "text,intent\npay the gas bill later today,pay\n",
        "rows.jsonl": json.dumps(row("pay the gas bill later today", "pay")),
    }
    path = tmp_path / name
    path.write_text(content[name])
    assert rotating().augment(path, path, overwrite=True).added == 3
    once = path.read_bytes()
    summary = rotating().augment(path, path, overwrite=True)
    assert (summary.read, summary.added, summary.sources_with_none) == (4, 0, 0)
    assert path.read_bytes() == once


def test_new_examples_can_be_made_again_inside_the_folder(tmp_path):
    (tmp_path / "nlu.yml").write_text(NLU)
    runs = [rotating().augment(tmp_path, tmp_path / "new.yml", new_only=True) for _ in range(2)]
    assert [(run.read, run.added) for run in runs] == [(1, 3), (1, 3)]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["new.yml", "nlu.yml"]


def test_a_folder_can_be_grown_in_place_and_its_links_are_left(tmp_path):
    (tmp_path / "nlu.yml").write_text(NLU)
    (tmp_path / "loop").symlink_to(".")
    rotating().augment(tmp_path, tmp_path, overwrite=True)
    assert (tmp_path / "nlu.yml").read_text().count("[Leeds](city)") == 4
    assert (tmp_path / "loop").readlink() == Path()


def test_lines_that_rasa_skips_are_kept_with_a_warning(tmp_path, caplog):
    content = "nlu:\n- intent: a\n  examples: |\n    pay the gas bill later today\n"
    (tmp_path / "nlu.yml").write_text(content)
    summary = rotating().augment(
        tmp_path / "nlu.yml", tmp_path / "o.yml", report=tmp_path / "r.html"
    )
    assert (summary.added, (tmp_path / "o.yml").read_text()) == (0, content)
    assert "line 4: Rasa skips" in caplog.text


def stop_after(count):
    def progress(done, total):
        if done >= count:
            raise KeyboardInterrupt

    return progress


@pytest.fixture
def interrupted(tmp_path):
    rows = numbered(90) + numbered(60, "lights", "switch off lamp {} in the hall now")
    source, output = save(tmp_path / "in.jsonl", rows), tmp_path / "out.jsonl"
    with pytest.raises(KeyboardInterrupt):
        rotating().augment(source, output, balance=True, progress=stop_after(100))
    return source, output


def test_a_resumed_run_does_the_rest_and_ends_the_same(interrupted, tmp_path):
    source, output = interrupted
    assert not output.exists()
    whole, resumed = rotating(), rotating()
    summary = whole.augment(source, tmp_path / "whole.jsonl", balance=True)
    assert resumed.augment(source, output, balance=True, resume=True) == summary
    assert output.read_bytes() == (tmp_path / "whole.jsonl").read_bytes()
    assert len(resumed.judged) < len(whole.judged) / 2
    assert not list(tmp_path.glob(".*"))


def test_an_unfinished_run_is_never_thrown_away(interrupted, tmp_path):
    source, output = interrupted
    with pytest.raises(InputError, match="Add --resume"):
        rotating().augment(source, output, balance=True)
    with pytest.raises(InputError, match="other options"):
        rotating().augment(source, output, resume=True)
    with closing(sqlite3.connect(tmp_path / ".out.jsonl.resume")) as other_run:
        other_run.execute("BEGIN EXCLUSIVE")
        with pytest.raises(InputError, match="another run is writing"):
            rotating().augment(source, output, balance=True, resume=True)
    assert rotating().augment(source, output, balance=True, resume=True).added == 30


def test_a_changed_input_cannot_be_resumed(interrupted):
    source, output = interrupted
    source.write_text(source.read_text().replace("gas", "water"))
    with pytest.raises(InputError, match="another input"):
        rotating().augment(source, output, balance=True, resume=True)


@pytest.mark.parametrize(
    ("output", "keywords", "message"),
    [
        ("in.jsonl", {}, "add --overwrite"),
        ("link.jsonl", {}, "add --overwrite"),
        ("in.jsonl", {"overwrite": True, "new_only": True}, "alone would replace"),
        ("out.jsonl", {"report": "in.jsonl"}, "report would replace"),
        ("out.csv", {}, "End the name"),
        ("none/out.jsonl", {}, "no folder"),
        (".", {}, "is not a file"),
        ("out.jsonl", {"only": ["pai"]}, "closest are pay"),
        ("out.jsonl", {"skip": ["pay"]}, "leave no intent"),
        ("out.jsonl", {"swap_slots": True}, "no slot with two values"),
        ("out.jsonl", {"n": 0}, "n must be"),
    ],
)
def test_a_mistake_is_refused_before_any_work(tmp_path, monkeypatch, output, keywords, message):
    monkeypatch.chdir(tmp_path)
    before = save(tmp_path / "in.jsonl", numbered(1)).read_bytes()
    (tmp_path / "link.jsonl").symlink_to("in.jsonl")
    paraphraser = rotating()
    with pytest.raises(InputError, match=message):
        paraphraser.augment("in.jsonl", output, **keywords)
    assert (paraphraser.judged, (tmp_path / "in.jsonl").read_bytes()) == ([], before)
    assert len(list(tmp_path.iterdir())) == 2


def test_the_report_marks_changes_and_keeps_text_as_text(grow, tmp_path):
    text = "close my <script> account"
    rows = [row(text, "<b>&", entity(text, "account", "<i>")), row("hello there", "greet")]
    paraphraser = Scripted(lambda text, _: [text.replace("close", "shut")])
    grow(paraphraser, rows, report=tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "<mark>shut</mark> my &lt;script&gt; <u>account</u><small>&lt;i&gt;</small>" in page
    assert "1 → 2" in page
    assert "None: no draft passed" in page
    assert not any(live in page for live in ("<script", "<b>", "<i>", "src=", "http:", "https:"))


def test_the_report_charts_the_intents_in_the_order_of_its_sections(grow, tmp_path):
    rows = numbered(1) + numbered(1, "lights", "switch off lamp {} in the hall now")
    grow(rotating(), rows, report=tmp_path / "report.html")
    anchors = re.findall(r'(intent-\d)">(\w+)', (tmp_path / "report.html").read_text())
    assert anchors == [("intent-0", "lights"), ("intent-1", "pay")] * 2


def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr("otherwords.augment.intents._MAX_EXAMPLES", 100)
    peaks = []
    for count in (200, 200, 2000):  # the first run fills the caches
        source = save(tmp_path / "in.jsonl", numbered(count, thing="{}"))
        tracemalloc.start()
        assert offering().augment(source, tmp_path / "out.jsonl").sources == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.1 * peaks[1]


@pytest.mark.parametrize("space", ["\xa0", "  ", "\t"])
def test_a_role_is_seen_across_any_space(space):
    def trip(lead):
        return Utterance(lead + "Leeds", (Slot(len(lead), len(lead) + 5, "city"),))

    assert keeps_roles(trip(f"a bus from{space}"), trip("a coach out of "))
    assert not keeps_roles(trip(f"a bus from{space}"), trip("a coach to "))


def test_an_article_is_mended_across_any_space(grow):
    texts = {"apple": "add an  apple to my basket", "pear": "remove a\xa0pear right now"}
    rows = [row(text, "shop", entity(text, fruit, "fruit")) for fruit, text in texts.items()]
    _, added = grow(offering(), rows, swap_slots=True)
    assert [new["text"] for new in added] == [
        "add a  pear to my basket",
        "remove an\xa0apple right now",
    ]


def test_a_source_is_asked_again_when_its_neighbour_took_its_paraphrases(grow, tmp_path):
    summary, added = grow(rotating(), [row("pay the gas bill later today", "pay")] * 2, n=2)
    assert [new["paraphrase_of"] for new in added] == [1, 1, 2, 2]
    assert summary.sources_with_none == 0
    assert rotating().augment(tmp_path / "out.jsonl", tmp_path / "again.jsonl", n=2).added == 0


def test_a_space_inside_a_span_outlasts_a_swap(grow):
    trip, rain = "book York for Monday", "rain in Hull"
    rows = [
        row(trip, "go", entity(trip, " York ", "city"), entity(trip, "Monday", "day")),
        row(rain, "weather", entity(rain, "Hull", "city")),
    ]
    _, added = grow(offering(), rows, swap_slots=True)
    assert [
        (new["text"], [new["text"][e["start"] : e["end"]] for e in new["entities"]])
        for new in added
    ] == [("book Hull for Monday", ["Hull", "Monday"]), ("rain in York", ["York"])]


def test_a_bare_value_is_said_once_as_an_answer_if_the_judge_agrees(tmp_path):
    texts = ["Leeds", "Paris, France", "York?", "Neverland", "Hull"]
    rows = [
        row(text, "inform", entity(text, text.split(",")[0].rstrip("?"), "city")) for text in texts
    ]
    rows[-1]["entities"] = []
    paraphraser = offering()
    paraphraser.score = lambda pairs: [
        0.9 if new.startswith("it's") and "Never" not in new else 0.8 for _, new in pairs
    ]
    paraphraser.augment(save(tmp_path / "in.jsonl", rows), tmp_path / "out.jsonl")
    assert [(new["text"], new["entities"]) for new in additions(tmp_path / "out.jsonl")] == [
        ("it's Leeds", [{"start": 5, "end": 10, "entity": "city"}]),
        ("it's Paris, France", [{"start": 5, "end": 10, "entity": "city"}]),
    ]
    again = paraphraser.augment(tmp_path / "out.jsonl", tmp_path / "again.jsonl")
    assert again.added == 0
    assert (
        paraphraser.augment(tmp_path / "in.jsonl", tmp_path / "o.jsonl", change="order").added == 0
    )
