"""The tests of lost rows that all questions share."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import howsure
from helpers import codes, normal
from howsure.build.gate import gate
from howsure.numerics.losses import Loss, binomial_p
from howsure.questions.losses import is_lopsided, is_too_much


@pytest.mark.parametrize("loss", [Loss(0, 9), Loss(3, 9), Loss(130, 1000)])
def test_the_binomial_test_is_scipys(loss):
    assert binomial_p(loss, 0.1) == pytest.approx(stats.binomtest(*loss, 0.1, alternative="greater").pvalue)


@pytest.mark.parametrize(
    ("part", "rest", "expected"),
    [
        pytest.param((6, 10), (6, 10), True, id="most, though alike"),
        pytest.param((5, 10), (5, 10), False, id="alike"),
        pytest.param((3, 10), (1, 10), True, id="a wide gap"),
        pytest.param((1, 4), (0, 4), False, id="one row"),
        pytest.param((30, 1000), (5, 1000), True, id="beyond chance"),
        pytest.param((900, 100_000), (0, 100_000), False, id="under a point"),
        pytest.param((0, 10), (4, 10), False, id="the rest lost more"),
        pytest.param((3, 10), (0, 0), False, id="no rest"),
    ],
)
def test_what_is_lopsided(part, rest, expected):
    assert is_lopsided(Loss(*part), Loss(*rest)) is expected


def test_failed_runs_weigh_more_than_blanks():
    assert [is_too_much(Loss(2, 100), failed) for failed in (0, 1, 2)] == [False, False, True]


@pytest.mark.parametrize(("lost", "doubt"), [([-8, -4], "lost_rows"), ([-4], None)])
def test_a_history_of_many_series_weighs_recent_losses_as_a_comparison_would(lost, doubt):
    values = [normal(seed, 40, sd=0.5) for seed in range(20)]
    values[0][lost] = np.nan
    frame = pd.concat(pd.DataFrame({"commit": range(40), "name": f"b{at}", "x": own}) for at, own in enumerate(values))
    spec = {"design": "history", "compare_by": "commit", "for_each": "name", "hypothesis": {"no_worse_than": "5%"}}
    analysis = howsure.analyze(spec | {"measure": {"column": "x", "better": "lower"}}, frame)
    assert analysis.history.series[0].doubt == doubt
    assert gate(analysis, False)[0] == (3 if doubt else 0)


@pytest.mark.parametrize("missing", [None, "skip"])
def test_a_setting_that_lost_its_only_row_withholds_a_factorial_and_each_effect_says_so(missing):
    frame = pd.DataFrame(product("lh", repeat=4), columns=list("abcd")).assign(x=normal(0, 16))
    frame.loc[5, "x"] = np.nan
    spec = {"design": "factorial", "factors": list("abcd"), "interactions": 1}
    first = howsure.analyze(spec | {"measure": {"column": "x", "missing": missing}}, frame).findings[0]
    assert ("lost_rows" in codes(first)) == ("lost 1 of 1 row" in first.conclusion) == (missing is None)


def in_two_groups(frame, column):
    """The second lost every third value."""
    spoiled = frame.assign(group="spoiled")
    spoiled[column] = spoiled[column].mask(np.arange(len(frame)) % 3 == 0)
    return pd.concat([frame.assign(group="sound"), spoiled])


def test_a_study_of_many_groups_of_labels_names_the_loss():
    frame = in_two_groups(pd.DataFrame({"face": list("ht") * 30}), "face")
    spec = {"design": "categories", "measure": "face", "expected": ["h", "t"], "for_each": "group"}
    conclusion = howsure.analyze(spec | {"check_dependence": False}, frame).conclusion
    assert conclusion.endswith("No conclusion can be drawn for spoiled, because 20 of 60 rows have no label.")


def test_a_study_of_many_experiments_names_the_loss():
    frame = in_two_groups(pd.DataFrame({"cache": list("lh") * 30, "x": normal(0, 60)}), "x")
    spec = {"design": "factorial", "measure": "x", "factors": "cache", "for_each": "group"}
    conclusion = howsure.analyze(spec, frame).conclusion
    assert "Too many rows were lost to be sure of any effect for" in conclusion
    assert conclusion.count("spoiled") == 1


def test_a_study_of_many_rankings_names_the_loss():
    frame = in_two_groups(pd.DataFrame({"system": list("abc") * 20, "x": normal(0, 60)}), "x")
    frame.iloc[60, 1] = 100.0
    spec = {"design": "unpaired", "compare_by": "system", "rank": True, "for_each": "group"}
    conclusion = howsure.analyze(spec | {"measure": {"column": "x", "better": "lower"}}, frame).conclusion
    assert "No winner can be named in spoiled, because a lost 19 of 20 rows" in conclusion
