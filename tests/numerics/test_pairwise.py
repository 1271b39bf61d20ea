"""The expected values come from listing every sum."""

import numpy as np
import pytest

from howsure.numerics.pairwise import PairwiseSums

SHAPES = {
    "spread out": lambda random, n: random.integers(-(10**12), 10**12, n),
    "a few values": lambda random, n: random.integers(0, 3, n),
    "constant": lambda random, n: np.full(n, 7),
    "one value and wild others": lambda random, n: np.where(random.random(n) < 0.7, 5, 2 ** random.integers(0, 60, n)),
}


@pytest.mark.parametrize("is_triangle", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_ranks_and_counts_match_the_full_list(shape, is_triangle):
    random = np.random.default_rng(3)
    one = SHAPES[shape](random, 1500)
    other = one if is_triangle else SHAPES[shape](random, 900)
    table = one[:, None] + other
    listed = np.sort(table[np.triu_indices(len(one))] if is_triangle else table.ravel())
    sums, middle = PairwiseSums(one, other, is_triangle), len(listed) // 2
    last_of_a_tie = int(np.searchsorted(listed, listed[middle // 2], "right"))

    for ranks in ([1, len(listed)], [middle, middle + 1], [last_of_a_tie, min(last_of_a_tie + 1, len(listed))]):
        assert sums.at_ranks(ranks) == [listed[rank - 1] for rank in ranks]
    assert sums.count_up_to(int(listed[middle // 2])) == last_of_a_tie
