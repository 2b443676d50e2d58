import gzip
import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from otherwords.errors import InputError
from otherwords.formats.datasets.interface import Reading, Slot, Utterance
from otherwords.formats.datasets.json_document import JsonDocument
from otherwords.formats.datasets.json_lines import JsonLines, looks_like_json_lines
from otherwords.formats.json_text import MAX_DEPTH, append_to_lists, parse_json
from tests.datasets.tabular import POINTER_BYTES, bytes_kept_a_row

SHARED = Path(__file__).parents[3] / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the shared data is not here")


def opened(folder, content, name="set.json", **reading):
    path = folder / name
    text = content if isinstance(content, str | bytes) else json.dumps(content, indent=2)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return (JsonLines if ".jsonl" in name else JsonDocument)(path, Reading(**reading))


def as_lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def politely(utterance):
    slots = tuple(replace(s, start=s.start + 7, end=s.end + 7) for s in utterance.slots)
    return Utterance("please " + utterance.text, slots)


def grown(dataset, target, reword=politely, new_only=False):
    growth = [(e, [reword(e.utterance)]) for e in dataset.examples() if not e.is_addition]
    assert all(dataset.can_hold(source, new) for source, [new] in growth)
    dataset.write(target, iter(growth), new_only)
    return target


def summary(dataset):
    return [(e.utterance.text, e.intent, e.is_addition) for e in dataset.examples()]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": 1,\r\n "b": }', "x.json, line 2: not JSON"),
        ('{"a": {"a": "\\"a\\":"},\n\n "\\u0061": 2}', "line 3: 'a' is there twice"),
        ("[" * 100_000, f"line 1: nested over {MAX_DEPTH}"),
        ("[\n" + "1" * 5000 + "]", "line 2: a number has too many digits"),
    ],
    ids=["syntax", "duplicate", "depth", "digits"],
)
def test_bad_json_gets_its_line(text, message):
    with pytest.raises(InputError, match=message):
        parse_json(text, "x.json")


def test_brackets_in_a_string_are_not_nesting():
    assert parse_json(json.dumps(["[" * 500]), "x") == ["[" * 500]


VALUES = st.recursive(
    st.text('a"\\[]{},: \né', max_size=5) | st.integers() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("k:,", max_size=2), inner),
    max_leaves=5,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(VALUES, max_size=3), st.lists(VALUES, max_size=2), st.sampled_from([None, 0, 2]))
def test_appending_only_inserts(old, new, indent):
    before = json.dumps({"z": old, "a": [0, {"b": old}]}, indent=indent)
    after = append_to_lists(before, {("a", 1, "b"): new})
    assert json.loads(after) == {"z": old, "a": [0, {"b": old + new}]}
    rest = iter(after)
    assert all(character in rest for character in before)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{"a":[1]}', '{"a":[1,{"k":"\\u00e9"}]}'),
        ('{"a": ["ü"]}', '{"a": ["ü", {"k": "é"}]}'),
        ('{"a": [\n {"k": "ü"}\n]}', '{"a": [\n {"k": "ü"},\n {"k": "é"}\n]}'),
        (
            '{\r\n\t"a": []\r\n}',
            '{\r\n\t"a": [\r\n\t\t{\r\n\t\t\t"k": "\\u00e9"\r\n\t\t}\r\n\t]\r\n}',
        ),
    ],
)
def test_appending_follows_the_style(before, after):
    assert append_to_lists(before, {("a",): [{"k": "é"}]}) == after


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"text": "a"}\n\n{"text": "b"}', True),
        ('{"words": ["a"]}\n{"broken', True),
        ('{"text": "a", "entities": []}', True),
        ('{\n"text": "a"\n}', False),
        ('{"train": [{"text": "a"}]}', False),
        ('{"interactionModel":{"languageModel":{}}}', False),
        ('[{"text": "a"}]', False),
        ("book a table", False),
        ("", False),
    ],
)
def test_telling_json_lines(text, expected):
    assert looks_like_json_lines(text.splitlines()) is expected


def test_an_addition_copies_every_field_and_follows_its_slots(tmp_path):
    def row(text, first, second):
        origin = {"start": first, "end": first + 4, "entity": "city", "role": "from", "group": 1}
        goal = {"start": second, "end": second + 4, "entity": "city", "value": "YRK", "by": "al"}
        return {"id": 7, "text": text, "intent": "go", "entities": [origin, goal]}

    before = "\n" + as_lines(row("York to York", 0, 8))
    dataset = opened(tmp_path, before, "set.jsonl")
    [source] = dataset.examples()
    origin, goal = source.utterance.slots
    assert (origin, goal) == (Slot(0, 4, "city", "from", "1"), Slot(8, 12, "city", value="YRK"))
    slots = (replace(origin, start=13, end=17), replace(goal, start=3, end=7))
    out = grown(dataset, tmp_path / "out.jsonl", lambda _: Utterance("to York from York", slots))
    added = row("to York from York", 13, 3) | {"paraphrase_of": 2}
    assert out.read_text() == before + as_lines(added)
    assert [e.is_addition for e in JsonLines(out, Reading()).examples()] == [False, True]


@pytest.mark.parametrize(
    ("name", "old", "value", "new"),
    [
        ("entities", [3, 7, "city"], None, [3, 8, "city"]),
        ("labels", [3, 7, "city"], None, [3, 8, "city"]),
        ("spans", {"label": "city", "text": "York"}, None, {"label": "city", "text": "Leeds"}),
        ("slots", {"type": "York", "value": "York"}, None, {"type": "York", "value": "Leeds"}),
        ("entities", {"entity": "c", "value": "YRK"}, None, {"entity": "c", "value": "Leeds"}),
        ("entities", {"entity": "c"}, "LDS", {"entity": "c", "value": "LDS"}),
    ],
)
def test_a_swap_updates_what_repeats_the_words(tmp_path, name, old, value, new):
    if isinstance(old, dict):
        old, new = old | {"start": 3, "end": 7}, new | {"start": 3, "end": 8}
    dataset = opened(tmp_path, as_lines({"text": "to York", "label": 0, name: [old]}), "a.jsonl")
    assert summary(dataset) == [("to York", "0", False)]

    def swap(utterance):
        return Utterance("to Leeds", (replace(utterance.slots[0], end=8, value=value),))

    added = json.loads(grown(dataset, tmp_path / "out.jsonl", swap, new_only=True).read_text())
    assert added == {"text": "to Leeds", "label": 0, name: [new], "paraphrase_of": 1}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "hi"', "not JSON"),
        ("[1]", "not a JSON object"),
        ('{"other": "hi"}', "no 'text'"),
        ('{"text": 5}', "5 is not text"),
        ('{"text": "\\ud800"}', "is not text"),
        ('{"text": "hi", "tokens": ["hi"]}', "would not fit"),
        ('{"text": "hi", "entities": [[0, 3, "x"]]}', "do not fit"),
        ('{"text": "hi", "entities": [[0.5, 1, "x"]]}', "do not fit"),
        ('{"text": "hi", "entities": [[NaN, "one", "x"]]}', "do not fit"),
        ('{"text": "hi", "entities": [[false, 1, "x"]]}', "do not fit"),
        ('{"text": "hi", "entities": [{"start": 0, "end": 1}]}', "no name"),
        ('{"text": "hi", "slots": {"city": "York"}}', "no offsets"),
        ('{"text": "hi", "spans": [{"start": 0, "end": 1, "text": "hi"}]}', "'h', not 'hi'"),
    ],
)
def test_a_bad_row_gets_its_line(tmp_path, line, message):
    with pytest.raises(InputError, match=f"set.jsonl, line 2.*{message}"):
        summary(opened(tmp_path, '{"text": "fine"}\n' + line, "set.jsonl"))


def test_fields_can_be_named(tmp_path):
    rows = as_lines({"q": "hi", "k": "greet"})
    with pytest.raises(InputError, match="--text-column"):
        summary(opened(tmp_path, rows, "a.jsonl"))
    named = opened(tmp_path, rows, "a.jsonl", text_column="q", label_column="k")
    assert summary(named) == [("hi", "greet", False)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_lines_are_written_as_they_were_saved(tmp_path, encoding):
    before = '{"Text":"a café crème"}\r\n\r\n{"Text":""}'
    dataset = opened(tmp_path, gzip.compress(before.encode(encoding)), "set.jsonl.gz")
    after = before + '\r\n{"Text":"please a café crème","paraphrase_of":1}'
    out = grown(dataset, tmp_path / "out.jsonl.gz")
    assert gzip.decompress(out.read_bytes()) == after.encode(encoding)


def test_what_the_encoding_lacks_is_escaped(tmp_path):
    dataset = opened(tmp_path, '["café"]'.encode("cp1252"), encoding="cp1252")
    out = grown(dataset, tmp_path / "out.json", lambda _: Utterance("Łódź"))
    assert json.loads(out.read_text("cp1252")) == ["café", "Łódź"]


def test_lines_stream_in_flat_memory(tmp_path):
    def dataset_of(count):
        rows = ({"text": f"to York {n}", "intent": "go"} for n in range(count))
        return opened(tmp_path, as_lines(*rows), f"{count}.jsonl")

    assert bytes_kept_a_row(dataset_of) < POINTER_BYTES


ROW = {"text": "hi there", "intent": "greet"}
NEW_ROW = {"text": "please hi there", "intent": "greet", "paraphrase_of": 1}
PAIR, NEW_PAIR = ["hi there", "greet"], ["please hi there", "greet"]


@pytest.mark.parametrize(
    ("around", "old", "new", "intent"),
    [
        (lambda items: items, ROW, NEW_ROW, "greet"),
        (lambda items: items, "hi there", "please hi there", None),
        (lambda items: items, PAIR, NEW_PAIR, "greet"),
        (lambda items: {"version": 2, "data": items, "intents": ["greet"]}, ROW, NEW_ROW, "greet"),
        (lambda items: {"train": items}, "hi there", "please hi there", None),
        (lambda items: {"greet": items, "bye": []}, "hi there", "please hi there", "greet"),
        (
            lambda items: {"intents": [{"tag": "greet", "patterns": items, "responses": ["Yo"]}]},
            *("hi there", "please hi there", "greet"),
        ),
        (
            lambda items: {
                "rasa_nlu_data": {"regex_features": [{"name": "n"}], "common_examples": items}
            },
            *(ROW, NEW_ROW, "greet"),
        ),
        (
            lambda items: items,
            ["hi there", {"entities": [[3, 8, "place"]]}],
            ["please hi there", {"entities": [[10, 15, "place"]]}],
            None,
        ),
    ],
)
def test_documents_grow_in_place(tmp_path, around, old, new, intent):
    dataset = opened(tmp_path, around([old]))
    assert summary(dataset) == [("hi there", intent, False)]
    out = grown(dataset, tmp_path / "out.json")
    assert out.read_text() == json.dumps(around([old, new]), indent=2)
    alone = JsonDocument(grown(dataset, tmp_path / "new.json", new_only=True), Reading())
    assert summary(alone) == [("please hi there", intent, isinstance(new, dict))]


@pytest.mark.parametrize("names", [("train", "taxi"), ("data", "bill"), ("by_train", "test_car")])
def test_an_intent_may_be_named_like_a_split(tmp_path, names):
    dataset = opened(tmp_path, {name: ["one please"] for name in names})
    assert summary(dataset) == [("one please", name, False) for name in names]


def test_only_training_splits_grow(tmp_path):
    dataset = opened(tmp_path, {name: [PAIR] for name in ("oos_val", "train", "test", "oos_train")})
    assert (len(list(dataset.examples())), len(list(dataset.held_out()))) == (2, 2)
    after = json.loads(grown(dataset, tmp_path / "out.json").read_text())
    both = [PAIR, NEW_PAIR]
    assert after == {"oos_val": [PAIR], "train": both, "test": [PAIR], "oos_train": both}
    alone = json.loads(grown(dataset, tmp_path / "new.json", new_only=True).read_text())
    assert alone == {"train": [NEW_PAIR], "oos_train": [NEW_PAIR]}


def test_chunks_follow_their_slots(tmp_path):
    fog, york = {"text": "fog", "entity": "sky"}, {"text": "York", "entity": "city", "id": 4}
    dataset = opened(tmp_path, {"GetWeather": [{"data": [fog, {"text": " in "}, york]}]})
    [source] = dataset.examples()
    assert source.intent == "GetWeather"
    assert source.utterance == Utterance("fog in York", (Slot(0, 3, "sky"), Slot(7, 11, "city")))
    new = Utterance("Hull: fog?", (Slot(6, 9, "sky"), Slot(0, 4, "city")))
    after = json.loads(grown(dataset, tmp_path / "out.json", lambda _: new).read_text())
    chunks = [york | {"text": "Hull"}, {"text": ": "}, fog, {"text": "?"}]
    assert after["GetWeather"][1] == {"data": chunks, "paraphrase_of": 1}
    assert not dataset.can_hold(source, Utterance("fog", (Slot(0, 3, "sky"), Slot(0, 3, "city"))))


def test_rasa_lookup_tables_give_values(tmp_path):
    tables = [{"name": "city", "elements": ["York"]}, {"name": "dish", "elements": "dishes.txt"}]
    dataset = opened(tmp_path, {"rasa_nlu_data": {"common_examples": [], "lookup_tables": tables}})
    assert dataset.lookups() == {"city": [("York", None)]}


@pytest.mark.parametrize(
    ("document", "reading", "message"),
    [
        ({"name": "x"}, {}, "no list of examples"),
        ({"greet": ["hi", 4]}, {}, r"greet\[1\]: 4 is not text"),
        ([ROW, "hi"], {}, r"\[1\]: not a JSON object"),
        ([PAIR, ["a", "b", "c"]], {}, "not a pair"),
        ([PAIR[::-1]], {}, "labels seem to come first"),
        ({"text": ["hi", "bye"], "label": ["a", "b"]}, {}, "in two lists"),
        ({"data": ["hi", "bye"], "labels": [0, 1]}, {}, "in two lists"),
        (["hi"], {"label_column": "x"}, "Leave out"),
    ],
)
def test_a_bad_document_gets_its_place(tmp_path, document, reading, message):
    with pytest.raises(InputError, match=message):
        summary(opened(tmp_path, document, **reading))


@needs_shared
@pytest.mark.parametrize(
    ("kind", "name"),
    [
        (JsonLines, "intents/snips/dev.jsonl.gz"),
        (JsonDocument, "native/clinc150/data_full.json"),
        (JsonDocument, "native/snips/validate_GetWeather.json"),
    ],
)
def test_real_files_read_back_with_their_additions(tmp_path, kind, name):
    dataset = kind(SHARED / name, Reading())
    old = list(dataset.examples())
    new = [(politely(e.utterance), e.intent) for e in old if not e.is_addition]
    after = kind(grown(dataset, tmp_path / Path(name).name), Reading()).examples()
    expected = [(e.utterance, e.intent) for e in old] + new
    assert new and all(e.intent for e in old)
    assert sorted(((e.utterance, e.intent) for e in after), key=repr) == sorted(expected, key=repr)
