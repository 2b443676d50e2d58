"""Roles and values of slots."""

import random
import re
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otherwords.augment.roles import keeps_roles
from otherwords.augment.swapping import SlotValues
from otherwords.formats.datasets.interface import Example, Slot, Utterance


def utterance(text, **slots):
    """Each capital letter that is named is a slot: A="city" or A="city origin"."""
    places = {name: re.search(rf"\b{name}\b", text).span() for name in slots}
    return Utterance(text, tuple(Slot(*places[name], *slots[name].split()) for name in slots))


@pytest.mark.parametrize(
    ("source", "new", "is_kept"),
    [
        ("fly from A to B", "fly to B from A", True),
        ("fly from A to B", "a trip out of A into B", True),
        ("fly A to B", "go from A to B", True),
        ("pay A for B", "send A money for B", True),
        ("fly from A to B", "fly from B to A", False),
        ("fly from A to B", "fly between A and B", False),
        ("fly from A to B", "fly to A and to B", False),
        ("fly A to B", "fly to A then to B", False),
        ("move it from my A to my B", "move it into my A out of my B", False),
        ("is A cheaper than B", "is B cheaper than A", False),
        ("take A instead of B", "take B instead of A", False),
        ("with A but without B", "with A and with B", False),
    ],
)
def test_two_slots_of_a_kind_keep_their_roles(source, new, is_kept):
    slots = {"A": "thing one", "B": "thing two"}
    assert keeps_roles(utterance(source, **slots), utterance(new, **slots)) is is_kept


def test_slots_that_cannot_be_confused_may_move():
    for slots in ({"A": "dish", "B": "drink"}, {"A": "dish", "B": "dish"}):
        assert keeps_roles(utterance("get A and B", **slots), utterance("bring B and A", **slots))


def test_a_lone_origin_does_not_become_a_destination():
    assert not keeps_roles(utterance("leaving A", A="city"), utterance("going to A", A="city"))


def values(*pairs):
    examples = [
        Example(utterance("A", A="city"), None, ""),
        Example(utterance("B", B="day"), None, ""),
    ]
    dataset = SimpleNamespace(
        examples=lambda: examples,
        lookups=lambda: {"city": pairs, "day": [("Monday", None)]},
        can_swap=lambda slot: slot.entity != "day",
    )
    return SlotValues(dataset)


def test_a_swap_brings_its_value_and_mends_the_article():
    new = values(("Ely", "ELY")).swapped(utterance("a A trip", A="city"), random.Random(0))
    assert new == Utterance("an Ely trip", (Slot(3, 6, "city", value="ELY"),))


@given(st.randoms(use_true_random=False))
def test_swapped_slots_keep_their_places_and_differ(chance):
    source = utterance("from A to B on C", B="city goal", A="city origin", C="day")
    cities = {"Leeds": None, "Brum": "Birmingham", "Birmingham": None, "the Big Smoke": "London"}
    new = values(*cities.items()).swapped(source, chance)
    goal, origin, _ = map(new.words_of, new.slots)
    assert new.text == f"from {origin} to {goal} on C"
    assert (cities[origin] or origin) != (cities[goal] or goal)
    assert [(s.role, s.value) for s in new.slots[:2]] == [
        ("goal", cities[goal]),
        ("origin", cities[origin]),
    ]
