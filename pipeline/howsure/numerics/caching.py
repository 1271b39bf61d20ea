"""A system of a ranking is in many pairs, and what is true of its own series need be found only once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, wraps
from typing import TypeVar

from howsure.numerics.series import Series

Found = TypeVar("Found")
#: More than a ranking has systems.
_MOST_REMEMBERED = 256


@dataclass(slots=True)
class _ByIdentity:
    """It holds the series, so that no other can take its address."""

    series: Series

    def __hash__(self) -> int:
        return id(self.series)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and self.series is other.series


def once_per_series(check: Callable[[Series], Found]) -> Callable[[Series], Found]:
    @lru_cache(_MOST_REMEMBERED)
    def remembered(key: _ByIdentity) -> Found:
        return check(key.series)

    return wraps(check)(lambda series: remembered(_ByIdentity(series)))
