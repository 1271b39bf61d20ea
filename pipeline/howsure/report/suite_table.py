"""A suite as one table: the worst news first, and each kind of caveat as one footnote."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from howsure.caveats import TooFew
from howsure.report import numbers
from howsure.report.tables import NO_VALUE, Row, Table, interval_heading
from howsure.report.wording.caveats import GENERAL
from howsure.report.wording.conclusions import leading
from howsure.report.wording.labels import Labeller
from howsure.report.wording.voice import Voice, outcome, quantity
from howsure.results import Analysis, Finding, Geomean

_LONGEST_HEADING = 16


def worst_first(findings: Sequence[Finding]) -> list[Finding]:
    def badness(finding: Finding) -> tuple[int, float]:
        result, change = outcome(finding), point_change(finding) or 0.0
        harm = {"lower": change, "higher": -change, None: abs(change)}[finding.better]
        if finding.claim and finding.better is None and (finding.claim.low is None) != (finding.claim.high is None):
            harm = change if finding.claim.low is None else -change
        return 1 if result.word == "absent" else {"bad": 0, "found": 2, "unsure": 3, "good": 4, "neutral": 5}[
            result.tone
        ], -harm

    return sorted(findings, key=badness)


def point_change(finding: Finding) -> float | None:
    """The relative change, also where it has no interval."""
    if finding.relative:
        return finding.relative.value
    baseline = finding.systems[0].value
    has_no_interval = finding.effect.low is None and finding.effect.high is None
    is_defined = has_no_interval and len(finding.systems) == 2 and baseline and baseline > 0
    return finding.effect.value / baseline if is_defined and baseline and finding.effect.value is not None else None


@dataclass
class Footnotes:
    """One note for each kind of caveat, however many findings have it."""

    _messages: dict[str, list[str]] = field(default_factory=dict)

    def numbers_for(self, finding: Finding) -> tuple[int, ...]:
        for caveat in finding.caveats:
            self._messages.setdefault(caveat.code, []).append(caveat.message)
        return tuple(sorted(list(self._messages).index(caveat.code) + 1 for caveat in finding.caveats))

    @property
    def texts(self) -> list[str]:
        return [messages[0] if len(set(messages)) == 1 else GENERAL[code] for code, messages in self._messages.items()]


def runs_needed(finding: Finding) -> int | None:
    """How many more would meet the accuracy target or, failing one, settle the claim."""
    plan, too_few = finding.plan, finding.caveat(TooFew)
    if plan.met is not None and plan.more is not None:
        return plan.more or None
    total = plan.n_decide or (too_few.details["needed"] if too_few else None)
    return total - finding.count if total else None


def needed_sentence(analysis: Analysis) -> list[str]:
    needy = [finding for finding in analysis.findings if runs_needed(finding)]
    if not needy:
        return []
    goal = "give an interval"
    if any(finding.plan.more for finding in needy):
        goal = "meet the accuracy target"
    elif any(finding.plan.n_decide for finding in needy):
        goal = "settle the finding if its estimate holds"
    return [f'"Needs" is how many more {Voice(analysis, needy[0]).counted} would {goal}.']


def suite_table(
    analysis: Analysis, findings: Sequence[Finding], geomeans: Sequence[Geomean], footnotes: Footnotes
) -> Table:
    first, label = findings[0], Labeller(findings)
    has_needs = any(map(runs_needed, findings))
    names = [system.name for system in first.systems]
    if analysis.design == "single":
        headings = ["n", "estimate" if label.by_measure else quantity(first.measure, first.statistic)]
    else:
        is_short = all(len(name) <= _LONGEST_HEADING for name in names)
        headings = [
            names[0] if is_short else "baseline",
            names[1] if is_short and not label.by_candidate else "candidate",
            "change",
        ]
    is_one_kind = len({finding.effect.sides for finding in findings}) == 1
    headings.append(
        interval_heading(first, None if analysis.multiplicity == "fdr" else analysis.confidence)
        if is_one_kind
        else "interval"
    )
    rows = [_suite_row(Voice(analysis, finding), label(finding), has_needs, footnotes) for finding in findings]
    for geomean in geomeans:
        scale = numbers.change_scale(geomean.value, geomean.low, geomean.high)
        cells = (
            label.of_geomean(geomean),
            "",
            "",
            scale(geomean.value, True),
            _span(scale, geomean.low, geomean.high, True),
        )
        rows.append(Row(cells + ("",) * has_needs, is_total=True))
    return Table((label.heading, *headings, *["needs"] * has_needs), rows)


def _span(scale: numbers.Scale, low: float | None, high: float | None, signed: bool) -> str:
    return "exact" if low is not None and low == high else scale.span(low, high, signed)


def _suite_row(voice: Voice, label: str, has_needs: bool, footnotes: Footnotes) -> Row:
    finding = voice.finding
    interval, scale = leading(voice)
    values = [NO_VALUE if system.value is None else voice.numbers.value(system.value) for system in finding.systems]
    if voice.is_single:
        cells = [f"{finding.count:,}", *values]
    elif finding.relative is None and (change := point_change(finding)) is not None:
        cells = [*values, numbers.change_scale(change, None, None)(change, True)]
    else:
        cells = [*values, NO_VALUE if interval.value is None else scale(interval.value, True)]
    cells.append(_span(scale, interval.low, interval.high, not voice.is_single))
    if has_needs:
        needed = runs_needed(finding)
        cells.append("" if not needed else f"+{needed:,}" if needed < 100_000 else "100k+")
    return Row((label, *cells), outcome(finding) if finding.claim else None, footnotes.numbers_for(finding))
