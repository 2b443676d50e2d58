"""The pipeline's rules, with a scripted generator and judge."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otherwords import InputError, Span, Text
from otherwords.engine.generator import Hypothesis
from otherwords.text.distance import change
from tests.scripted import Scripted, offering, rotating


def texts(result):
    return [paraphrase.text for paraphrase in result.paraphrases]


@pytest.mark.parametrize(
    ("source", "draft", "reason"),
    [
        ("Close my account.", "Close my account!", "too close to the source"),
        ("Close my account.", "Please close my account.", "too close to the source"),
        ("Close my account.", "I will never shut it.", "meaning is below"),
        ("Send 20 to Ana.", "Give Ana 25.", "lost 20"),
        ("Send 20 to Ana.", "Give Ana $20.", "changed the number 20"),
        ("Send some to Ana.", "Give Ana 20.", "changed the number 20"),
        ("Send some to her.", "Give some to Osei.", "brought in the name"),
        ("Send some to her.", "Give some to Bill.", "brought in Bill"),
        ("call oyelaran at noon", "phone him at noon", "lost oyelaran"),
        (
            "Fly from Rome to Oslo.",
            "Travel from Oslo to Rome.",
            'turned "from Rome" into "to Rome"',
        ),
        ("Pay the bill when you get home after work.", "Pay it.", "much shorter"),
        ("Send some tickets.", "Post three tickets.", "changed the number three"),
        ("Take 5 mg a day.", "Have 5 g daily.", "changed the number g"),
        ("Send 20 € today.", "Wire 20 £ today.", "changed the number €"),
        ("Two seats are free.", "There are two seats left.", "Two in the wrong case"),
        ("I need two seats.", "Two seats are what I need.", "two in the wrong case"),
        ('He told me "Go home."', '"Delta" is what he said.', "lost the final punctuation"),
        ("Close my account.", "Shut my my account.", "repeats a word"),
        ("Close it (the old one).", "Shut it (the old one.", "brackets"),
    ],
)
def test_a_faulty_draft_is_rejected_with_its_reason(source, draft, reason):
    result = offering(draft).paraphrase(source, explain=True)
    assert (result.paraphrases, result.shortfall) == ([], "too_few_passed")
    assert reason in result.drafts[0].reason
    assert not result.drafts[0].kept


def test_a_slip_of_spelling_may_be_mended():
    assert texts(offering("did i meet my deductible").paraphrase("have i met my deductable"))


def test_a_draft_that_never_ended_is_not_returned():
    paraphraser = offering()
    paraphraser.draft = lambda asked, _: [[Hypothesis("Shut my", 0, False)] for _ in asked]
    assert paraphraser.paraphrase("Close my account.").paraphrases == []


def test_near_copies_of_each_other_count_once():
    result = offering(
        "I would like to shut my old account today.",
        "I would like to end my old account today.",
        "Today, close my old account.",
    ).paraphrase("Close my old account today.", change="order")
    assert len(result.paraphrases) == 2
    assert result.shortfall == "too_few_passed"


def test_no_more_drafts_are_judged_than_are_needed():
    paraphraser = rotating()
    result = paraphraser.paraphrase("pay the gas bill later today", n=2)
    assert (len(result.paraphrases), result.shortfall, len(paraphraser.judged)) == (2, None, 2)


def test_passed_drafts_are_spliced_when_too_few_pass():
    script = {
        ("close my account today", "light"): ["shut my account today"],
        ("close my account today", "order"): ["today close my account"],
    }
    paraphraser = Scripted(lambda *request: script.get(request, []))
    result = paraphraser.paraphrase("close my account today")
    assert len(result.paraphrases) == 3
    assert "today shut my account" in texts(result)
    assert {source for source, _ in paraphraser.judged} == {"close my account today"}


@pytest.mark.parametrize(("kind", "moves"), [("order", {"order"}), ("words", {"light", "words"})])
def test_change_limits_the_moves(kind, moves):
    result = rotating().paraphrase("pay the gas bill later today", change=kind, explain=True)
    assert {move for draft in result.drafts for move in draft.move.split("+")} == moves


def test_a_later_clause_is_tried_as_the_opening():
    paraphraser = offering()
    paraphraser.draft = lambda asked, _: [
        [Hypothesis(f"{request.opening} rains, stay inside.", 0)] * bool(request.opening)
        for request in asked
    ]
    assert texts(paraphraser.paraphrase("Stay inside if it rains.", change="order")) == [
        "If it rains, stay inside."
    ]


@pytest.mark.parametrize(("n", "tries_all"), [(3, False), (4, True)])
def test_rounds_that_yield_little_are_kept_for_a_large_n(n, tries_all):
    moves = set()
    Scripted(lambda _, move: moves.add(move) or ["Shut it."]).paraphrase("Close it.", n=n)
    assert moves == {"order", "light", "words"} | ({"both"} if tries_all else set())


def test_min_meaning_moves_the_pass_mark():
    paraphraser = offering("I will never shut it.")
    assert texts(paraphraser.paraphrase("Close my account.", min_meaning=0.05))


def test_a_seed_varies_the_choice_repeatably():
    def chosen(seed):
        return texts(rotating().paraphrase("pay the gas bill later today", n=1, seed=seed))[0]

    assert chosen(1) == chosen(1)
    assert len({chosen(seed) for seed in range(10)}) > 1


def test_every_sentence_and_line_end_stays_in_place():
    script = {"Close it now.": ["Shut it at once."], "Call me later.": ["Phone me afterwards."]}
    paraphraser = Scripted(lambda text, _: script.get(text, []))
    result = paraphraser.paraphrase("  Close it now.  It hurts.\r\n\r\n- Call me later. 🙂\n")
    assert texts(result) == ["  Shut it at once.  It hurts.\r\n\r\n- Phone me afterwards. 🙂\n"]


@pytest.mark.parametrize(
    ("text", "shortfall"),
    [
        ("", "empty"),
        (" \n\t", "empty"),
        ("🙂", "nothing_to_reword"),
        ("Wo ist meine Karte? 48213", "not_english"),
        ("pay the bill and " * 50, "too_long"),
        ("Pay it. " * 1000, "too_long"),
    ],
)
def test_an_empty_list_has_its_reason(text, shortfall):
    result = rotating().paraphrase(text)
    assert (result.source, result.paraphrases, result.shortfall) == (text, [], shortfall)


WORDS = "pay the bill from to Ana paris paris Zoë 5 1,200 {x} 🙂 today. \n".split(" ")


@given(st.lists(st.sampled_from(WORDS), min_size=2, max_size=12).map(" ".join), st.data())
def test_spans_come_back_exactly_wherever_they_are(text, data):
    bounds = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = [Span(*b, str(i)) for i, b in enumerate(data.draw(st.lists(bounds, max_size=3)))]
    result = rotating().paraphrase(Text(text, spans))
    assert (len(result.paraphrases) == 3) == (result.shortfall is None)
    for paraphrase in result.paraphrases:
        assert [(s.label, paraphrase.text[s.start : s.end]) for s in paraphrase.spans] == [
            (s.label, text[s.start : s.end]) for s in spans
        ]
        assert paraphrase.text.count("\n") == text.count("\n")
        assert paraphrase.change == pytest.approx(change(text, paraphrase.text), abs=1e-4)
        assert paraphrase.change >= 0.15


def test_a_span_follows_its_own_word_and_not_its_twin():
    source = Text("play home at home", [Span(5, 9, "song")])
    (paraphrase,) = offering("at home play Delta").paraphrase(source).paraphrases
    assert (paraphrase.text, paraphrase.spans) == ("at home play home", (Span(13, 17, "song"),))


def test_json_has_the_documented_shape():
    result = offering("Shut my account.").paraphrase("Close my account.", n=1)
    assert json.loads(json.dumps(result.to_dict())) == {
        "source": "Close my account.",
        "paraphrases": [{"text": "Shut my account.", "meaning": 0.99, "change": 0.3333}],
        "shortfall": None,
    }


def test_many_is_lazy_and_keeps_the_order():
    endless = (f"pay bill {number} today" if number % 3 else "" for number in range(10**9))
    results = rotating().paraphrase_many(endless)
    sources = [next(results).source for _ in range(200)]
    assert sources == [f"pay bill {number} today" if number % 3 else "" for number in range(200)]


@pytest.mark.parametrize(
    "options",
    [
        {"n": 0},
        {"n": 21},
        {"n": 2.5},
        {"change": "all"},
        {"keep": [""]},
        {"keep": 3},
        {"min_meaning": 2},
        {"min_meaning": float("nan")},
        {"seed": "x"},
    ],
)
def test_a_bad_option_is_refused_before_any_text_is_read(options):
    with pytest.raises(InputError, match=next(iter(options))):
        rotating().paraphrase_many([], **options)


@pytest.mark.parametrize("text", [None, b"bytes", "a\0b", "caf\udce9"])
def test_what_is_not_text_is_refused(text):
    with pytest.raises(InputError, match="Text 2"):
        list(rotating().paraphrase_many(["fine", text]))


def test_a_span_outside_its_text_is_refused():
    with pytest.raises(InputError, match="does not fit"):
        Text("short", [Span(2, 9)])
