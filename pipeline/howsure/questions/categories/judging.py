"""Each group's counts to the test of all its labels, and a finding for each label."""

from dataclasses import replace
from functools import cached_property

from howsure import verdict
from howsure.caveats import Caveat, LostLabels, SmallCounts, Streaks, Untestable
from howsure.models.counts.fit import ShortCuts, effective_count, pearson_test, short_cuts_for
from howsure.models.counts.share import LabelShare, count_for
from howsure.numerics.losses import Loss
from howsure.planner import Accuracy, Goals
from howsure.questions.categories.counting import Counted, Counting
from howsure.questions.categories.spec import CategoryKeys
from howsure.questions.family import equal_share
from howsure.questions.judging import Judge
from howsure.questions.losses import is_too_much
from howsure.questions.question import Question
from howsure.results import Analysis, Claim, Finding, Plan, System, Verdict
from howsure.results.categories import Category, GoodnessOfFit, Precision
from howsure.spec.quantities import Mistake
from howsure.spec.study import Study
from howsure.units.cases import Measurements
from howsure.units.tidy import TidyRows


def answer(question: Question, measurements: Measurements) -> Analysis:
    assert isinstance(measurements, TidyRows)
    counting = Counting(measurements)
    groups = judged_groups(measurements.study, counting)
    return replace(
        question.analysis(measurements, [finding for group in groups for finding in group.findings]),
        verdict=verdict.overall(one for group in groups for one in group.verdicts()),
        models=tuple(group.model() for group in groups),
        implied=(*measurements.implied, *counting.assumed),
    )


_PLANNED_HALF_WIDTHS = (0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001)
#: Below this the books, and R, distrust the chi-square curve. A count of 5 may come out a hair under.
_FEWEST_EXPECTED = 5 - 1e-9
_METHODS = {
    "chi-square": "Pearson's chi-square test",
    "exact": "Pearson's chi-square test, with an exact p-value",
    "simulated": "Pearson's chi-square test, with a simulated p-value",
    "corrected": "Pearson's chi-square test, with its curve corrected for small counts",
}


def judged_groups(study: Study, counting: Counting) -> list["JudgedGroup"]:
    counted = counting.groups()
    sizes = (effective_count(one.counts, one.design_effect) for one in counted)
    short_cuts = short_cuts_for(sizes, counting.shares, equal_share(study.spec, len(counted)).alpha)
    return [JudgedGroup(study, counting, one, len(counted), short_cuts) for one in counted]


class JudgedGroup:
    def __init__(self, study: Study, counting: Counting, counted: Counted, groups: int, short_cuts: ShortCuts) -> None:
        self._study, self._counted = study, counted
        spec = self._spec = study.spec
        self._n = int(counted.counts.sum())
        columns = zip(counting.labels, counted.counts.tolist(), counting.shares.tolist(), strict=True)
        self._categories = tuple(Category(label, int(count), share) for label, count, share in columns)
        self._margin = spec.hypothesis if spec.hypothesis and spec.hypothesis.kind == "within" else None
        # Of two shares, each is the other's remainder, so there is only one to get wrong.
        shares = len(self._categories) if len(self._categories) > 2 else 1
        #: The error rate of the test of all its labels, and of the interval of each.
        self._alpha = equal_share(spec, groups).alpha
        self._allowance = equal_share(spec, groups * shares)
        self._fit = pearson_test(
            counted.counts,
            counting.shares,
            self._alpha,
            spec.seed,
            counted.design_effect,
            spec.is_textbook,
            short_cuts,
        )
        self._caveats = self._found_caveats()

    @cached_property
    def findings(self) -> list[Finding]:
        return [self._finding(category) for category in self._categories]

    def verdicts(self) -> list[tuple[Verdict | None, Verdict | None]]:
        """Those that decide the spec's, each with and without adjustment."""
        if self._margin:
            return [(finding.verdict, finding.verdict_alone) for finding in self.findings]
        return [(self._verdict(self._alpha), self._verdict(1 - self._spec.level))]

    def model(self) -> GoodnessOfFit:
        reaches = (
            abs(end - category.expected)
            for category, finding in zip(self._categories, self.findings, strict=True)
            for end in (finding.effect.low or 0.0, finding.effect.high or 0.0)
        )
        return GoodnessOfFit(
            kind="goodness_of_fit",
            measure=self._spec.measure[0].label,
            group=self._counted.group,
            p_value=self._fit.p_value,
            method=_METHODS[self._fit.reference],
            statistic=self._fit.statistic,
            df=len(self._categories) - 1,
            n=self._n,
            categories=self._categories,
            verdict=self._verdict(self._alpha),
            could_miss=max(reaches),
            has_listed_labels=self._spec.own(CategoryKeys).expected != "equal",
            precisions=tuple(Precision(width, self._count_for(width)) for width in _PLANNED_HALF_WIDTHS),
        )

    def _verdict(self, alpha: float) -> Verdict:
        is_withheld = any(caveat.withholds_support for caveat in self._caveats)
        return "supported" if self._fit.p_value < alpha and not is_withheld else "inconclusive"

    def _found_caveats(self) -> tuple[Caveat, ...]:
        counted, caveats = self._counted, list(self._counted.caveats)
        loss = Loss(counted.unlabelled, counted.unlabelled + self._n)
        if is_too_much(loss):
            caveats.append(LostLabels(lost=loss.lost, total=loss.total))
        if counted.design_effect > 1:
            caveats.append(Streaks(n=self._n, effective_n=self._n / counted.design_effect))
        if self._spec.is_textbook and self._n * min(one.expected for one in self._categories) < _FEWEST_EXPECTED:
            caveats.append(SmallCounts())
        if self._fit.least_p >= self._alpha:
            caveats.append(Untestable())
        return tuple(caveats)

    def _finding(self, category: Category) -> Finding:
        spec, share = self._spec, category.count / self._n
        method = LabelShare(share, self._n / self._counted.design_effect)
        judge = Judge(method, self._claim(category.expected), spec.level, has_baseline=False, caveats=self._caveats)
        measure = spec.measure[0].model_copy(update={"statistic": "proportion"})
        finding = judge.finding(self._allowance, "share", measure, self._counted.group)
        low, high = method.effect.bounds((1 - spec.level) / 2)
        system = System(category.name, self._n, self._n, share, low=low, high=high)
        return replace(finding, name=category.name, systems=(system,), plan=self._plan, caveats=self._caveats)

    def _claim(self, expected: float) -> Claim:
        if self._margin is None:
            return Claim(expected, expected, excludes_point=True, stated=self._spec.hypothesis is not None)
        try:
            margin, is_relative = self._margin.thresholds[0].resolve(None, is_proportion=True)
        except Mistake as mistake:
            raise self._study.error("hypothesis", mistake.cause, mistake.remedy) from None
        reach = margin * expected if is_relative else margin
        return Claim(expected - reach, expected + reach, includes_ends=True)

    @cached_property
    def _plan(self) -> Plan:
        if self._spec.accuracy is None:
            return Plan()
        target = self._spec.accuracy.number
        least_precise = LabelShare(self._least_precise_share, self._n / self._counted.design_effect)
        half_width = least_precise.effect.half_width(self._allowance.alpha / 2)
        return Accuracy(Goals(accuracy=target), target, self._n, half_width).plan(self._count_for(target))

    @cached_property
    def _least_precise_share(self) -> float:
        """The nearest to a half, of those seen and those expected."""
        shares = (share for one in self._categories for share in (one.expected, one.count / self._n))
        return min(shares, key=lambda share: abs(share - 0.5))

    def _count_for(self, half_width: float) -> int | None:
        return count_for(half_width, self._least_precise_share, self._allowance.alpha / 2, self._counted.design_effect)
