import random

import pytest

from otherwords.text.corruptions import CORRUPTIONS
from otherwords.text.tokens import first_tokens, join_like, tokenize


def test_words_numbers_and_tags_stay_whole():
    tokens = tokenize("Don’t pay $1,000.50 at 9:30 for C++, e-mail @Bob <unk>!")
    assert tokens == "don't pay $ 1,000.50 at 9:30 for c++ , e-mail @bob <unk> !".split()


@pytest.mark.parametrize(
    "text",
    [
        'Is "The Wire" (HBO) worth $20, and/or more?',
        "iPhone or Android: which should I buy?",
        'trump said " no , " and left .',
    ],
)
def test_a_copy_comes_back_as_it_was(text):
    assert join_like(tokenize(text), text) == text


def test_a_capital_follows_its_name_but_not_the_first_word():
    tokens = 'in paris , where can i see " it " ?'.split()
    assert join_like(tokens, "Where is Paris?") == 'In Paris, where can I see "it"?'
    assert join_like([], "Where?") == ""


def test_a_text_is_cut_at_a_token():
    assert first_tokens("Well, that's all.", 3) == "Well, that's"
    assert first_tokens("That's all. ", 3) == "That's all. "


def test_each_corruption_does_what_it_is_named_for():
    text, other = "How do I get to Kyiv by train?", "Is Qatar hot?"
    made = {name: make(text, other, random.Random(0)) for name, make in CORRUPTIONS.items()}
    assert sorted(tokenize(made["shuffles"])) == sorted(tokenize(text))
    assert made.pop("shuffles") != text
    repeated = tokenize(made.pop("repetitions"))
    assert len(repeated) > len(tokenize(text))
    assert list(dict.fromkeys(repeated)) == tokenize(text)
    assert made == {
        "copies": text,
        "truncations": "How do I get",
        "swaps": "How do I get to qatar by train?",
    }
