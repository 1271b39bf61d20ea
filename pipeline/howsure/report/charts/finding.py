"""The charts that every kind of finding has: its interval, and how that narrows with more data."""

import math
from functools import partial
from typing import Any

from howsure.caveats import LikelyWorse
from howsure.report.charts.canvas import (
    BLUE,
    GREEN,
    INK,
    ORANGE,
    PAPER,
    TONES,
    Axes,
    Chart,
    axis_label,
    claimed_span,
    mark_of,
    name_limits,
    padded,
    shade_claim,
)
from howsure.report.charts.layout import add_legend
from howsure.report.names import short
from howsure.report.numbers import Scale
from howsure.report.presenter import HOLDS_ALONE, FindingPresenter
from howsure.report.wording.plans import target
from howsure.results import Finding

#: On the effect's vertical axis, which has no meaning of its own.
_ROWS = (-1.0, 1.1)
#: On a patch of paper, so that a limit's line does not run through it.
_NUMBER = {"textcoords": "offset points", "bbox": {"facecolor": PAPER, "linewidth": 0, "pad": 1.5}}


def outcome_mark(presenter: FindingPresenter) -> tuple[str, dict[str, Any]]:
    """Its words in a key, and its mark. An outcome that the interval alone would not suggest has a mark of its own."""
    word, tone = presenter.outcome
    mark = mark_of(tone)
    if presenter.outcome == HOLDS_ALONE:
        return word, mark | {"fillstyle": "left", "markerfacecoloralt": PAPER}
    if presenter.finding.caveat(LikelyWorse):
        return word, mark | {"marker": "X", "markersize": 8}
    if tone == "unsure" and presenter.finding.fault:
        return f"{word}: see caveat", mark | {"marker": "^"}
    return word, mark


def limit_name(presenter: FindingPresenter, limit: float, scale: Scale) -> str:
    """As the spec states it, and with its sign."""
    return ("+" if limit > 0 and presenter.is_change else "") + scale.stated(limit)


def interval_charts(presenter: FindingPresenter, suffix: str) -> list[Chart]:
    interval, scale = presenter.leading
    if interval.value is None:
        return []
    span = scale.span(interval.low, interval.high)
    alt = f"The estimate, {scale(interval.value)}, and its {presenter.interval_heading()}: {span}."
    if presenter.finding.claim:
        alt += f" The claim is that {presenter.claim}."
    return [Chart(f"effect{suffix}", alt, partial(_draw_interval, presenter))]


def _draw_interval(presenter: FindingPresenter, axes: Axes) -> None:
    (interval, scale), claim = presenter.leading, presenter.finding.claim
    if presenter.finding.judged is None:
        # The claim is about a percentage that does not exist.
        claim = None
    marks = [interval.value, interval.low, interval.high]
    if claim:
        marks += [claim.low, claim.high]
    limits = padded([mark * scale.factor for mark in marks if mark is not None], 0.3)
    if claim:
        shade_claim(axes, claim, scale.factor, limits, _ROWS)
    if claim and not claim.excludes_point:
        axes.text(sum(claimed_span(claim, scale.factor, limits)) / 2, 0.88, "claimed", ha="center", style="italic")
    _draw_bar(presenter, axes, limits)
    names = [short(system.name, 36) for system in reversed(presenter.finding.systems)]
    what = " against ".join(names) if len(names) > 1 else presenter.quantity
    axes.set(xlim=limits, ylim=_ROWS, yticks=[], xlabel=axis_label(what, scale))
    if claim and not claim.excludes_point and (ends := [end for end in (claim.low, claim.high) if end]):
        name_limits(axes, {end * scale.factor: limit_name(presenter, end, scale) for end in ends}, _ROWS[1])
        axes.set_ylim(top=_ROWS[1] + 0.25)
    axes.set_title(f"{'Change' if presenter.is_change else 'Estimate'} and {presenter.interval_heading()}")
    axes.spines["left"].set_visible(False)
    axes.locator_params(axis="x", nbins=5)


def _draw_bar(presenter: FindingPresenter, axes: Axes, limits: tuple[float, float]) -> None:
    (interval, scale), colour, signed = presenter.tabled, TONES[presenter.outcome.tone], presenter.is_change
    value = (interval.value or 0.0) * scale.factor
    for end, limit, nudge, align in ((interval.low, limits[0], -2, "right"), (interval.high, limits[1], 2, "left")):
        if end is None:
            axes.plot([value, limit], [0, 0], color=colour, linewidth=1.5, linestyle=":")
            continue
        x = end * scale.factor
        axes.plot([value, x], [0, 0], color=colour, linewidth=4, solid_capstyle="butt")
        if interval.low != interval.high:
            axes.plot(x, 0, "|", color=colour, markersize=14, markeredgewidth=2)
            axes.annotate(scale(end, signed), (x, 0), (nudge, -21), ha=align, **_NUMBER)
    _, mark = outcome_mark(presenter)
    axes.plot(value, 0, **mark | {"markersize": 1.5 * mark["markersize"]})
    text = scale(interval.value, signed)
    axes.annotate(text, (value, 0), (0, 13), ha="center", weight="bold", **_NUMBER)


def plan_charts(presenter: FindingPresenter, suffix: str) -> list[Chart]:
    finding, planned = presenter.finding, presenter.finding.plan.n
    needs_more = planned or (finding.verdict == "inconclusive" and finding.count)
    if not finding.evidence.half_width_at or not needs_more:
        return []
    meets = f", and meets the target at {presenter.count(planned)}" if planned else ""
    alt = f"The interval's half-width falls as the sample grows{meets}."
    return [Chart(f"plan{suffix}", alt, partial(_draw_plan, presenter))]


def _sample_sizes(finding: Finding) -> list[int]:
    """Where the curve is drawn: 40 equal steps on a log scale, from below the sizes of interest to above them."""
    counts = [n for n in (finding.count, finding.plan.n) if n]
    # With no planned size to show, it looks much further ahead.
    headroom = 2.5 if finding.plan.n else 20
    start = max(min(counts) / 3, 3)
    end = max(counts) * headroom + 3
    return sorted({round(start * (end / start) ** (step / 40)) for step in range(41)})


def _draw_plan(presenter: FindingPresenter, axes: Axes) -> None:
    finding, plan, scale = presenter.finding, presenter.finding.plan, presenter.scales.width
    half_width_at = finding.evidence.half_width_at
    assert half_width_at
    widths = {n: width * scale.factor for n in _sample_sizes(finding) if math.isfinite(width := half_width_at(n))}
    axes.plot(list(widths), list(widths.values()), color=BLUE, linewidth=1.8)
    if plan.target and plan.n:
        height, label = plan.target * scale.factor, f"{target(presenter)} at {plan.n:,}"
        axes.axhline(height, color=INK, linewidth=1, linestyle="--")
        axes.plot(plan.n, height, "s", color=GREEN, markersize=7, label=label)
    if finding.count and plan.half_width is not None:
        height, label = plan.half_width * scale.factor, f"now: {finding.count:,}"
        axes.plot(finding.count, height, "o", color=ORANGE, markersize=8, label=label)
    axes.set(
        xscale="log",
        xlabel=presenter.counted,
        ylabel=axis_label("half-width", scale),
        title="Accuracy against sample size",
    )
    axes.set_ylim(bottom=0)
    _tick_counts(axes)
    samples, names = axes.get_legend_handles_labels()
    if samples:
        add_legend(axes.figure, samples, names)


def _tick_counts(axes: Axes) -> None:
    low, high = axes.get_xlim()
    steps = (1, 2, 5) if high / low < 100 and high < 1e6 else (1,)
    ticks = [step * 10**power for power in range(14) for step in steps if low <= step * 10**power <= high]
    # Longer numbers leave room for fewer.
    most = 7 if high < 1e5 else 4
    stride = max(math.ceil(len(ticks) / most), 1)
    ticks = ticks[::stride]
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.minorticks_off()
