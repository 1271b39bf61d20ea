"""Findings that share an error rate, and their geometric mean."""

import numpy as np
import pandas as pd
from pytest import approx

import howsure
from helpers import LONG, frame_of, spec_for


def test_groups_where_nothing_fails_are_no_discoveries():
    rows = [
        (task, system, int(task > 0 or row < wins))
        for task in range(20)
        for system, wins in (("old", 160), ("new", 145))
        for row in np.random.default_rng(task).permutation(200)
    ]
    spec = spec_for("unpaired", for_each="id", multiplicity="fdr", hypothesis="greater")
    result = howsure.analyze(spec, pd.DataFrame(rows, columns=["id", "system", "x"]))
    assert (result.verdict, result.findings[0].effect.confidence) == ("inconclusive", approx(1 - 0.05 / 20))


def test_the_geometric_mean_of_many_groups_with_unequal_counts():
    random, covered = np.random.default_rng(0), []
    labels = pd.DataFrame({"id": np.repeat(range(200), 33), "system": (["old"] * 30 + ["new"] * 3) * 200})
    for _ in range(12):
        frame = labels.assign(x=random.gamma(3, 1, len(labels)))
        (geomean,) = howsure.analyze(spec_for("unpaired", for_each="id"), frame).geomeans
        covered.append(geomean.low < 0 < geomean.high)
    assert sum(covered) >= 11


def test_there_is_no_geometric_mean_where_a_group_fell_to_zero():
    frame = pd.concat(frame_of([40, 41, 39], new).assign(id=at) for at, new in enumerate([[0, 0, 0], [60, 61, 59]]))
    assert howsure.analyze(spec_for("unpaired", for_each="id"), frame).geomeans == ()


def test_benchmarks_that_share_their_runs_do_not_fool_the_geometric_mean():
    random, covered = np.random.default_rng(0), []
    labels = pd.MultiIndex.from_product(
        [["old", "new"], range(10), range(6)], names=["system", "bench", "run"]
    ).to_frame(index=False)
    for _ in range(60):
        x = 100 + random.normal(0, 2, (2, 1, 6)) + random.normal(0, 1, (2, 10, 6))
        (geomean,) = howsure.analyze(
            {"design": "unpaired", **LONG, "for_each": "bench"}, labels.assign(x=x.ravel())
        ).geomeans
        covered.append(geomean.low < 0 < geomean.high)
    assert np.mean(covered) >= 0.88
