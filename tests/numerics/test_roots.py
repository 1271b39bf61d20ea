import math

import pytest

from howsure.numerics.roots import find_root_from


@pytest.mark.parametrize("starts", [(0.6, 0.7), (0.5, 0.5), (-3.0, 9.0), (math.nan, math.nan), (0.0, 30.0)], ids=str)
def test_the_root_does_not_depend_on_the_starts(starts):
    assert find_root_from(lambda x: math.exp(x) - 2, 0.0, 30.0, starts) == pytest.approx(math.log(2), rel=1e-13)


def test_without_a_root_it_gives_the_nearer_end():
    assert find_root_from(lambda x: x + 1, 0.0, 1.0, (0.4, 0.5)) == 0.0
