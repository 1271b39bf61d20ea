import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import howsure
from helpers import bounds, codes, refusal
from howsure.api.data import as_frames
from howsure.build.gate import gate
from howsure.questions import analyse, load

PER, COVARIATE = {"per": "orders"}, {"covariate": "before"}


def users(n=400):
    generator = np.random.default_rng(1)
    before, orders = generator.normal(100, 20, n), generator.integers(1, 6, n)
    y = before + 5 * orders + generator.normal(0, 10, n)
    return pd.DataFrame({"arm": ["A", "B"] * (n // 2), "user": range(n), "y": y, "orders": orders, "before": before})


def spec(measure, **keys):
    layout = {"design": "unpaired", "compare_by": "arm", "baseline": "A", "sampled": "users"}
    return layout | {"measure": {"column": "y", **measure}} | keys


def found(measure, frame, **keys):
    return howsure.analyze(spec(measure, **keys), frame).findings[0]


def jackknife_bounds(frame):
    """Each unit is dropped in turn. The degrees of freedom are Satterthwaite's, from Kish's effective counts."""
    ratios, variances, dfs = [], [], []
    for _, own in frame.groupby("arm"):
        y, z = own.y.to_numpy(), own.orders.to_numpy()
        ratios.append(y.sum() / z.sum())
        variances.append((len(y) - 1) * np.var((y.sum() - y) / (z.sum() - z)))
        dfs.append(z.sum() ** 2 / (z @ z) - 1)
    df = sum(variances) ** 2 / sum(np.square(variances) / dfs)
    return stats.t.interval(0.95, df, ratios[1] - ratios[0], np.sqrt(sum(variances)))


def with_a_giant(n):
    frame = users(n)
    frame.loc[0, ["y", "orders"]] = 80 * n, n
    return frame


@pytest.mark.parametrize("units", [200, 1024, 1025, 3000])
def test_a_ratio_has_the_jackknifes_interval(units):
    frame = with_a_giant(2 * units)
    assert bounds(found(PER, frame, method="t").effect) == pytest.approx(jackknife_bounds(frame))


@pytest.mark.parametrize(
    ("keys", "column", "words"),
    [
        ({"allocation": "equal", "sampled": "days"}, "batch", "the rows are days"),
        ({"allocation": "equal"}, "date", "one row for each 'date'"),
        ({"allocation": "equal", "cluster_by": "week"}, "week", "'week'"),
        ({"traffic": "1800/day"}, "batch", "look like totals"),
    ],
)
def test_daily_totals_are_not_counted_as_users(keys, column, words):
    frame = users(28).assign(orders=[1000, 800] * 14, **{column: np.arange(28) // 2})
    message = refusal(spec(PER, **keys), frame)
    assert words in message
    assert "out_of" in message
    assert found(PER, frame, allocation="unplanned").count == 14


def test_a_small_pilot_of_dated_users_may_have_traffic():
    frame = users(100).assign(date=np.arange(100) // 20)
    assert found(PER, frame, allocation="equal", traffic="5000/day").count == 50


@pytest.mark.parametrize(("measure", "is_advised"), [({}, True), (PER, False), (COVARIATE, False)])
def test_the_shift_is_advised_only_where_it_is_allowed(measure, is_advised):
    frame = users()
    frame.loc[frame.arm == "B", "y"] *= np.random.default_rng(2).lognormal(0, 1.5, 200)
    finding = found(measure, frame)
    assert "skewed" in codes(finding)
    assert any("statistic: shift" in caveat.message for caveat in finding.caveats) == is_advised


def test_a_covariate_agrees_with_statsmodels_analysis_of_covariance():
    fit, effect = smf.ols("y ~ arm + before", users()).fit(), found(COVARIATE, users(), method="t").effect
    assert effect.value == pytest.approx(fit.params["arm[T.B]"])
    assert effect.inputs["se"] == pytest.approx(fit.bse["arm[T.B]"])


@pytest.mark.parametrize("measure", [PER, COVARIATE, {"cap": 130}, COVARIATE | {"cap": "p90"}])
def test_clusters_give_what_their_totals_give(measure):
    frame = users()
    rows = pd.concat([frame.assign(y=frame.y * share, orders=frame.orders * share) for share in (0.25, 0.75)])
    clustered = found(measure | {"combine": "sum"}, rows, cluster_by="user")
    assert bounds(clustered.effect) == pytest.approx(bounds(found(measure, frame).effect))


def test_clustered_measures_of_every_kind_share_a_study():
    measures = [{"column": "y", **PER}, {"column": "before"}, {"column": "y", "combine": "sum", **COVARIATE}]
    ratio, *_ = howsure.analyze(spec({}, cluster_by="user") | {"measure": measures}, users()).findings
    assert ratio.effect.value == pytest.approx(found(PER, users()).effect.value)


@pytest.mark.parametrize("cap", [130, "p90"])
def test_a_cap_gives_what_capped_data_gives(cap):
    frame = users()
    limit = frame.y.quantile(0.9) if cap == "p90" else cap
    capped, expected = (
        found(COVARIATE | {"cap": cap}, frame),
        found(COVARIATE, frame.assign(y=frame.y.clip(upper=limit))),
    )
    assert bounds(capped.effect) == pytest.approx(bounds(expected.effect))
    (note,) = (caveat for caveat in capped.caveats if caveat.code == "capped")
    assert sum(system["capped"] for system in note.systems) == (frame.y > limit).sum()


def test_a_covariate_shrinks_a_plan():
    assert found(COVARIATE, users(), accuracy="1%").plan.n < 0.5 * found({}, users(), accuracy="1%").plan.n


def test_a_covariate_that_differs_fails_the_gate():
    frame = users()
    frame.loc[frame.arm == "B", "before"] -= 30
    analysis = analyse(load(spec(COVARIATE, hypothesis="greater"), as_frames(frame)))
    assert analysis.verdict == "inconclusive"
    assert gate(analysis, strict=False)[0] == 3
    (note,) = (caveat for caveat in found(COVARIATE, frame).caveats if caveat.code == "adjusted")
    assert "may have removed a real change" in note.message


def test_a_constant_covariate_changes_nothing():
    finding = found(COVARIATE, users().assign(before=3))
    assert "not_adjusted" in codes(finding)
    assert bounds(finding.effect) == bounds(found({}, users()).effect)


def test_bad_further_columns_are_named():
    frame = users()
    assert "adds up to zero" in refusal(spec(PER), frame.assign(orders=0))
    assert "is negative" in refusal(spec(PER), frame.assign(orders=-1))
    assert "every value the same" in refusal(spec({"cap": "p90"}), frame.assign(y=[5.0] + [0.0] * 399))
    frame.loc[3, "before"] = np.nan
    assert "'before' is blank" in refusal(spec(COVARIATE), frame)


def test_a_blank_covariate_never_drops_an_outcome():
    frame = users()
    frame.loc[3, "before"] = np.nan
    message = refusal(spec(COVARIATE | {"missing": "skip"}), frame)
    assert "one constant" in message
    assert "skip" not in message
    assert found(COVARIATE | {"missing": "zero"}, frame).count == 200


@pytest.mark.parametrize(
    ("cap", "count", "added", "reasons"),
    [
        (50, 2000, 15, ["most_capped"]),
        ("p99", 16, 20_000, ["uncapped_refutes"]),
        (200, 16, 20_000, ["uncapped_refutes"]),
        ("p99", 16, 500, ["excess_differs"]),
        # One whale is what a cap is for, and a change within the margin is no regression.
        ("p99", 1, 90_000, []),
        (130, 2000, 2, []),
    ],
)
def test_a_cap_that_hides_a_regression_fails_the_gate(cap, count, added, reasons):
    y = users(2000).y.to_numpy()
    frame = pd.DataFrame({"arm": ["A", "B"] * 2000, "y": np.repeat(y, 2)})
    frame.loc[frame[frame.arm == "B"].sample(count, random_state=0).index, "y"] += added
    measure = {"cap": cap, "better": "lower", "hypothesis": {"no_worse_than": "4%"}}
    analysis = analyse(load(spec(measure), as_frames(frame)))
    notes = [caveat for caveat in analysis.findings[0].caveats if caveat.code == "cap_hides"]
    assert [note.reason for note in notes] == reasons
    assert gate(analysis, strict=False)[0] == (3 if reasons else 0)
    for note in notes:
        assert note.uncapped_means == pytest.approx(list(frame.groupby("arm").y.mean()))


@pytest.mark.parametrize(
    ("measure", "keys", "words"),
    [
        (PER, {"design": "history"}, "needs the design"),
        (PER, {"method": "bootstrap"}, "does not apply to the mean with `per`"),
        (PER | {"statistic": "median"}, {}, "`per` needs a mean"),
        (COVARIATE | {"statistic": "median"}, {}, "not built on order"),
        (COVARIATE, {"design": "single"}, "a single design has one"),
        ({"cap": 5, "statistic": "sd"}, {}, "`cap` needs a mean"),
        ({"cap": "p99"}, {"sequential": True}, "would move"),
        ({"cap": "99%"}, {}, "is not a cap"),
        ({"cap": 5}, {"assume": {"A": {"sd": 1}, "B": {"sd": 1}}}, "with `assume`"),
    ],
)
def test_what_has_no_meaning_is_refused(measure, keys, words):
    assert words in refusal(spec(measure, **keys), users())
