import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otherwords.errors import InputError
from otherwords.formats.datasets.alexa import AlexaModel, is_alexa_model
from otherwords.formats.datasets.alexa_samples import as_sample
from otherwords.formats.datasets.interface import Reading, Slot, Utterance

MODEL = """{
  "languageModel": {
    "invocationName": "café trains",
    "intents": [
      {"name": "AMAZON.StopIntent"},
      {"name": "AMAZON.HelpIntent", "samples": ["what can you do"]},
      {
        "name": "Book",
        "slots": [
          {"name": "origin", "type": "City", "samples": ["from {origin}"]},
          {"name": "goal", "type": "City"}
        ],
        "samples": [
          "go from {origin} to {goal}",
          "book for {day2}"
        ]
      },
      {
        "name": "Find",
        "slots": [{"name": "query", "type": "AMAZON.SearchQuery"}],
        "samples": ["look up {query}", "look up {query} in {place}"]
      }
    ],
    "types": [{"name": "City", "values": [{"name": {"value": "Leeds"}}]}]
  },
  "dialog": {"intents": [{"name": "Book", "slots": []}, {"name": "Find"}]},
  "prompts": [{"id": "Ask", "variations": [{"type": "PlainText", "value": "From where?"}]}]
}"""
WRAPPED = f'{{"interactionModel": {MODEL}, "version": "3"}}\n'
HELP, TRIP, DAY, QUERY, TWO_SLOTS = range(5)


def opened(folder, text=WRAPPED, encoding="utf-8", name="en-GB.json"):
    (folder / name).write_bytes(text.encode(encoding))
    return AlexaModel(folder / name, Reading())


def reworded(model, number, text):
    source = list(model.examples())[number]
    slots = []
    for slot in source.utterance.slots:
        start = text.index(source.utterance.words_of(slot))
        slots.append(replace(slot, start=start, end=start + slot.end - slot.start))
    return source, Utterance(text, tuple(slots))


def written(model, additions, new_only=False):
    target = model.path.with_name("out.json")
    pairs = [reworded(model, number, text) for number, text in additions]
    model.write(target, ((source, [new]) for source, new in pairs), new_only)
    return target


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (MODEL, True),
        (WRAPPED, True),
        ('[{"text": "hello", "intent": "languageModel"}]', False),
        ('{"languageModel": "bert", "examples": []}', False),
        ('{"interactionModel": 3, "note": "languageModel"}', False),
        ("not JSON", False),
    ],
)
def test_detection(tmp_path, text, expected):
    (tmp_path / "a.json").write_text(text, encoding="utf-8")
    assert is_alexa_model(tmp_path / "a.json", Reading()) is expected


@pytest.mark.parametrize("text", [MODEL, WRAPPED])
def test_reads_the_samples_of_intents_alone(tmp_path, text):
    examples = list(opened(tmp_path, text).examples())
    assert [e.intent for e in examples] == ["AMAZON.HelpIntent", "Book", "Book", "Find", "Find"]
    assert examples[TRIP].utterance == Utterance(
        "go from {origin} to {goal}", (Slot(8, 16, "City", "origin"), Slot(20, 26, "City", "goal"))
    )
    assert examples[DAY].utterance.slots == (Slot(9, 15, "day2", "day2"),)
    assert examples[DAY].where.endswith("en-GB.json, languageModel.intents[2].samples[1]")


@pytest.mark.parametrize(
    ("number", "text", "sample"),
    [
        (TRIP, "To {goal}, please, from {origin}.", "To {goal} please from {origin}"),
        (DAY, "Can I book for {day2}?", "Can I book for {day2}"),
        (DAY, "I’m off. Book a one-way for {day2}!", "I'm off Book a one-way for {day2}"),
        (DAY, "Book {day2} at nine p.m.", "Book {day2} at nine p.m."),
        (HELP, "Ask the b. b. c., as do I.", "Ask the b. b. c. as do I"),
        (QUERY, "Søk the drivers' notes for {query}", "Søk the drivers' notes for {query}"),
    ],
)
def test_punctuation_is_taken_out(tmp_path, number, text, sample):
    model = opened(tmp_path)
    source, new = reworded(model, number, text)
    assert model.can_hold(source, new)
    again = AlexaModel(written(model, [(number, text)]), Reading())
    [back] = [e for e in again.examples() if e.utterance.text == sample]
    assert back.intent == source.intent
    assert {(back.utterance.words_of(s), s.entity, s.role) for s in back.utterance.slots} == {
        (new.words_of(s), s.entity, s.role) for s in new.slots
    }


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (DAY, "book 2 seats for {day2}"),
        (DAY, "book {day2}'s train"),
        (DAY, "book for{day2}"),
        (DAY, 'book "cheap" for {day2}'),
        (DAY, "bed & breakfast for {day2}"),
        (DAY, "book for {day2} and {day2}"),
        (DAY, "book {} for {day2}"),
        (DAY, "Book, for {day2}!"),
        (TRIP, "go {origin}{goal}"),
        (QUERY, "{query}?"),
        (TWO_SLOTS, "find {query} in {place}"),
        (HELP, "?"),
    ],
)
def test_refuses_what_would_not_build(tmp_path, number, text):
    model = opened(tmp_path)
    assert not model.can_hold(*reworded(model, number, text))


def test_refuses_a_swapped_slot(tmp_path):
    model = opened(tmp_path)
    source = list(model.examples())[DAY]
    for words in ("Monday", "{goal}"):
        new = Utterance(f"try {words}", (Slot(4, 10, "day2", "day2"),))
        assert not model.can_hold(source, new)


@pytest.mark.parametrize("text", [MODEL, WRAPPED])
@pytest.mark.parametrize(
    ("mark", "encoding", "newline"),
    [
        ("", "utf-8", "\n"),
        ("\ufeff", "utf-8", "\r\n"),
        ("\ufeff", "utf-16-be", "\n"),
        ("", "cp1252", "\r\n"),
    ],
)
def test_only_the_samples_are_inserted(tmp_path, text, mark, encoding, newline):
    model = opened(tmp_path, mark + text.replace("\n", newline), encoding)
    target = written(model, [(DAY, "Reserve {day2}."), (DAY, "reserve, {day2}")])
    expected = text.replace('{day2}"', '{day2}",\n          "Reserve {day2}"')
    assert target.read_bytes() == (mark + expected.replace("\n", newline)).encode(encoding)


def test_new_only_is_a_whole_model(tmp_path):
    target = written(opened(tmp_path), [(DAY, "reserve {day2}")], new_only=True)
    expected = json.loads(WRAPPED)
    intents = expected["interactionModel"]["languageModel"]["intents"]
    intents[1]["samples"], intents[2]["samples"] = [], ["reserve {day2}"]
    del intents[3], expected["interactionModel"]["dialog"]["intents"][1]
    assert json.loads(target.read_bytes()) == expected


def test_new_only_leaves_no_empty_dialog(tmp_path):
    target = written(opened(tmp_path, MODEL), [(HELP, "help me out")], new_only=True)
    assert list(json.loads(target.read_bytes())) == ["languageModel"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"book for {day2}"', "7", r"intents\[2\].samples\[1\]: this must be text"),
        ('"book for {day2}"', r'"\ud800"', r"samples\[1\]: this must be text"),
        ('["what can you do"]', '"help"', r"intents\[1\].samples: this must be a list"),
        ('{"name": "AMAZON.StopIntent"}', "{}", r"intents\[0\].name: this must be text"),
        ('{"name": "Find"}', "[]", r"dialog.intents\[1\]: this must be an object"),
        ('trains",', 'trains"', "en-GB.json, line 4"),
    ],
)
def test_a_fault_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        opened(tmp_path, MODEL.replace(old, new))


def test_only_a_known_other_language_is_refused(tmp_path):
    assert len(list(opened(tmp_path, name="my-AI.json").examples())) == 5
    with pytest.raises(InputError, match="locale de-DE"):
        opened(tmp_path, name="de-DE.json")


def test_columns_are_refused(tmp_path):
    with pytest.raises(InputError, match="no columns"):
        AlexaModel(opened(tmp_path).path, Reading(label_column="intent"))


@given(st.lists(st.sampled_from(["go", "p.m.", "it's", "{a.b}", ",", "?", "!", " "])))
def test_taking_marks_out_keeps_every_word(pieces):
    expected = [piece for piece in pieces if piece not in (",", "?", "!", " ")]
    assert as_sample(" ".join(pieces)) == " ".join(expected)
