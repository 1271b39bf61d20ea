"""`method: textbook` against R 4. The data is made up or simulated. In R, with s <- function(n) (37 * (1:n)^2) %% 23:

line <- data.frame(x = c(1, 2, 2, 3, 5, 6, 6, 8, 9, 10)); line$y <- 3 + 2 * line$x + s(10) / 4
d <- expand.grid(a = 0:1, b = 0:2, day = 0:3); d$y <- s(24) + 6 * d$a + 2 * d$b; d[1:3] <- lapply(d[1:3], factor)
d$subject <- interaction(d$a, d$day)
"""

import itertools

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import howsure
from helpers import bounds, codes, frame_of, normal, refusal, spec_for
from howsure.build.gate import PASSED, UNDECIDED, gate
from howsure.build.registration.plan import changed_keys, plan_of
from howsure.questions import load
from howsure.report.document import compose


def scatter(n):
    return 37 * np.arange(1, n + 1) ** 2 % 23


X = np.array([1, 2, 2, 3, 5, 6, 6, 8, 9, 10])
LINE = pd.DataFrame({"x": X, "y": 3 + 2 * X + scatter(10) / 4})
GRID = pd.DataFrame(itertools.product(range(4), range(3), range(2)), columns=["day", "b", "a"])
GRID["y"] = scatter(24) + 6 * GRID.a + 2 * GRID.b
GRID["subject"] = [f"s{a}{day}" for a, day in zip(GRID.a, GRID.day, strict=True)]
WALK = 100 + np.cumsum(normal(3, 200, 0, 1))


def regression(frame=LINE, **keys):
    return howsure.analyze({"design": "regression", "measure": "y", "against": "x", "method": "textbook"} | keys, frame)


def factorial(frame=GRID, **keys):
    spec = {"design": "factorial", "measure": "y", "factors": ["a", "b"], "method": "textbook"}
    return howsure.analyze(spec | keys, frame)


def assert_table(model, expected):
    """Each row is its name, df and sum of squares, and then any F and p."""
    assert [row.name for row in model.anova] == [name for name, *_ in expected]
    for row, (_, *figures) in zip(model.anova, expected, strict=True):
        found = [one for one in (row.df, row.sum_of_squares, row.f, row.p_value) if one is not None]
        assert found == approx(figures, rel=1e-4)


def test_a_prediction_changes_no_other_interval():
    result = regression(predict=12)
    (slope, mean), (line,) = result.findings, result.models
    # f <- lm(y ~ x, line); confint(f); summary(f)
    assert bounds(slope.effect) == bounds(line.coefficients[1]) == approx((1.768813848, 2.520248652))
    assert (line.coefficients[0].se, *bounds(line.coefficients[0])) == approx((0.9775803847, 3.64413309, 8.15274191))
    # predict(f, data.frame(x = 12), interval = "confidence"), and "prediction"
    assert bounds(mean.effect) == approx((28.8413561, 34.4242689))
    assert bounds(line.new_values[0]) == approx((27.11169711, 36.15392789))
    assert compose(result).tables[-1].rows[0].cells == ("at x = 12", "31.633", "28.841 to 34.424", "27.112 to 36.154")
    assert codes(slope) == []


def test_a_stated_multiplicity_reaches_every_interval():
    (line,) = regression(predict=12, multiplicity="bonferroni").models
    # The same calls with level = 0.975
    assert bounds(line.coefficients[0]) == approx((3.208602004, 8.588272996))
    assert bounds(line.new_values[0]) == approx((26.23821868, 37.02740632))


def test_a_power_law_is_the_line_of_the_logarithms():
    (line,) = regression(fit="power", predict=12).models
    # g <- lm(log(y) ~ log(x), line); confint(g); exp(predict(g, data.frame(x = 12), interval = "prediction"))
    assert bounds(line.coefficients[0]) == approx((1.7938650221, 2.1637745861))
    assert bounds(line.new_values[0]) == approx((20.6552471, 37.99495547))


SETTINGS = np.tile(np.arange(1, 11), 20)


@pytest.mark.parametrize(
    ("x", "y", "code"),
    [
        (SETTINGS[:45], SETTINGS[:45] ** 2 + 5 * normal(0, 45, 0, 1), "not_straight"),
        (X, X**2 + scatter(10) / 9, "not_straight"),
        (X, X + scatter(10) / 20 + 9 * (X == 5), "far_point"),
        (SETTINGS, SETTINGS * normal(0, 200), "unequal_spreads"),
        (SETTINGS, SETTINGS + WALK, "not_independent"),
    ],
)
def test_a_line_keeps_the_books_numbers_and_warns(x, y, code):
    (slope,) = regression(pd.DataFrame({"x": x, "y": y})).findings
    expected = stats.linregress(x, y)
    assert (slope.effect.value, slope.effect.inputs["se"]) == approx((expected.slope, expected.stderr))
    assert codes(slope) == [code]


def test_blocks_have_a_row():
    result = factorial(block_by="day")
    # anova(lm(y ~ day + a * b, d))
    expected = [
        ("day", 3, 109.33333, 0.92316, 0.453517),
        ("a", 1, 308.16667, 7.80608, 0.013625),
        ("b", 2, 16, 0.20265, 0.818767),
        ("a:b", 2, 116.33333, 1.4734, 0.260484),
        ("error", 15, 592.16667),
        ("total", 23, 1142),
    ]
    assert_table(result.models[0], expected)
    assert result.models[0].terms[0].p_adjusted == approx(0.013625, rel=1e-4)
    assert compose(result).tables[-1].rows[1].cells == ("a", "1", "308.2", "308.17", "7.806", "0.014")


def test_unbalanced_data_says_which_sums_of_squares():
    result = factorial(GRID.drop([0, 1, 6, 23]))
    # u <- d[-c(1, 2, 7, 24), ]; the second rows of anova(lm(y ~ b * a, u)) and anova(lm(y ~ a * b, u))
    squares = [row.sum_of_squares for row in result.models[0].anova[:4]]
    assert squares == approx([311.77741, 10.84884, 83.06783, 676.58333])
    assert "These are type II sums of squares" in str(compose(result, with_charts=False).details)


def test_repeated_measures_have_an_error_for_each_stratum_and_no_correction():
    (model,) = factorial(cluster_by="subject").models
    # summary(aov(y ~ a * b + Error(subject / b), d))
    expected = [
        ("a", 1, 308.16667, 4.71083, 0.073017),
        ("error (subject)", 6, 392.5),
        ("b", 2, 16, 0.31068, 0.73867),
        ("a:b", 2, 116.33333, 2.2589, 0.14702),
        ("error (subject:b)", 12, 309),
        ("total", 23, 1142),
    ]
    assert_table(model, expected)
    assert [term.p_value for term in model.terms] == approx([0.073017, 0.73867, 0.14702], rel=1e-4)


def test_a_nested_factor_is_tested_against_the_repeats():
    # summary(aov(y ~ a + Error(subject), d)), and summary(aov(y ~ a + subject, d)) for the second F
    expected = [
        ("a", 1, 308.16667, 4.71083, 0.073017),
        ("error (subject)", 6, 392.5, 2.3716, 0.0784788),
        ("error (repeats)", 16, 441.33333),
        ("total", 23, 1142),
    ]
    assert_table(factorial(factors=["a", "subject"]).models[0], expected)


@pytest.mark.parametrize(
    ("y", "keys", "found"),
    [
        (normal(0, 200), {}, []),
        (normal(0, 200, 0, 1) * np.repeat([1, 5], 100), {}, ["unequal_spreads"]),
        (WALK, {}, ["not_independent"]),
        (WALK, {"check_dependence": True}, ["wanders"]),
    ],
)
def test_a_factorial_warns_and_widens_only_when_asked(y, keys, found):
    (effect,) = factorial(pd.DataFrame({"a": np.repeat([0, 1], 100), "y": y}), factors="a", **keys).findings
    is_pooled_t = bounds(effect.effect) == approx(stats.ttest_ind(y[100:], y[:100]).confidence_interval())
    assert (codes(effect)[:1], is_pooled_t) == (found, not keys)


def z_interval(values):
    return approx(stats.norm.interval(0.95, values.mean(), stats.sem(values)))


def test_groups_do_not_share_the_error_rate():
    values = normal(0, 80)
    frame = pd.DataFrame({"x": values, "g": np.repeat(["a", "b"], 40)})
    found = howsure.analyze(spec_for("single", method="textbook", for_each="g"), frame).findings
    assert bounds(found[0].effect) == z_interval(values[:40])


@pytest.mark.parametrize(
    ("stated", "code", "strict_status"),
    [(None, "not_independent", UNDECIDED), (True, "dependent", PASSED), (False, None, PASSED)],
)
def test_dependence_widens_only_when_asked_and_otherwise_stops_a_strict_gate(stated, code, strict_status):
    spec = spec_for("single", method="textbook", check_dependence=stated, hypothesis={"less_than": 500})
    result = howsure.analyze(spec, frame_of(WALK))
    (found,) = result.findings
    assert {"not_independent", "dependent"} & set(codes(found)) == {code} - {None}
    assert (bounds(found.systems[0]) == z_interval(WALK)) == (not stated)
    assert (gate(result, strict=False)[0], gate(result, strict=True)[0]) == (PASSED, strict_status)


@pytest.mark.parametrize(("keys", "code"), [({}, "runs_may_differ"), ({"between_runs": "2%"}, "one_recording")])
def test_no_spread_between_runs_is_assumed(write, keys, code):
    times = {"old": normal(0, 40, 1000, 2), "new": normal(1, 40, 1020, 2)}
    files = {
        name: write(f"{name}.txt", "".join(f"BenchmarkParse-8 1000 {time} ns/op\n" for time in own))
        for name, own in times.items()
    }
    (found,) = howsure.analyze({"design": "unpaired", "method": "textbook"} | keys, files).findings
    reach = stats.norm.isf(0.025) * np.hypot(*map(stats.sem, times.values()))
    assert (found.effect.high - found.effect.value == approx(reach)) == (not keys)
    assert code in codes(found)


def test_one_value_each_has_no_interval_and_passes_no_gate():
    measure = {"column": "x", "unit": "ms", "better": "lower"}
    spec = spec_for("unpaired", method="textbook", measure=measure, hypothesis={"no_worse_than": "5%"})
    result = howsure.analyze(spec, frame_of([10.0], [30.0]))
    assert (bounds(result.findings[0].effect), gate(result, strict=False)[0]) == ((None, None), UNDECIDED)


@pytest.mark.parametrize(
    ("labels", "code"), [("aabacbaa", "small_counts"), ("aaaaaaaabbbbbbcccc" * 5, "not_independent")]
)
def test_categories_keep_pearsons_p_value_and_warn(labels, code):
    spec = {"design": "categories", "measure": "x", "expected": "equal", "method": "textbook"}
    result = howsure.analyze(spec, pd.DataFrame({"x": list(labels)}))
    assert result.models[0].p_value == approx(stats.chisquare([labels.count(one) for one in "abc"]).pvalue)
    assert (codes(result.findings[0]), result.findings[0].effect.confidence) == ([code], 0.95)


def test_a_history_refuses_the_book():
    spec = {"design": "history", "compare_by": "day", "measure": "y", "method": "textbook"}
    assert "`method` does not apply to a history" in refusal(spec, GRID)


def test_the_report_says_once_that_nothing_was_adjusted_and_the_conclusion_warns():
    result = regression(pd.DataFrame({"x": X, "y": X**2 + scatter(10) / 9}), predict=5)
    page = str(compose(result, with_charts=False).overview)
    assert (result.to_dict()["multiplicity"], page.count("adjusted"), "Bonferroni" in page) == ("none", 1, False)
    assert result.conclusion.endswith("may mislead here: the points do not follow the line.")


def test_a_ranking_has_the_one_way_table():
    spec = {"design": "unpaired", "compare_by": "b", "rank": True, "measure": {"column": "y", "better": "lower"}}
    result = howsure.analyze(spec | {"method": "textbook"}, GRID)
    # anova(lm(y ~ b, d))
    assert_table(result.models[1], [("b", 2, 16, 0.1492, 0.8623), ("error", 21, 1126), ("total", 23, 1142)])
    assert result.findings[0].effect.confidence == 0.95
    assert compose(result, with_charts=False).tables[-1].rows[0].cells[:2] == ("b", "2")


def test_overdispersed_counts_keep_the_books_interval_and_warn():
    frame = pd.DataFrame({"won": [100, 300, 150, 400, 90, 310], "of": 1000})
    spec = {"design": "single", "measure": {"column": "won", "out_of": "of"}, "method": "textbook"}
    (found,) = howsure.analyze(spec, frame).findings
    assert bounds(found.effect) == approx(stats.norm.interval(0.95, 0.225, np.sqrt(0.225 * 0.775 / 6000)))
    assert codes(found) == ["not_independent"]


def test_a_registration_departs_only_if_the_spec_changed():
    spec = {"design": "single", "data": "x.csv", "measure": "x", "method": "textbook"}
    plain, adjusted = load(spec), load(spec | {"multiplicity": "bonferroni"})
    older = {key: value for key, value in plan_of(plain).items() if key != "beyond the book"}
    assert (older["multiplicity"], older["check_dependence"]) == ("bonferroni", "true")
    assert changed_keys(older, plain) == changed_keys(older, adjusted) == []
    assert changed_keys(plan_of(adjusted), plain) == ["beyond the book: registered multiplicity, now none"]
