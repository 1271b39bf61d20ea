"""Many findings at a glance: one interval to a row, against its claim's limit and in the table's units."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from howsure import statistics
from howsure.report import numbers
from howsure.report.charts import layout
from howsure.report.charts.canvas import CLAIMED, GREY, INK, Axes, Chart, name_limits, padded, shade_claim
from howsure.report.charts.finding import limit_name, outcome_mark
from howsure.report.grouping import grouped
from howsure.report.names import short
from howsure.report.presenter import FindingPresenter
from howsure.report.wording.labels import Labeller
from howsure.report.wording.words import capitalised, joined
from howsure.results import Claim, Effect, Relative

Presenters = Sequence[FindingPresenter]

#: In one chart. More would not fit a page.
_MOST_AXES = 8
_WIDTH = 5.8
#: In ems: an axis's title and ticks, and the line that names its limits.
_AROUND_ROWS, _LIMITS_LINE = 4.9, 1.3
_UNJUDGED = {"marker": "s", "color": INK, "markersize": 4.5, "linestyle": "none"}
_TOTAL = {"marker": "D", "color": INK, "markersize": 6, "linestyle": "none"}


class _Row(NamedTuple):
    """Its numbers are places on the axis."""

    label: str
    value: float | None
    low: float | None
    high: float | None
    #: Written in place of an interval that has no place.
    excuse: str
    #: Matplotlib's keywords.
    mark: dict[str, Any]
    #: What the mark means.
    outcome: str = ""
    claim: Claim | None = None


class Forest:
    """The rows on one axis. Percentages go on a ratio scale, where a halving is as long as a doubling."""

    def __init__(self, presenters: Presenters) -> None:
        self.first = presenters[0]
        self.is_one_measure = len({presenter.quantity for presenter in presenters}) == 1
        self.is_ratio = self.first.is_change and not _are_in_units(presenters)
        self.findings = [presenter.finding for presenter in presenters]
        self.rows: list[_Row] = []
        #: By place, as the spec states them.
        self._limit_names: dict[float, str] = {}

    def add(self, label: str, presenter: FindingPresenter) -> None:
        """With its outcome and its claim."""
        words, mark = outcome_mark(presenter)
        row = self._row(label, self._interval(presenter), mark)
        self.rows.append(
            row._replace(outcome=words if presenter.finding.claim else "", claim=self._placed_claim(presenter))
        )

    def add_unjudged(self, label: str, presenter: FindingPresenter) -> None:
        self.rows.append(self._row(label, self._interval(presenter), _UNJUDGED))

    def add_total(self, label: str, total: FindingPresenter | Relative) -> None:
        interval = total if isinstance(total, Relative) else self._interval(total)
        self.rows.append(self._row(label, interval, _TOTAL))

    def _interval(self, presenter: FindingPresenter) -> Effect | Relative | None:
        finding = presenter.finding
        if not self.is_ratio:
            return finding.effect
        if finding.change is None:
            return None
        return finding.relative or Relative(finding.change, None, None)

    def _row(self, label: str, interval: Effect | Relative | None, mark: dict[str, Any]) -> _Row:
        if interval is None:
            return _Row(label, None, None, None, "no relative change", mark)
        value, low, high = map(self._place, (interval.value, interval.low, interval.high))
        excuse = "no estimate" if interval.value is None else f"{interval.value:+.0%}, off the scale"
        return _Row(label, value, low, high, excuse, mark)

    def _place(self, value: float | None) -> float | None:
        """Where a value goes on the axis. A fall of 100% has no place on a ratio scale."""
        if value is None:
            return None
        if self.is_ratio:
            return math.log1p(value) if value > -1 else None
        return value * self.first.scales.effect.factor

    def _placed_claim(self, presenter: FindingPresenter) -> Claim | None:
        """None where this scale cannot show it, or where it only asks for any change."""
        claim = presenter.finding.claim
        if claim is None or not claim.stated:
            return None
        ends = [end for end in (claim.low, claim.high) if end]
        if ends and claim.relative != self.is_ratio:
            return None
        scale = presenter.claim_scale if self.is_ratio else self.first.scales.effect
        for end in ends:
            if not claim.excludes_point and (place := self._place(end)) is not None:
                self._limit_names[place] = limit_name(presenter, end, scale)
        return replace(claim, low=self._place(claim.low), high=self._place(claim.high))

    @property
    def quantity(self) -> str:
        if self.is_one_measure:
            return short(self.first.quantity, 56)
        return "each measure" if self.is_ratio else "each rate"

    @property
    def unit(self) -> str:
        """In brackets, to follow the quantity."""
        unit = "ratio scale" if self.is_ratio else short(self.first.scales.effect.suffix.strip())
        return f" ({unit})" if unit else ""

    @property
    def direction(self) -> str:
        """To end a title."""
        better = self.first.finding.better
        return f"; {better} is better" if better and self.is_one_measure else ""

    def draw(self, axes: Axes) -> float:
        """Returns the height that it takes, in ems."""
        claims = [row.claim for row in self.rows if row.claim]
        marks = [end for claim in claims for end in (claim.low, claim.high)]
        if self.first.is_change:
            marks.append(0.0)
            axes.plot([0, 0], [-0.5, len(self.rows) - 0.5], color=GREY, linewidth=0.8, solid_capstyle="butt")
        limits = _limits(self.rows, marks)
        height = layout.name_rows(axes, [row.label for row in self.rows])
        _shade_claims(axes, self.rows, limits)
        for at, row in enumerate(self.rows):
            _draw_row(axes, at, row, limits)
        axes.set_xlim(limits)
        axes.spines["left"].set_visible(False)
        axes.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])
        if self.is_ratio:
            ticks = ratio_ticks(*limits)
            axes.set_xticks(list(ticks), list(ticks.values()))
        elif self.first.is_change:
            axes.xaxis.set_major_formatter(lambda value, _: _signed(value))
        # More names than the two ends of a range would run into each other.
        if 0 < len(self._limit_names) <= 2:
            name_limits(axes, self._limit_names, -0.5)
            axes.set_ylim(top=-0.5 - _LIMITS_LINE * len(self.rows) / height)
            layout.grow(axes.figure, _LIMITS_LINE)
            height += _LIMITS_LINE
        return height


def by_chart(measures: Sequence[Presenters]) -> list[Presenters]:
    """A chart for each measure. Changes that have no groups are few, so theirs share one."""
    first = measures[0][0]
    if not first.is_change or first.finding.group:
        return list(measures)
    axes = _by_axis([presenter for members in measures for presenter in members])
    parts = [axes[at : at + _MOST_AXES] for at in range(0, len(axes), _MOST_AXES)]
    return [[presenter for members in part for presenter in members] for part in parts]


def _by_axis(presenters: Presenters) -> list[Presenters]:
    """Percentages share an axis, and so do points. With claims each measure has its own, for its limit."""
    measures = grouped(presenters, lambda presenter: presenter.quantity)
    if len(measures) <= _MOST_AXES and any(presenter.finding.has_stated_claim for presenter in presenters):
        return list(measures.values())
    units = {quantity: _axis_of(members) for quantity, members in measures.items()}
    return list(grouped(presenters, lambda presenter: units[presenter.quantity]).values())


def _axis_of(measure: Presenters) -> str:
    if not _are_in_units(measure):
        return "percent"
    return "points" if statistics.named(measure[0].finding.statistic).is_share else f"of {measure[0].quantity}"


def _are_in_units(presenters: Presenters) -> bool:
    """Whether the table gives these changes in points or in the measure's unit, and not in percent."""
    intervals = [presenter.leading[0] for presenter in presenters]
    if bounded := [interval for interval in intervals if (interval.low, interval.high) != (None, None)]:
        return all(isinstance(interval, Effect) for interval in bounded)
    claim = presenters[0].finding.claim
    has_limit_in_units = claim is not None and not claim.relative and bool(claim.low or claim.high)
    return has_limit_in_units or all(presenter.finding.change is None for presenter in presenters)


def forests_of(presenters: Presenters) -> list[Forest]:
    """One for each axis. A row that has an axis to itself is named by the title, so its label is its outcome."""
    forests = []
    for members in _by_axis(presenters):
        forest = Forest(members)
        label = Labeller(forest.findings)
        for presenter in members:
            forest.add(label(presenter.finding) if len(members) > 1 else outcome_mark(presenter)[0], presenter)
        forests.append(forest)
    return forests


def forest_chart(name: str, forests: Sequence[Forest]) -> Chart | None:
    """Nothing where there would be fewer than two findings, or no estimate."""
    rows = [row for forest in forests for row in forest.rows]
    if sum(len(forest.findings) for forest in forests) < 2 or all(row.value is None for row in rows):
        return None
    what = _described(forests[0].first, joined([forest.quantity + forest.unit for forest in forests]))
    alt = f"Forest plot of the {what}, with intervals. The table gives the same numbers."
    return Chart(name, alt, partial(_draw, forests), (_WIDTH, 0.45))


def _described(first: FindingPresenter, quantity: str) -> str:
    if not first.is_change:
        return quantity
    return f"change in {quantity}" + (f" from {short(first.reference, 32)}" if first.reference else "")


def _heading(forests: Sequence[Forest]) -> str:
    """As over the table's column."""
    findings = [finding for forest in forests for finding in forest.findings]
    if all(finding.effect.low is None and finding.effect.high is None for finding in findings):
        return "no intervals"
    kind = "bounds" if all(finding.effect.sides == 1 for finding in findings) else "intervals"
    return f"{forests[0].first.confidence} {kind}"


def _draw(forests: Sequence[Forest], whole: Axes) -> None:
    figure, first = whole.figure, forests[0]
    whole.remove()
    grid = figure.add_gridspec(len(forests), hspace=0.08)
    panels = [figure.add_subplot(cell) for cell in grid]
    grid.set_height_ratios([forest.draw(axes) for forest, axes in zip(forests, panels, strict=True)])
    layout.grow(figure, _AROUND_ROWS * len(forests) - 2.5)
    if len(forests) == 1:
        title = capitalised(_heading(forests)) + first.direction
        panels[0].set(title=title, xlabel=_described(first.first, first.quantity) + first.unit)
    else:
        for forest, axes in zip(forests, panels, strict=True):
            # The ticks of a ratio scale name their own unit.
            axes.set_title(forest.quantity + ("" if forest.is_ratio else forest.unit) + forest.direction)
        panels[-1].set_xlabel(f"change from {short(first.first.reference, 32)}, with {_heading(forests)}")
    _add_key(figure, [row for forest in forests for row in forest.rows])


def _add_key(figure: layout.Figure, rows: Sequence[_Row]) -> None:
    """What the marks and the shading mean, as a figure in a paper is read without its table."""
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    # Two outcomes can share a mark, as "higher" and "lower" do.
    keyed = (row for row in rows if row.value is not None and row.outcome not in ("", row.label))
    alike = grouped(keyed, lambda row: str(row.mark))
    key: dict[str, Any] = {}
    for members in alike.values():
        key[" or ".join(dict.fromkeys(row.outcome for row in members))] = Line2D([], [], **members[0].mark)
    if any(row.claim and not row.claim.excludes_point for row in rows):
        key["claimed"] = Patch(**CLAIMED)
    if key:
        layout.add_legend(figure, list(key.values()), list(key))


def _shade_claims(axes: Axes, rows: Sequence[_Row], limits: tuple[float, float]) -> None:
    """Behind the rows that they are about. Neighbours with the same claim share one."""
    top = -0.5
    for claim, run in groupby(row.claim for row in rows):
        bottom = top + len(list(run))
        if claim:
            shade_claim(axes, claim, 1.0, limits, (top, bottom))
        top = bottom


def _signed(value: float) -> str:
    value = round(value, 14)
    return ("+" if value > 0 else "") + numbers.plain(value, 8)


def _limits(lines: Sequence[_Row], marks: Sequence[float | None]) -> tuple[float, float]:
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

    changes = MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(math.expm1(low), math.expm1(high))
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


def _draw_row(axes: Axes, at: int, row: _Row, limits: tuple[float, float]) -> None:
    if row.value is None:
        axes.text(limits[0], at, row.excuse, style="italic", va="center")
        return
    # An interval with an open end is dotted, and runs to the edge.
    start = limits[0] if row.low is None else row.low
    end = limits[1] if row.high is None else row.high
    width, style = (1, ":") if None in (row.low, row.high) else (2, "-")
    colour = row.mark["color"]
    axes.plot([start, end], [at, at], color=colour, linewidth=width, linestyle=style, solid_capstyle="butt")
    axes.plot(row.value, at, **row.mark)
