"""One case to one finding."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal

from howsure.caveats import (
    Absent,
    BaselineNearZero,
    Caveat,
    Dependent,
    LikeEmpty,
    LikelyWorse,
    NoSuccesses,
    NotDefined,
    NoTime,
    OneConstant,
    OneProcess,
    OneValue,
    Outliers,
    Skewed,
    TooFew,
)
from howsure.intervals.exact import NoInterval
from howsure.intervals.method import Method
from howsure.intervals.unseen_timeouts import UnseenTimeouts
from howsure.numerics import nesting
from howsure.numerics.diagnostics import normal_quantiles
from howsure.numerics.samples import Sample, Samples
from howsure.numerics.series import Series
from howsure.planner import Goals, Planner, plan_without_interval
from howsure.questions.family import Allowance
from howsure.questions.judging import Judge, is_likely_worse, plain_verdict
from howsure.questions.sampled import between_runs, finishing, preparing
from howsure.questions.sampled.caps import cap_caveats
from howsure.questions.sampled.diagnostics import like_empty, long_side, no_time_caveats, shape_caveats
from howsure.questions.sampled.goals import check_against
from howsure.questions.sampled.methods import Chooser
from howsure.questions.sampled.ordering import Dependences, take_turns
from howsure.questions.sampled.typical import typical_caveat
from howsure.results import Claim, Evidence, Finding, Plan, System, Trace, Variance, finite
from howsure.units.cases import Case

_NOTABLE_WIDENING = 0.02


@dataclass
class Described:
    """What the drafts of one family have found of single samples, by each sample's `id`. Many pairs may share one."""

    #: Also by the spread assumed between processes, and the dependence if the pair supplies it.
    systems: dict[tuple[int, float, Dependences | None], System] = field(default_factory=dict)
    traces: dict[int, Trace | None] = field(default_factory=dict)

    def trace(self, sample: Sample) -> Trace | None:
        if id(sample) not in self.traces:
            self.traces[id(sample)] = _trace(sample)
        return self.traces[id(sample)]


class Draft:
    def __init__(
        self,
        case: Case,
        prepared: preparing.Prepared,
        chooser: Chooser,
        goals: Goals,
        loss: Caveat | None,
        described: Described,
    ) -> None:
        self._described = described
        self._assumed = between_runs.assumption(chooser.study.spec, chooser.measure, case)
        #: The standard deviation that is assumed between processes, as a share of the value.
        self.between_runs = self._assumed.between_runs if self._assumed else 0.0
        if self.between_runs:
            chooser = replace(chooser, between_runs=self.between_runs)
        self.case, self.chooser, self._goals = case, chooser, goals
        self._spec, self._statistic = chooser.study.spec, chooser.statistic
        #: What the method sees. Whatever shows or describes the measurements takes the case's own.
        self.samples, notes = prepared
        self._dependences = chooser.dependences(self.samples)
        self.method = chooser.choose(self.samples, self._dependences)
        self._is_defined = not any(isinstance(caveat, NotDefined) for caveat in notes)
        self._count = case.samples.count if self._is_defined and not case.samples.is_assumed else 0
        self._own_caveats = [loss, *case.caveats] if loss and goals.claim else [*case.caveats]
        self._own_caveats += notes
        self._own_caveats += finishing.caveats(chooser.measure, case.samples, goals.claim)
        self._own_caveats += no_time_caveats(chooser.measure, case.samples)
        self._empty = like_empty(case, chooser.measure)
        self._allow_for_empty()
        self._own_caveats += cap_caveats(chooser, case.samples, goals.claim, self.method.effect.value)
        self._judge = Judge(
            self.method,
            goals.claim,
            self._spec.level,
            case.samples.is_comparison and not self._empty,
            self._count > 0,
            self._own_caveats,
        )
        if (self._count or case.samples.is_assumed) and not self._empty:
            check_against(chooser.study, goals, self.method, chooser.statistic.is_share)

    def _allow_for_empty(self) -> None:
        """Such a time supports only a difference in units, and only one that is beyond the tool's resolution."""
        self._own_caveats = [caveat for caveat in self._own_caveats if not isinstance(caveat, LikeEmpty)]
        if (empty := self._empty) is None:
            return
        if not empty.is_faster:
            self._own_caveats = [caveat for caveat in self._own_caveats if not isinstance(caveat, NoTime)]
        self._own_caveats.append(empty)
        is_percentage = self._goals.claim and self._goals.claim.relative
        if self.samples.is_comparison and (is_percentage or not (empty.is_slower or empty.is_faster)):
            self.method = NoInterval(self.method.effect.value, 0.0, empty)

    @property
    def noise(self) -> Samples:
        """The samples whose means vary as the statistic does."""
        return self.samples if self.chooser.measure.needs_pseudo_values else self.case.samples

    @cached_property
    def within_process(self) -> Method:
        """The method with nothing assumed between processes."""
        if not self.between_runs:
            return self.method
        return replace(self.chooser, between_runs=0.0).choose(self.samples, self._dependences)

    @property
    def rests_on_assumed_spread(self) -> bool:
        return self.chooser.rests_on_assumed_spread(self.samples)

    def smaller_p(self) -> float:
        return self._judge.smaller_p(self.chooser.strictest_tail)

    def finding(self, allowance: Allowance) -> Finding:
        samples, tail, forecaster = self.case.samples, self._judge.tail(allowance.alpha), self.method.forecaster
        kind = "comparison" if samples.is_comparison else "estimate"
        finding = self._judge.finding(allowance, kind, self.chooser.measure, self.case.group)
        systems = tuple(map(self._system, range(len(samples.systems))))
        names = [system.name for system in systems]
        planner = Planner(forecaster, self._goals, allowance.alpha, self._count, names) if forecaster else None
        caveats = (*self._second_looks(finding, tail), *self._about_rows(tail), *self._caveats(finding, planner, tail))
        return replace(
            finding,
            systems=systems,
            effect=replace(finding.effect, inputs=self._guesses()) if samples.is_assumed else finding.effect,
            overlap=_overlap(*systems) if len(samples.analysed) == 2 else None,
            plan=replace(self._plan(planner, finding, tail), tuned_to=self.chooser.heeded_plan),
            variance=self._variance(),
            unseen=self._unseen(),
            caveats=tuple(self._with_overturning(caveat, finding, tail) for caveat in caveats),
            evidence=self._evidence(finding.evidence, planner),
        )

    def _with_overturning(self, caveat: Caveat, finding: Finding, tail: float) -> Caveat:
        if not isinstance(caveat, OneValue) or finding.claim is None:
            return caveat
        return replace(caveat, to_overturn=between_runs.to_overturn(self.samples, finding.claim, tail))

    def _evidence(self, evidence: Evidence, planner: Planner | None) -> Evidence:
        measure, samples = self.chooser.measure, self.case.samples
        evidence = replace(
            evidence,
            remarks=(*preparing.remarks(measure, self.samples, self._own_caveats), *evidence.remarks),
            allows_shift=not measure.needs_pseudo_values and not self._spec.is_sequential,
            is_positive=not samples.count or samples.lowest > 0,
            half_width_at=planner.half_width_at if planner and not self.method.is_exact else None,
        )
        if limit := measure.timeout:
            evidence = replace(evidence, finishes=lambda at: finishing.finishes(samples.systems[at], limit.number))
        # A chart could not show a ratio or an sd beside the values, which are on another scale.
        if not self._statistic.is_typical_value:
            return evidence
        return replace(
            evidence,
            systems=tuple(filter(None, map(self._described.trace, samples.systems))),
            differences=_trace(samples.differences) if samples.differences else None,
        )

    def _guesses(self) -> dict[str, float]:
        is_proportion, figures = self._statistic.is_share, {}
        for sample in (*self.samples.systems, *filter(None, [self.samples.differences])):
            suffix = f" ({sample.name})" if self.samples.is_comparison else ""
            figures[f"{'proportion' if is_proportion else 'mean'}{suffix}"] = sample.units.mean
            if not is_proportion:
                figures[f"sd{suffix}"] = sample.units.sd
        return {name: value for name, value in figures.items() if math.isfinite(value)}

    @cached_property
    def _shares_dependence(self) -> bool:
        """Whether it was estimated for the comparison, and not for each system."""
        return self.samples.differences is not None or take_turns(self.samples)

    def _system(self, position: int) -> System:
        sample = self.samples.systems[position]
        if self.samples.is_assumed:
            return System(sample.name, 0, 0)
        if not self.samples.is_comparison:
            return self._estimated(position, self.method)
        own = None if self._shares_dependence else (self._dependences[position],)
        key, known, alone = (id(sample), self.between_runs, own), self._described.systems, Samples((sample,))
        if key not in known:
            method = self.chooser.for_one_system.choose(alone, own or self.chooser.dependences(alone))
            known[key] = self._estimated(position, method)
        return known[key]

    def _estimated(self, position: int, method: Method) -> System:
        sample = self.samples.systems[position]
        ends = method.effect.bounds((1 - self._spec.level) / 2)
        low, high = (finite(finishing.within_bounds(self.chooser.measure, end)) for end in ends)
        # A mean's sd is the one that its interval rests on. Beside any other statistic it is that of the values.
        is_own = self._statistic.is_a_mean or self._statistic.is_share
        spread = sample.units if is_own else self.case.samples.systems[position].units
        sd = 0.0 if spread.n > 1 and spread.is_constant() else finite(spread.sd)
        return System(sample.name, sample.units.n, sample.rows, finite(method.effect.value), sd, low, high)

    def _plan(self, planner: Planner | None, finding: Finding, tail: float) -> Plan:
        if planner is None:
            return plan_without_interval(self._goals, self.method.level)
        is_stuck = self._judge.is_withheld or not (finding.is_bounded or planner.method.can_forecast_a_bound(tail))
        plan = planner.plan(finding.verdict == "inconclusive" and not is_stuck, len(self.samples.analysed) == 2)
        is_clustered_mean = self._spec.cluster_by and self.chooser.measure.is_plain_mean
        if is_clustered_mean and plan.met is False and plan.target and plan.half_width:
            return replace(
                plan, rows_per_cluster=nesting.rows_to_shrink(self.case.samples, plan.target / plan.half_width)
            )
        return plan

    def _variance(self) -> Variance | None:
        between = nesting.between_share(self.case.samples) if self._spec.cluster_by else None
        if not self._statistic.is_typical_value or between is None:
            return None
        systems = self.samples.systems
        return Variance(between, 1 - between, sum(s.rows for s in systems) / sum(s.units.n for s in systems))

    def _unseen(self) -> float | None:
        """The rule of three, at the study's confidence (Hanley and Lippman-Hand 1983)."""
        is_sampled_mean = self._statistic.is_a_mean and self._count > 1 and not self.method.is_exact
        if not is_sampled_mean or not isinstance(self.samples.systems[0].units, Series):
            return None
        return -math.expm1(math.log(1 - self._spec.level) / self._count)

    def _about_rows(self, tail: float) -> list[Caveat]:
        """Those that came with the data, and what was assumed of a single process."""
        if self._assumed is None or not self.method.has_interval or self.samples.is_assumed:
            return self._own_caveats
        low, high = map(finite, self.within_process.effect.bounds(tail))
        others = [caveat for caveat in self._own_caveats if not isinstance(caveat, OneProcess)]
        return [*others, replace(self._assumed, plain_low=low, plain_high=high)]

    def _second_looks(self, finding: Finding, tail: float) -> list[Caveat]:
        """At a claim that the interval leaves open. Noise alone must not be what lets a regression pass."""
        is_open = finding.verdict == "inconclusive" and finding.verdict_alone != "supported" and not self._judge.is_void
        if not (finding.claim and is_open and self._count) or (self._empty and not self.method.has_interval):
            return []
        if self.samples.is_comparison and self._is_likely_worse(finding.claim, tail):
            return [LikelyWorse()]
        # The ranks of one column say nothing of a ratio or of an adjusted mean.
        if not self._statistic.is_a_mean or self.chooser.measure.further_columns or self._count < 2:
            return []
        return list(filter(None, [typical_caveat(self.chooser, self.case.samples, finding.claim, tail)]))

    def _is_likely_worse(self, claim: Claim, tail: float) -> bool:
        if not is_likely_worse(self.method, claim, tail):
            return False
        if not self.between_runs or self._spec.between_runs is not None:
            return True
        wary = replace(self.chooser, between_runs=between_runs.STRAYING * self.between_runs)
        return is_likely_worse(wary.choose(self.samples, self._dependences), claim, tail)

    def _caveats(self, finding: Finding, planner: Planner | None, tail: float) -> Iterator[Caveat]:
        method, samples, measure = self.method, self.samples, self.chooser.measure
        if (
            samples.is_assumed
            or not self._is_defined
            or any(isinstance(caveat, Absent) for caveat in self.case.caveats)
        ):
            return
        if planner is None:
            yield from (caveat for caveat in method.caveats(has_relative=False) if caveat != self._empty)
            return
        yield from self._missing_bounds(finding, planner, tail)
        if any(self._dependences):
            yield self._dependent(tail)
        yield from method.caveats(has_relative=finding.relative is not None)
        if (at := self.chooser.too_steady(samples)) is not None:
            yield OneConstant(system=samples.systems[at].name)
        if (
            measure.success is not None
            and not measure.truth
            and not any(system.units.mean for system in samples.systems)
        ):
            yield NoSuccesses(success=measure.success)
        if not method.is_exact:
            is_dependent = any(self._dependences)
            shown = samples if self._statistic.reads else self.case.samples
            shapes = shape_caveats(self.chooser, shown, is_dependent, partial(self._skewed, finding, tail))
            # A penalty is meant to lie far from the rest.
            yield from (one for one in shapes if not (measure.timeout and isinstance(one, Outliers)))

    def _skewed(self, finding: Finding, tail: float) -> Skewed | None:
        effect, side_seen = self.method.effect, long_side(self.samples)
        if (effect.is_symmetric and not side_seen) or isinstance(self.method, UnseenTimeouts):
            return None
        plain_method = self.chooser.ignoring_skew.choose(self.samples, self._dependences)
        plain = plain_method.effect
        widenings = {side: side * (effect.bound(tail, side) - plain.bound(tail, side)) for side in (-1, 1)}
        side = max(widenings, key=widenings.__getitem__)
        is_widened = widenings[side] > _NOTABLE_WIDENING * plain.half_width(tail)
        if not side_seen and (not is_widened or self._spec.is_sequential):
            return None
        low, high = map(finite, plain.bounds(tail))
        is_high = (side if is_widened else side_seen) > 0
        open_claim = finding.claim if finding.verdict == "inconclusive" else None
        return Skewed(
            optimistic="high" if is_high else "low",
            widened=self._spec.method is None,
            plain_low=low,
            plain_high=high,
            plain_refutes=open_claim is not None and plain_verdict(plain_method, open_claim, tail) == "refuted",
        )

    def _missing_bounds(self, finding: Finding, planner: Planner, tail: float) -> Iterator[Caveat]:
        effect = finding.effect
        has_baseline = self.samples.is_comparison and not self._empty and not math.isnan(self.method.level)
        is_exactly_equal = self.method.is_exact and not effect.value
        if effect.low is None or effect.high is None:
            yield TooFew(n=self._count, needed=planner.count_to_bound(effect, tail))
        elif has_baseline and finding.relative is None and not is_exactly_equal:
            yield BaselineNearZero()

    def _dependent(self, tail: float) -> Caveat:
        plain = self.chooser.choose(self.samples, (None,) * len(self._dependences))
        low, high = map(finite, plain.effect.bounds(tail))
        found = [(sample, one) for sample, one in zip(self.samples.analysed, self._dependences, strict=True) if one]
        sample, strongest = max(found, key=lambda entry: entry[1].inflation)
        n = sample.units.n
        return Dependent(
            correlation=strongest.correlation, n=n, effective_n=n / strongest.inflation, plain_low=low, plain_high=high
        )


def _overlap(one: System, other: System) -> Literal["apart", "mean_inside", "partial"] | None:
    """The visual test."""
    if one.low is None or one.high is None or other.low is None or other.high is None:
        return None
    assert one.value is not None and other.value is not None
    if one.high < other.low or other.high < one.low:
        return "apart"
    return "mean_inside" if one.low <= other.value <= one.high or other.low <= one.value <= other.high else "partial"


def _trace(sample: Sample) -> Trace | None:
    series = sample.units
    if not isinstance(series, Series):
        return None
    return Trace(sample.name, series.thinned.tolist(), series.stride, partial(normal_quantiles, series))
