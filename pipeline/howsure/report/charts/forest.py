"""A suite at a glance: one interval to a row, and the totals below."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from howsure import statistics
from howsure.report import numbers
from howsure.report.charts.canvas import GREY, INK, MARKERS, PAPER, TONES, Axes, Chart, padded, shade_claim
from howsure.report.names import short
from howsure.report.presenter import FindingPresenter
from howsure.results import Claim, Effect, Relative

_LONGEST_LABEL = 44


class ForestRow(NamedTuple):
    """Its numbers are places on the axis."""

    label: str
    value: float | None
    low: float | None
    high: float | None
    #: None for a total.
    tone: str | None
    #: Written in place of an interval that has no place.
    excuse: str = ""


class Forest:
    """Changes go on a ratio scale, where a halving is as long as a doubling, unless the claim is in units."""

    def __init__(self, presenters: Sequence[FindingPresenter]) -> None:
        self._first = presenters[0]
        self._is_one_measure = len({presenter.quantity for presenter in presenters}) == 1
        is_in_units = self._is_one_measure and all(map(_is_in_units, presenters))
        self.is_ratio = self._first.is_change and not is_in_units
        self._claim = self._shared_claim(presenters)

    def _shared_claim(self, presenters: Sequence[FindingPresenter]) -> Claim | None:
        """The claim, placed on the axis, if every row has the same one and this scale can show it."""
        claim, *others = {presenter.finding.claim for presenter in presenters}
        if others or claim is None:
            return None
        is_about_zero = not claim.low and not claim.high
        if claim.relative != self.is_ratio and not is_about_zero:
            return None
        return replace(claim, low=self._place(claim.low), high=self._place(claim.high))

    def _place(self, value: float | None) -> float | None:
        """Where a value goes on the axis. A fall of 100% has no place on a ratio scale."""
        if value is None:
            return None
        if self.is_ratio:
            return math.log1p(value) if value > -1 else None
        return value * self._first.scales.effect.factor

    def line(self, label: str, interval: Effect | Relative, tone: str | None = None) -> ForestRow:
        value, low, high = map(self._place, (interval.value, interval.low, interval.high))
        excuse = "no estimate" if interval.value is None else f"{interval.value:+.0%}, off the scale"
        return ForestRow(label, value, low, high, tone, excuse)

    def finding_line(self, label: str, presenter: FindingPresenter) -> ForestRow:
        finding, tone = presenter.finding, presenter.outcome.tone
        if not self.is_ratio:
            return self.line(label, finding.effect, tone)
        if finding.change is None:
            return ForestRow(label, None, None, None, tone, "no relative change")
        return self.line(label, finding.relative or Relative(finding.change, None, None), tone)

    def chart(self, name: str, lines: Sequence[ForestRow]) -> Chart:
        alt = f"Forest plot of the {self._axis_label()}, with intervals. The table gives the same numbers."
        longest = min(max(len(line.label) for line in lines), _LONGEST_LABEL)
        # In inches: the plot itself, and room for each character of a label and for each row.
        width = max(3.6 + 0.07 * longest, 5.4)
        height = 1.2 + 0.25 * len(lines)
        return Chart(name, alt, partial(self._draw, lines), (width, height))

    def _axis_label(self) -> str:
        first = self._first
        what = short(first.quantity, 28) if self._is_one_measure else "each measure"
        if first.is_change:
            what = f"change in {what}"
            if first.reference:
                what += f"\nfrom {short(first.reference, 24)}"
        unit = "ratio scale" if self.is_ratio else short(first.scales.effect.suffix.strip())
        return f"{what} ({unit})" if unit else what

    def _draw(self, lines: Sequence[ForestRow], axes: Axes) -> None:
        first, claim = self._first, self._claim
        marks = [claim.low, claim.high] if claim else []
        if first.is_change:
            marks.append(0.0)
        limits = _limits(lines, marks)
        if claim:
            shade_claim(axes, claim, 1.0, limits)
        if first.is_change:
            axes.axvline(0, color=GREY, linewidth=0.8)
        for row, line in enumerate(lines):
            _draw_line(axes, row, line, limits)
        axes.locator_params(axis="x", nbins=6)
        if self.is_ratio:
            ticks = ratio_ticks(*limits)
            axes.set_xticks(list(ticks), list(ticks.values()))
        better = f"; {first.finding.better} is better" if first.finding.better and self._is_one_measure else ""
        axes.set_yticks(range(len(lines)), [short(line.label, _LONGEST_LABEL) for line in lines])
        axes.set(xlim=limits, ylim=(len(lines) - 0.4, -0.6), xlabel=self._axis_label())
        axes.set_title(f"{first.confidence} intervals{better}")
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        if claim and not claim.excludes_point:
            axes.figure.legend(loc="outside lower left")


def _is_in_units(presenter: FindingPresenter) -> bool:
    """As in the table: proportions change by points, and a limit in units is drawn in them."""
    claim = presenter.finding.claim
    if claim is None or claim.relative:
        return claim is None and presenter.finding.change is None
    return statistics.named(presenter.finding.statistic).is_share or bool(claim.low or claim.high)


def _limits(lines: Sequence[ForestRow], marks: Sequence[float | None]) -> tuple[float, float]:
    """One wild interval must not flatten all the others, so it runs off the edge."""
    anchors = [place for place in (*(line.value for line in lines), *marks) if place is not None]
    widths = sorted(line.high - line.low for line in lines if line.low is not None and line.high is not None)
    low, high = min(anchors), max(anchors)
    median_width = widths[len(widths) // 2] if widths else 0.0
    reach = max(high - low, 2 * median_width)
    ends = [end for line in lines for end in (line.low, line.high) if end is not None]
    return padded(anchors + [end for end in ends if low - reach <= end <= high + reach], 0.06)


def ratio_ticks(low: float, high: float) -> dict[float, str]:
    """The ticks of an axis of log ratios, by their places: percentages if it spans under fourfold, and else powers."""
    choose = _percent_ticks if high - low < math.log(4) else _power_ticks
    ticks = choose(low, high)
    return {place: label if place else "same" for place, label in ticks.items() if low <= place <= high}


def _percent_ticks(low: float, high: float) -> dict[float, str]:
    from matplotlib.ticker import MaxNLocator

    changes = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(math.expm1(low), math.expm1(high))
    return {math.log1p(one): f"{round(100 * one, 10):+g}%" for one in changes if one > -1}


def _power_ticks(low: float, high: float) -> dict[float, str]:
    """Such as ÷4, ÷2, ×2 and ×4, in the smallest base that needs fewer than seven steps."""
    base = next((base for base in (2, 4, 10, 100) if (high - low) / math.log(base) < 7), 10**6)
    step = math.log(base)
    ticks = {}
    for power in range(math.floor(low / step), math.ceil(high / step) + 1):
        sign = "÷" if power < 0 else "×"
        ticks[power * step] = sign + numbers.plain(base ** abs(power))
    return ticks


def _draw_line(axes: Axes, row: int, line: ForestRow, limits: tuple[float, float]) -> None:
    if line.value is None:
        axes.text(limits[0], row, line.excuse, color=GREY, style="italic", va="center")
        return
    colour, marker = (TONES[line.tone], MARKERS[line.tone]) if line.tone else (INK, "D")
    # An interval with an open end is dotted, and runs to the edge.
    start = limits[0] if line.low is None else line.low
    end = limits[1] if line.high is None else line.high
    width, style = (1, ":") if None in (line.low, line.high) else (2, "-")
    axes.plot([start, end], [row, row], color=colour, linewidth=width, linestyle=style, solid_capstyle="butt")
    fill = PAPER if line.tone == "unsure" else colour
    axes.plot(line.value, row, marker, color=colour, markerfacecolor=fill, markersize=6)
