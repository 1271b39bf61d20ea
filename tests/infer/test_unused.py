"""Columns that a reading leaves unused, and that would change its answer. The data is simulated."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import howsure

RANDOM = np.random.default_rng(0)
GATE = ("--no-worse-than=5%", "--better=lower")


def offered(done):
    assert done.status == 2, done.out
    return [shlex.split(command) for command in re.findall(r"^ +howsure (compare .*)", done.err, re.M)]


def shop(trials="exposed", successes="bought"):
    """A rate that fell from 10% to 7%, while B had twice the traffic."""
    random = np.random.default_rng(1)
    seen = random.poisson(np.tile([1000, 2000], 14))
    return pd.DataFrame({"variant": ["A", "B"] * 14, trials: seen, successes: random.binomial(seen, [0.1, 0.07] * 14)})


def rate_change(frame):
    totals = frame.groupby("variant").sum()
    rates = totals.iloc[:, 1] / totals.iloc[:, 0]
    return approx(rates["B"] / rates["A"] - 1)


def test_a_claim_asks_about_a_denominator_and_both_commands_work(cli, write):
    file = write("d.csv", shop().to_csv(index=False))
    as_rate, as_it_is = offered(
        cli("compare", file, "--measure=bought", "--better=higher", "--hypothesis=better", "--json")
    )
    assert (cli(*as_rate).status, cli(*as_it_is).status) == (1, 0)
    assert cli(*as_rate).json["findings"][0]["relative"]["value"] == rate_change(shop())


@pytest.mark.parametrize("keys", [{}, {"measure": "bought"}])
def test_without_a_claim_the_conclusion_names_the_denominator(keys):
    assert "But 'exposed' differs between the systems" in howsure.compare(shop(), **keys).conclusion


def test_dated_orders_and_visits_are_a_rate():
    frame = shop("visits", "orders")
    (found,) = howsure.compare(frame.assign(day=np.repeat(range(14), 2))).findings
    assert found.change == rate_change(frame)


def side_by_side(frame):
    return pd.concat(
        [
            rows.drop(columns="variant").add_prefix(f"{name}_").reset_index(drop=True)
            for name, rows in frame.groupby("variant")
        ],
        axis=1,
    )


def test_counts_with_a_column_for_each_system_are_a_rate():
    frame = shop("visitors", "conversions")
    (found,) = howsure.compare(side_by_side(frame)).findings
    assert (found.statistic, found.change) == ("proportion", rate_change(frame))


def test_such_columns_under_other_names_are_asked_about(cli, write):
    file = write("d.csv", side_by_side(shop()).to_csv(index=False))
    flags = ("--baseline=A_bought", "--candidate=B_bought", "--better=higher", "--hypothesis=better", "--json")
    as_rate, _ = offered(cli("compare", file, *flags))
    assert cli(*as_rate).json["findings"][0]["relative"]["value"] == rate_change(shop())


def timed(**columns):
    return pd.DataFrame({"system": np.repeat(["old", "new"], 10), **columns}).to_csv(index=False)


def test_half_the_time_for_a_quarter_of_the_requests_is_asked_about(cli, write):
    requests = np.repeat([4000, 1000], 10)
    file = write("d.csv", timed(requests=requests, time_s=np.repeat([8, 4], 10) * RANDOM.normal(1, 0.01, 20)))
    per_request, _ = offered(cli("compare", file, "--measure=time_s", *GATE))
    assert cli(*per_request).status == 1


@pytest.mark.parametrize("other", ["iterations", "cycles"])
def test_a_count_that_only_goes_with_a_time_is_no_denominator(cli, write, other):
    times = np.repeat([8, 4], 10) * RANDOM.normal(1, 0.01, 20)
    counts = (1e6 / times if other == "iterations" else 1e6 * times).astype(int)
    assert (
        cli("compare", write("d.csv", timed(time_ns=times, **{other: counts})), "--measure=time_ns", *GATE).status == 0
    )


def one_row_each(factor):
    old = pd.DataFrame({"case": [f"b{at}" for at in range(30)], "ms": np.linspace(50, 150, 30)})
    new = old.assign(ms=old.ms * np.random.default_rng(2).normal(1, 0.02, 30))
    new.loc[7, "ms"] *= factor
    return old, new


@pytest.mark.parametrize("factor", [1.4, 3])
def test_one_benchmark_that_stands_apart_is_named(cli, write, factor):
    files = [
        write(name, rows.to_csv(index=False))
        for name, rows in zip(("old.csv", "new.csv"), one_row_each(factor), strict=True)
    ]
    assert "the change for 'b7' in 'case' is unlike the rest" in cli("compare", *files, "--json").json["conclusion"]
    each, together = offered(cli("compare", *files, *GATE, "--json"))
    assert (cli(*each).status, cli(*together).status) == (1, 0)
    assert "b7 is" in cli(*each).json["conclusion"]


def test_benchmarks_that_changed_alike_stay_pairs():
    result = howsure.compare(*one_row_each(1), no_worse_than="5%")
    assert (result.design, result.verdict) == ("paired", "supported")


def test_a_size_is_asked_about_though_other_groups_were_given(cli, write):
    sizes = np.tile([10, 10, 10000, 10000, 10000], 4)
    file = write("d.csv", timed(benchmark=["a", "b"] * 10, size=sizes, ms=sizes * RANDOM.normal(1, 0.01, 20)))
    each, _ = offered(cli("compare", file, "--for-each=benchmark", *GATE, "--json"))
    assert len(cli(*each).json["findings"]) == 4


def test_a_trait_of_people_is_no_doubt():
    country = RANDOM.choice(["de", "in"], 400)
    spend = RANDOM.lognormal(np.where(country == "de", 3, 1), 0.2)
    frame = pd.DataFrame({"user_id": range(400), "variant": ["A", "B"] * 200, "country": country, "spend": spend})
    assert "But" not in howsure.compare(frame).conclusion


def test_neither_a_users_id_nor_the_requests_behind_a_mean_latency_is_a_denominator():
    users = pd.DataFrame({"user_id": range(1, 401), "group": np.repeat(["control", "test"], 200)})
    assert "But" not in howsure.compare(users.assign(clicks=RANDOM.poisson(1, 400)), measure="clicks").conclusion
    runs = pd.DataFrame({"system": np.repeat(["old", "new"], 10), "requests": np.repeat([4000, 5000], 10)})
    assert (
        "But" not in howsure.compare(runs.assign(latency_ms=RANDOM.normal(9, 0.1, 20)), measure="latency_ms").conclusion
    )


def test_the_small_end_of_a_long_sweep_is_not_hidden_by_the_large():
    digits = np.arange(100, 3100, 10)
    frame = pd.DataFrame({"digits": digits, "old_us": digits**2.0 * RANDOM.normal(1, 0.01, 300)})
    frame["new_us"] = digits**2.0 * np.where(digits < 500, 3, 1) * RANDOM.normal(1, 0.01, 300)
    assert howsure.compare(frame).question == "curves"
    with pytest.raises(howsure.HowsureError, match="for_each: digits"):
        howsure.compare(frame, baseline="old_us", candidate="new_us", no_worse_than="5%")
