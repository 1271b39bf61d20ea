"""The stages go by what a question needs, whichever layout the table has."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from howsure.api.data import as_frames
from howsure.spec.keys import Spec
from howsure.spec.study import Study
from howsure.units import LocalWorkers, Needs, collect

WIDE = pd.DataFrame(np.random.default_rng(0).normal(10, 1, (40, 3)), columns=["a", "b", "c"]).assign(id=range(40))
WIDE.loc[[1, 7], "a"] = WIDE.loc[[7, 20], "c"] = np.nan
EVERY_PAIR = Needs(has_systems=True, is_paired=True, cases=lambda names: list(combinations(names, 2)), keeps_rows=bool)


class NoJoin(LocalWorkers):
    def shuffle(self, *_):
        pytest.fail("rows that arrive together were joined")


def collected(frame, workers=None, **keys):
    spec = Spec(design="paired", data="frame", baseline="a", warmup=3, **keys)
    return collect(Study(spec, frames={"": as_frames(frame)}), EVERY_PAIR, workers)


@pytest.mark.parametrize("layout", ["wide", "wide with a key", "long"])
def test_every_pair_of_systems_can_be_asked_for(layout):
    if layout == "long":
        found = collected(WIDE.melt("id"), compare_by="variable", measure="value", pair_by="id")
    else:
        found = collected(WIDE, NoJoin()) if layout == "wide" else collected(WIDE, pair_by="id")
    for case, (one, other) in zip(found.cases, combinations("abc", 2), strict=True):
        expected = (WIDE[other] - WIDE[one])[3:].dropna()  # By pandas.
        before, after = case.samples.systems
        assert (before.name, after.name) == (one, other)
        assert after.values - before.values == pytest.approx(expected.to_numpy())


@pytest.mark.parametrize("keys", [{}, {"pair_by": "id"}, {"cluster_by": "half"}])
def test_a_wide_tables_rows_are_counted_as_the_file_has_them(keys):
    found = collected(WIDE.assign(half=WIDE.id // 20), candidate=["b", "c"], **keys)
    assert found.rows == {"read": 40, "filtered": 0, "warmup": 6 if "cluster_by" in keys else 3}
    (missing,) = found.cases[0].caveats
    assert [place["row"] for place in missing.first] == [2, 8]
