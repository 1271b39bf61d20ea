"""What it takes to be a statistic."""

from enum import Enum, auto
from typing import Literal, NamedTuple

from howsure.numerics.samples import Columns, Sample
from howsure.numerics.series import Floats


class Interval(Enum):
    """The kinds of interval. `questions/sampled/methods.py` builds each."""

    #: Student's t, on the values or their pseudo-values.
    STUDENT = auto()
    #: The same on the logarithm of the statistic, for one that is always positive and varies by a share of its size.
    LOG_STUDENT = auto()
    #: The intervals for proportions, for a statistic that lies between 0 and 1.
    SCORE = auto()
    #: Two of the sorted values.
    ORDER = auto()
    #: Two of the sorted differences between all pairs of values.
    SHIFT = auto()


class Estimate(NamedTuple):
    """A statistic of one system's rows."""

    value: float
    #: For each row, how far it pulls the value, times the number of rows. For a mean, that is the row less the mean.
    influence: Floats
    #: The degrees of freedom of the standard error, where only some rows tell of it.
    df: float | None = None
    #: For a share: the most independent trials that the rows can be worth.
    trials: float | None = None


class Undefined(Exception):
    """These rows have no such statistic. The argument says why, as a clause: "no row is truly positive"."""


class Statistic:
    """The defaults suit a typical value of one column, which needs only a `name`, a `meaning` and an `estimate`."""

    #: As a spec writes it.
    name: str
    #: For the reference, in a sentence.
    meaning: str
    #: What sentences call it, straight before the measure's name: "standard deviation of". Default: `name`.
    adjective: str | None = None
    interval = Interval.STUDENT
    #: The keys of a measure that name its further columns. Each is also that column's name in a `Sample`.
    reads: tuple[str, ...] = ()
    #: Which way is good, where that does not depend on what was measured.
    better: Literal["lower", "higher"] | None = None
    #: With fewer units there is no interval.
    fewest_units = 2

    #: It lies among the values, so a larger one of times is "slower", and a chart can show it beside them.
    is_typical_value = True
    #: It is in the values' own unit, as a share or a ratio of two times is not.
    has_unit = True
    #: What guessing would score. A baseline that is surely below it was read the wrong way round.
    chance: float | None = None
    #: It is a sum over a count or over another sum, so that a few large values can sway it and a cap makes sense.
    is_a_mean = False
    #: Its `column` holds labels or outcomes, read as 1 for `success` and 0 for the rest.
    reads_outcomes = False
    #: Zero and negative values are refused.
    needs_positive_values = False
    #: The count, the mean and the spread are enough, so no row is kept, and figures can stand in for data.
    streams = False
    #: Only the totals of a cluster's rows matter, so they are added up as they are read.
    sums_clusters = False
    #: Guesses of the mean and the spread tell how noisy it is, so `assume` can plan for it.
    can_be_guessed = False
    #: If a beats b and b beats c, then a beats c.
    can_rank = True
    #: What `method` may be, besides absent.
    methods: tuple[str, ...] = ()
    #: For a percentile, the share of the values below it.
    quantile: float | None = None

    @property
    def is_share(self) -> bool:
        """It lies between 0 and 1, and is shown in percent. Its changes are in points."""
        return self.interval is Interval.SCORE

    @property
    def is_by_order(self) -> bool:
        """It has an interval of its own in place of an `estimate`."""
        return self.interval in (Interval.ORDER, Interval.SHIFT)

    def derived(self, columns: Columns) -> Columns:
        """The columns that `estimate` gets, from those that were read. It sees a block of rows at a time."""
        return columns

    def estimate(self, sample: Sample) -> Estimate:
        """From `sample.values` and any other of `sample.columns`. It may raise `Undefined`.

        Where pairs were repeated unequally often, rows have weights. `sample.mean_of` and `sample.sorted_values`
        heed them.
        """
        raise NotImplementedError

    def phrase(self, measure: str) -> str:
        """What sentences call this statistic of a measure: "mean latency"."""
        return f"{self.adjective or self.name} {measure}"

    def remark(self, column: str, further: str) -> str:
        """For a report's working: what stands in for the measurements. `further` is the other column read, if any."""
        return (
            f"Here each unit is replaced by its pseudo-value, the {self.phrase(column)} plus that unit's influence "
            "on it. The mean and sd are those of the pseudo-values."
        )
