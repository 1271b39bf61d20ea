"""What a kind of finding says about itself. The sentences, tables and charts that all kinds share ask only this."""

import re
from functools import cached_property
from typing import ClassVar, NamedTuple

from howsure import statistics
from howsure.caveats import Absent, TooFew, TypicalDiffers
from howsure.report import numbers
from howsure.report.blocks import NO_VALUE, Outcome, Row, Table
from howsure.report.charts.canvas import Chart
from howsure.report.numbers import Scale, Scales
from howsure.report.wording.labels import Labeller
from howsure.report.wording.words import plural, quantity, several, singular, system_name
from howsure.results import Analysis, Effect, Finding, Relative, System
from howsure.results.findings import whole
from howsure.spec.dimensions import is_time
from howsure.spec.keys import TIMED_UNITS

MEASURED_ONCE = Outcome("measured once", "neutral")
#: A row's word where the claim holds, and only the interval that allows for the other findings leaves it open.
HOLDS_ALONE = Outcome("holds alone", "good")
#: The claim is open, but a gate stops for these.
LIKELY_WORSE, LIKELY_REFUTED = Outcome("likely worse", "unsure"), Outcome("likely refuted", "unsure")


class ScaledInterval(NamedTuple):
    interval: Effect | Relative | System | None
    scale: Scale
    is_signed: bool


class FindingPresenter:
    """As it stands this presents one number with its interval, and needs no systems. A kind overrides the rest."""

    #: The effect is a difference, so it is written with its sign.
    is_change: ClassVar[bool] = False
    #: What the effect is measured from, if that has a name.
    reference = ""

    def __init__(self, analysis: Analysis, finding: Finding) -> None:
        self.analysis, self.finding = analysis, finding

    @cached_property
    def scales(self) -> Scales:
        return Scales(self.finding, self.is_change)

    @cached_property
    def quantity(self) -> str:
        return quantity(self.finding.measure, self.finding.statistic)

    @property
    def confidence(self) -> str:
        return numbers.level(self.analysis.confidence)

    @cached_property
    def outcome(self) -> Outcome:
        finding = self.finding
        if finding.claim is None:
            return Outcome("estimate", "neutral")
        if finding.verdict == "inconclusive" and finding.verdict_alone == "supported" and finding.has_stated_claim:
            return HOLDS_ALONE
        if isinstance(finding.fault, TypicalDiffers):
            return LIKELY_REFUTED
        if finding.verdict == "inconclusive":
            return Outcome("absent" if finding.caveat(Absent) else "inconclusive", "unsure")
        return Outcome("refuted", "bad") if finding.verdict == "refuted" else Outcome("supported", "good")

    @cached_property
    def leading(self) -> tuple[Effect | Relative, Scale]:
        """The interval to say first, and how to write it."""
        return self.finding.effect, self.scales.effect

    @cached_property
    def tabled(self) -> tuple[Effect | Relative, Scale]:
        """The interval for its row among other findings, and how to write it there."""
        interval, scale = self.leading
        return interval, numbers.for_tables(interval, scale)

    @property
    def claim_scale(self) -> Scale:
        return self.scales.change if self.finding.claim and self.finding.claim.relative else self.scales.effect

    # Phrases.

    @property
    def subject(self) -> str:
        return f"the {self.quantity}" + (f" of {self.finding.name}" if self.finding.name else "")

    @property
    def claim(self) -> str:
        """A clause that can follow "that"."""
        return f"{self.subject} {self.claimed}"

    @property
    def claimed(self) -> str:
        """The claim without its subject."""
        claim, stated = self.finding.claim, self.claim_scale.stated
        assert claim
        if claim.low is None:
            return f"is below {stated(claim.high or 0)}"
        if claim.high is None:
            return f"is above {stated(claim.low)}"
        if claim.excludes_point:
            return f"differs from {stated(claim.low)}"
        return f"is between {stated(claim.low)} and {stated(claim.high)}"

    @property
    def is_established(self) -> bool:
        """Whether the estimate can be said as a result."""
        return True

    @property
    def is_striking(self) -> bool:
        """Whether the estimate must be said first even where it is not sure, as anyone can see it in the table."""
        return False

    @property
    def result(self) -> str:
        interval, scale = self.leading
        return f"{self.subject} is {scale(interval.value)}"

    @property
    def observation(self) -> str:
        """The estimate, said so that it does not read as a result."""
        interval, scale = self.leading
        return f"{self.subject} came out at {scale(interval.value)}"

    @property
    def values(self) -> str:
        """What was seen, in brackets."""
        interval, scale = self.leading
        return f" (measured: {scale(interval.value)})"

    def size(self, value: float) -> str:
        """Of the estimate or a bound, in the table's units and without a sign."""
        return self.leading[1].size(value)

    def limit(self, end: float) -> str:
        """The size of one of the claim's ends."""
        return self.claim_scale.stated(abs(end))

    def bound(self, end: float, is_low: bool) -> str:
        return f"is {'at least' if is_low else 'at most'} {self.leading[1](end)}"

    def span(self, low: float, high: float) -> str:
        scale = self.leading[1]
        return f"is between {scale(low)} and {scale(high)}"

    @property
    def ruling(self) -> str:
        """What follows for a settled claim, to end the sentence that gives the bound."""
        return f", so the claim that it {self.claimed} {self._holds}"

    @property
    def _holds(self) -> str:
        return "holds" if self.finding.verdict == "supported" else "fails"

    def in_brief(self, label: Labeller) -> str:
        """The result as one clause among a suite's, or nothing where it is not established."""
        (interval, scale), where = self.leading, label.without_measure(self.finding)
        if interval.value is None or self.finding.verdict == "inconclusive":
            return ""
        return f"the {self.quantity} is {scale(interval.value, self.is_change)}" + (f" in {where}" if where else "")

    def as_seen(self, label: Labeller) -> str:
        """Like `in_brief`, for a striking estimate that is not sure."""
        return f"{self.observation} in {label(self.finding)}"

    def at_its_setting(self, label: Labeller, previous: "FindingPresenter | None") -> str:
        """Like `in_brief`, for a row of clauses that each open with a setting. Nothing for any other group."""
        return ""

    def typically(self, value: float, label: Labeller | None = None) -> str:
        """The typical value, where the mean hides it. With `label`, it is said as `in_brief` says the estimate."""
        where = label.without_measure(self.finding) if label else ""
        return f"the typical value is {self.claim_scale.rough(value, 3)}" + (f" in {where}" if where else "")

    # Counting what was sampled.

    @cached_property
    def sampled(self) -> str:
        """The noun for one independent unit. Every count and all advice use it."""
        clusters, stated = self.analysis.cluster_by, self.analysis.sampled
        # Timed rows that are paired or clustered are counted by the pair or the cluster.
        is_grouped = bool(clusters) or self.analysis.design == "paired"
        if stated and stated != "runs" and not (is_grouped and stated in TIMED_UNITS):
            return singular(stated)
        if clusters:
            word = re.fullmatch(r"([a-z]{3,})|([A-Za-z]{3,})[_ ](?i:id)", " ".join(clusters))
            return (word[1] or word[2].lower()) if word else "cluster"
        if self.analysis.design == "paired":
            return "pair"
        if statistics.named(self.finding.statistic).is_share:
            return "trial"
        return "run" if is_time(self.finding.unit) else "measurement"

    @cached_property
    def _unequal_shares(self) -> list[tuple[float, str]]:
        """The planned share and the name of each system, smaller first; nothing if they are equal."""
        shares = self.finding.plan.shares
        own = sorted((shares[one.name], system_name(one.name)) for one in self.finding.systems) if shares else []
        return own if len({share for share, _ in own}) > 1 else []

    @property
    def _each(self) -> str:
        if self._unequal_shares:
            return f" in {self._unequal_shares[0][1]}"
        return " per system" if self.analysis.design == "unpaired" else ""

    @property
    def counted(self) -> str:
        """As in: runs per system."""
        return several(self.sampled) + self._each

    def count(self, n: int, adjective: str = "") -> str:
        text = plural(n, f"{adjective} {self.sampled}".strip()) + self._each
        if not self._unequal_shares:
            return text
        (smaller, _), (larger, name) = self._unequal_shares
        return f"{text} and {whole(n * larger / smaller):,} in {name}"

    @property
    def more_needed(self) -> int | None:
        """How many more would meet the accuracy target or, failing one, settle the claim."""
        plan, too_few = self.finding.plan, self.finding.caveat(TooFew)
        if self.outcome == HOLDS_ALONE and plan.met is None:
            return None
        if plan.met is not None and plan.more is not None:
            return plan.more or None
        total = plan.n_decide or (too_few.needed if too_few else None)
        return total - self.finding.count if total else None

    # Tables, charts and macros.

    def interval_heading(self, confidence: float | None = None) -> str:
        effect = self.finding.effect
        return f"{numbers.level(confidence or effect.confidence)} {'interval' if effect.sides == 2 else 'bounds'}"

    def table(self) -> Table:
        return Table(("", "n", self.quantity, "interval", "confidence"), self.rows())

    def rows(self) -> list[Row]:
        return [self.interval_row(self.finding.name or self.finding.measure, "", *self.leading)]

    def system_row(self, system: System) -> Row:
        scale = self.scales.value
        count = f"{system.n:,}" if system.n == system.rows else f"{system.n:,} ({system.rows:,} rows)"
        confidence = NO_VALUE if system.low == system.high else self.confidence
        return Row((system.name, count, cell(scale, system.value), scale.span(system.low, system.high), confidence))

    def interval_row(self, label: str, count: str, interval: Effect | Relative, scale: Scale) -> Row:
        low, high, signed = interval.low, interval.high, self.is_change
        scale = numbers.for_tables(interval, scale)
        span, confidence = scale.span(low, high, signed), numbers.level(self.finding.effect.confidence)
        if low == high:
            confidence = NO_VALUE
        elif self.finding.effect.sides == 1:
            ends = (("at least", low), ("at most", high))
            span = ", ".join(f"{word} {scale(end, signed)}" for word, end in ends if end is not None)
            confidence += " each"
        return Row((label, count, cell(scale, interval.value, signed), span, confidence), is_total=signed)

    def suite_cells(self) -> list[str]:
        """What a suite's row has between the label and the interval, under the study presenter's `columns`."""
        return [f"{self.finding.count:,}", cell(self.scales.effect, self.finding.effect.value, self.is_change)]

    def charts(self, suffix: str) -> list[Chart]:
        """Those beside the chart of the interval, which every kind gets. `suffix` ends each one's name."""
        return []

    def macro_intervals(self) -> dict[str, ScaledInterval]:
        """The same names whatever the result, so that new data never breaks a paper's build."""
        return {"Effect": ScaledInterval(self.finding.effect, self.scales.effect, self.is_change)}


def cell(scale: Scale, value: float | None, signed: bool = False) -> str:
    return NO_VALUE if value is None else scale(value, signed)
