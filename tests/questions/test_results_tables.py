"""Tables that already hold results: one value for each cell, rows of summaries, and systems with two names."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import howsure
from helpers import bounds, codes, normal, refusal

BY_SYSTEM = {"design": "unpaired", "compare_by": "system"}
AGAINST_OLD = BY_SYSTEM | {"baseline": "old"}


def once(column, **values):
    return pd.DataFrame({"system": list(values), column: list(values.values())})


def test_one_time_each_gets_an_interval_from_the_assumed_spread():
    result = howsure.analyze(AGAINST_OLD | {"measure": "time_s"}, once("time_s", old=40.04, new=1.001))
    (found,) = result.findings
    # Two values that each vary by 5%, on the scale of logarithms.
    reach = stats.norm.ppf(0.975) * 0.05 * math.sqrt(2)
    assert bounds(found.relative) == pytest.approx([math.exp(side * reach) / 40 - 1 for side in (-1, 1)], rel=1e-3)
    assert "new is 40 times as fast as old" in result.conclusion
    assert "no ordinary noise is that large" in result.conclusion


@pytest.mark.parametrize(("old", "new", "verdict"), [(0.004, 0.005, "inconclusive"), (0.00401, 0.00502, "supported")])
def test_one_tick_of_a_coarse_clock_is_no_change(old, new, verdict):
    assert howsure.analyze(AGAINST_OLD | {"measure": "time_s"}, once("time_s", old=old, new=new)).verdict == verdict


def test_a_gap_in_a_grid_does_not_hide_the_rest():
    data = pd.concat([once("bleu", a=10.3, b=18.6, c=48.1).assign(set="x"), once("bleu", a=6.3, b=7.8).assign(set="y")])
    spec = BY_SYSTEM | {"measure": {"column": "bleu", "better": "higher"}, "for_each": "set"}
    assert howsure.analyze(spec | {"rank": True}, data).conclusion.startswith("c came out first in x; b in y.")
    compared = howsure.analyze(spec | {"baseline": "a"}, data).conclusion
    assert compared.index("as high in c for x") < compared.index("A value is lacking for y, c")


def test_one_score_each_gets_its_change_and_no_interval():
    result = howsure.analyze(AGAINST_OLD | {"measure": "accuracy"}, once("accuracy", old=0.80, new=0.84))
    (found,) = result.findings
    assert (found.change, bounds(found.effect)) == (pytest.approx(0.05), (None, None))
    assert (found.verdict, codes(found)) == ("inconclusive", ["one_value"])
    assert "5.0% higher" in result.conclusion


def test_the_spread_that_would_overturn_a_gap_is_where_the_verdict_turns():
    data = once("time_s", old=10.01, new=7.02)
    spec = AGAINST_OLD | {"measure": "time_s"}
    (caveat,) = howsure.analyze(spec, data).findings[0].caveats
    verdicts = [
        howsure.analyze(spec | {"between_runs": f"{100 * share * caveat.details['to_overturn']}%"}, data).verdict
        for share in (0.97, 1.03)
    ]
    assert verdicts == ["supported", "inconclusive"]


@pytest.mark.parametrize("new", [0.5, 0.8, 0.9])
def test_one_score_each_never_passes_a_gate(folder, cli, new):
    once("accuracy", old=0.8, new=new).to_csv("scores.csv", index=False)
    flags = "--compare-by system --baseline old --better higher --no-worse-than 1%"
    assert cli("compare", "scores.csv", *flags.split()).status == 3


def test_a_ranking_of_single_scores_gives_the_order_and_claims_no_more():
    spec = BY_SYSTEM | {"rank": True, "measure": {"column": "f1", "better": "higher"}}
    result = howsure.analyze(spec, once("f1", tree=0.69, forest=0.80, linear=0.75))
    assert [one.name for one in result.rankings[0].systems] == ["forest", "linear", "tree"]
    assert result.conclusion.startswith("forest came out best")
    assert "95%" not in str(result)


def pools():
    cells = [("serial", "", 100), ("pool", "2", 60), ("pool", "4", 30)]
    parts = [
        pd.DataFrame({"mode": mode, "workers": workers, "id": range(6), "ms": normal(at, 6, mean, 1)})
        for at, (mode, workers, mean) in enumerate(cells)
    ]
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize("keys", [{"design": "unpaired"}, {"design": "paired", "pair_by": "id"}])
def test_two_columns_give_what_their_joined_names_would(folder, keys):
    data = pools()
    data.assign(system=(data["mode"] + " " + data.workers).str.strip()).to_csv("pools.csv", index=False)
    spec = keys | {"measure": "ms", "baseline": "serial", "data": "pools.csv"}
    by_two, by_one = (howsure.analyze(spec | {"compare_by": by}).findings for by in (["mode", "workers"], "system"))
    assert [one.systems[1].name for one in by_two] == ["pool 2", "pool 4"]
    assert [one.effect for one in by_two] == [one.effect for one in by_one]


def summarised(**runs):
    rows = [(name, x.mean(), x.std(ddof=1), len(x)) for name, batches in runs.items() for x in batches]
    return pd.DataFrame(rows, columns=["system", "mean", "std", "runs"])


SUMMARIES = AGAINST_OLD | {"measure": {"column": "mean", "sd": "std", "n": "runs"}}


def test_rows_of_summaries_give_welchs_interval_of_all_their_runs():
    old, new = [normal(1, 8), normal(2, 15)], [normal(3, 12, 110, 20)]
    (found,) = howsure.analyze(SUMMARIES, summarised(old=old, new=new)).findings
    expected = stats.ttest_ind(np.concatenate(new), np.concatenate(old), equal_var=False).confidence_interval()
    assert bounds(found.effect) == pytest.approx(expected)
    assert [one.n for one in found.systems] == [23, 12]


def test_rows_that_disagree_count_once_each():
    old = [normal(at, 500, mean, 1) for at, mean in enumerate([90, 100, 110])]
    new = [normal(at + 3, 500, mean, 1) for at, mean in enumerate([93, 103, 113])]
    (found,) = howsure.analyze(SUMMARIES, summarised(old=old, new=new)).findings
    assert ([one.n for one in found.systems], found.verdict) == ([3, 3], "inconclusive")
    assert "summaries_differ" in codes(found)


@pytest.mark.parametrize("cell", ["{} ± {}", "{}+/-{}", "{} $\\pm$ {}", "{} ± {} ms", "{} ms ± {} ms", "({} +- {}) ms"])
@pytest.mark.parametrize(("kind", "to_sd"), [("sd", 1), ("se", math.sqrt(5))])
def test_a_cell_may_hold_its_own_spread(cell, kind, to_sd):
    data = once("time", old=cell.format(71.2, 0.8), new=cell.format(73.0, 0.6))
    (found,) = howsure.analyze(AGAINST_OLD | {"measure": {"column": "time", "plus_minus": kind, "n": 5}}, data).findings
    test = stats.ttest_ind_from_stats(73.0, 0.6 * to_sd, 5, 71.2, 0.8 * to_sd, 5, equal_var=False)
    assert (found.effect.value, found.p_value) == pytest.approx((1.8, test.pvalue))


@pytest.mark.parametrize(
    ("change", "words"),
    [({"std": -1.0}, "std"), ({"runs": 2.5}, "runs"), ({"runs": 0}, "runs")],
)
def test_a_summary_that_cannot_be_is_refused(change, words):
    data = summarised(old=[normal(1, 8)], new=[normal(2, 8)]).assign(**change)
    assert words in refusal(SUMMARIES, data)


@pytest.mark.parametrize(
    ("measure", "words"),
    [
        ({"sd": "std"}, "count of runs"),
        ({"sd": "std", "n": 5, "statistic": "median"}, "median"),
        ({"sd": "std", "n": 5, "plus_minus": "sd"}, "plus_minus"),
    ],
)
def test_summaries_need_their_count_and_give_only_means(measure, words):
    data = summarised(old=[normal(1, 8)], new=[normal(2, 8)])
    assert words in refusal(AGAINST_OLD | {"measure": {"column": "mean", **measure}}, data)


def test_a_cell_with_a_spread_names_the_key_that_reads_it():
    assert "plus_minus" in refusal(AGAINST_OLD | {"measure": "score"}, once("score", old="7 ± 1", new="8 ± 1"))


def unlike_benchmarks():
    """ann takes half of bob's time on all but the largest, where she takes twice as long."""
    bob = np.geomspace(0.01, 1000, 12)
    ann = np.append(bob[:-1] * normal(1, 11, 0.5, 0.02), bob[-1] * 2)
    return pd.DataFrame(
        {"test": [f"t{at}" for at in range(12)], "ann": ann, "bob": bob, "cy": bob * normal(2, 12, 3, 0.1)}
    )


def test_the_largest_benchmark_does_not_decide_a_ranking():
    wide = unlike_benchmarks()
    spec = {"design": "paired", "rank": True, "compare_by": "variable", "pair_by": "test"}
    by_ratios, by_means = (
        howsure.analyze(spec | {"measure": {"column": "value", "better": "lower", **own}}, wide.melt("test")).rankings[
            0
        ]
        for own in ({}, {"statistic": "mean"})
    )
    assert {one.name: one.value for one in by_ratios.systems} == pytest.approx(
        {name: stats.gmean(wide[name]) for name in ("ann", "bob", "cy")}
    )
    assert (by_ratios.systems[0].name, by_means.systems[0].name) == ("ann", "bob")


def test_many_rankings_are_told_as_a_count_of_first_places():
    groups = [once("f1", a=0.9 - 0.1 * (at > 4), b=0.85, c=0.5).assign(task=f"t{at}") for at in range(7)]
    spec = BY_SYSTEM | {"rank": True, "for_each": "task", "measure": {"column": "f1", "better": "higher"}}
    conclusion = howsure.analyze(spec, pd.concat(groups)).conclusion
    assert conclusion.startswith("In f1, a came out first in 5 of the 7 groups and b in 2.")


def test_a_speed_of_one_is_no_success():
    (found,) = howsure.analyze({"design": "single"}, pd.DataFrame({"tokens_per_s": [1.0, 1.0]})).findings
    assert (found.statistic, found.effect.value) == ("mean", 1)


def test_one_pair_in_each_group_is_not_said_to_be_unchanged():
    data = pd.concat([once("nodes", old=800, new=2800).assign(case=case, id=case) for case in "xy"])
    spec = AGAINST_OLD | {"design": "paired", "pair_by": "id", "for_each": "case", "measure": "nodes"}
    assert "No gap" not in howsure.analyze(spec, data).conclusion
