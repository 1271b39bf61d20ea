"""A candidate against a baseline."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

from howsure import statistics
from howsure.caveats import FixedBaseline, LikelyWorse, OneValue
from howsure.report import numbers
from howsure.report.blocks import Block, Exhibit, Heading, Outcome, Paragraph, Row, Table
from howsure.report.charts.canvas import Chart
from howsure.report.charts.measurements import measurement_charts
from howsure.report.numbers import ROUNDING_ERROR, Factor, Scale
from howsure.report.presenter import LIKELY_WORSE, MEASURED_ONCE, FindingPresenter, ScaledInterval, cell
from howsure.report.presenters import scores
from howsure.report.presenters.geomean import geomean_totals
from howsure.report.presenters.segments import Breakdown
from howsure.report.presenters.study import MOST_CHARTED, MOST_ROWS, MOST_SECTIONS, Medium, StudyPresenter
from howsure.report.presenters.suite import Total, is_in_units, units_apart
from howsure.report.wording.decision import decision, is_harm
from howsure.report.wording.labels import Labeller
from howsure.report.wording.one_value import has_values_alone, is_only_observed
from howsure.report.wording.segments import family_sentence
from howsure.report.wording.verbs import PLAIN, SEVERAL_FOLD, TIME, change_words
from howsure.report.wording.words import is_setting, system_name
from howsure.results import Analysis, Claim, Effect, Finding, Relative
from howsure.results.segments import SEGMENT, SegmentTest

_LONGEST_HEADING = 16


class ComparisonPresenter(FindingPresenter):
    """Words a difference between two systems, as in "new is 5% faster than old".

    The first half of the class makes phrases, from which `wording/conclusions.py` builds sentences. The second half
    fills tables, charts and macros.
    """

    is_change = True

    def __init__(self, analysis: Analysis, finding: Finding, keeps_to_units: bool = False) -> None:
        super().__init__(analysis, _without_rounding_error(finding))
        self._keeps_to_units = keeps_to_units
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
        if finding.better is None and self._words.verbs is TIME:
            return Outcome("slower" if direction == "higher" else "faster", "found")
        if finding.better is None:
            return Outcome(direction, "found")
        if direction == finding.better:
            return Outcome("better", "good")
        return Outcome("worse", "bad")

    @cached_property
    def leading(self) -> tuple[Effect | Relative, Scale]:
        """The interval that was judged or, for a claim about zero, the percentage if it tells the same story."""
        finding, relative, claim = self.finding, self.finding.relative, self.finding.claim
        if relative is None or claim is None or self._keeps_to_units:
            return super().leading
        is_about_zero = not claim.low and not claim.high
        suits_percent = not statistics.named(finding.statistic).is_share and not finding.caveat(FixedBaseline)
        if claim.relative or (is_about_zero and suits_percent and _signs(relative) == _signs(finding.effect)):
            return relative, self.scales.change
        return super().leading

    @cached_property
    def tabled(self) -> tuple[Effect | Relative, Scale]:
        """A change with no interval is a percentage too, like those of the rows around it."""
        interval, change = self.leading[0], self.finding.change
        has_interval = interval.low is not None or interval.high is not None
        if has_interval or self.finding.relative or change is None or self._keeps_to_units:
            return super().tabled
        alone = Relative(change, None, None)
        return alone, numbers.for_tables(alone, numbers.change_scale(change, None, None))

    @cached_property
    def _factor(self) -> Factor | None:
        """How to write a several-fold change. None for any other."""
        interval, change = self.leading[0], self.finding.change
        if change is None or not self._words.is_multiple(change):
            return None
        if isinstance(interval, Relative):
            return numbers.factor_of(interval, self.scales.change.lines)
        return numbers.factor_of(Relative(change, None, None)) if self.finding.caveat(OneValue) else None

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

    def size(self, value: float) -> str:
        interval, scale = self.leading
        if isinstance(interval, Relative) and value >= numbers.HUGE_RISE:
            return f"a factor of {numbers.factor_of(interval, scale.lines)(value)}"
        return self._spoken(scale.size(value))

    def limit(self, end: float) -> str:
        return self._spoken(self.claim_scale.stated(abs(end)))

    def _changed(self, value: float) -> str:
        """What the candidate does."""
        if self._factor:
            return self._words.multiple(value, self._factor(self.finding.change or 0.0))
        return self._words.predicate(value, self.size(value))

    def _roughly(self, interval: Effect | Relative, scale: Scale) -> str:
        """The same in round figures, for a headline."""
        value = interval.value or 0.0
        if isinstance(interval, Relative) and self._words.is_multiple(value):
            return self._words.changed(interval, scale)
        return self._words.predicate(value, self._spoken(scale.coarse(value).size(value)))

    def _is_factor(self, end: float) -> bool:
        """Whether this bound is said as the estimate is."""
        interval = self.leading[0]
        return isinstance(interval, Relative) and self._factor is not None and end * interval.value > 0 and end > -1

    @property
    def claim(self) -> str:
        """The claim as a clause, such as "new is within 2% of old"."""
        claim = self.finding.claim
        assert claim
        low, high = claim.low, claim.high
        if low is None or high is None or low == high == 0:
            return self._clause(self.claimed)
        if low == -high:
            within = f"is within {self.limit(high)} of"
            if self._words.verbs is PLAIN:
                return f"{self._words.measured} in {self._candidate} {within} that in {self.reference}"
            return f"{self._candidate} {within} {self.reference}{self._words.respect or ' in ' + self.quantity}"
        ends = [f"{self.limit(end)} {'lower' if end < 0 else 'higher'}" for end in (low, high)]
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
            return self._words.predicate(end, f"over {self.limit(end)}")
        extent = "at most" if claim.includes_ends else "under"
        return self._words.predicate(end, f"{extent} {self.limit(end)}")

    @property
    def is_established(self) -> bool:
        """Whether the interval excludes zero, or is exactly zero."""
        low, high = self.leading[0].low, self.leading[0].high
        return (low or 0) > 0 or (high or 0) < 0 or low == high == 0

    @property
    def is_striking(self) -> bool:
        """Several-fold. That means little of a rate, which a few successes multiply, or of values around zero."""
        finding = self.finding
        has_ratio = finding.relative is not None or finding.evidence.is_positive or finding.caveat(OneValue)
        if finding.change is None or not has_ratio or statistics.named(finding.statistic).is_share:
            return False
        return SEVERAL_FOLD <= numbers.fold(finding.change) < math.inf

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
        if self.is_striking:
            return self._clause(self._came_out) + self.values
        return f"{self.subject} came out {self.size(value)} {'lower' if value < 0 else 'higher'}{self.values}"

    @property
    def _came_out(self) -> str:
        """As in: came out 40 times as fast."""
        predicate = self._words.changed(Relative(self.finding.change or 0.0, None, None), self.scales.change)
        return predicate.replace("is ", "came out ", 1).replace("uses ", "used ", 1)

    @property
    def values(self) -> str:
        scale = self.scales.value
        if not self.is_established and not self.is_striking:
            scale = numbers.within_noise(self.finding, scale)
        values = [scale(one.value) for one in reversed(self.finding.systems) if one.value is not None]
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
        if self._factor and self._is_factor(end):
            return self._words.multiple(end, f"{extent} {self._factor(end)}")
        if isinstance(self.leading[0], Relative) and end >= numbers.HUGE_RISE:
            return self._words.multiple(end, f"{extent} {numbers.plain(numbers.fold(end), 2)}")
        return self._words.predicate(end, f"{extent} {self.size(end)}")

    def span(self, low: float, high: float) -> str:
        near, far = sorted((low, high), key=abs)
        if self._factor and self._is_factor(low) and self._is_factor(high):
            return self._words.multiple(near, f"{self._factor(near)} to {self._factor(far)}")
        if isinstance(self.leading[0], Relative) and high >= numbers.HUGE_RISE:
            return f"differs by anywhere from {self.tabled[1].span(low, high, signed=True)}"
        if low <= 0 <= high:
            return self._words.verbs.across.format(self.size(low), self.size(high))
        return self._words.predicate(near, f"{self.size(near)} to {self.size(far)}")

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
        if end * value <= 0 or (self._factor and end * side > 0):
            # The limit's size alone would mislead: it is on the other side of zero, or the bound was a factor.
            return super().ruling
        if end * side > 0:
            return f", so the claim of over {self.limit(end)} {self._holds}"
        return self._against_limit(end)

    def _against_limit(self, end: float) -> str:
        return f", {'within' if self.finding.verdict == 'supported' else 'past'} the limit of {self.limit(end)}"

    def in_brief(self, label: Labeller) -> str:
        return self._brief(self._news, label) if self._news else ""

    @cached_property
    def _news(self) -> str:
        """What the candidate does, or nothing where that is not established."""
        is_open = self.finding.verdict == "inconclusive" and not self.finding.caveat(LikelyWorse)
        if not self.leading[0].value or ((is_open or not self.is_established) and not has_values_alone(self.finding)):
            return ""
        return self._roughly(*self.leading)

    def as_seen(self, label: Labeller) -> str:
        return self._brief(self._came_out, label)

    def _brief(self, predicate: str, label: Labeller) -> str:
        """A benchmark's name is the subject where it says enough. Otherwise the system is, and the group follows."""
        group = label.in_a_sentence(self.finding)
        system = self._candidate
        if label.by_baseline:
            system += f" against {self.reference}"
        if not group:
            return self._words.clause(predicate, system)
        if is_setting(self.finding.group):
            return f"{self._words.clause(predicate, system)} at {group}"
        if label.by_system:
            return f"{self._words.clause(predicate, system)} for {group}"
        return self._words.clause(predicate, group)

    def at_its_setting(self, label: Labeller, previous: FindingPresenter | None) -> str:
        if not self._news or not is_setting(self.finding.group):
            return ""
        where = f"at {label.in_a_sentence(self.finding)}"
        if previous is None or previous.finding.id.systems != self.finding.id.systems:
            return f"{where}, {self._clause(self._news)}"
        if self._words.verbs is PLAIN:
            return f"{where}, {self._words.measured} {self._news}"
        return f"{where}, {self._words.clause(self._news, 'it')}"

    def typically(self, value: float, label: Labeller | None = None) -> str:
        claim = self.finding.claim
        shift = Relative(value, None, None) if claim and claim.relative else replace(self.finding.effect, value=value)
        # The mean's wide interval says nothing of how many digits this has.
        scale = replace(self.claim_scale, places=numbers.places_for(abs(value * self.claim_scale.factor)))
        predicate = self._roughly(shift, scale)
        clause = self._brief(predicate, label) if label else self._clause(predicate)
        return f"{clause} in a typical {self.sampled}"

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
        interval, scale = self.tabled
        values = [cell(self.scales.value, system.value) for system in self.finding.systems]
        return [*values, cell(scale, interval.value, True)]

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


def on_one_scale(analysis: Analysis, findings: Sequence[Finding]) -> list[ComparisonPresenter]:
    """In percent if every one of them can be, and otherwise all in the measure's unit."""
    presenters = [ComparisonPresenter(analysis, finding) for finding in findings]
    if not any(map(is_in_units, presenters)):
        return presenters
    return [ComparisonPresenter(analysis, finding, keeps_to_units=True) for finding in findings]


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
            own = on_one_scale(parts, analysis.findings[start : start + test.segments])
            columns = self.columns([overall.finding], Labeller([overall.finding]))
            self._breakdowns.append(Breakdown(test, overall, own, columns))

    def headline(self) -> Outcome:
        if self.analysis.verdict == "supported" and any(map(is_harm, self.findings)) and decision(self.findings):
            return Outcome("Supported, with harm", "unsure")
        return super().headline()

    def conclusion(self) -> str:
        return decision(self.findings) or super().conclusion()

    def overview(self, medium: Medium, most_rows: int = MOST_ROWS) -> list[Block]:
        return [part for block in super().overview(medium, most_rows) for part in units_apart(block)]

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

    def score_tables(self) -> list[Exhibit]:
        """Two systems are side by side in the overview already, but not with how many runs they finished."""
        contests = scores.against_baseline(self.findings)
        order = list(dict.fromkeys(name for contest in contests for name in contest.systems))
        is_wanted = (len(order) > 2 and len(contests) > 1) or any(contest.finished for contest in contests)
        return (
            scores.exhibits(self.analysis, contests, order)
            if is_wanted and self.analysis.basis != "assumptions"
            else []
        )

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
