import pytest
from pydantic import ValidationError

from otherwords.experiments.standings import Standing
from otherwords.experiments.study import Study
from otherwords.experiments.table import study_tables


def study(against=("plain",), counted=("a", "b", "c", "absent")):
    variants = {
        "plain": {"recipe": "hred"},
        "new": {"recipe": "hred", "against": list(against)},
        "elsewhere": {"recipe": "hred", "data": []},
    }
    data = {"toy": {"folder": "."}}
    return Study.model_validate(
        {"metrics": ["a"], "counted": list(counted), "data": data, "variants": variants}
    )


def standing(variant, *seeds):
    rows = [{"metrics": dict(zip("abc", own, strict=True)), "intervals": {}} for own in seeds]
    return Standing("toy", variant, rows=rows)


@pytest.mark.parametrize(
    ("plain", "new", "cells"),
    [
        # Each deviation of the plain runs is 1.
        ([(1, 1, 1), (2, 2, 2), (3, 3, 3)], [(3.1, 2.9, 0.9)], "2 of 3 | a | c"),
        ([(2, 2, 2), (2, 2, 2)], [(1, 2, 2), (5, 2, 2)], "1 of 3 | none | none"),
        ([(2, 2, 2)], [(9, 2, 1)], "1 of 3 | – | –"),
    ],
)
def test_wins_are_counted_and_set_against_the_larger_spread(plain, new, cells):
    table = study_tables(study(), [standing("plain", *plain), standing("new", *new)], "dev")
    assert f"| new | plain | {cells} |" in table and "| plain | new |" not in table


def test_nothing_is_counted_against_a_rival_without_scores():
    table = study_tables(study(), [standing("plain"), standing("new", (1, 2, 3))], "dev")
    assert "Against" not in table


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"against": ["new"]}, "others on its data: plain"),
        ({"against": ["elsewhere"]}, "names 'elsewhere'"),
        ({"against": []}, "give both"),
        ({"counted": []}, "give both"),
    ],
)
def test_a_count_that_could_never_show_is_refused(keys, message):
    with pytest.raises(ValidationError, match=message):
        study(**keys)
