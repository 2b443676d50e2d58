import pytest
from hypothesis import given
from hypothesis import strategies as st

from otherwords import Span, Text
from otherwords.pipeline.protect import split_and_protect
from otherwords.text.entities import find_entities
from otherwords.text.standins import DamagedError


def protected(text, **options):
    return [text[entity.start : entity.end] for entity in find_entities(text, **options)]


def sentence(text, spans=(), keep=()):
    (only,) = split_and_protect(Text(text, spans), keep)
    return only


@pytest.mark.parametrize(
    "kept",
    [
        *"AB-9921/x 192.168.0.1 v10.2.0-rc1 4th 13,5 48213 ₹400,000 -4°C 99.9% 12:05:33".split(),
        *"{user.name} {{count}} ${total} {0} {} %d %1$s %(n).2f $HOME %PATH% :name &amp;".split(),
        *"a.b@c.org https://x.io/a_(b)?c=1 www.x.io example.com/help ~/notes.txt C:\\a\\b".split(),
        *"config.yaml snake_case camelCase run() --dry-run C++ @sam #hashtag .env **bold**".split(),
        *"Oyelaran Łódź São_Paulo McKay AT&T U.K. NASA eBay naïve Москва 東京 tucson".split(),
        *"🙂 👩🏽‍💻 🇳🇴 1️⃣ :-) → ™ <br/> </s> <extra_id_0> [NAME] twenty-one".split(),
        "<a href='x'>the page</a>",
        "`git push -f`",
        "[the docs](https://x.io)",
        '"Let it go. Now."',
        "“hold on”",
        "'rock 'n roll'".replace(" 'n ", " and "),
        "4111 1111 1111 1111",
        "(555) 123-4567",
        "+44 20 7946 0958",
        "a.txt",
        "Ctrl+C",
        "Bank of America",
        "3 May 2021",
        "two hundred",
    ],
)
def test_each_kind_is_found_whole(kept):
    assert protected(f"we looked for {kept} this week") == [kept]


@pytest.mark.parametrize(
    "text",
    [
        "Where is my card? I can't find it.",
        "Bill me later, and/or send one e-mail.",
        "The dogs' bowls aren't the cats' bowls.",
        "Note: Keep it dry.",
    ],
)
def test_ordinary_words_are_free(text):
    assert protected(text) == []


def test_a_name_that_opens_a_sentence_is_found():
    assert protected("Bill called about it.") == ["Bill"]
    assert protected("Apple makes phones.") == ["Apple"]
    assert protected("Mark Ellis's order is late.") == ["Mark Ellis"]


def test_keep_matches_whole_words_in_any_case_before_parts_of_words():
    assert protected("Card fees on a cardboard card", keep=["card"]) == ["Card", "card"]
    assert protected("reset my password", keep=["pass"]) == ["password"]
    assert protected("use a (b) now", keep=["a (b)", "absent"]) == ["a (b)"]


def test_the_generator_sees_only_what_it_can_copy():
    masked = sentence('Pay Zoë $1,250.50 for "Blue" at {shop} by 3 May.').masked
    assert masked.text == 'Pay Zoe $14 for "Delta" at Nova by 3 May.'


def test_a_stand_in_is_never_a_word_of_the_sentence():
    found = sentence("Fly Delta on day 14 with {code} for 48213.")
    assert found.masked.text == "Fly Delta on day 14 with Nova for 17."


@pytest.mark.parametrize(
    ("draft", "fault"),
    [("Send it to Ana.", "lost {file}"), ("Send Delta to Ana and Ana.", "repeated Ana")],
)
def test_a_draft_must_hold_each_entity_once(draft, fault):
    with pytest.raises(DamagedError, match=fault):
        sentence("Send {file} to Ana.").restore(draft)


def test_twin_spans_get_stand_ins_of_their_own():
    found = sentence("fly from paris to paris", [Span(9, 14, "from"), Span(18, 23, "to")])
    assert found.masked.text == "fly from Delta to Nova"
    assert found.restore("fly to Nova from Delta") == ("fly to paris from paris", [18, 7])


@pytest.mark.parametrize(
    ("source", "draft", "expected"),
    [
        ("turn it off now", "Now I want it off.", "now i want it off"),
        ("can I pay later?", "Could I pay afterwards?", "could I pay afterwards?"),
        ("Turn it off now", "now turn it off.", "Now turn it off"),
        ("Turn it off now!!", "Now turn it off.", "Now turn it off!!"),
        ("How do I pay?", "Explain how to pay.", "Explain how to pay."),
        ("Bring the following:", "Take these.", "Take these:"),
        ("WHERE IS MY CARD", "where has my card gone", "WHERE HAS MY CARD GONE"),
        ("How to Reset Your Password", "ways to change it", "Ways to Change It"),
        ("It isn’t here.", "It's not here.", "It’s not here."),
        ("Charge my iPad now.", "iPad needs a charge.", "iPad needs a charge."),
        ('"No," she told "Time."', 'She told "Nova" "Delta"', 'She told "Time." "No,"'),
        ("Ten people came", "in came ten people", "In came Ten people"),
        ("call Ana at noon", "At noon, call ana.", "at noon, call Ana"),
    ],
)
def test_a_draft_takes_the_style_of_its_source(source, draft, expected):
    assert sentence(source).restore(draft)[0] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It failed. Why?\r\n\r\n- Try again 🙂", ["It failed.", "Why?", "Try again"]),
        ("Dr. Osei is in the U.S. most weeks.", ["Dr. Osei is in the U.S. most weeks."]),
        ("Run `a. B` once. Then stop.", ["Run `a. B` once.", "Then stop."]),
        ("1. Open the lid.", ["Open the lid."]),
    ],
)
def test_sentences(text, expected):
    assert [found.text for found in split_and_protect(Text(text), ())] == expected


@pytest.mark.parametrize(
    ("text", "obstacle"),
    [
        ("Ich möchte mein Konto schließen.", "not_english"),
        ("je veux annuler ma commande", "not_english"),
        ("Dove posso trovare la stazione?", "not_english"),
        ("no quiero pagar", "not_english"),
        ("Где моя карта?", "not_english"),
        ("merci beaucoup", "not_english"),
        ("xkcdq wrtp", "nothing_to_reword"),
        ("https://example.com", "nothing_to_reword"),
        ('"All of it is quoted."', "nothing_to_reword"),
        ("play la vie en rose", None),
        ("Add Noches de Verano to my playlist", None),
        ("how do you say gracias in french", None),
        ("pls refnd my ordr", None),
        ("thanks", None),
        ("send email to gary", None),
        ("call my friend aj", None),
        ("Hola, necesito ayuda con mi tarjeta", "not_english"),
    ],
)
def test_what_cannot_be_reworded_is_named(text, obstacle):
    assert sentence(text).obstacle == obstacle


PIECES = "send it to the Ana Zoë 5 1,200 {x} 🙂 東京 ' \" ` < > . ? , - _ İ ß Delta".split()
AWKWARD = st.lists(st.sampled_from([*PIECES, *" " * 12, "\n", "\t"]), max_size=25).map("".join)


@given(AWKWARD)
def test_no_awkward_character_reaches_the_generator(text):
    for found in split_and_protect(Text(text), ()):
        assert text[found.start :].startswith(found.text)
        assert found.masked.text.isascii()
        assert not set(found.masked.text) & set("{}<>`_\n\t")
