"""Clusters of unequal size, and keys with unequal repeats."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import howsure
from helpers import LONG, benchmark, bounds, normal, spec_for
from howsure.caveats import OnlyWarmup

simulation = benchmark("coverage")


def test_a_paired_clustered_proportion_is_the_difference_of_the_shares_shown():
    clusters = [(200, 0.9, 0.5)] * 2 + [(10, 0.3, 0.8)] * 10
    rows = [
        (at, system, int(row < share * size))
        for at, (size, *shares) in enumerate(clusters)
        for system, share in zip(("old", "new"), shares, strict=True)
        for row in range(size)
    ]
    frame = pd.DataFrame(rows[:-1], columns=["id", "system", "x"])
    found = howsure.analyze({"design": "paired", **LONG, "pair_by": "id", "cluster_by": "id"}, frame).findings[0]
    by_key = frame.groupby(["id", "system"]).x
    shares = np.average(by_key.mean().unstack()[["old", "new"]], axis=0, weights=by_key.size().unstack().min(axis=1))
    assert [system.value for system in found.systems] == approx(shares)
    assert found.effect.value == approx(shares[1] - shares[0])


@pytest.mark.parametrize(("statistic", "method"), [("proportion", None), ("median", None), ("median", "bootstrap")])
def test_unequal_repeats_of_a_key_change_nothing(statistic, method):
    """Simpson's paradox: the candidate is lower on every key, but ran the high keys more often."""

    def analysed(copies):
        rows = [
            (key, system, int(row < level) if statistic == "proportion" else level + (row + key / 60) / 100)
            for key in range(60)
            for system, level in (("old", 3 + 6 * (key % 3 == 0)), ("new", 2 + 6 * (key % 3 == 0)))
            for row in list(range(10)) * (copies if (system == "new") == (key % 3 == 0) else 1)
        ]
        spec = spec_for("paired", statistic, cluster_by="id", method=method)
        return howsure.analyze(spec, pd.DataFrame(rows, columns=["id", "system", "x"])).findings[0]

    even, uneven = analysed(1), analysed(4)
    assert uneven.effect.value == approx(-0.1 if statistic == "proportion" else -1)
    assert bounds(uneven.effect) == approx(bounds(even.effect))


@pytest.mark.parametrize("scenario", simulation.UNEVEN, ids=lambda one: f"{one.statistic}, {one.design}, {one.data}")
def test_clusters_of_any_size_are_covered(scenario):
    assert simulation.coverage(scenario, 200)["covers"] >= 0.91


def test_a_cluster_that_the_warmup_swallows_is_named():
    frame = pd.DataFrame({"id": [1] * 5 + [2] * 2 + [3] * 5, "x": normal(0, 12)})
    found = howsure.analyze(spec_for("single", cluster_by="id", warmup=2), frame).findings[0]
    details = found.caveat(OnlyWarmup).details
    assert (details["rows"], [(one["row"], one["key"]) for one in details["first"]]) == (2, [(6, "2"), (7, "2")])
