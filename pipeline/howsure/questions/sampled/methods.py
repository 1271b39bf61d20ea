"""The one table that picks a method."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

from howsure.caveats import Caveat, NoVariation, OneValue, TooFew
from howsure.errors import Advice, Setting
from howsure.intervals import bootstrap, proportions, shares
from howsure.intervals.adjusted import Coarse
from howsure.intervals.between_runs import BetweenRuns
from howsure.intervals.exact import Exact, NoInterval
from howsure.intervals.forecast import Fewest, Forecast
from howsure.intervals.means import Means
from howsure.intervals.method import Method, Plannable
from howsure.intervals.on_logs import OnLogs
from howsure.intervals.percentiles.anytime import AnytimeForecast, AnytimeOrderStatistics
from howsure.intervals.percentiles.mover import Percentile
from howsure.intervals.percentiles.order_statistics import (
    OrderStatistics,
    fewest_to_bound,
    normal_sd_of_percentile,
    order_statistic_power,
    width_df,
)
from howsure.intervals.percentiles.paired import PairedPercentile
from howsure.intervals.shift import Shift, fewest_to_bound_shift, shift_width_df
from howsure.intervals.unseen_timeouts import UnseenTimeouts, further_errors
from howsure.numerics.clusters import EffectiveSize
from howsure.numerics.dependence import Dependence
from howsure.numerics.reference import STUDENT, TEXTBOOK, Anytime, Reference, z_critical
from howsure.numerics.samples import Sample, Samples
from howsure.numerics.series import Series, quantile_of_sorted
from howsure.questions.sampled import means, ordering
from howsure.questions.sampled.finishing import may_lack_timeouts
from howsure.questions.sampled.ordering import Dependences
from howsure.spec.keys import Measure, Spec
from howsure.spec.study import Study
from howsure.statistics import SHIFT, Interval, Statistic


def keeps_rows(spec: Spec, measure: Measure) -> bool:
    """Whether the measure's method needs every value."""
    has_more = measure.is_adjusted or measure.has_summaries or measure.timeout is not None
    return has_more or not measure.likely_statistic.streams or spec.method == "bootstrap"


@dataclass(frozen=True)
class Chooser:
    """Picks methods for one measure. `strictest_tail` is the strictest that any interval of the study can be."""

    study: Study
    measure: Measure
    strictest_tail: float
    folds: int | None = None
    #: The planned size, for anytime-valid intervals.
    tuned_to: int | None = None
    #: The standard deviation between processes to assume, as a share of each system's value.
    between_runs: float = 0.0
    allows_for_skew: bool = True
    #: The interval wanted is one system's own, beside a comparison.
    is_beside_comparison: bool = False

    @cached_property
    def for_one_system(self) -> "Chooser":
        return replace(self, is_beside_comparison=True)

    @cached_property
    def statistic(self) -> Statistic:
        """Looked up once, since every group asks many times."""
        return self.measure.likely_statistic

    @cached_property
    def by_rank(self) -> "Chooser":
        """For the shift of the same measure."""
        study = self.study.changed(method=None, sequential=False, run=None)
        measure = self.measure.model_copy(update={"statistic": SHIFT.name, "sigma": None, "cap": None})
        return replace(self, study=study, measure=measure)

    @cached_property
    def ignoring_skew(self) -> "Chooser":
        return replace(self, allows_for_skew=False)

    @cached_property
    def anytime(self) -> Anytime | None:
        return Anytime(self.tuned_to) if self.study.spec.is_sequential else None

    @cached_property
    def heeded_plan(self) -> int | None:
        """The planned size, unless it is too small to change the tuning."""
        return self.tuned_to if self.anytime and self.anytime.prior_weight() > Anytime.PRIOR_WEIGHT else None

    @cached_property
    def checks_dependence(self) -> bool:
        return self.study.spec.check_dependence and not self.folds

    @cached_property
    def widens_for_dependence(self) -> bool:
        return self.checks_dependence and self.study.spec.widens_for_dependence

    @cached_property
    def resamples(self) -> bool:
        return self.study.spec.method == "bootstrap" and not self.is_beside_comparison

    @cached_property
    def is_half_of_pairs(self) -> bool:
        return self.is_beside_comparison and self.study.spec.design == "paired"

    @cached_property
    def _order_statistics(self) -> dict[tuple[int, Dependence | None], OrderStatistics]:
        """By the `id` of the sample, which each holds."""
        return {}

    def order_statistics(self, sample: Sample, dependence: Dependence | None) -> OrderStatistics:
        """Made once, since a system of a ranking is in many pairs."""
        known, key = self._order_statistics, (id(sample), dependence)
        if key not in known:
            given = sample, self.statistic.quantile or 0.5, dependence
            known[key] = AnytimeOrderStatistics(*given, self.anytime) if self.anytime else OrderStatistics(*given)
        return known[key]

    def dependences(self, samples: Samples) -> Dependences:
        if not self.widens_for_dependence:
            return (None,) * len(samples.analysed)
        return ordering.dependences(samples, self.statistic)

    def choose(self, samples: Samples, dependences: Dependences) -> Method:
        interval, is_by_order = self.statistic.interval, self.statistic.is_by_order
        if degenerate := self._degenerate(samples):
            return degenerate
        if samples.is_assumed and is_by_order:
            return self._guessed(samples)
        method: Plannable
        if (limit := self.measure.timeout) and may_lack_timeouts(self.study.spec, self.measure, samples):
            errors = further_errors(samples, limit.number, self.measure.penalty_factor * limit.number)
            method = UnseenTimeouts(_student(self.ignoring_skew, samples, dependences), errors, samples.count)
        else:
            method = _BUILDERS[interval](self, samples, dependences)
        is_resampled = self.resamples and not samples.is_assumed
        if is_resampled:
            if (resampled := self._resampled(method, samples, dependences)) is None:
                return NoInterval(method.effect.value, method.level, self._too_few(samples))
            method = resampled
        if is_by_order and not self.measure.exact and self._is_a_point(method):
            method = Coarse(method, samples)
        if self.between_runs and not self.adds_between_runs_to_variance(samples):
            return BetweenRuns(method, self.between_runs, samples.is_comparison)
        return method

    def adds_between_runs_to_variance(self, samples: Samples) -> bool:
        """Only a t interval on separate samples has a variance to add it to. Any other is widened afterwards."""
        is_resampled = self.resamples and not samples.is_assumed
        return self.statistic.interval is Interval.STUDENT and not is_resampled and samples.differences is None

    def _is_a_point(self, method: Method) -> bool:
        return method.effect.is_a_point(min(1 - self.study.spec.level, 0.25))

    def _resampled(self, method: Plannable, samples: Samples, dependences: Dependences) -> Plannable | None:
        if max(system.rows for system in samples.systems) > bootstrap.MOST_ROWS:
            cause = f"the bootstrap takes at most {bootstrap.MOST_ROWS:,} rows per system."
            raise self.study.error(
                "method",
                cause,
                Advice("Remove ", Setting(method=None), "; with this much data the default is as accurate."),
            )
        if samples.count < bootstrap.FEWEST_UNITS:
            return None
        spec = self.study.spec
        resampling = bootstrap.Resampling(spec.seed, bootstrap.resamples_for(self.strictest_tail), (1 - spec.level) / 2)
        kind = bootstrap.PercentileBootstrap if self.statistic.is_by_order else bootstrap.MeanBootstrap
        return kind(samples, method, _strongest(dependences), resampling)

    def reference(self, dependences: Dependences) -> Reference:
        if self.anytime:
            return self.anytime
        return TEXTBOOK if self.study.spec.is_textbook and not any(dependences) else STUDENT

    @cached_property
    def sigma(self) -> float | None:
        """In a paired design `sigma` is that of the differences."""
        return None if self.is_half_of_pairs else self.measure.sigma

    def too_steady(self, samples: Samples) -> int | None:
        """The smaller of two unpaired systems, if it is constant: a few rounded values often agree by luck."""
        measure, series = self.measure, [one.units for one in samples.analysed]
        is_student = self.statistic.interval in (Interval.STUDENT, Interval.LOG_STUDENT)
        if len(series) < 2 or not is_student or measure.exact or measure.sigma or samples.is_assumed:
            return None
        at = 1 if series[1].n < series[0].n else 0
        is_lucky = series[at].n < series[1 - at].n and series[at].is_constant() and not series[1 - at].is_constant()
        return at if is_lucky and not self.study.spec.is_textbook else None

    def rests_on_assumed_spread(self, samples: Samples) -> bool:
        """With one value for each system, that is all there is to make an interval of."""
        return (
            samples.has_one_value_each and self.between_runs > 0 and self.measure.is_plain_mean and not self.resamples
        )

    def _too_few(self, samples: Samples) -> Caveat:
        is_in_a_table = samples.is_comparison or bool(self.study.spec.for_each)
        if samples.has_one_value_each and is_in_a_table and self.statistic.is_typical_value:
            return OneValue()
        needed = bootstrap.FEWEST_UNITS if self.study.spec.method == "bootstrap" else self.statistic.fewest_units
        # JMH gives no spread for two values, but does for three.
        lacks_spread = any(one.units.n == 2 and math.isnan(one.units.m2) for one in samples.analysed)
        return TooFew(n=samples.count, needed=max(needed, 3) if lacks_spread else needed)

    def _degenerate(self, samples: Samples) -> Method | None:
        """For samples that are too small or too steady for any method."""
        if not samples.count:
            return NoInterval(math.nan, math.nan, self._too_few(samples))
        if self.statistic.is_share:
            return None if _has_trials(samples) else NoInterval(*self._point(samples), self._too_few(samples))
        if self.sigma or self.rests_on_assumed_spread(samples):
            return None
        is_too_few = self.measure.needs_pseudo_values and samples.count < self.statistic.fewest_units
        if is_too_few or any(math.isnan(one.units.m2) for one in samples.analysed):
            return NoInterval(*self._point(samples), self._too_few(samples))
        if self.statistic.interval is Interval.LOG_STUDENT and not all(one.units.mean > 0 for one in samples.systems):
            return NoInterval(*self._point(samples), NoVariation())
        if all(one.units.is_constant(samples.scale if samples.differences else 0.0) for one in samples.analysed):
            return self._constant(samples)
        if samples.count < 2 and not (self.measure.exact and self.statistic.is_a_mean):
            return NoInterval(*self._point(samples), self._too_few(samples))
        return None

    def _constant(self, samples: Samples) -> Method | None:
        if self.measure.exact and not _varies_within_one_cluster(samples):
            return Exact(*self._point(samples))
        if samples.count < 2:
            return NoInterval(*self._point(samples), self._too_few(samples))
        if self.statistic.quantile and any(one.nesting and one.nesting.within for one in samples.systems):
            return None
        return NoInterval(*self._point(samples), NoVariation())

    def _point(self, samples: Samples) -> tuple[float, float]:
        """The effect and the baseline's level, with no interval."""
        quantile = self.statistic.quantile
        if quantile and not samples.is_assumed:
            values = [quantile_of_sorted(system.sorted_values, quantile) for system in samples.systems]
        else:
            values = [system.units.mean for system in samples.systems]
            if samples.differences is not None:
                return samples.differences.units.mean, values[0]
        return _effect_of(values), values[0]

    def _guessed(self, samples: Samples) -> Method:
        """With only a mean and a spread to go on, the values are taken to be normal."""
        quantile, series, n = self.statistic.quantile, samples.analysed, samples.analysed[0].units.n
        if quantile and samples.differences is not None:
            cause = "the spread of paired differences does not tell how a percentile of each system varies."
            raise self.study.error("assume", cause, "Measure a pilot of pairs and plan from that `data`.")
        values = [
            system.units.mean - (z_critical(quantile) * system.units.sd if quantile else 0.0)
            for system in samples.systems
        ]
        effect = samples.differences.units.mean if samples.differences else _effect_of(values)
        sd = math.hypot(*(one.units.sd for one in series))
        sd *= normal_sd_of_percentile(quantile) if quantile else math.sqrt(math.pi / 3)
        steadiness = partial(width_df, quantile) if quantile else shift_width_df
        fewest: Fewest = (
            partial(fewest_to_bound, quantile) if quantile else lambda tail, _: fewest_to_bound_shift(len(series), tail)
        )

        def se_at(count: int) -> float:
            # A bound must be one of the values, which adds about one gap between them.
            return sd / math.sqrt(count) * (1 + 1 / steadiness(count))

        def df_at(count: int) -> float:
            return len(series) * steadiness(count)

        if quantile and self.anytime:
            return AnytimeForecast(effect, values[0], n, se_at, df_at, quantile, self.anytime)
        power = partial(order_statistic_power, quantile, series[0].units.sd) if quantile and len(values) == 1 else None
        return Forecast(effect, values[0], n, se_at, df_at, fewest=fewest, power=power)


def _effect_of(values: list[float]) -> float:
    """One system's value, or the candidate's less the baseline's."""
    return values[1] - values[0] if len(values) == 2 else values[0]


def _has_trials(samples: Samples) -> bool:
    """One trial gives a proportion an interval. One cluster does not, nor does a system whose share is undefined."""
    if any(math.isnan(system.units.mean) for system in samples.systems):
        return False
    first = samples.systems[0]
    return samples.count > 1 or (first.nesting is None and first.trials is None)


def _varies_within_one_cluster(samples: Samples) -> bool:
    return any(one.units.n == 1 and one.nesting is not None and one.nesting.within > 0 for one in samples.systems)


def _strongest(dependences: Dependences) -> Dependence | None:
    return max(filter(None, dependences), key=lambda dependence: dependence.widening, default=None)


def _student(chooser: Chooser, samples: Samples, dependences: Dependences) -> Means:
    spec = chooser.study.spec
    assumptions = means.Assumptions(
        sigma=chooser.sigma,
        allows_for_skew=chooser.allows_for_skew and spec.method is None,
        is_sequential=spec.is_sequential,
        checks_dependence=chooser.widens_for_dependence,
        is_ordered=spec.is_ordered,
        plans_accuracy=bool(chooser.measure.accuracy or spec.accuracy),
        folds=chooser.folds,
        between_runs=chooser.between_runs if chooser.adds_between_runs_to_variance(samples) else 0.0,
        too_steady=chooser.too_steady(samples),
    )
    return means.method_for(samples, dependences, chooser.reference(dependences), assumptions)


def _log_student(chooser: Chooser, samples: Samples, dependences: Dependences) -> Plannable:
    # The logarithm takes out the long tail that values near zero would otherwise be taken to imply.
    unbounded = [
        replace(one, units=replace(one.units, lowest=-math.inf))
        for one in samples.systems
        if isinstance(one.units, Series)
    ]
    return OnLogs(_student(chooser, replace(samples, systems=tuple(unbounded)), dependences))


def _score(chooser: Chooser, samples: Samples, dependences: Dependences) -> Plannable:
    spec, is_clustered = chooser.study.spec, samples.systems[0].sizes is not None
    reference = STUDENT if chooser.is_half_of_pairs and spec.is_textbook else chooser.reference(dependences)

    def trials(at: int, effective_size: EffectiveSize) -> proportions.Trials:
        if samples.systems[at].trials:
            as_trials = shares.as_trials if samples.is_comparison else shares.as_trials_alone
            return as_trials(samples.systems[at], dependences[at])
        if samples.systems[at].widening:
            return proportions.counted_trials(samples.systems[at], samples.is_comparison)
        return proportions.trials_of(
            samples.systems[at].units.n, effective_size, is_clustered, dependences[at], samples.is_assumed
        )

    method: proportions.Proportion
    if samples.differences is not None and samples.systems[0].trials:
        method = proportions.PairedProportions(*shares.as_paired_trials(samples, dependences[0]), reference)
    elif samples.differences is not None:
        changes, effective_size = proportions.changed_shares(samples)
        method = proportions.PairedProportions(changes, trials(0, effective_size), reference)
    else:
        rates, effective_sizes = zip(*map(proportions.share_and_size, samples.systems), strict=True)
        if len(rates) == 1:
            method = proportions.OneProportion(
                rates[0], trials(0, effective_sizes[0]), reference, spec.method == "wilson"
            )
        else:
            method = proportions.TwoProportions(
                (rates[0], rates[1]), (trials(0, effective_sizes[0]), trials(1, effective_sizes[1])), reference
            )
    if samples.systems[0].trials:
        method.name += " on effective trials"
    if reference is TEXTBOOK and method.rarest_count < proportions.TEXTBOOK_FEWEST - 1e-6 and not samples.is_assumed:
        outcomes = "pairs that disagree" if samples.differences else "successes and 10 failures"
        cause = f"the textbook formula needs at least 10 {outcomes}, and here there are {method.rarest_count:.0f}."
        raise chooser.study.error(
            "method", cause, Advice("Remove ", Setting(method="textbook"), "; the default holds at any count.")
        )
    return method


def _percentile(chooser: Chooser, samples: Samples, dependences: Dependences) -> Plannable:
    each = dependences * 2 if samples.differences is not None else dependences
    parts = tuple(chooser.order_statistics(*own) for own in zip(samples.systems, each, strict=True))
    return Percentile(parts) if samples.differences is None else PairedPercentile(*parts)


def _shift(chooser: Chooser, samples: Samples, dependences: Dependences) -> Plannable:
    return Shift(
        tuple(system.unit_values for system in samples.systems),
        samples.differences is not None,
        _strongest(dependences),
    )


_BUILDERS: dict[Interval, Callable[[Chooser, Samples, Dependences], Plannable]] = {
    Interval.STUDENT: _student,
    Interval.LOG_STUDENT: _log_student,
    Interval.SCORE: _score,
    Interval.ORDER: _percentile,
    Interval.SHIFT: _shift,
}
