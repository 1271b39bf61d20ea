"""A quick, seeded part of the simulations in benchmarks/. Limits allow for the smaller number of replications."""

from dataclasses import replace

import pytest

from helpers import benchmark

study, looking = benchmark("coverage"), benchmark("sequential")
Scenario = study.Scenario


def test_independent_data_gets_the_plain_interval_and_few_caveats():
    found = study.coverage(Scenario("", study.normal, 30, 0, "unpaired"), 2000)
    assert 0.94 <= found["covers"] <= 0.96
    assert found["same"] >= 0.96
    assert found["caveats"] <= 0.05


@pytest.mark.parametrize(
    ("scenario", "least"),
    [
        (Scenario("AR(1)", study.autocorrelated(0.8), 200, 100), 0.92),
        (Scenario("undeclared runs", study.nested(20), 200, 100), 0.88),
        (Scenario("declared runs", study.nested(20), 200, 100, rows_per_cluster=20), 0.935),
        (
            Scenario(
                "events in runs",
                study.above(study.nested(20), 0.2),
                200,
                0.2,
                statistic="proportion",
                rows_per_cluster=20,
            ),
            0.92,
        ),
    ],
    ids=lambda value: getattr(value, "data", None),
)
def test_dependent_data_is_covered_where_the_plain_formula_fails(scenario, least):
    found = study.coverage(scenario, 1000)
    assert least <= found["covers"] <= 0.97
    assert found["plain"] < 0.6


@pytest.mark.parametrize(("statistic", "share"), [("median", 0.5), ("p90", 0.9)])
def test_differences_of_percentiles(statistic, share):
    scenario = Scenario(
        "", study.lognormal, 100, 0.2 * study.percentile(share), "unpaired", statistic, candidate=study.scaled
    )
    found = study.coverage(scenario, 300)
    assert found["covers"] >= 0.93
    assert found["bounded"] >= 0.98


def test_suites():
    assert study.geomean_coverage(200) >= 0.92
    ours, plain = study.false_alarms(80)
    assert ours <= 0.1 < 0.6 < plain


def test_the_assured_size():
    assured, planned = study.assurance(1000)
    assert 0.88 <= assured <= 0.94
    assert planned < 0.6


@pytest.mark.parametrize("position", [0, 2, 5, 8])
def test_sequences_survive_a_thousand_looks(position):
    ours, plain, width = looking.ever_wrong(looking.SCENARIOS[position], 300)
    assert ours <= 0.06 < 0.3 < plain
    assert width <= 1.7


def test_stopping_at_an_accuracy_keeps_coverage():
    covers, _ = looking.coverage_at_stop(replace(looking.SCENARIOS[0], keys={"accuracy": "6%"}), 300)
    assert covers >= 0.92
