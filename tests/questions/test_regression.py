"""Regressions, on simulated data. Expected values come from statsmodels and SciPy."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import optimize, signal, stats
from statsmodels.stats.anova import anova_lm

import howsure
from helpers import bounds, codes, refusal

SPEC = {"design": "regression", "measure": "y", "against": "n", "multiplicity": "none"}
SIZES = 2.0 ** np.arange(5, 13)


def curve(shape=lambda n: n, repeats=4, noise=0.05, seed=0):
    n = np.tile(SIZES, repeats)
    return pd.DataFrame({"n": n, "y": shape(n) * np.random.default_rng(seed).lognormal(0, noise, len(n))})


def straight(intercept, slope, seed, sd=1.0):
    n = np.tile(np.arange(1.0, 9), 3)
    return pd.DataFrame({"n": n, "y": intercept + slope * n + np.random.default_rng(seed).normal(0, sd, len(n))})


def analysed(frame, **keys):
    return howsure.analyze(SPEC | keys, frame)


def crossed(one, other):
    return analysed(pd.concat([one.assign(system="a"), other.assign(system="b")]), compare_by="system")


def gated(cli, write, frame, *flags):
    write("d.csv", frame.to_csv(index=False))
    return cli("compare", "d.csv", "--against", "n", "--fit", "power", "--less-than", "1.2", "--json", *flags)


def test_an_exponent_and_a_prediction_have_hc3_intervals():
    frame = curve()
    expected = smf.ols("np.log(y) ~ np.log(n)", frame).fit(cov_type="HC3", use_t=True)
    result = analysed(frame, fit="power", predict=10_000)
    (slope, prediction), (model,) = result.findings, result.models
    assert bounds(slope.effect) == pytest.approx(tuple(expected.conf_int().iloc[1]))
    assert bounds(prediction.effect) == pytest.approx(
        np.exp(expected.get_prediction(pd.DataFrame({"n": [1e4]})).conf_int()[0])
    )
    assert (prediction.at, codes(prediction)) == (10_000, ["extrapolated"])
    assert (model.intercept, model.r_squared) == pytest.approx((expected.params.iloc[0], expected.rsquared))


def test_under_a_poor_fit_the_settings_means_are_the_units():
    frame = straight(0, 1, 1).eval("y = y + n * n")
    result, means = analysed(frame, accuracy=0.01), frame.groupby("n", as_index=False).mean()
    expected = smf.ols("y ~ n", means).fit(cov_type="HC3", use_t=True)
    lack = anova_lm(smf.ols("y ~ n", frame).fit(), smf.ols("y ~ C(n)", frame).fit())
    assert result.models[0].p_lack_of_fit == pytest.approx(lack["Pr(>F)"][1], rel=1e-6, abs=0)
    assert bounds(result.findings[0].effect) == pytest.approx(tuple(expected.conf_int().loc["n"]))
    assert (codes(result.findings[0]), result.findings[0].plan.n) == (["poor_fit"], None)


def test_a_crossover_ends_where_the_gap_between_the_lines_becomes_significant():
    frames = straight(0, 2, 1), straight(5, 1, 2, sd=2)
    fits = [smf.ols("y ~ n", frame).fit(cov_type="HC3") for frame in frames]
    effect = crossed(*frames).findings[-1].effect

    def excess(n):
        one, other = (fit.get_prediction(pd.DataFrame({"n": [n]})) for fit in fits)
        se = np.hypot(one.se_mean[0], other.se_mean[0])
        return abs(one.predicted_mean[0] - other.predicted_mean[0]) - stats.t.ppf(0.975, effect.df) * se

    assert 22 <= effect.df <= 44
    assert bounds(effect) == pytest.approx([optimize.brentq(excess, effect.value, end) for end in (-50, 50)])


def test_a_crossover_may_be_unbounded_or_outside_the_range():
    parallel, far = crossed(straight(0, 2, 1), straight(5, 2, 2)), crossed(straight(0, 2, 1), straight(30, 1, 2))
    assert bounds(parallel.findings[-1].effect) == (None, None)
    assert "may never cross" in parallel.conclusion
    assert "only outside the measured range" in far.conclusion


def test_repeating_a_clusters_rows_adds_nothing():
    frame = straight(0, 2, 1).assign(machine=np.repeat(list("abc"), 8))
    once, often = (analysed(pd.concat([frame] * k), cluster_by="machine").findings[0] for k in (1, 9))
    assert bounds(often.effect) == pytest.approx(bounds(once.effect))
    assert (often.count, often.effect.df) == (3, 2)


def test_dependent_rows_widen_the_interval():
    noise = signal.lfilter([1], [1, -0.8], np.random.default_rng(1).normal(size=200))
    frame = pd.DataFrame({"n": np.arange(200), "y": np.arange(200) + noise})
    wide, plain = (analysed(frame, check_dependence=check).findings[0] for check in (True, False))
    assert codes(wide) == ["dependent"]
    assert wide.effect.low < plain.effect.low == wide.caveats[0].plain_low


def test_the_planned_count_meets_the_accuracy():
    plan = analysed(straight(0, 2, 1), accuracy=0.05).findings[0].plan
    assert analysed(straight(0, 2, 1), accuracy=0.05, predict=3).findings[1].plan.n == plan.n
    se = smf.ols("y ~ n", straight(0, 2, 1)).fit(cov_type="HC3").bse["n"]
    before, at = (stats.t.ppf(0.975, n - 2) * se * np.sqrt(24 / n) for n in (plan.n - 1, plan.n))
    assert at <= 0.05 < before


@pytest.mark.parametrize("repeats", [1, 4])
def test_a_gate_does_not_pass_a_curve_that_bends_upward(cli, write, repeats):
    done = gated(cli, write, curve(lambda n: n * np.maximum(n / 2048, 1), repeats))
    slope = done.json["findings"][0]
    assert slope["effect"]["value"] < 1.2
    assert (done.status, slope["verdict"], slope["caveats"][-1]["code"]) == (3, "inconclusive", "bends")


@pytest.mark.parametrize(("shape", "status"), [(lambda n: n, 0), (lambda n: 500 + n, 0), (lambda n: n**1.5, 1)])
def test_a_gate_judges_the_exponent(cli, write, shape, status):
    assert gated(cli, write, curve(shape)).status == status


def test_a_gate_does_not_pass_when_the_largest_size_timed_out(cli, write):
    frame = curve(repeats=2)
    frame.loc[frame.n == 4096, "y"] = np.nan
    assert gated(cli, write, frame).status == 3
    assert gated(cli, write, frame, "--missing", "skip").status == 0


def test_a_gate_does_not_pass_a_group_that_has_one_setting(cli, write):
    frame = pd.concat([curve().assign(task="sort"), curve().query("n == 32").assign(task="scan")])
    assert gated(cli, write, frame, "--for-each", "task").status == 3


def test_points_on_the_line_are_taken_at_their_word_only_if_exact():
    frame, keys = curve(lambda n: 3 * n**2, noise=0), {"fit": "power", "hypothesis": {"no_worse_than": 2}}
    assert analysed(frame, measure={"column": "y", "better": "lower"}, **keys).verdict == "inconclusive"
    assert analysed(frame, measure={"column": "y", "better": "lower", "exact": True}, **keys).verdict == "supported"


@pytest.mark.parametrize(
    ("frame", "keys", "words"),
    [
        (curve().assign(n=8), {}, "is 8 in every row"),
        (curve().assign(y=0), {"fit": "power"}, "no logarithm"),
        (curve(), {"fit": "power", "predict": [0]}, "no logarithm"),
        (curve(), {"against": None}, "what the measure depends on"),
        (curve(), {"against": "y"}, "both `against`"),
        (curve(), {"hypothesis": {"less_than": "5%"}}, "about the slope"),
        (curve(), {"measure": {"column": "y", "better": "higher"}, "hypothesis": {"no_worse_than": 1}}, "greater_than"),
        (pd.concat([curve().assign(g="a"), curve().assign(g="b", n=np.nan)]), {"for_each": "g"}, "'b' has no row"),
        (curve(), {"sequential": True}, "does not apply"),
        (curve(), {"measure": {"column": "y", "statistic": "p99"}}, "fits means"),
        (curve().assign(system="a"), {"compare_by": "system", "baseline": "b"}, "no system called"),
    ],
)
def test_what_cannot_be_fitted_is_refused(frame, keys, words):
    assert words in refusal(SPEC | keys, frame)


@pytest.mark.parametrize("frame", [curve().head(2), curve().assign(y=1), curve().head(3), curve(noise=0)])
def test_thin_data_builds_in_every_format(cli, write, folder, frame):
    write("data/d.csv", frame.to_csv(index=False))
    keys = {"data": "../data/d.csv", "fit": "power", "predict": 100, "accuracy": 0.01, "hypothesis": {"less_than": 1}}
    write("specs/s.yaml", json.dumps(SPEC | keys))
    for command in (["build", "--format=tex", "--format=html", "--format=md"], ["plan", "specs/s.yaml"]):
        assert (done := cli(*command)).status == 0, done.err
    assert "nan" not in (folder / "reports/s.md").read_text().lower().split()


def test_hyperfines_parameter_is_what_it_is_fitted_against(cli, write):
    results = [
        {"command": f"{name} {n:g}", "parameters": {"size": f"{n:g}"}, "times": list(rows.y)}
        for seed, (name, shape) in enumerate({"slow": lambda n: n**2 / 300, "fast": lambda n: n}.items())
        for n, rows in curve(shape, seed=seed).groupby("n")
    ]
    write("h.json", json.dumps({"results": results}))
    done = cli("compare", "h.json", "--against", "size", "--fit", "power", "--json", "--save", "s.yaml")
    assert [one["effect"]["value"] for one in done.json["findings"]] == pytest.approx([2, 1, 300], rel=0.05)
    assert cli("analyze", "s.yaml", "--json").json["findings"] == done.json["findings"]


def test_run_fits_against_its_only_parameter(cli, write):
    run = {"commands": {"a": "echo '{\"y\": {n}}'"}, "parameters": {"n": [1, 2, 4]}, "budget": 3}
    keys = {"data": "d.csv", "measure": {"column": "y", "exact": True}, "warmup": 1, "run": run}
    write("s.yaml", json.dumps({"design": "regression"} | keys))
    assert (done := cli("run", "s.yaml")).status == 0, done.err
    (slope,) = cli("analyze", "s.yaml", "--json").json["findings"]
    assert (slope["effect"]["low"], slope["effect"]["high"], slope["systems"][0]["n"]) == (1, 1, 6)


def test_one_process_widens_a_prediction_and_leaves_the_exponent(cli, write):
    benchmarks = [
        {"name": f"t[{n:g}]", "fullname": f"t[{n:g}]", "params": {"n": n}, "stats": {"rounds": 4, "data": [*rows.y]}}
        for n, rows in curve(noise=0.001).groupby("n")
    ]
    write("b.json", json.dumps({"machine_info": {}, "benchmarks": benchmarks}))
    done = cli("compare", "b.json", "--against", "n", "--fit", "power", "--predict", "100", "--json")
    assert done.status == 0, done.err
    slope, prediction = done.json["findings"]
    assert (slope["caveats"], prediction["caveats"][0]["code"]) == ([], "one_process")
    assert prediction["effect"]["high"] == pytest.approx(100 * np.exp(0.05 * stats.norm.ppf(1 - 0.05 / 4)), rel=0.002)


def test_two_noisy_replicates_do_not_hide_a_doubled_time_at_the_largest_size():
    frames = [curve(lambda n: n * np.maximum(n / 2048, 1), 2, 0.1, seed) for seed in range(12)]
    verdicts = {analysed(frame, fit="power", hypothesis={"less_than": 1.2}).verdict for frame in frames}
    assert "supported" not in verdicts


@pytest.mark.parametrize(("absent", "largest"), [("task == 'scan'", None), ("task == 'scan' and n > 1024", 1024)])
def test_a_gate_does_not_pass_a_system_that_lacks_what_the_baseline_has(cli, write, absent, largest):
    old = pd.concat([curve().assign(task="sort"), curve(seed=1).assign(task="scan")], ignore_index=True)
    frame = pd.concat([old.assign(system="old"), old.query(f"not ({absent})").assign(system="new")])
    flags = ("--for-each", "task", "--compare-by", "system")
    done = gated(cli, write, frame, *flags)
    caveats = [caveat for one in done.json["findings"] if one["kind"] == "slope" for caveat in one["caveats"]]
    (short,) = [caveat["details"] for caveat in caveats if caveat["code"] == "stops_short"]
    assert (done.status, short) == (3, {"baseline": "old", "largest": largest, "baseline_largest": 4096})
    assert gated(cli, write, frame, *flags, "--unmatched", "skip", "--strict").status == 0
    assert gated(cli, write, frame, *flags, "--baseline", "new", "--strict").status == 0
    keys = {"data": "../d.csv", "fit": "power", "for_each": "task", "compare_by": "system", "predict": 100}
    write("specs/s.yaml", json.dumps(SPEC | keys | {"hypothesis": {"less_than": 1.2}}))
    assert cli("build", "--format=html", "--format=tex").status == 0


def test_a_poor_fit_keeps_the_allowance_for_dependence():
    noise = signal.lfilter([1], [1, -0.97], np.random.default_rng(1).normal(size=360))
    frame = pd.DataFrame({"n": np.repeat(np.arange(36), 10), "y": noise})
    wide, plain = (analysed(frame, check_dependence=check, accuracy=1e-3).findings[0] for check in (True, False))
    assert (codes(wide), wide.plan.n) == (["poor_fit", "dependent"], None)
    assert wide.effect.low < plain.effect.low


def test_a_copied_row_shows_no_misfit_but_exact_counts_do():
    once = curve(repeats=1)
    assert analysed(pd.concat([once, once.head(1)]), fit="power").models[0].p_lack_of_fit is None
    assert codes(analysed(curve(lambda n: n * np.log(n), noise=0), fit="power").findings[0]) == ["poor_fit"]


@pytest.mark.parametrize(
    ("where", "lines"), [(("--where", "firm=a"), 1), (("--where", "firm=a", "--where", "firm=b"), 8)]
)
def test_no_group_is_inferred_that_leaves_one_setting(cli, write, where, lines):
    frame = curve(repeats=6).assign(firm=np.repeat(list("abcdef"), 8), threads=np.tile(2 ** np.arange(8), 6))
    write("d.csv", frame.assign(n=frame.n + np.arange(48)).to_csv(index=False))
    done = cli("compare", "d.csv", "--against", "n", "--measure", "y", "--json", *where)
    assert len(done.json["models"]) == lines
    assert min(model["settings"] for model in done.json["models"]) > 1
