"""A suite at a glance: one interval to a row, and the geometric mean below."""

from functools import partial
from typing import Any, NamedTuple

from howsure.report import numbers
from howsure.report.charts.axes import padded, shade_claim
from howsure.report.charts.canvas import GREY, INK, MARKERS, PAPER, TONES, Axes, Chart, short
from howsure.report.wording.labels import Labeller
from howsure.report.wording.words import quantity
from howsure.results import Claim, Finding

MOST_ROWS, MOST_CHARTS = 40, 4


class _Line(NamedTuple):
    label: str
    value: float
    low: float | None
    high: float | None
    #: None for a geometric mean.
    tone: str | None


def forest_charts(study: Any, ranked: Any) -> list[Chart]:
    """One for each measure, or one for them all where there are no groups."""
    analysis, findings = study.analysis, [one.finding for one in ranked]
    has_groups = bool(findings[0].group) or analysis.design == "single"
    sets: dict[tuple[str, str] | None, list[Finding]] = {}
    for finding in analysis.findings:
        sets.setdefault((finding.measure, finding.statistic) if has_groups else None, [])
    for finding in findings:
        sets[(finding.measure, finding.statistic) if has_groups else None].append(finding)
    charts = [
        _chart(study, members, f"forest-{at + 1}" if at else "forest")
        for at, members in enumerate(list(sets.values())[:MOST_CHARTS])
    ]
    return [chart for chart in charts if chart]


def _chart(study: Any, findings: list[Finding], name: str) -> Chart | None:
    analysis, of = study.analysis, {id(one.finding): one for one in study.findings}
    first, label = findings[0], Labeller(findings)
    claim = first.claim if all(finding.claim == first.claim for finding in findings) else None
    has_threshold = claim is not None and not claim.relative and bool(claim.low or claim.high)
    # As in the table, proportions change by points unless the claim is relative.
    is_in_points = all(one.statistic == "proportion" and not (one.claim and one.claim.relative) for one in findings)
    is_relative = analysis.design != "single" and not is_in_points and not (has_threshold and not label.by_measure)
    factor, suffix = (100.0, "%") if is_relative or first.statistic == "proportion" else (1.0, first.unit or "")
    if is_in_points and analysis.design != "single":
        suffix = "pp"
    lines = []
    for finding in findings:
        interval, tone = finding.relative if is_relative else finding.effect, of[id(finding)].outcome.tone
        value = finding.change if is_relative else finding.effect.value
        if value is not None:
            lines.append(
                _Line(
                    label(finding), value, interval.low if interval else None, interval.high if interval else None, tone
                )
            )
    if len(lines) < 2:
        return None
    count = len(lines)
    totals = study.totals(findings, label) if is_relative else []
    lines = lines[:MOST_ROWS] + [
        _Line(one.label, one.interval.value, one.interval.low, one.interval.high, None) for one in totals[:5]
    ]
    what = "each measure" if label.by_measure else quantity(first.measure, first.statistic)
    change = "relative change" if is_relative and label.by_measure else "change"
    axis = (
        short(what, 36)
        if analysis.design == "single"
        else f"{change} in {short(what, 20)} from {short(first.systems[0].name, 12)}"
    )
    axis += f" ({short(suffix)})" * bool(suffix)
    title = f"{numbers.level(analysis.confidence)} intervals" + f", worst {MOST_ROWS} of {count:,}" * (
        count > MOST_ROWS
    )
    title += f"; {first.better} is better" if first.better and not label.by_measure else ""
    alt = f"Forest plot of the {axis} for {count:,} findings, with intervals. The table gives the same numbers."
    drawn_claim = claim if claim and (claim.relative == is_relative or not has_threshold) else None
    return Chart(
        name,
        alt,
        partial(_draw, lines, factor, drawn_claim, analysis.design != "single", axis, title),
        (5.4, 1.0 + 0.25 * len(lines)),
    )


def _draw(
    lines: list[_Line], factor: float, claim: Claim | None, has_zero: bool, axis: str, title: str, axes: Axes
) -> None:
    ends = [end for line in lines for end in (line.low, line.high) if end is not None]
    anchors = (
        [line.value for line in lines]
        + [0.0] * has_zero
        + [end for end in ((claim.low, claim.high) if claim else ()) if end is not None]
    )
    # One wild interval must not flatten all the others; it runs off the edge.
    low, high = padded(anchors, 0.0)
    widths = sorted(line.high - line.low for line in lines if line.low is not None and line.high is not None)
    reach = max(high - low, 2 * widths[len(widths) // 2] if widths else 0.0)
    limits = padded(
        [point * factor for point in anchors + [end for end in ends if low - reach <= end <= high + reach]], 0.06
    )
    if claim:
        shade_claim(axes, claim, factor, limits)
    if has_zero:
        axes.axvline(0, color=GREY, linewidth=0.8)
    for row, line in enumerate(lines):
        colour = TONES[line.tone] if line.tone else INK
        span = [
            limit if end is None else end * factor for end, limit in zip((line.low, line.high), limits, strict=True)
        ]
        axes.plot(
            span,
            [row, row],
            color=colour,
            linewidth=2 if None not in line[2:4] else 1,
            linestyle="-" if None not in line[2:4] else ":",
            solid_capstyle="butt",
        )
        fill = PAPER if line.tone == "unsure" else colour
        axes.plot(
            line.value * factor,
            row,
            MARKERS[line.tone] if line.tone else "D",
            color=colour,
            markerfacecolor=fill,
            markersize=6,
        )
    axes.set_yticks(range(len(lines)), [short(line.label, 28) for line in lines])
    axes.set(xlim=limits, ylim=(len(lines) - 0.4, -0.6), xlabel=axis, title=title)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.locator_params(axis="x", nbins=6)
    if claim and not claim.excludes_point:
        axes.figure.legend(loc="outside lower left")
