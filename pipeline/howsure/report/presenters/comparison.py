"""A candidate against a baseline."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

from howsure import statistics
from howsure.caveats import FixedBaseline, LikelyWorse, OneValue
from howsure.report import numbers
from howsure.report.blocks import Block, Heading, Outcome, Paragraph, Row, Table
from howsure.report.charts.canvas import Chart
from howsure.report.charts.measurements import measurement_charts
from howsure.report.numbers import ROUNDING_ERROR, Scale
from howsure.report.presenter import MEASURED_ONCE, FindingPresenter, ScaledInterval, cell
from howsure.report.presenters.geomean import geomean_totals
from howsure.report.presenters.segments import Breakdown
from howsure.report.presenters.study import MOST_CHARTED, MOST_SECTIONS, StudyPresenter
from howsure.report.presenters.suite import Total
from howsure.report.wording.decision import decision
from howsure.report.wording.labels import Labeller
from howsure.report.wording.one_value import has_values_alone, is_only_observed
from howsure.report.wording.segments import family_sentence
from howsure.report.wording.verbs import PLAIN, change_words
from howsure.report.wording.words import system_name
from howsure.results import Analysis, Claim, Effect, Finding, Relative
from howsure.results.segments import SEGMENT, SegmentTest

_LONGEST_HEADING = 16
LIKELY_WORSE = Outcome("likely worse", "unsure")


class ComparisonPresenter(FindingPresenter):
    """Words a difference between two systems, as in "new is 5% faster than old".

    The first half of the class makes phrases, from which `wording/conclusions.py` builds sentences. The second half
    fills tables, charts and macros.
    """

    is_change = True

    def __init__(self, analysis: Analysis, finding: Finding) -> None:
        super().__init__(analysis, _without_rounding_error(finding))
        self.reference, self._candidate = (system_name(system.name) for system in finding.systems)
        self._words = change_words(finding.measure, finding.statistic, finding.unit, finding.better)

    @cached_property
    def outcome(self) -> Outcome:
        finding, claim = self.finding, self.finding.claim
        if finding.caveat(LikelyWorse):
            return LIKELY_WORSE
        if is_only_observed(finding):
            return MEASURED_ONCE
        asks_for_any_change = claim is not None and claim.excludes_point and claim.low == 0
        if not asks_for_any_change or finding.verdict == "inconclusive":
            return super().outcome
        if finding.verdict == "refuted":
            return Outcome("same", "neutral")
        direction = "higher" if (finding.effect.value or 0) > 0 else "lower"
        if finding.better is None:
            return Outcome(direction, "found")
        if direction == finding.better:
            return Outcome("better", "good")
        return Outcome("worse", "bad")

    @cached_property
    def leading(self) -> tuple[Effect | Relative, Scale]:
        """The interval that was judged or, for a claim about zero, the percentage if it tells the same story."""
        finding, relative, claim = self.finding, self.finding.relative, self.finding.claim
        if relative is None or claim is None:
            return super().leading
        is_about_zero = not claim.low and not claim.high
        suits_percent = not statistics.named(finding.statistic).is_share and not finding.caveat(FixedBaseline)
        if claim.relative or (is_about_zero and suits_percent and _signs(relative) == _signs(finding.effect)):
            return relative, self.scales.change
        return super().leading

    # Phrases.

    @property
    def subject(self) -> str:
        return f"the {self.quantity} of {self._candidate}"

    def _clause(self, predicate: str) -> str:
        return self._words.clause(predicate, self._candidate, self.reference)

    def _spoken(self, amount: str) -> str:
        """A rate changes by points, and any percentage of it must say that it is one."""
        if statistics.named(self.finding.statistic).is_share and amount.endswith("%"):
            return f"{amount} (relative)"
        if not amount.endswith(" pp"):
            return amount
        return "1 point" if amount == "1 pp" else amount.removesuffix("pp") + "points"

    def _size(self, value: float) -> str:
        return self._spoken(self.leading[1].size(value))

    def _changed(self, value: float) -> str:
        """What the candidate does. With one value each there is no precision for a multiple to hide."""
        change = self.finding.change
        multiple = self._words.as_multiple(change) if change and self.finding.caveat(OneValue) else None
        return multiple or self._words.predicate(value, self._size(value))

    def _limit(self, end: float) -> str:
        return self._spoken(self.claim_scale.stated(abs(end)))

    @property
    def claim(self) -> str:
        """The claim as a clause, such as "new is within 2% of old"."""
        claim = self.finding.claim
        assert claim
        low, high = claim.low, claim.high
        if low is None or high is None or low == high == 0:
            return self._clause(self.claimed)
        if low == -high:
            within = f"is within {self._limit(high)} of"
            if self._words.verbs is PLAIN:
                return f"{self._words.measured} in {self._candidate} {within} that in {self.reference}"
            return f"{self._candidate} {within} {self.reference}{self._words.respect or ' in ' + self.quantity}"
        ends = [f"{self._limit(end)} {'lower' if end < 0 else 'higher'}" for end in (low, high)]
        extent = f"not exactly {ends[0]}" if claim.excludes_point else f"between {ends[0]} and {ends[1]}"
        return f"{self.subject} is {extent} than that of {self.reference}"

    @property
    def claimed(self) -> str:
        """What is claimed of the candidate, such as "at most 5% slower". Not for a claim with two limits."""
        claim = self.finding.claim
        assert claim
        if claim.excludes_point:
            return self._words.verbs.either
        end, side = _only_limit(claim)
        if not end and claim.includes_ends:
            return self._words.predicate(-side, "no")
        if not end:
            return self._words.predicate(side)
        if end * side > 0:
            # The claim is of a change beyond the limit, as in "over 5% faster".
            return self._words.predicate(end, f"over {self._limit(end)}")
        extent = "at most" if claim.includes_ends else "under"
        return self._words.predicate(end, f"{extent} {self._limit(end)}")

    @property
    def is_established(self) -> bool:
        """Whether the interval excludes zero, or is exactly zero."""
        low, high = self.leading[0].low, self.leading[0].high
        return (low or 0) > 0 or (high or 0) < 0 or low == high == 0

    @property
    def result(self) -> str:
        """The change as a fact, with both systems' values."""
        value, word = self.leading[0].value, self.outcome.word
        if not value:
            return f"the {self.quantity} of {self._candidate} and that of {self.reference} are {self._equal}"
        text = self._clause(self._changed(value)) + self.values
        # "Faster" says by itself that it is better, and "lower" does not.
        if self._words.verbs is PLAIN and word in ("better", "worse"):
            text += f", which is {word}"
        return text

    @property
    def observation(self) -> str:
        """The change as something that was only seen, for a finding that is not sure."""
        value = self.leading[0].value
        if not value:
            return f"the {self.quantity} came out {self._equal}"
        return f"{self.subject} came out {self._size(value)} {'lower' if value < 0 else 'higher'}{self.values}"

    @property
    def values(self) -> str:
        values = [self.scales.value(one.value) for one in reversed(self.finding.systems) if one.value is not None]
        return f" ({values[0]} against {values[1]})" if len(values) == 2 else ""

    @property
    def _equal(self) -> str:
        baseline, candidate = (self.scales.value(system.value) for system in self.finding.systems)
        return f"equal ({baseline})" if baseline == candidate else f"equal{self.values}"

    def bound(self, end: float, is_low: bool) -> str:
        """One end of the interval, such as "at least 3% faster"."""
        side = 1 if is_low else -1
        if not end:
            return self._words.predicate(-side, "no")
        extent = "at least" if end * side > 0 else "at most"
        return self._words.predicate(end, f"{extent} {self._size(end)}")

    def span(self, low: float, high: float) -> str:
        if low <= 0 <= high:
            return self._words.verbs.across.format(self._size(low), self._size(high))
        near, far = sorted((low, high), key=abs)
        return self._words.predicate(near, f"{self._size(near)} to {self._size(far)}")

    @property
    def ruling(self) -> str:
        """The end of a sentence on the interval, which says what that means for the claim."""
        claim, value = self.finding.claim, self.leading[0].value or 0
        assert claim
        if claim.excludes_point and not claim.low:
            return f", so the claim of a difference {self._holds}"
        if claim.low is not None and claim.high is not None:
            if claim.low == -claim.high:
                return self._against_limit(claim.high)
            return f", so the claim that {self.claim} {self._holds}"
        end, side = _only_limit(claim)
        if end * value <= 0:
            # The limit is on the other side of zero, so its size alone would mislead.
            return super().ruling
        if end * side > 0:
            return f", so the claim of over {self._limit(end)} {self._holds}"
        return self._against_limit(end)

    def _against_limit(self, end: float) -> str:
        return f", {'within' if self.finding.verdict == 'supported' else 'past'} the limit of {self._limit(end)}"

    def in_brief(self, label: Labeller) -> str:
        value = self.leading[0].value
        is_open = self.finding.verdict == "inconclusive" and not self.finding.caveat(LikelyWorse)
        if not value or ((is_open or not self.is_established) and not has_values_alone(self.finding)):
            return ""
        where = system_name(label.without_measure(self.finding)) or self._candidate
        return self._words.clause(self._changed(value), where)

    def as_brief(self, value: float, scale: Scale, label: Labeller) -> str:
        where = system_name(label.without_measure(self.finding)) or self._candidate
        return self._words.clause(self._words.predicate(value, scale.rough(abs(value), 2)), where)

    # Tables, charts and macros.

    def rows(self) -> list[Row]:
        finding = self.finding
        rows = [self.system_row(system) for system in finding.systems]
        if finding.effect.value is not None:
            rows.append(self.interval_row("difference", "", finding.effect, self.scales.effect))
        if finding.relative:
            rows.append(self.interval_row("relative change", "", finding.relative, self.scales.change))
        return rows

    def suite_cells(self) -> list[str]:
        finding, (interval, scale) = self.finding, self.leading
        change = cell(scale, interval.value, True)
        # Beside an interval in units, the change is in units too.
        if interval.low is None and interval.high is None and finding.relative is None and finding.change is not None:
            change = numbers.change_scale(finding.change, None, None)(finding.change, True)
        return [*(cell(self.scales.value, system.value) for system in finding.systems), change]

    def charts(self, suffix: str) -> list[Chart]:
        return measurement_charts(self, suffix)

    def macro_intervals(self) -> dict[str, ScaledInterval]:
        baseline, candidate = self.finding.systems
        return super().macro_intervals() | {
            "Change": ScaledInterval(self.finding.relative, self.scales.change, True),
            "Baseline": ScaledInterval(baseline, self.scales.value, False),
            "Candidate": ScaledInterval(candidate, self.scales.value, False),
        }


def _only_limit(claim: Claim) -> tuple[float, int]:
    """The limit of a one-sided claim, and 1 if the effect is claimed to be above it or -1 if below."""
    if claim.low is None:
        return claim.high or 0.0, -1
    return claim.low, 1


def _without_rounding_error(finding: Finding) -> Finding:
    """Two means of the same number can differ in the last bit, and that is no change to report."""
    effect, size = finding.effect, abs(finding.systems[0].value or 0)
    if not effect.value or abs(effect.value) > ROUNDING_ERROR * size or finding.verdict != "inconclusive":
        return finding
    relative = finding.relative and replace(finding.relative, value=0.0)
    return replace(finding, effect=replace(effect, value=0.0), relative=relative)


def _signs(interval: Effect | Relative) -> list[float | None]:
    return [end and math.copysign(1, end) for end in (interval.low, interval.high)]


class ComparisonStudy(StudyPresenter):
    """Segments are kept apart, so that all else reads as it would without them."""

    kinds: ClassVar = {"comparison": ComparisonPresenter}

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(replace(analysis, findings=analysis.overall_findings))
        parts = replace(analysis, findings=tuple(one for one in analysis.findings if one.kind == SEGMENT))
        tests = [model for model in analysis.models if isinstance(model, SegmentTest)]
        self._breakdowns = []
        for test, overall in zip(tests, self.findings, strict=False):
            # A finding's segments come straight after it.
            start = test.finding + 1
            own = [ComparisonPresenter(parts, one) for one in analysis.findings[start : start + test.segments]]
            columns = self.columns([overall.finding], Labeller([overall.finding]))
            self._breakdowns.append(Breakdown(test, overall, own, columns))

    def conclusion(self) -> str:
        return decision(self.findings) or super().conclusion()

    def narrated(self) -> Analysis:
        analysis = super().narrated()
        if not self._breakdowns:
            return analysis
        findings, tests = [], []
        for overall, breakdown in zip(analysis.findings, self._breakdowns, strict=True):
            findings += [overall, *map(self._narrated, breakdown.segments)]
            tests.append(replace(breakdown.test, conclusion=" ".join(breakdown.answer)))
        return replace(analysis, findings=tuple(findings), models=tuple(tests))

    def details(self, with_charts: bool) -> list[Block]:
        blocks: list[Block] = []
        for number, one in enumerate(self._breakdowns[:MOST_SECTIONS], 1):
            chart_name = f"segments-{number}" if with_charts and number <= MOST_CHARTED else None
            blocks += [Heading(self._title(one)), one.exhibit("", chart_name)]
        blocks += self._about_segments()
        own = super().details(with_charts)
        if self.has_overview:
            return [*blocks, *own]
        # A lone finding's own table comes before its segments.
        return [*own[:1], *blocks, *own[1:]]

    def brief_details(self) -> list[Block]:
        tables = [one.exhibit(self._title(one), None) for one in self._breakdowns[:MOST_SECTIONS]]
        return [*super().brief_details(), *tables, *self._about_segments()]

    def further_tables(self) -> list[Table]:
        """A paper's table has no heading above it, so its first column says what it is of."""
        return [one.table(self._title(one)) for one in self._breakdowns[:MOST_SECTIONS]]

    def _title(self, breakdown: Breakdown) -> str:
        return f"By {breakdown.test.column}: {self.label(breakdown.overall.finding)}"

    def _about_segments(self) -> list[Block]:
        if not self._breakdowns:
            return []
        sentences = [family_sentence(self.analysis, sum(one.test.segments for one in self._breakdowns))]
        if len(self._breakdowns) > MOST_SECTIONS:
            sentences.append("The segments of the other findings are in the JSON.")
        return [Paragraph(sentences, is_aside=True)]

    def next_steps(self) -> list[str]:
        """Two candidates can surely differ though neither surely differs from the baseline between them."""
        findings = self.analysis.findings
        is_open = all(one.verdict == "inconclusive" and not one.has_stated_claim for one in findings)
        if not is_open or not self.label.by_system or any(map(is_only_observed, findings)):
            return []
        return [
            f"Each was compared only with {self.findings[0].reference}; to compare every pair, "
            "use --rank, or rank: true in place of the spec's baseline."
        ]

    def columns(self, findings: Sequence[Finding], label: Labeller) -> list[str]:
        baseline, candidate = (system.name for system in findings[0].systems)
        if max(len(baseline), len(candidate)) > _LONGEST_HEADING:
            return ["baseline", "candidate", "change"]
        return [baseline, "candidate" if label.by_system else candidate, "change"]

    def column_key(self, findings: Sequence[Finding], label: Labeller) -> dict[str, str]:
        key = dict(zip(("baseline", "candidate"), (system.name for system in findings[0].systems), strict=True))
        if label.by_system:
            del key["candidate"]
        return {heading: name for heading, name in key.items() if heading in self.columns(findings, label)}

    def totals(self, findings: Sequence[Finding], label: Labeller) -> list[Total]:
        return geomean_totals(self.analysis, findings, label)
