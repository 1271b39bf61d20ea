"""One column's total over another's, such as revenue per order or tokens per second."""

from howsure.numerics.samples import Sample
from howsure.numerics.series import Floats, dot
from howsure.statistics.statistic import Estimate, Statistic, Undefined


class Ratio(Statistic):
    #: It is a mean of the rows' own ratios, each weighted by its denominator.
    name = "mean"
    reads = ("per",)
    is_typical_value = False
    is_a_mean = True
    sums_clusters = True
    methods = ("t",)

    def estimate(self, sample: Sample) -> Estimate:
        return ratio_of_totals(sample.values, sample.columns["per"], "its denominator adds up to zero")

    def remark(self, column: str, further: str) -> str:
        return (
            f"Here a mean is the ratio of the totals, and sd is that of ({column} − ratio × {further}) "
            f"over the mean {further} (the delta method), widened for units with a large {further}."
        )


def ratio_of_totals(numerators: Floats, denominators: Floats, if_zero: str) -> Estimate:
    """The delta method's influences, scaled up to the jackknife's standard error."""
    count, total = len(denominators), float(denominators.sum())
    if not total:
        raise Undefined(if_zero)
    ratio = float(numerators.sum()) / total
    residuals = numerators - ratio * denominators
    scale = _widening_for_leverage(residuals, denominators, total) * count / total
    # Kish's effective count: it falls when a few units hold most of the denominator.
    effective_count = total**2 / dot(denominators, denominators)
    residuals *= scale
    return Estimate(ratio, residuals, df=effective_count - 1, trials=total)


def _widening_for_leverage(residuals: Floats, denominators: Floats, total: float) -> float:
    """A unit with a large denominator draws the ratio towards itself, so its residual understates the noise."""
    without_each = total - denominators
    spread = dot(residuals, residuals)
    # Where one unit has the whole denominator, no ratio is left when it is dropped.
    if not spread or without_each.min() <= 1e-9 * total:
        return 1.0
    # Dropping a unit moves the ratio by this much.
    moves = residuals / without_each
    moves -= moves.mean()
    without_an_average_one = total - total / len(denominators)
    return float(without_an_average_one * (dot(moves, moves) / spread) ** 0.5)
