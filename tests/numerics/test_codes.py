"""Expected values are from plain Python: `sorted`, `set` and a running count."""

from collections import Counter

import numpy as np
import pytest

from howsure.numerics.codes import rank_within, renumbered, stable_order


@pytest.mark.parametrize("count", [0, 1, 500])
@pytest.mark.parametrize("largest", [3, 300, 1 << 20, 1 << 62])
def test_codes_are_ordered_renumbered_and_counted(count, largest):
    random = np.random.default_rng(1)
    codes = random.choice(random.integers(0, largest, 40), count)
    distinct, seen, earlier = sorted(set(codes.tolist())), Counter(), []
    for code in codes:
        earlier.append(seen[code])
        seen[code] += 1
    assert stable_order(codes).tolist() == sorted(range(count), key=codes.__getitem__)
    assert rank_within(codes).tolist() == earlier
    assert [part.tolist() for part in renumbered(codes)] == [list(map(distinct.index, codes)), distinct]
