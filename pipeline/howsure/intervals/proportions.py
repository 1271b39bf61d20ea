"""One proportion, two, and paired right-or-wrong outcomes."""

import math
from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from howsure.intervals import scores
from howsure.intervals.binomial import BetaMixture, ClopperPearson
from howsure.intervals.method import ASSURANCE, USUAL_POWER, Estimator, Plannable, Scenario, satterthwaite
from howsure.intervals.pivots import Fieller, Pivot
from howsure.intervals.scores import Score
from howsure.numerics import clusters
from howsure.numerics.clusters import EffectiveSize
from howsure.numerics.dependence import Dependence
from howsure.numerics.reference import STUDENT, TEXTBOOK, Anytime, Reference
from howsure.numerics.roots import find_root
from howsure.numerics.samples import Sample, Samples
from howsure.results import Step

#: The textbook formula needs this many successes and failures.
TEXTBOOK_FEWEST = 10
_ROUNDING = 1e-14


class Trials(NamedTuple):
    """How much independent information a count of units holds."""

    units: float
    #: Independent trials per unit: above 1 for a cluster, below 1 under dependence.
    per_unit: float = 1.0
    is_clustered: bool = False
    dependence: Dependence | None = None
    #: The effective n behind today's estimate; infinite for a guess.
    pilot: float = math.inf
    evenness: float = 1.0

    @property
    def n(self) -> float:
        return self.units * self.per_unit

    @property
    def df(self) -> float:
        df = clusters.cluster_df(self.units, self.evenness) if self.is_clustered else math.inf
        return min(df, self.dependence.df) if self.dependence else df

    @property
    def widening_of_counts(self) -> float:
        return math.sqrt(self.dependence.inflation) if isinstance(self.dependence, _OverPeriods) else 1.0

    def at(self, units: int) -> "Trials":
        dependence = self.dependence and self.dependence.scaled(units / self.units)
        return Trials(units, self.per_unit, self.is_clustered, dependence, self.pilot, self.evenness)

    def unlucky(self, share: float, towards: float) -> float:
        """The share, moved towards the one that is hardest to pin down by as much as luck might move it."""
        low, high = ClopperPearson(share, 1 / (1 / self.pilot + 1 / self.n)).bounds(1 - ASSURANCE)
        return min(max(towards, low), high)


def trials_of(
    units: int, effective_size: EffectiveSize, is_clustered: bool, dependence: Dependence | None, is_assumed: bool
) -> Trials:
    each = effective_size.trials / (dependence.inflation if dependence else 1)
    return Trials(
        units, each, is_clustered, dependence, math.inf if is_assumed else units * each, effective_size.evenness
    )


class _OverPeriods(Dependence):
    def scaled(self, growth: float) -> Dependence:
        """More trials come as more periods, each with a degree of freedom."""
        return self._replace(df=self.df * max(growth, 1.0))


def counted_trials(sample: Sample, is_compared: bool) -> Trials:
    widening, n = sample.widening, sample.units.n
    assert widening
    df = widening.df * widening.part if is_compared else widening.df
    dependence = _OverPeriods(0.0, widening.inflation, df)
    return Trials(n, 1 / widening.inflation, dependence=dependence, pilot=n / widening.inflation)


def share_and_size(sample: Sample) -> tuple[float, EffectiveSize]:
    if sample.sizes is not None:
        return clusters.share_and_size(sample, sample.values)
    return sample.share, EffectiveSize()


class Changes(NamedTuple):
    """The shares of pairs that both systems get right, that were lost and that were gained."""

    both: float
    lost: float
    gained: float
    #: The relative change's effective n over the difference's: it also suffers from how the baseline clusters.
    ratio_efficiency: float = 1.0

    def variance(self, change: float) -> float:
        """Of one pair's candidate - (1 + change) × baseline."""
        mean = self.gained - self.lost - change * (self.both + self.lost)
        return max(self.both * change**2 + self.lost * (1 + change) ** 2 + self.gained - mean**2, 0.0)


def changed_shares(samples: Samples) -> tuple[Changes, EffectiveSize]:
    baseline, candidate = samples.systems
    assert samples.differences
    differences = samples.differences.units
    if baseline.sizes is None:
        changed = differences.m2 / differences.n + differences.mean**2
        lost, gained = (changed - differences.mean) / 2, (changed + differences.mean) / 2
        both = baseline.units.mean - lost
        if not samples.is_assumed:
            both, lost, gained = (round(share * differences.n) / differences.n for share in (both, lost, gained))
        return Changes(max(both, 0.0), max(lost, 0.0), max(gained, 0.0)), EffectiveSize()
    # How many rows changed is known only cluster by cluster, so the fewest is taken.
    sizes, before, after = baseline.weighted_sizes, baseline.unit_values, candidate.unit_values
    steps = np.where(np.abs(after - before) < _ROUNDING, 0.0, after - before)
    both, lost, gained = (
        float(np.average(part, weights=sizes))
        for part in (np.minimum(before, after), np.maximum(-steps, 0), np.maximum(steps, 0))
    )
    changes = Changes(both, lost, gained)
    effective_size = clusters.effective_size(changes.variance(0.0), steps - (gained - lost), sizes)
    change = (gained - lost) / (both + lost) if both + lost else 0.0
    of_ratio = clusters.effective_size(changes.variance(change), steps - change * before, sizes)
    return changes._replace(ratio_efficiency=min(of_ratio.trials / effective_size.trials, 1.0)), effective_size


class Proportion(Plannable):
    trials: Trials
    reference: Reference
    #: The outcomes that the textbook formula needs ten of, as shares.
    rarest: float

    def _call(self, name: str, formula: str = "the values that a score test does not reject") -> None:
        self.name, self.formula = name, formula
        if isinstance(self.reference, Anytime):
            self.name = f"anytime-valid {name}"
        elif self.reference is TEXTBOOK:
            self.name, self.formula = "textbook normal approximation", "estimate ± z × se"

    @abstractmethod
    def _estimate_step(self) -> Step: ...

    def working(self, tail: float) -> list[Step]:
        estimate = self._estimate_step()
        return [estimate, *self.effect.working(tail, estimate.symbol)]

    def smallest(self, tail: float, sides: tuple[bool, bool] = (True, True)) -> int:
        if self.reference is TEXTBOOK and self.rarest:
            return math.ceil(TEXTBOOK_FEWEST / self.rarest / self.trials.per_unit - 1e-9)
        return 2 if self.trials.is_clustered else 1

    @property
    def rarest_count(self) -> float:
        return self.rarest * self.trials.n

    def _effect_range(self) -> tuple[float, float]:
        return -self.level, 1 - self.level

    def detectable(self, threshold: float, side: int, tail: float, is_relative: bool) -> float:
        def shortfall(effect: float) -> float:
            study = self.projected(Scenario(round(self.trials.units), tail, effect))
            return (
                study.chance_beyond(threshold / self.level if is_relative else threshold, side, tail, is_relative)
                - USUAL_POWER
            )

        lowest, highest = self._effect_range()
        farthest = highest if side > 0 else lowest
        if (is_relative and not self.level) or not lowest <= threshold <= highest or shortfall(farthest) < 0:
            return math.nan
        return abs(find_root(lambda effect: round(shortfall(effect), 7), threshold, farthest) - threshold)

    def _wald(self, value: float, se: float, df: float) -> Pivot:
        return Pivot(value if abs(value) > _ROUNDING else 0.0, se, df, self.trials.n, STUDENT)


class OneProportion(Proportion):
    """Clopper and Pearson (1934) by default, or Wilson (1927)."""

    limits = (0.0, 1.0)

    def __init__(self, share: float, trials: Trials, reference: Reference, use_score: bool) -> None:
        self.level, self.trials, self.reference, self._use_score = share, trials, reference, use_score
        self.rarest, self.unit_sds = min(share, 1 - share), (math.sqrt(share * (1 - share)),)
        se, n = self.unit_sds[0] / math.sqrt(trials.n), trials.n
        if reference is TEXTBOOK:
            self._call("z")
            self.effect = self._wald(share, se, trials.df)
        elif isinstance(reference, Anytime) and trials.df == math.inf:
            self._call("beta-binomial mixture", "the proportions that a beta-binomial Bayes factor has not ruled out")
            self.effect = BetaMixture(share, n, reference)
        elif use_score or trials.df < math.inf:
            self._call("Wilson score")
            self.effect = Score(
                share, lambda _: se, partial(scores.wilson, share, n), (0, 1), reference, trials.df, _looks(trials)
            )
        else:
            self._call("Clopper-Pearson", "the proportions that an exact binomial test does not reject")
            self.effect = ClopperPearson(share, n)

    def _estimate_step(self) -> Step:
        return Step(
            "Estimate",
            "p",
            "{successes} / {n}",
            {"successes": self.level * self.trials.n, "n": self.trials.n},
            self.level,
        )

    def working(self, tail: float) -> list[Step]:
        estimate, *rest = super().working(tail)
        if self.reference is not TEXTBOOK:
            return [estimate, *rest]
        numbers = {"p": self.level, "n": self.trials.n}
        return [estimate, Step("Standard error", "se", "√({p} × (1 − {p}) / {n})", numbers, self.effect.se), *rest]

    def inputs(self) -> dict[str, float]:
        return {"effective n" if self.trials.per_unit != 1 else "n": self.trials.n, "proportion": self.level}

    def relative(self, tail: float) -> Estimator | None:
        return None

    def _effect_range(self) -> tuple[float, float]:
        return 0.0, 1.0

    def chance_beyond(self, threshold: float, side: int, tail: float, is_relative: bool) -> float:
        """Exact, since near 0 or 1 a normal approximation promises too much."""
        if self.trials.per_unit != 1:
            return super().chance_beyond(threshold, side, tail, is_relative)
        n = round(self.trials.n)

        def shows_it(count: int) -> bool:
            share = count / n if side > 0 else 1 - count / n
            effect = OneProportion(share, self.trials, self.reference, self._use_score).effect
            return (effect.p_above if side > 0 else effect.p_below)(threshold) < tail

        needed = bisect_left(range(n + 1), True, key=shows_it)
        if not 0 < needed <= n:
            return float(not needed)
        return float(special.betainc(needed, n - needed + 1, self.level if side > 0 else 1 - self.level))

    def projected(self, scenario: Scenario) -> Plannable:
        trials = self.trials.at(scenario.n)
        share = self.level if scenario.effect is None else min(max(scenario.effect, 0.0), 1.0)
        if scenario.unlucky:
            share = trials.unlucky(share, 0.5 if scenario.unlucky == "absolute" else 0.0)
        return OneProportion(share, trials, self.reference, self._use_score)


class _Comparison(Proportion):
    _df: float

    @abstractmethod
    def _contrast(self, change: float) -> Pivot:
        """The normal approximation for candidate - (1 + change) × baseline."""

    @abstractmethod
    def _ratio_score(self) -> Callable[[float], float]: ...

    def relative(self, tail: float) -> Estimator | None:
        if self.level <= 0:
            return None
        change = self.effect.value / self.level
        if self.reference is TEXTBOOK:
            return Fieller(change, self.level, self._contrast)

        def se_at(tested: float) -> float:
            return self._contrast(tested).se / self.level

        return Score(change, se_at, self._ratio_score(), (-1, math.inf), self.reference, self._df, _looks(self.trials))


class TwoProportions(_Comparison):
    """The score intervals of Miettinen and Nurminen (1985)."""

    def __init__(self, shares: tuple[float, float], trials: tuple[Trials, Trials], reference: Reference) -> None:
        self._shares, self._both, self.reference, self.level = shares, trials, reference, shares[0]
        (before, after), (first, second) = shares, trials
        self.trials = second if second.units < first.units else first
        self._call("Miettinen-Nurminen score")
        self.rarest = min(before, 1 - before, after, 1 - after)
        sds = math.sqrt(before * (1 - before)), math.sqrt(after * (1 - after))
        self.unit_sds = sds[0] * first.widening_of_counts, sds[1] * second.widening_of_counts
        self._errors = sds[0] * sds[0] / first.n, sds[1] * sds[1] / second.n
        self._df = satterthwaite((self._errors[0], first.df), (self._errors[1], second.df))
        self._counts = before, first.n, after, second.n
        self.effect = contrast = self._contrast(0.0)
        if reference is not TEXTBOOK:
            statistic = partial(scores.miettinen_nurminen, *self._counts)
            self.effect = Score(
                contrast.value, lambda _: contrast.se, statistic, (-1, 1), reference, self._df, _looks(self.trials)
            )

    def _contrast(self, change: float) -> Pivot:
        se = math.sqrt(self._errors[0] * (1 + change) ** 2 + self._errors[1])
        return self._wald(self._shares[1] - (1 + change) * self.level, se, self._df)

    def _estimate_step(self) -> Step:
        return Step(
            "Estimate", "difference", "{p₂} − {p₁}", {"p₁": self.level, "p₂": self._shares[1]}, self.effect.value
        )

    @property
    def rarest_count(self) -> float:
        return min(min(share, 1 - share) * trials.n for share, trials in zip(self._shares, self._both, strict=True))

    def inputs(self) -> dict[str, float]:
        names = ("proportion (baseline)", "n (baseline)", "proportion (candidate)", "n (candidate)")
        return dict(zip(names, self._counts, strict=True))

    def _ratio_score(self) -> Callable[[float], float]:
        return partial(scores.miettinen_nurminen_ratio, *self._counts)

    def projected(self, scenario: Scenario) -> Plannable:
        before, after = self._shares
        counts = scenario.counts(2)
        trials = self._both[0].at(counts[0]), self._both[1].at(counts[1])
        if scenario.effect is not None:
            after = min(max(before + scenario.effect, 0.0), 1.0)
        if scenario.unlucky:
            before = trials[0].unlucky(before, 0.5 if scenario.unlucky == "absolute" else 0.0)
            after = trials[1].unlucky(after, 0.5)
        return TwoProportions((before, after), trials, self.reference)


class PairedProportions(_Comparison):
    """The score intervals of Tango (1998) for the difference, and Nam and Blackwelder (2002) for the ratio."""

    def __init__(self, changes: Changes, trials: Trials, reference: Reference) -> None:
        both, lost, gained, _ = changes
        self._changes, self.trials, self.reference, self.level = changes, trials, reference, both + lost
        self._call("Tango score")
        self.rarest, self._df = lost + gained, trials.df
        self.unit_sds = (math.sqrt(changes.variance(0.0)),)
        self.effect = contrast = self._contrast(0.0)
        if reference is not TEXTBOOK:
            statistic = partial(scores.tango, lost, gained, trials.n)
            self.effect = Score(
                contrast.value, lambda _: contrast.se, statistic, (-1, 1), reference, trials.df, _looks(trials)
            )

    def _contrast(self, change: float) -> Pivot:
        changes = self._changes
        se = math.sqrt(changes.variance(change) / self.trials.n / (changes.ratio_efficiency if change else 1.0))
        return self._wald(changes.gained - changes.lost - change * self.level, se, self.trials.df)

    def _estimate_step(self) -> Step:
        n = self.trials.n
        counts = {"gained": self._changes.gained * n, "lost": self._changes.lost * n, "n": n}
        return Step("Estimate", "difference", "({gained} − {lost}) / {n}", counts, self.effect.value)

    def inputs(self) -> dict[str, float]:
        counts = [share * self.trials.n for share in self._changes[:3]]
        return {"n": self.trials.n, **dict(zip(("both", "baseline only", "candidate only"), counts, strict=True))}

    def _ratio_score(self) -> Callable[[float], float]:
        return partial(scores.tango_ratio, *self._changes[:3], self.trials.n * self._changes.ratio_efficiency)

    def projected(self, scenario: Scenario) -> Plannable:
        _, lost, gained, ratio_efficiency = self._changes
        trials, changed = self.trials.at(scenario.n), lost + gained
        effect = gained - lost if scenario.effect is None else min(max(scenario.effect, -self.level), 1 - self.level)
        if scenario.unlucky:
            changed = trials.unlucky(min(changed, 1.0), 1.0)
        elif scenario.effect is not None:
            # No more can be lost than the baseline gets right, nor gained than it gets wrong.
            changed = min(changed, 2 * self.level + effect, 2 * (1 - self.level) - effect)
        changed = max(changed, abs(effect))
        lost, gained = max(changed - effect, 0.0) / 2, max(changed + effect, 0.0) / 2
        return PairedProportions(
            Changes(max(self.level - lost, 0.0), lost, gained, ratio_efficiency), trials, self.reference
        )


def _looks(trials: Trials) -> float:
    """The count that an anytime-valid boundary runs on: a cluster arrives all at once."""
    return min(trials.units, trials.n)
