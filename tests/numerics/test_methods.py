"""Each method against an independent reference, named where it is called."""

import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import integrate, optimize, stats
from statsmodels.stats import multitest, proportion, weightstats

import howsure
from helpers import LONG, bounds, codes, finding, from_figures, normal
from howsure.caveats import TooFew

OLD, NEW = normal(4, 12), normal(2, 12, 106, 16)
SKEWED = np.random.default_rng(3).lognormal(0, 1, (2, 45))
CLAIMS = {"different": "two-sided", "less": "less", "greater": "greater"}


def needed(interval, alternative):
    return {"two-sided": tuple(interval), "less": (interval[1],), "greater": (interval[0],)}[alternative]


@pytest.mark.parametrize("confidence", [0.8, 0.975, 0.9999])
@pytest.mark.parametrize("claim", CLAIMS)
@pytest.mark.parametrize("design", ["single", "paired", "unpaired"])
def test_means_match_scipy(design, claim, confidence):
    alternative = CLAIMS[claim]
    test = {
        "single": stats.ttest_1samp(NEW - 100, 0, alternative=alternative),
        "paired": stats.ttest_rel(NEW, OLD, alternative=alternative),
        "unpaired": stats.ttest_ind(NEW, OLD, equal_var=False, alternative=alternative),
    }[design]
    found = finding(
        design, *([NEW - 100] if design == "single" else [OLD, NEW]), hypothesis=claim, confidence=confidence
    )
    assert (found.p_value, found.effect.df) == approx((test.pvalue, test.df))
    assert needed(bounds(found.effect), alternative) == approx(
        needed(test.confidence_interval(confidence), alternative)
    )


@pytest.mark.parametrize("design", ["paired", "unpaired"])
def test_fieller_bounds_are_where_scipys_test_just_rejects(design):
    for change in bounds(finding(design, OLD, NEW).relative):
        scaled = (1 + change) * OLD
        test = stats.ttest_rel(NEW, scaled) if design == "paired" else stats.ttest_ind(NEW, scaled, equal_var=False)
        assert test.pvalue == approx(0.05)


def test_equivalence_matches_statsmodels_tost():
    expected = weightstats.ttost_ind(NEW, OLD, -20, 20, usevar="unequal")[0]
    assert finding("unpaired", OLD, NEW, hypothesis={"within": 20}).p_value == approx(expected)


def test_known_sigma_in_a_comparison_is_the_z_test():
    found = finding("unpaired", OLD, NEW, measure={"column": "x", "sigma": 10})
    assert bounds(found.effect) == approx(stats.norm.interval(0.95, NEW.mean() - OLD.mean(), 10 * math.sqrt(2 / 12)))


@pytest.mark.parametrize(("successes", "n"), [(0, 15), (1, 1), (7, 20), (20, 20), (3, 1_000_000)])
@pytest.mark.parametrize("method", [None, "wilson"])
def test_one_proportion_matches_statsmodels(successes, n, method):
    found = from_figures("single", summary={"n": n, "successes": successes}, method=method)
    assert bounds(found.effect) == approx(
        proportion.proportion_confint(successes, n, method=method or "beta"), abs=1e-14
    )


def two_proportions(old, new, **keys):
    summary = {name: {"successes": wins, "n": n} for name, (wins, n) in (("old", old), ("new", new))}
    return from_figures("unpaired", summary=summary, **keys)


def most_likely(log_likelihood, low, high):
    options = {"xatol": (high - low) * 1e-12}
    return optimize.minimize_scalar(
        lambda x: -log_likelihood(x), bounds=(low, high), method="bounded", options=options
    ).x


@pytest.mark.parametrize(
    ("old", "new"), [((48, 80), (56, 70)), ((1, 30), (9, 25)), ((0, 10), (0, 20)), ((5, 10**6), (19, 10**6))]
)
def test_two_proportions_bounds_satisfy_the_score_equation(old, new):
    """The constrained maximum likelihood is found here by SciPy's optimiser."""
    shares, total = (old[0] / old[1], new[0] / new[1]), old[1] + new[1]
    for bound in bounds(two_proportions(old, new).effect):

        def log_likelihood(p, bound=bound):
            return stats.binom.logpmf(*old, p) + stats.binom.logpmf(*new, p + bound)

        p = most_likely(log_likelihood, max(0, -bound), min(1, 1 - bound, 10 * (max(shares) + abs(bound))))
        variance = (p * (1 - p) / old[1] + (p + bound) * (1 - p - bound) / new[1]) * total / (total - 1)
        assert abs(shares[1] - shares[0] - bound) / math.sqrt(variance) == approx(1.959964, rel=1e-4)


def test_the_ratio_of_two_proportions_matches_statsmodels():
    for change in bounds(two_proportions((48, 80), (56, 70)).relative):
        test = proportion.score_test_proportions_2indep(56, 70, 48, 80, value=1 + change, compare="ratio")
        assert test.pvalue == approx(0.05)


def test_the_ratio_of_paired_proportions_satisfies_the_score_equation():
    both, lost, gained, neither = counts = np.array([40, 4, 11, 25])
    table = {"both": 40, "baseline_only": 4, "candidate_only": 11, "neither": 25}
    for ratio in 1 + np.array(bounds(from_figures("paired", summary=table).relative)):

        def cells(free, ratio=ratio):
            gain = ratio * free.sum() - free[0]
            return np.array([*free, gain, 1 - free.sum() - gain])

        def misfit(free):
            return -counts @ np.log(cells(free)) if cells(free).min() > 0 else np.inf

        fit = cells(
            optimize.minimize(misfit, [0.4, 0.1], method="Nelder-Mead", options={"xatol": 1e-10, "fatol": 1e-12}).x
        )
        variance = fit @ np.array([1 - ratio, -ratio, 1, 0]) ** 2 * (both + lost + gained + neither)
        assert abs(both + gained - ratio * (both + lost)) / math.sqrt(variance) == approx(1.959964, rel=1e-5)


def test_textbook_proportions_match_statsmodels_wald():
    expected = proportion.confint_proportions_2indep(56, 70, 48, 80, method="wald")
    assert bounds(two_proportions((48, 80), (56, 70), method="textbook").effect) == approx(expected)


@pytest.mark.parametrize(("statistic", "share"), [("median", 0.5), ("p25", 0.25), ("p90", 0.9)])
def test_percentiles_match_scipys_quantile_test(statistic, share):
    found = finding("single", SKEWED[0], statistic=statistic, hypothesis={"differs_from": 1.5})
    test = stats.quantile_test(SKEWED[0], q=1.5, p=share)
    assert found.effect.value == approx(np.quantile(SKEWED[0], share))
    assert (*bounds(found.effect), found.p_value) == approx((*test.confidence_interval(), test.pvalue))


def test_an_unbounded_percentile_says_how_many_would_do():
    def p99(n):
        return finding("single", normal(0, n), statistic="p99", hypothesis={"less_than": 500}, check_dependence=False)

    # 0.99 ** 298 > 0.05 > 0.99 ** 299
    assert p99(40).caveat(TooFew).details["needed"] == 299
    assert (p99(298).verdict, p99(299).verdict) == ("inconclusive", "supported")


def test_two_medians_combine_scipys_intervals():
    (old, old_ends), (new, new_ends) = (
        (np.median(x), stats.quantile_test(x, p=0.5).confidence_interval()) for x in SKEWED
    )
    low = new - old - math.hypot(new - new_ends.low, old_ends.high - old)
    high = new - old + math.hypot(new_ends.high - new, old - old_ends.low)
    assert bounds(finding("unpaired", *SKEWED, statistic="median").effect) == approx((low, high))


@pytest.mark.parametrize("n", [15, 80, 800])
def test_shift_matches_scipys_rank_tests(n):
    old, new, method = normal(4, n), normal(5, n, 103), "exact" if n < 50 else "asymptotic"
    unpaired, paired = (
        finding(design, old, new, statistic="shift", check_dependence=False) for design in ("unpaired", "paired")
    )
    assert unpaired.p_value == approx(stats.mannwhitneyu(new, old, method=method).pvalue)
    assert paired.p_value == approx(stats.wilcoxon(new, old, method=method, correction=True).pvalue)
    assert unpaired.effect.value == approx(np.median(np.subtract.outer(new, old)))
    assert unpaired.relative.value == approx(np.median(np.divide.outer(new, old)) - 1)
    inside, outside = (
        stats.mannwhitneyu(new - unpaired.effect.low - step, old, method=method) for step in (1e-9, -1e-9)
    )
    assert outside.pvalue < 0.05 <= inside.pvalue


def test_ties_never_make_a_shift_of_zero_look_positive():
    found = finding("unpaired", [1, 1, 1, 2] * 4, [1, 1, 2, 2] * 4, statistic="shift", hypothesis="greater")
    assert (found.effect.low, found.verdict) == (0, "inconclusive")


def test_the_bootstrap_is_seeded_and_near_scipys():
    values = np.random.default_rng(0).exponential(1, 400)
    first, again, other = (finding("single", values, method="bootstrap", seed=seed).effect for seed in (1, 1, 2))
    assert bounds(first) == bounds(again) != bounds(other)
    reference = stats.bootstrap([values], np.mean, rng=np.random.default_rng(0)).confidence_interval
    assert bounds(first) == approx(tuple(reference), abs=0.008)


@pytest.mark.parametrize("statistic", ["mean", "median"])
def test_the_bootstrap_resamples_pairs_and_clusters(statistic):
    def width(found):
        return found.effect.high - found.effect.low

    old, keys = normal(0, 60), {"statistic": statistic, "method": "bootstrap", "check_dependence": False}
    new = old + normal(1, 60, 0, 0.1)
    assert width(finding("paired", old, new, **keys)) < width(finding("unpaired", old, new, **keys)) / 10
    rows = pd.DataFrame({"run": np.repeat(range(8), 50), "x": np.repeat(normal(2, 8), 50) + normal(3, 400, 0, 1)})
    spec = {"design": "single", "measure": {"statistic": keys.pop("statistic")}, **keys}
    assert width(howsure.analyze(spec | {"cluster_by": "run"}, rows).findings[0]) > 4 * width(
        howsure.analyze(spec, rows).findings[0]
    )


def test_the_anytime_bound_is_where_the_bayes_factor_reaches_twenty():
    """The factor is integrated here from SciPy's noncentral t."""
    values = np.concatenate([OLD, 200 - OLD])
    found = finding("single", values, sequential=True, check_dependence=False)
    t = (values.mean() - found.effect.low) / stats.sem(values)

    def weighted(effect):
        return stats.nct.pdf(t, 23, effect * math.sqrt(24)) * stats.norm.pdf(effect, 0, math.sqrt(1 / 10))

    assert integrate.quad(weighted, -1, 2.5)[0] / stats.t.pdf(t, 23) == approx(20, rel=1e-4)


def test_the_anytime_bound_of_a_proportion_is_where_its_bayes_factor_reaches_forty():
    low = from_figures("single", summary={"n": 90, "successes": 30}, sequential=True).effect.low
    prior = stats.beta(30 * low, 30 * (1 - low))
    mixed = integrate.quad(lambda p: stats.binom.pmf(30, 90, p) * prior.pdf(p), low, 1)[0] / prior.sf(low)
    assert mixed / stats.binom.pmf(30, 90, low) == approx(40)


def suite(changes):
    rows = [
        (bench, system, x)
        for bench, change in enumerate(changes)
        for system, values in (("old", normal(bench, 8)), ("new", normal(bench + 100, 8, 100 + change)))
        for x in values
    ]
    return pd.DataFrame(rows, columns=["bench", "system", "x"])


@pytest.mark.parametrize(("multiplicity", "method"), [("bonferroni", "bonferroni"), ("fdr", "fdr_bh")])
def test_multiplicity_matches_statsmodels(multiplicity, method):
    frame = suite([0, 0, 0, 5, 10, 14, 16, 18, 20, 30])
    plain = [
        stats.ttest_ind(*(x for _, x in rows.groupby("system").x), equal_var=False).pvalue
        for _, rows in frame.groupby("bench")
    ]
    rejected, adjusted = multitest.multipletests(plain, method=method)[:2]
    findings = howsure.analyze(
        {"design": "unpaired", **LONG, "for_each": "bench", "multiplicity": multiplicity}, frame
    ).findings
    assert [one.p_value for one in findings] == approx(adjusted)
    assert (
        [one.verdict == "supported" for one in findings] == [one.effect.low > 0 for one in findings] == list(rejected)
    )
    assert findings[0].effect.confidence == approx(1 - 0.005 * (rejected.sum() if multiplicity == "fdr" else 1))


def test_a_claim_about_every_finding_needs_no_adjustment():
    spec, frame = {"design": "unpaired", **LONG, "for_each": "bench"}, suite([0] * 10)
    alone = howsure.analyze(spec | {"multiplicity": "none", "hypothesis": "less"}, frame)
    result = howsure.analyze(
        spec | {"hypothesis": {"less_than": max(one.effect.high for one in alone.findings) + 0.01}}, frame
    )
    assert result.verdict == "supported"
    assert "inconclusive" in [one.verdict for one in result.findings]


def test_the_geometric_mean_is_scipys():
    frame = suite([-20, 0, 35])
    means = frame.groupby(["system", "bench"]).x.mean()
    (geomean,) = howsure.analyze({"design": "unpaired", **LONG, "for_each": "bench"}, frame).geomeans
    assert geomean.value == approx(stats.gmean(means["new"] / means["old"]) - 1)


def test_a_clustered_proportion_is_wilsons_on_the_effective_n():
    """With clusters of one size, the variance of the share is statsmodels' cluster-robust one."""
    import statsmodels.api as sm

    random = np.random.default_rng(0)
    run = np.repeat(np.arange(12), 17)
    x = (random.random(len(run)) < random.random(12)[run]).astype(float)
    variance = sm.OLS(x, np.ones(len(x))).fit(cov_type="cluster", cov_kwds={"groups": run}).bse[0] ** 2
    n, alpha = x.mean() * (1 - x.mean()) / variance, 2 * stats.norm.sf(stats.t.isf(0.025, 11))
    found = howsure.analyze(
        {"design": "single", "measure": "x", "cluster_by": "run"}, pd.DataFrame({"run": run, "x": x})
    ).findings[0]
    assert bounds(found.effect) == approx(proportion.proportion_confint(x.mean() * n, n, alpha, "wilson"))


@pytest.mark.parametrize(("new", "verdict"), [(0, "supported"), (1, "refuted")])
def test_a_margin_on_an_exact_zero(new, verdict):
    measure = {"column": "x", "exact": True, "better": "lower"}
    assert (
        finding("unpaired", [0, 0], [new, new], measure=measure, hypothesis={"no_worse_than": "5%"}).verdict == verdict
    )


@pytest.mark.parametrize(
    ("claim", "verdict"), [("no_worse_than", "supported"), ("within", "supported"), ("less_than", "refuted")]
)
def test_which_claims_include_their_ends(claim, verdict):
    measure = {"column": "x", "exact": True, "better": "lower"}
    assert finding("unpaired", [100], [103], measure=measure, hypothesis={claim: "3%"}).verdict == verdict


@pytest.mark.parametrize("statistic", ["mean", "median", "shift"])
def test_constant_data_gets_no_interval(statistic):
    found = finding("unpaired", [5.1] * 30, [5.2] * 30, statistic=statistic)
    assert (found.verdict, found.effect.low, codes(found)) == ("inconclusive", None, ["no_variation"])
