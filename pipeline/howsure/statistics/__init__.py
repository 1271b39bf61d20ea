"""What is estimated of each system: its mean, a percentile, its F1 score.

A **statistic** is a small class. It names the columns that it reads, says which kind of interval suits it, and
works out its value from one system's rows. It knows nothing of files, pairs, clusters, plans or reports.

Most statistics also give each row's **influence**: how far that row pulls the value. The value plus a unit's influence
is the unit's **pseudo-value**. Pseudo-values behave like measurements whose mean is the statistic, so everything that
howsure can do for a mean then applies: pairs, clusters, skew, dependence, covariates, plans and ranks.
`pseudo_values.py` makes them. Percentiles and the shift have intervals of their own, built on order.

Code outside this package never asks for a statistic's name. It asks what the statistic can do, through the attributes
in `statistic.py`, and a spec is refused when it needs something that its statistic lacks.

To add one, write a file like `geomean.py` and add it to `STATISTICS`.
"""

from functools import lru_cache

from howsure.statistics.auc import AreaUnderCurve
from howsure.statistics.f1 import F1, Precision, Recall
from howsure.statistics.geomean import GeometricMean
from howsure.statistics.iqm import InterquartileMean
from howsure.statistics.mean import Mean
from howsure.statistics.proportion import Counts, Proportion
from howsure.statistics.quantile import Quantile
from howsure.statistics.ratio import Ratio
from howsure.statistics.sd import StandardDeviation
from howsure.statistics.shift import Shift
from howsure.statistics.statistic import Interval, Statistic

__all__ = [
    "GEOMEAN",
    "MEAN",
    "MEDIAN",
    "PROPORTION",
    "SHIFT",
    "STATISTICS",
    "Interval",
    "Statistic",
    "find",
    "named",
    "reading",
]

MEAN = Mean()
PROPORTION = Proportion()
MEDIAN = Quantile("median", 0.5)
SHIFT = Shift()
GEOMEAN = GeometricMean()

#: What `statistic` may be in a spec, besides a percentile such as p95.
STATISTICS: tuple[Statistic, ...] = (
    MEAN,
    PROPORTION,
    MEDIAN,
    SHIFT,
    InterquartileMean(),
    GEOMEAN,
    StandardDeviation(),
    F1(),
    Precision(),
    Recall(),
    AreaUnderCurve(),
)

#: A second column turns a mean into a ratio (`per`), and a proportion into one of counts (`out_of`).
_OVER_A_SECOND_COLUMN: tuple[Statistic, ...] = (Ratio(), Counts())


@lru_cache
def find(name: str) -> Statistic | None:
    return next((statistic for statistic in STATISTICS if statistic.name == name), None) or Quantile.parse(name)


def named(name: str) -> Statistic:
    """For a name that a spec or a finding already holds."""
    statistic = find(name)
    assert statistic, name
    return statistic


@lru_cache
def reading(statistic: Statistic, key: str) -> Statistic | None:
    """The form of a statistic that reads the column which this key of a measure names, if it has one."""
    forms = (statistic, *(other for other in _OVER_A_SECOND_COLUMN if other.name == statistic.name))
    return next((form for form in forms if key in form.reads), None)
