"""What was sampled decides what the order of the rows, a cluster and a file mean. All the data is simulated."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
import yaml
from pytest import approx
from scipy import signal, stats

import howsure
from helpers import LONG, assert_same, bounds, codes, refusal
from howsure.caveats import InBoth, Outliers
from howsure.columns import ids

UNPAIRED, PAIRED = {"design": "unpaired", **LONG}, {"design": "paired", **LONG, "pair_by": "user_id"}
BY_USER = {"cluster_by": "user_id"}


def orders(seed, sizes, is_shared=False):
    """Each user has `sizes` rows. Both systems have the same users if `is_shared`."""
    random, parts = np.random.default_rng(seed), []
    users = np.repeat(np.arange(len(sizes)), sizes)
    for at, system in enumerate(("old", "new")):
        x = 50 + random.normal(0, 5, len(sizes))[users] + random.normal(0, 5, len(users))
        ids = users if is_shared else users + at * len(sizes)
        parts.append(pd.DataFrame({"system": system, "user_id": ids, "item": np.arange(len(users)), "x": x}))
    return pd.concat(parts, ignore_index=True)


def first(spec, rows):
    return howsure.analyze(spec, rows).findings[0]


@pytest.mark.parametrize(
    ("key", "noun"),
    [("user_id", "users"), ("Customer", "customers"), ("doc_id", "documents"), ("id", None), ("block", None)],
)
def test_only_a_specific_id_names_what_was_sampled(key, noun):
    result = howsure.analyze(PAIRED | {"pair_by": key}, orders(0, [1] * 9, True).rename(columns={"user_id": key}))
    assert result.sampled == noun
    assert any(line.startswith(f"sampled: {noun}") for line in result.implied) == bool(noun)


@pytest.mark.parametrize(
    ("keys", "is_checked"),
    [({"sampled": "day"}, True), ({"sampled": "users"}, False), ({"sampled": "users", "check_dependence": True}, True)],
)
def test_order_is_checked_for_timed_nouns_or_on_request(keys, is_checked):
    walk = np.random.default_rng(0).normal(size=200).cumsum()
    assert ("dependent" in codes(first({"design": "single", **keys}, walk))) == is_checked


def test_compare_saves_the_noun_and_takes_its_flags(cli, folder):
    rows = orders(0, [1] * 200).drop(columns="item")
    rows.assign(x=rows.x + np.arange(400)).to_csv("d.csv", index=False)
    assert "dependent" not in cli("compare", "d.csv", "--json", "--save", "s.yaml").out
    assert yaml.safe_load((folder / "s.yaml").read_text())["sampled"] == "users"
    for flags in (["--check-dependence"], ["--sampled", "runs", "--method", "t", "--between-runs", "1%"]):
        assert '"dependent"' in cli("compare", "d.csv", "--json", *flags).out


def test_compare_counts_folds(cli):
    rows = orders(0, [1] * 15, True)
    rows.assign(repeat=rows.item // 5, fold=rows.item % 5)[["repeat", "fold", "system", "x"]].to_csv(
        "d.csv", index=False
    )
    result = cli("compare", "d.csv", "--json", "--pair-by", "repeat", "--pair-by", "fold").json
    steps = rows.x.to_numpy()[15:] - rows.x.to_numpy()[:15]
    # Nadeau and Bengio (2003).
    high = steps.mean() + stats.t.ppf(0.975, 14) * steps.std(ddof=1) * np.sqrt(1 / 15 + 1 / 4)
    assert result["findings"][0]["effect"]["high"] == approx(high)
    assert any(line.startswith("folds: 5") for line in result["implied"])


SHUFFLED = {
    "rows": (UNPAIRED, 1),
    "clusters": (UNPAIRED | BY_USER, 4),
    "unclustered": (UNPAIRED, 2),
    "pairs": (PAIRED, 1),
    "repeated pairs": (PAIRED | BY_USER, 3),
    "pairs in clusters": (PAIRED | BY_USER | {"pair_by": "item"}, 4),
    "suite": (PAIRED | {"for_each": "topic"}, 1),
}


@pytest.mark.parametrize("users", [60, 3300])
@pytest.mark.parametrize("name", SHUFFLED)
def test_shuffling_users_changes_nothing(name, users):
    spec, most = SHUFFLED[name]
    rows = orders(1, np.random.default_rng(0).integers(1, most + 1, users), is_shared=True)
    rows = rows.assign(x=np.exp(rows.x / 10), ok=(rows.x > 50).astype(int), topic=rows.user_id % 3).sort_values("x")
    measures = ["x", "ok", *({"column": "x", "statistic": statistic} for statistic in ("p90", "shift"))]
    results = []
    for order in (rows, rows.sample(frac=1, random_state=0)):
        result = howsure.analyze(spec | {"sampled": "users", "measure": measures, "accuracy": "0.05"}, order).to_dict()
        result["findings"].sort(key=lambda finding: (finding["measure"], finding["statistic"], str(finding["group"])))
        results.append({key: result[key] for key in ("verdict", "findings", "geomeans")})
    assert_same(*results, 1e-6)


def test_equal_clusters_have_the_cluster_robust_error_of_statsmodels():
    rows = orders(2, [6] * 30).query("system == 'old'")
    fit = smf.ols("x ~ 1", rows).fit(cov_type="cluster", cov_kwds={"groups": rows.user_id}, use_t=True)
    found = first({"design": "single", "measure": "x", "method": "t", **BY_USER}, rows)
    assert bounds(found.effect) == approx(tuple(fit.conf_int().iloc[0]))


@pytest.mark.parametrize(
    ("sizes", "most"), [(np.arange(200) % 50 + 1, 0.98), ([400] + [5] * 60, 1)], ids=["1 to 50", "one dominant"]
)
def test_unequal_clusters_cover_the_mean_of_the_rows(sizes, most):
    rows = pd.concat(orders(seed, sizes).assign(study=seed) for seed in range(150))
    spec = {"design": "single", "measure": "x", "for_each": ["study", "system"], "multiplicity": "none", **BY_USER}
    effects = [finding.effect for finding in howsure.analyze(spec, rows).findings]
    assert [effect.value for effect in effects] == approx(
        rows.groupby(["study", "system"], sort=False).x.mean().tolist()
    )
    assert 0.92 <= np.mean([effect.low < 50 < effect.high for effect in effects]) <= most


@pytest.mark.parametrize("method", [None, "bootstrap"])
def test_pairs_count_once_each_whatever_their_cluster(method):
    rows = orders(3, np.arange(30) + 1, is_shared=True)
    by_row, by_user = rows.groupby("system").x.mean(), rows.groupby(["system", "user_id"]).x.mean()
    spec = PAIRED | BY_USER | {"method": method}
    assert first(spec | {"pair_by": "item"}, rows).effect.value == approx(by_row.new - by_row.old)
    assert first(spec, rows).effect.value == approx((by_user.new - by_user.old).mean())


def test_resampling_is_no_bolder_about_a_dominant_cluster():
    rows, spec = orders(3, [400] + [5] * 30).query("system == 'old'"), {"design": "single", "measure": "x", **BY_USER}
    plain, resampled = (first(spec | {"method": method}, rows).effect for method in ("t", "bootstrap"))
    assert resampled.low <= plain.low < plain.high <= resampled.high


def test_an_outlier_is_a_real_clusters_mean():
    rows = orders(4, np.arange(30) + 1)
    rows.loc[rows.user_id == 3, "x"] = 900.0
    assert first(UNPAIRED | BY_USER, rows).caveat(Outliers).farthest == 900


@pytest.mark.parametrize("combine", ["mean", "sum"])
@pytest.mark.parametrize("statistic", ["mean", "median", "shift"])
@pytest.mark.parametrize("spec", [UNPAIRED, PAIRED], ids=["unpaired", "paired"])
def test_combining_is_as_if_each_cluster_were_one_row(spec, statistic, combine):
    rows = orders(5, np.arange(40) % 7 + 1, is_shared=True)
    combined = rows.groupby(["system", "user_id"], as_index=False).x.agg(combine)  # By pandas.
    measure = {"column": "x", "statistic": statistic}
    found = first(spec | BY_USER | {"measure": measure | {"combine": combine}}, rows)
    assert bounds(found.effect) == approx(
        bounds(first(spec | {"measure": measure, "sampled": "users"}, combined).effect)
    )


def test_a_sum_of_outcomes_is_a_count_and_needs_clusters():
    rows = orders(6, [5] * 20)
    rows["x"] = np.where(rows.x > 50, "buy", "leave")
    spec = UNPAIRED | {"measure": {"column": "x", "success": "buy", "combine": "sum"}}
    found = first(spec | BY_USER, rows)
    assert (found.statistic, found.systems[0].value) == ("mean", approx((rows.x[:100] == "buy").sum() / 20))
    assert "cluster_by" in refusal(spec, rows)


@pytest.mark.parametrize("keys", [BY_USER, {"sampled": "users"}])
def test_ids_in_both_systems_are_counted(keys):
    rows = orders(7, [1] * 3000)
    assert "in_both" not in codes(first(UNPAIRED | keys, rows))
    rows.loc[5993:, "user_id"] = range(7)
    caveat = first(UNPAIRED | keys, rows).caveat(InBoth)
    assert (caveat.count, caveat.is_estimate) == (7, False)
    assert "assigned" in caveat.message
    assert "pair_by" in first(UNPAIRED | keys, orders(7, [1] * 30, is_shared=True)).caveat(InBoth).message


def test_ids_in_both_are_estimated_in_very_large_data(monkeypatch, folder):
    monkeypatch.setattr(ids, "MOST_BYTES_FOLLOWED", 100_000)
    orders(8, [1] * 5000, is_shared=True).to_csv("d.csv", index=False)
    caveat = first(UNPAIRED | {"sampled": "users"}, "d.csv").caveat(InBoth)
    assert (caveat.count, caveat.is_estimate) == (approx(5000, rel=0.1), True)


def test_prompts_that_differ_only_at_their_ends_are_not_shared():
    rows = orders(8, [1] * 20)
    rows["prompt"] = "Answer briefly. " * 30 + rows.pop("user_id").astype(str)
    assert not {"in_both", "looks_clustered"} & set(codes(first(UNPAIRED | {"sampled": "prompts"}, rows)))


def test_shuffled_clusters_do_not_look_dependent():
    sizes = np.random.default_rng(0).geometric(0.1, 400)
    rows = orders(9, sizes).sample(frac=1, random_state=0)
    rows["x"] += rows.groupby("user_id").x.transform("size")
    assert not {"dependent", "drift"} & set(codes(first(UNPAIRED | BY_USER | {"sampled": "runs"}, rows)))


@pytest.mark.parametrize("n", [300, 6000])
@pytest.mark.parametrize("layout", ["long", "wide", "clusters"])
def test_a_drift_cancels_only_where_it_is_shared(layout, n):
    random = np.random.default_rng(1)
    shared = 100 + np.linspace(0, 10, n)[:, None] + random.normal(size=(n, 2))
    own = 100 + signal.lfilter([1], [1, -0.8], random.normal(size=(n, 2)), axis=0)
    for values, widening in ((shared, approx(1, abs=0.01)), (own, approx(3.3, rel=0.4))):
        rows = pd.DataFrame({"system": ["old", "new"] * n, "x": values.ravel(), "run": range(2 * n)})
        spec = UNPAIRED | ({"cluster_by": "run"} if layout == "clusters" else {})
        if layout == "wide":
            spec, rows = {"design": "unpaired", "baseline": "old"}, pd.DataFrame(values, columns=["old", "new"])
        low, high = bounds(first(spec, rows).effect)
        plain = stats.ttest_ind(values[:, 1], values[:, 0], equal_var=False).confidence_interval()
        assert (high - low) / (plain.high - plain.low) == widening


def tools_file(tool, times, name="a"):
    if tool == "pytest-benchmark":
        figures = {"rounds": len(times), "mean": np.mean(times), "stddev": np.std(times, ddof=1)}
        return {"machine_info": {}, "benchmarks": [{"fullname": name, "stats": figures}]}
    if tool == "jmh":
        return [{"benchmark": name, "mode": "avgt", "primaryMetric": {"scoreUnit": "ns/op", "rawData": [times]}}]
    if tool == "pyperf":
        return {"version": "1.0", "benchmarks": [{"metadata": {"name": name}, "runs": [{"values": times}]}]}
    if tool == "jmeter":
        return "timeStamp,elapsed,label,success\n" + "".join(f"1,{time},{name},true\n" for time in times)
    return {"context": {}, "benchmarks": [{"name": name, "real_time": time, "cpu_time": time} for time in times]}


@pytest.mark.parametrize("tool", ["pytest-benchmark", "jmh", "pyperf", "jmeter", "google"])
def test_several_files_are_several_processes(write, tool):
    random = np.random.default_rng(0)
    times = random.normal(100, 3, (2, 4, 1)) + random.normal(0, 1, (2, 4, 6))
    for system, own in zip(("old", "new"), times, strict=True):
        for at, values in enumerate(own.tolist()):
            write(f"{system}-{at}.dat", tools_file(tool, values))
        write(f"{system}-b.other", tools_file(tool, own[0].tolist(), "b"))
    note = "one_test_run" if tool == "jmeter" else "one_process"
    expected = stats.ttest_ind(*times.mean(axis=2)[::-1], equal_var=False).confidence_interval()
    for keys in ({}, {"cluster_by": "file"}):
        found = first({"design": "unpaired", **keys}, {"old": "old-*.dat", "new": "new-*.dat"})
        assert bounds(found.effect) == approx(tuple(expected))
        assert note not in codes(found)
    assert note in codes(first({"design": "unpaired"}, {"old": "old-*.dat", "new": "new-0.dat"}))
    assert note in codes(first({"design": "single", "for_each": "file"}, "old-*.dat"))
    parts_of_a_suite = howsure.analyze({"design": "single"}, ["old-0.dat", "old-b.other"])
    assert note in codes(parts_of_a_suite.findings[0])
    assert parts_of_a_suite.sampled == ("requests" if tool == "jmeter" else "iterations")
