"""Curves with no line, and columns for each system, on simulated data. Expected values come from SciPy and NumPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import howsure
from helpers import bounds, codes, refusal, t_interval

THREADS = [1, 2, 4, 8, 16, 32]
SPEC = {
    "design": "regression",
    "fit": "none",
    "against": "threads",
    "measure": {"column": "tput", "better": "higher"},
    "compare_by": "system",
    "check_dependence": False,
}
LOCKS, SPLIT = [130, 200, 340, 480, 300, 150], [100, 200, 390, 750, 1200, 1600]
POWER = {"design": "regression", "fit": "power", "against": "n"}


def curves(repeats=4, noise=0.02, **systems):
    rng = np.random.default_rng(1)
    rows = [
        (name, at, level * rng.lognormal(0, noise))
        for name, levels in (systems or {"locks": LOCKS, "split": SPLIT}).items()
        for at, level in zip(THREADS, levels, strict=False)
        for _ in range(repeats)
    ]
    return pd.DataFrame(rows, columns=["system", "threads", "tput"])


def once(measure, **systems):
    frame = curves(1, 0, **systems).rename(columns={"tput": measure})
    return howsure.analyze(SPEC | {"measure": measure}, frame)


def values(frame, system, at):
    return frame[(frame.system == system) & (frame.threads == at)].tput


def models(result, kind):
    return [model for model in result.models if model.kind == kind]


def test_points_have_t_intervals_and_leads_are_welch_tests():
    frame = curves()
    result = howsure.analyze(SPEC | {"method": "t"}, frame.sample(frac=1, random_state=0))
    for point in result.findings:
        assert point.kind == "point"
        assert bounds(point.effect) == t_interval(values(frame, point.name, point.at))
    for lead in models(result, "lead"):
        welch = stats.ttest_ind(values(frame, "locks", lead.at), values(frame, "split", lead.at), equal_var=False)
        assert lead.p_value == pytest.approx(welch.pvalue)
        assert (len(lead.could_lead) == 1) == (welch.pvalue < 0.05 / len(THREADS))
    assert "locks has the higher mean tput at threads = 1, and split from 4 to 32" in result.conclusion
    assert "the lead changes between 1 and 4" in result.conclusion
    assert "At 2 the data cannot tell which leads" in result.conclusion
    shapes = {one.system: (one.shape, one.at) for one in models(result, "curve")}
    assert shapes == {"locks": ("peaks", 8), "split": ("rises", None)}


def test_noise_makes_no_lead_and_no_peak():
    result = howsure.analyze(SPEC, curves(a=[100] * 6, b=[100] * 6, c=[50] * 6))
    assert "At no setting can the data tell which of" in result.conclusion
    assert {one.shape for one in models(result, "curve")} == {"flat"}


def test_a_point_may_be_any_statistic():
    frame = curves(9, a=LOCKS[:2])
    result = howsure.analyze(SPEC | {"measure": {"column": "tput", "statistic": "median"}}, frame)
    assert [one.effect.value for one in result.findings] == pytest.approx(list(frame.groupby("threads").tput.median()))


def test_one_value_each_gives_intervals_only_to_times():
    times, scores = (once(name, a=[10, 20, 40], b=[30, 21, 12]) for name in ("time_ms", "accuracy"))
    assert all(codes(one) == ["one_value"] for one in (*times.findings, *scores.findings))
    assert all(one.effect.low for one in times.findings)
    assert "a has the lower time at threads = 1, and b at 4" in times.conclusion
    assert "assumed to vary by 5%" in times.conclusion
    assert not any(one.effect.low for one in scores.findings)
    assert "b came out with the higher accuracy at threads = 1 and 2, and a at 4" in scores.conclusion
    assert "only what was observed" in scores.conclusion


def test_one_tick_of_the_clock_is_no_lead():
    leads = models(once("time_ms", a=[1, 20], b=[2, 40]), "lead")
    assert [one.could_lead for one in leads] == [("a", "b"), ("a",)]


def test_a_margin_is_judged_at_every_setting_as_a_comparison_would():
    claim = {"baseline": "locks", "hypothesis": {"no_worse_than": "5%"}}
    result = howsure.analyze(SPEC | claim, curves())
    as_groups = {"design": "unpaired", "for_each": "threads", "fit": None, "against": None}
    expected = howsure.analyze(SPEC | claim | as_groups, curves()).findings
    judged = [one for one in result.findings if one.claim]
    assert [(one.relative, one.verdict) for one in judged] == [(one.relative, one.verdict) for one in expected]
    assert (result.verdict, judged[0].at, judged[0].verdict) == ("refuted", 1, "refuted")


@pytest.mark.parametrize(("limit", "reached", "status"), [(50, 3, 0), (150, 3, 1), (50, 2, 3)])
def test_a_limit_needs_every_point(cli, write, limit, reached, status):
    write("d.csv", curves(a=LOCKS[:3], b=SPLIT[:reached]).to_csv(index=False))
    flags = ["--against", "threads", "--fit", "none", "--compare-by", "system", "--greater-than", str(limit)]
    assert cli("compare", "d.csv", *flags).status == status


@pytest.mark.parametrize("fit", ["none", "line", "power"])
def test_a_column_for_each_system_gives_what_labels_give(fit):
    frame = curves().assign(run=lambda rows: rows.groupby(["system", "threads"]).cumcount())
    wide = frame.pivot(index=["threads", "run"], columns="system", values="tput").reset_index().drop(columns="run")
    labelled = howsure.analyze(SPEC | {"fit": fit, "baseline": "split"}, frame)
    columns = howsure.analyze(SPEC | {"fit": fit, "baseline": "split", "compare_by": None, "measure": None}, wide)
    for one, other in zip(labelled.findings, columns.findings, strict=True):
        assert (one.kind, one.id.systems) == (other.kind, other.id.systems)
        assert bounds(one.effect) == pytest.approx(bounds(other.effect))


def test_a_power_fit_leaves_out_whole_settings_with_zeros():
    frame = pd.DataFrame({"n": [1, 1, 10, 10, 100, 1000, 10_000], "s": [0, 0, 0, 0.01, 0.21, 19, 2100]})
    result = howsure.analyze(POWER, frame)
    assert result.findings[0].effect.value == pytest.approx(np.polyfit(np.log(frame.n[4:]), np.log(frame.s[4:]), 1)[0])
    assert "zeros_left_out" in codes(result.findings[0])
    assert "up to n = 10 have zeros, and are left out" in result.conclusion
    assert "no logarithm" in refusal(POWER, frame.assign(s=[1, 1, 10, 10, 0, 1000, 10_000]))


@pytest.mark.parametrize(
    ("frame", "keys", "words"),
    [
        (curves(), {"predict": 64}, "needs a line"),
        (curves(), {"hypothesis": "better"}, "which system is the baseline"),
        (curves(), {"hypothesis": "better", "compare_by": None}, "needs a baseline"),
        (curves().assign(threads=4), {}, "fewer than two values"),
        (curves().astype(str).replace({"32": "max"}), {}, "holds 'max'"),
        (curves().astype(str).replace({"32": "16.0"}), {}, "one setting both as"),
    ],
)
def test_what_makes_no_curve_is_refused(frame, keys, words):
    assert words in refusal(SPEC | keys, frame)
