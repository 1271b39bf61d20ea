"""What the charts draw and label alike."""

import math
from collections.abc import Sequence

from howsure.report.charts.canvas import BLUE, GREEN, INK, ORANGE, Axes
from howsure.report.names import short
from howsure.report.numbers import Scale
from howsure.results import Claim, Trace

MOST_POINTS = 200
#: A colour and a marker each, for the baseline and the candidate.
SYSTEM_STYLES = ((ORANGE, "s"), (BLUE, "o"))


def axis_label(text: str, scale: Scale) -> str:
    return short(text, 44) + (f" ({short(scale.suffix.strip())})" if scale.suffix else "")


def padded(points: Sequence[float], share: float) -> tuple[float, float]:
    low, high = min(points), max(points)
    margin = share * ((high - low) or abs(high) or 1.0)
    return low - margin, high + margin


def claimed_span(claim: Claim, factor: float, limits: tuple[float, float]) -> tuple[float, float]:
    """An open side reaches the axis's limit."""
    start = limits[0] if claim.low is None else claim.low * factor
    end = limits[1] if claim.high is None else claim.high * factor
    return start, end


def shade_claim(axes: Axes, claim: Claim, factor: float, limits: tuple[float, float]) -> None:
    if not claim.excludes_point:
        axes.axvspan(*claimed_span(claim, factor, limits), color=GREEN, alpha=0.14, linewidth=0, label="claimed")
    for edge in dict.fromkeys((claim.low, claim.high)):
        if edge is not None:
            axes.axvline(edge * factor, color=INK, linewidth=1, linestyle="--")


def shown_values(trace: Trace, factor: float) -> tuple[list[float], int]:
    step = math.ceil(len(trace.values) / MOST_POINTS)
    return [value * factor for value in trace.values[::step]], step * trace.stride
