import pytest

from otherwords.metrics.ranking import auc
from otherwords.text.distance import change, is_near_copy, new_word_share
from otherwords.text.moves import classify_move
from otherwords.text.splice import splice


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Reset my password.", "reset my PASSWORD", 0),
        ("reset my password", "change my password", 1 / 3),
        ("reset my password", "reset my old password now", 2 / 5),
        ("I don’t know", "I don't know", 0),
        ("yes", "of course", 1),
        ("", "", 0),
    ],
)
def test_change_is_word_edit_distance_over_the_longer_length(first, second, expected):
    assert change(first, second) == pytest.approx(expected)


@pytest.mark.parametrize(
    "second",
    [
        "please tell me what is my balance",
        "can you tell me what is my balance",
        "what's my balance",
        "whats my balance please",
    ],
)
def test_stock_frames_and_contractions_are_no_variety(second):
    assert change("what is my balance", second) >= 0.15
    assert is_near_copy("what is my balance", second)
    assert new_word_share("what is my balance", second) == 0


def test_a_real_rewording_is_no_near_copy():
    assert not is_near_copy("what is my balance", "how much money do i have")
    assert new_word_share("close my account", "shut down my account") == 0.5


@pytest.mark.parametrize(
    ("target", "move"),
    [
        ("shut the big door before lunch", "light"),
        ("shut the large gate before lunch", "words"),
        ("before lunch close the big door", "order"),
        ("before noon shut the large door", "both"),
    ],
)
def test_a_pair_is_given_the_move_that_describes_it(target, move):
    assert classify_move("close the big door before lunch", target) == move


@pytest.mark.parametrize(
    ("donor", "recipient", "expected"),
    [
        (
            "Shut the big door at noon.",
            "At noon, close the big door.",
            "At noon, shut the big door.",
        ),
        (
            "Close the big door at midday.",
            "Close the large door at noon.",
            "Close the large door at midday.",
        ),
        (
            "Close the big door up at noon.",
            "Shut the big door at noon.",
            "Shut the big door up at noon.",
        ),
        ("Close the big door up at noon.", "Shut up the big door by noon.", None),
        ("Close the big door at noon today.", "At noon today, close the big door.", None),
        ("Close the large door at noon.", "At noon, close the bigger door.", None),
        ("At noon, shut the big door.", "Close the large door at noon.", None),
    ],
)
def test_splice_carries_over_only_substitutions(donor, recipient, expected):
    assert splice("Close the big door at noon.", donor, recipient) == (expected or recipient)


def test_auc_counts_ordered_pairs_and_halves_ties():
    assert auc([0.9, 0.5, 0.5, 0.1], [True, True, False, False]) == 3.5 / 4
    assert auc([0.1, 0.9], [True, False]) == 0
