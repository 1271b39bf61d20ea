from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.oneway import anova_oneway

import howsure
from helpers import assert_same, benchmark, normal, refusal
from howsure.models.ranking.bounds import rank_bounds
from howsure.units.join import by_key

LOWER = {"column": "x", "better": "lower"}
UNPAIRED = {"design": "unpaired", "rank": True, "compare_by": "system", "measure": LOWER, "check_dependence": False}
PAIRED = UNPAIRED | {"design": "paired", "pair_by": "id"}


def long(**systems):
    parts = [pd.DataFrame({"system": name, "id": range(len(x)), "x": x}) for name, x in systems.items()]
    return pd.concat(parts, ignore_index=True)


def spread_out(n=30):
    return {"b": normal(1, n, 130), "a": normal(2, n, 100), "c": normal(3, n, 160, 20)}


def intervals(ranking):
    return {one.name: (one.rank_low, one.rank_high) for one in ranking.systems}


def test_ranks_count_the_pairs_that_welchs_test_separates():
    systems = {f"s{at}": normal(at, 10 + 3 * at, 100 + 5 * at, 4 + at) for at in range(7)}
    expected = {name: [1, 7] for name in systems}
    for one, other in combinations(systems, 2):
        test = stats.ttest_ind(systems[one], systems[other], equal_var=False)
        if test.pvalue < 0.05 / 21:
            better, worse = (one, other) if test.statistic < 0 else (other, one)
            expected[better][1] -= 1
            expected[worse][0] += 1
    result = howsure.analyze(UNPAIRED | {"method": "t"}, long(**systems))
    assert intervals(result.rankings[0]) == {name: tuple(ends) for name, ends in expected.items()}
    assert result.models[0].p_value == pytest.approx(anova_oneway(list(systems.values()), use_var="unequal").pvalue)
    assert result.verdict is None


def test_proportions_get_the_chi_square_test():
    counts = {"a": 30, "b": 55, "c": 90}
    frame = long(**{name: np.arange(100) < count for name, count in counts.items()}).astype({"x": int})
    result = howsure.analyze(UNPAIRED | {"measure": LOWER | {"better": "higher"}}, frame)
    assert [one.name for one in result.rankings[0].systems] == ["c", "b", "a"]
    table = [[count, 100 - count] for count in counts.values()]
    assert result.models[0].p_value == pytest.approx(stats.chi2_contingency(table).pvalue)


@pytest.mark.parametrize("partition_bytes", [8 << 20, 500])
def test_friedmans_test_takes_ties_and_only_complete_blocks(partition_bytes, monkeypatch, write):
    monkeypatch.setattr(by_key, "BYTES_PER_PARTITION", partition_bytes)
    values = np.random.default_rng(4).integers(0, 5, (60, 4)) + np.array([0.0, 0, 1, 1])
    frame = long(**dict(zip("abcd", values.T, strict=True))).drop(index=0).sample(frac=1, random_state=1)
    result = howsure.analyze(PAIRED, write("data.csv", frame.to_csv(index=False)))
    assert result.models[0].p_value == pytest.approx(stats.friedmanchisquare(*values[1:].T).pvalue)
    expected = dict(zip("abcd", stats.rankdata(values[1:], axis=1).mean(axis=0), strict=True))
    assert {one.name: one.mean_rank for one in result.rankings[0].systems} == pytest.approx(expected)


@pytest.mark.parametrize("cluster_by", [None, "topic"])
def test_each_pair_is_what_a_comparison_of_the_two_gives(cluster_by, monkeypatch, write):
    monkeypatch.setattr(by_key, "BYTES_PER_PARTITION", 4000)
    frame = pd.concat([long(**spread_out(40)).assign(task=task) for task in "uv"], ignore_index=True)
    frame = frame.assign(y=normal(5, 240), topic=frame.id // 4, x=frame.x.mask(frame.index % 17 == 0))
    data = write("data.csv", frame.drop(index=[3, 50, 51, 200]).to_csv(index=False))
    measures = [LOWER, LOWER | {"column": "y", "statistic": "median"}]
    spec = PAIRED | {"measure": measures, "for_each": "task", "cluster_by": cluster_by}
    pairs = howsure.analyze(spec, data).to_dict()["findings"]
    # Four findings share the error rate there, and twelve here.
    alone = spec | {"rank": False, "baseline": "a", "candidate": "c", "confidence": 1 - 0.05 / 3}
    for one, other in zip(pairs[2::3], howsure.analyze(alone, data).to_dict()["findings"], strict=True):
        assert_same(one["effect"], other["effect"], 1e-6)
        assert_same(one["caveats"], other["caveats"], 1e-6)


def test_clusters_are_the_blocks():
    systems = {name: normal(at, 40, 100 + 3 * at) for at, name in enumerate("abc")}
    frame = long(**systems).assign(topic=lambda rows: rows.id // 4)
    result = howsure.analyze(PAIRED | {"cluster_by": "topic"}, frame)
    means = [values.reshape(10, 4).mean(axis=1) for values in systems.values()]
    assert result.models[0].p_value == pytest.approx(stats.friedmanchisquare(*means).pvalue)
    assert {one.n for one in result.rankings[0].systems} == {10}


@pytest.mark.parametrize("spec", [UNPAIRED, PAIRED], ids=["unpaired", "paired"])
def test_a_column_for_each_system_ranks_as_a_long_table_does(spec):
    wide = {"design": spec["design"], "rank": True, "measure": {"name": "x", "better": "lower"}}
    one, other = howsure.analyze(wide, pd.DataFrame(spread_out())), howsure.analyze(spec, long(**spread_out()))
    assert intervals(one.rankings[0]) == {"a": (1, 1), "b": (2, 2), "c": (3, 3)}
    assert_same(one.to_dict()["rankings"], other.to_dict()["rankings"], 1e-9)


def test_percentiles_can_rank_otherwise_than_means():
    spiky = normal(1, 400, 90, 1) + 500 * (np.arange(400) % 10 == 0)
    frame = long(spiky=spiky, steady=normal(2, 400, 100, 1), slow=normal(3, 400, 110, 1))
    result = howsure.analyze(UNPAIRED | {"measure": [LOWER, LOWER | {"statistic": "median"}]}, frame)
    assert [ranking.best for ranking in result.rankings] == [("steady",), ("spiky",)]


def test_summary_figures_and_chosen_systems():
    figures = {name: {"n": 20, "mean": mean, "sd": 1} for name, mean in (("a", 1), ("b", 9), ("c", 5))}
    spec = {"design": "unpaired", "rank": True, "summary": figures, "measure": {"better": "lower"}}
    assert howsure.analyze(spec).rankings[0].best == ("a",)
    assert intervals(howsure.analyze(spec | {"candidate": ["b", "c"]}).rankings[0]) == {"c": (1, 1), "b": (2, 2)}


@pytest.mark.parametrize("spec", [UNPAIRED, PAIRED], ids=["unpaired", "paired"])
def test_a_system_that_lost_rows_is_no_sure_winner(spec):
    systems = spread_out()
    systems["a"][:12] = np.nan
    result = howsure.analyze(spec, long(**systems))
    assert intervals(result.rankings[0]) == {"a": (1, 3), "b": (1, 2), "c": (2, 3)}
    assert result.conclusion.startswith("No winner can be named, because a lost 12 of 30 rows")
    accepted = howsure.analyze(spec | {"measure": LOWER | {"missing": "skip"}}, long(**systems))
    assert accepted.rankings[0].best == ("a",)


def test_lost_rows_do_not_win_through_a_system_that_lost_half_as_many():
    systems = {"a": normal(1, 100, 100), "b": normal(2, 100, 130), "c": normal(3, 100, 160)}
    systems["a"][:8] = systems["b"][:4] = np.nan
    assert howsure.analyze(UNPAIRED, long(**systems)).rankings[0].best == ("a", "b")


@pytest.mark.parametrize("spec", [UNPAIRED, PAIRED], ids=["unpaired", "paired"])
def test_a_group_that_a_system_lacks_has_no_winner(spec):
    frame = pd.concat([long(**spread_out()).assign(task=task) for task in ("whole", "part")])
    result = howsure.analyze(spec | {"for_each": "task"}, frame.query("task == 'whole' or system != 'c'"))
    whole, part = result.rankings
    assert (whole.best, part.best) == (("a",), ("a", "c"))
    assert (part.systems[-1].rank, part.systems[-1].doubt) == (None, "absent")
    assert "There is no sure winner in part." in result.conclusion


def test_leaders_with_no_key_in_common_are_not_compared():
    frame = long(a=[1.0, 2, np.nan, np.nan], b=[np.nan, np.nan, 2.0, 1], c=[5.0, 9, 6, 9.5])
    result = howsure.analyze(PAIRED | {"measure": LOWER | {"missing": "skip"}}, frame)
    assert "The first two have no key in common." in result.conclusion


def test_wins_that_go_in_a_circle_count_for_nothing():
    low, high = rank_bounds(np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]], bool))
    assert (low.tolist(), high.tolist()) == ([1, 1, 1], [3, 3, 3])


def test_the_only_unbeaten_system_is_first():
    low, high = rank_bounds(np.array([[0, 1, 0], [0, 0, 1], [0, 0, 0]], bool))
    assert (low.tolist(), high.tolist()) == ([1, 2, 2], [1, 2, 3])


def test_the_planned_count_would_separate_the_leaders():
    def figures(n):
        summary = {name: {"n": n, "mean": mean, "sd": 1} for name, mean in (("a", 1), ("b", 1.3), ("c", 5))}
        return howsure.analyze({"design": "unpaired", "rank": True, "summary": summary, "measure": {"better": "lower"}})

    planned = figures(10).rankings[0].n_decide
    assert [figures(n).rankings[0].best for n in (planned - 1, planned)] == [("a", "b"), ("a",)]


@pytest.mark.parametrize(
    ("systems", "measure", "words"),
    [
        ({"a": [1.0], "b": [2.0], "c": [3.0]}, {}, "measured once"),
        ({"a": [5.0] * 4, "b": [2.0] * 4, "c": [3.0] * 4}, {}, "do not vary"),
        ({"a": [2.0] * 4, "b": [2.0] * 4, "c": [3.0] * 4}, {"exact": True}, "a and b tie for first"),
        ({"a": [np.nan] * 4, "b": [2.0, 3, 4, 5], "c": [3.0, 4, 5, 7]}, {}, "a has no measurements"),
    ],
)
def test_poor_data_names_the_cause(systems, measure, words):
    result = howsure.analyze(UNPAIRED | {"measure": LOWER | measure}, long(**systems))
    assert words in result.conclusion
    assert len(result.rankings[0].best) > 1
    assert "nan" not in (repr(result) + result.to_markdown()).replace("provenance", "")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"multiplicity": "none"}, "many pairs at once"),
        ({"multiplicity": "fdr"}, "many pairs at once"),
        ({"baseline": "a"}, "no baseline"),
        ({"hypothesis": "less"}, "a claim is about a baseline"),
        ({"measure": "x"}, "which way is better"),
        ({"measure": LOWER | {"statistic": "shift"}}, "puts systems in an order"),
        ({"candidate": "a"}, "cannot be ranked alone"),
        ({"candidate": ["a", "z"]}, "no system 'z'"),
        ({"power": {"effect": 1}}, "`power` needs a claim"),
        ({"where": {"system": "a"}}, "only the system 'a'"),
        ({"compare_by": None}, "where the systems are"),
        ({"design": "single", "compare_by": None}, "`rank` does not apply"),
    ],
)
def test_refusals(keys, words):
    assert words in refusal(UNPAIRED | keys, long(**spread_out()))


def test_too_many_systems_are_refused():
    assert "at most 200" in refusal(PAIRED, long(**{f"s{at}": [1.0, 2.0] for at in range(201)}))


def test_a_baseline_in_the_middle_points_to_ranking():
    frame = long(mid=normal(1, 8, 100, 20), low=normal(2, 8, 95, 1), high=normal(3, 8, 105, 1))
    spec = UNPAIRED | {"rank": False, "baseline": "mid"}
    assert "--rank" in howsure.analyze(spec, frame).conclusion
    assert "--rank" not in howsure.analyze(spec | {"baseline": "low"}, frame).conclusion


def test_the_benchmark_runs():
    assert all(row.count("|") == 4 for row in benchmark("questions/ranking").rows(1))


def solved(**missing):
    """Times that grow with the instance, in the order a, b, c. Each system lacks the instances that it is given."""
    times = {name: np.arange(1, 21) ** 2 * normal(at, 20, 1 + at / 5, 0.01) for at, name in enumerate("abc")}
    kept = {name: np.where(np.isin(range(20), missing.get(name, ())), np.nan, own) for name, own in times.items()}
    return times, howsure.analyze(PAIRED | {"measure": LOWER | {"missing": "skip"}}, long(**kept))


def test_systems_that_lost_the_hard_keys_are_shown_on_the_keys_that_all_have():
    times, result = solved(b=range(12, 20), c=range(16, 20))
    (ranking,) = result.rankings
    assert [one.value for one in ranking.systems] == pytest.approx([stats.gmean(own[:12]) for own in times.values()])
    assert (ranking.on_keys_of, any(one.is_estimated for one in ranking.systems)) == ("b", False)
    assert "every value is for those that b has" in " ".join(str(result).split())


@pytest.mark.parametrize(
    ("missing", "estimated"),
    [
        ({"b": range(14, 20), "c": range(8)}, [False, True, False]),
        ({"a": range(4), "b": range(8, 12), "c": range(16, 20)}, [False, False, True]),
    ],
)
def test_systems_that_lost_different_keys_are_shown_in_their_true_ratios(missing, estimated):
    (ranking,) = solved(**missing)[1].rankings
    assert [one.value / ranking.systems[0].value for one in ranking.systems] == pytest.approx([1, 1.2, 1.4], rel=0.02)
    assert [one.is_estimated for one in ranking.systems] == estimated


def test_rounding_breaks_no_tie_in_mean_ranks():
    """In floats, 0.1 + 0.2 is more than 0.15 + 0.15."""
    frame = long(a=[0.1, 0.2] * 4, b=[0.15, 0.15] * 4, c=[0.5, 0.7] * 4).assign(id=lambda rows: rows.id // 2)
    (ranking,) = howsure.analyze(PAIRED | {"cluster_by": "id"}, frame).rankings
    assert [one.mean_rank for one in ranking.systems] == [1.5, 1.5, 3]


def test_a_pair_of_a_median_ranking_is_as_it_would_be_alone_though_its_systems_are_shared():
    systems = {name: np.round(normal(at, 40, 100 + at)) for at, name in enumerate("abc")}
    systems["d"] = normal(4, 35, 100)
    spec = PAIRED | {"measure": LOWER | {"statistic": "median"}, "unmatched": "skip"}
    for names in ("abc", "abcd"):
        pairs = howsure.analyze(spec, long(**{name: systems[name] for name in names})).findings
        for pair in pairs:
            data = long(**{name: systems[name] for name in pair.id.systems})
            (alone,) = howsure.analyze(spec | {"confidence": 1 - 0.05 / len(pairs)}, data).findings
            ends = [(one.effect.value, one.effect.low, one.effect.high) for one in (pair, alone)]
            assert ends[0] == pytest.approx(ends[1])
