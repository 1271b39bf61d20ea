"""The charts of one finding."""

import math
from functools import partial
from typing import Any

from howsure.report import numbers
from howsure.report.charts.axes import (
    MOST_POINTS,
    SYSTEM_STYLES,
    axis_label,
    claimed_span,
    padded,
    shade_claim,
    shown_values,
)
from howsure.report.charts.canvas import BLUE, GREEN, GREY, INK, ORANGE, PAPER, TONES, Chart, short
from howsure.report.charts.diagnostics import draw_normal, draw_order
from howsure.report.tables import interval_heading
from howsure.report.wording.conclusions import leading
from howsure.report.wording.plans import target
from howsure.report.wording.voice import Voice, outcome, several
from howsure.results import Trace


def finding_charts(voice: Voice, suffix: str) -> tuple[list[Chart], list[Chart], list[Chart]]:
    """Those for the answer, for the plan and for the diagnostics."""
    finding, evidence = voice.finding, voice.finding.evidence
    main, plan, diagnostics = [], [], []
    interval, scale = leading(voice)
    is_proportion = finding.statistic == "proportion"
    if interval.value is not None:
        alt = (
            f"The estimate, {scale(interval.value)}, and its {interval_heading(finding)}: "
            f"{scale.span(interval.low, interval.high)}."
        )
        main.append(
            Chart(
                f"effect{suffix}",
                alt + (f" The claim is that {voice.claim}." if finding.claim else ""),
                partial(_effect, voice),
            )
        )
    has_points = evidence.systems and (not is_proportion or voice.analysis.cluster_by)
    if all(system.value is not None for system in finding.systems) and (has_points or not voice.is_single):
        values = " and ".join(f"{system.name} at {voice.numbers.value(system.value)}" for system in finding.systems)
        main.append(
            Chart(f"data{suffix}", f"The measurements, with the {voice.quantity} of {values}.", partial(_data, voice))
        )
    if (
        evidence.half_width_at
        and (finding.plan.n or finding.verdict == "inconclusive")
        and (finding.count or finding.plan.n)
    ):
        alt = "The interval's half-width falls as the sample grows" + (
            f", and meets the target at {voice.count(finding.plan.n)}." if finding.plan.n else "."
        )
        plan.append(Chart(f"plan{suffix}", alt, partial(_plan, voice)))
    if evidence.systems and not is_proportion and finding.count >= 3:
        diagnostics.append(
            Chart(
                f"order{suffix}",
                "The values in the order of the file, where drift shows as a slope or as steps.",
                partial(draw_order, voice),
            )
        )
        diagnostics.append(
            Chart(
                f"normal{suffix}",
                "A normal quantile plot: normal values follow the dashed line.",
                partial(draw_normal, voice),
            )
        )
    return main, plan, diagnostics


def _effect(voice: Voice, axes: Any) -> None:
    finding, (interval, scale) = voice.finding, leading(voice)
    claim, colour, signed = finding.claim, TONES[outcome(finding).tone], not voice.is_single
    is_comparable = claim is not None and claim.relative <= (interval is finding.relative)
    marks = [interval.value, interval.low, interval.high, *((claim.low, claim.high) if claim and is_comparable else ())]
    limits = padded([mark * scale.factor for mark in marks if mark is not None], 0.3)
    if claim and is_comparable:
        shade_claim(axes, claim, scale.factor, limits)
        if not claim.excludes_point:
            left, right = claimed_span(claim, scale.factor, limits)
            axes.text((left + right) / 2, 0.88, "claimed", ha="center", style="italic")
    value = (interval.value or 0.0) * scale.factor
    for end, limit, side in ((interval.low, limits[0], -1), (interval.high, limits[1], 1)):
        axes.plot(
            [value, limit if end is None else end * scale.factor],
            [0, 0],
            color=colour,
            linewidth=1.5 if end is None else 4,
            linestyle=":" if end is None else "-",
            solid_capstyle="butt",
        )
        if end is not None and interval.low != interval.high:
            axes.plot(end * scale.factor, 0, "|", color=colour, markersize=14, markeredgewidth=2)
            axes.annotate(
                scale(end, signed),
                (end * scale.factor, 0),
                (2 * side, -21),
                textcoords="offset points",
                ha="right" if side < 0 else "left",
            )
    axes.plot(value, 0, "o", color=colour, markersize=10, markeredgecolor=PAPER)
    axes.annotate(
        scale(interval.value, signed), (value, 0), (0, 13), textcoords="offset points", ha="center", weight="bold"
    )
    what = voice.quantity if voice.is_single else f"{short(voice.candidate, 16)} against {short(voice.baseline, 16)}"
    axes.set(xlim=limits, ylim=(-1, 1.1), yticks=[], xlabel=axis_label(what, scale))
    axes.set_title(f"{'Estimate' if voice.is_single else 'Change'} and {interval_heading(finding)}")
    axes.spines["left"].set_visible(False)
    axes.locator_params(axis="x", nbins=5)


def _spread_out(trace: Trace, factor: float) -> list[float]:
    """Evenly by rank, so that the extremes are among those drawn."""
    ordered = sorted(trace.values, reverse=True)
    return [value * factor for value in [*ordered[: -1 : math.ceil(len(ordered) / MOST_POINTS)], ordered[-1]]]


def _data(voice: Voice, axes: Any) -> None:
    finding, scale = voice.finding, voice.numbers.value
    is_binary = finding.statistic == "proportion" and not voice.analysis.cluster_by
    series = [] if is_binary else [shown_values(trace, scale.factor) for trace in finding.evidence.systems]
    is_paired = voice.analysis.design == "paired" and len(series) == 2
    if is_paired:
        xs, ys = (
            [0, 1, math.nan] * len(series[0][0]),
            [y for pair in zip(series[0][0], series[1][0], strict=True) for y in (*pair, math.nan)],
        )
        axes.plot(xs, ys, color=GREY, linewidth=0.6, alpha=0.55)
    for at, system in enumerate(finding.systems):
        colour, marker = SYSTEM_STYLES[at - len(finding.systems)]
        if series:
            values = series[at][0] if is_paired else _spread_out(finding.evidence.systems[at], scale.factor)
            # The golden ratio spreads points evenly, and the same way every time.
            xs = [at + (0 if is_paired else 0.3 * (index * 0.618034 % 1 - 0.5)) for index in range(len(values))]
            axes.plot(xs, values, marker, color=colour, markersize=4, alpha=0.65, markeredgewidth=0)
        x = at + (0 if not series else -0.28 if at == 0 and not voice.is_single else 0.28)
        if system.low is not None and system.high is not None:
            axes.plot(
                [x, x],
                [system.low * scale.factor, system.high * scale.factor],
                color=INK if series else colour,
                linewidth=1.8,
            )
        axes.plot(x, (system.value or 0) * scale.factor, "D", color=INK if series else colour, markersize=5)
    everything = [value for values, _ in series for value in values]
    if everything and min(everything) > 0 and max(everything) > 200 * min(everything):
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(lambda value, _: numbers.plain(value))
    axes.set(
        xlim=(-0.55, len(finding.systems) - 0.45),
        ylabel=axis_label(short(voice.quantity.partition(" ")[2] if series else voice.quantity), scale),
    )
    axes.set_xticks(
        range(len(finding.systems)),
        [f"{short(system.name)}\nn = {system.n:,}" for system in finding.systems],
    )
    step = max((step for _, step in series), default=1)
    title = f"Means of {several(voice.noun)}" if voice.analysis.cluster_by else "Measurements"
    axes.set_title(
        (title + f" (1 in {step:,})" * (step > 1)) if series else f"Each system's {voice.confidence} interval"
    )


def _plan(voice: Voice, axes: Any) -> None:
    finding, plan, scale = voice.finding, voice.finding.plan, voice.numbers.width
    half_width_at = finding.evidence.half_width_at
    assert half_width_at
    counts = [n for n in (finding.count, plan.n) if n]
    start, end = max(min(counts) / 3, 3), max(counts) * (2.5 if plan.n else 20) + 3
    grid = sorted({round(start * (end / start) ** (step / 40)) for step in range(41)})
    points = [(n, width * scale.factor) for n in grid if math.isfinite(width := half_width_at(n))]
    axes.plot([n for n, _ in points], [width for _, width in points], color=BLUE, linewidth=1.8)
    if plan.target and plan.n:
        axes.axhline(plan.target * scale.factor, color=INK, linewidth=1, linestyle="--")
        axes.plot(
            plan.n, plan.target * scale.factor, "s", color=GREEN, markersize=7, label=f"{target(voice)} at {plan.n:,}"
        )
    if finding.count and plan.half_width is not None:
        axes.plot(
            finding.count,
            plan.half_width * scale.factor,
            "o",
            color=ORANGE,
            markersize=8,
            label=f"now: {finding.count:,}",
        )
    axes.set(
        xscale="log",
        xlabel=voice.counted,
        ylabel=axis_label("half-width", scale),
        title="Accuracy against sample size",
    )
    axes.set_ylim(bottom=0)
    low, high = axes.get_xlim()
    steps = (1, 2, 5) if high / low < 100 and high < 1e6 else (1,)
    ticks = [step * 10**power for power in range(14) for step in steps if low <= step * 10**power <= high]
    ticks = ticks[:: math.ceil(len(ticks) / (7 if high < 1e5 else 4)) or 1]
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.minorticks_off()
    axes.legend(loc="upper right")
