"""A chart, its style and its files, which have the same bytes on every build; and what all charts draw alike."""

import io
import math
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from markupsafe import Markup, escape

from howsure.report.escaping import one_line
from howsure.report.names import short
from howsure.report.numbers import Scale
from howsure.results import Claim, Trace
from howsure.version import SIGNATURE

#: From the Okabe-Ito palette, which stays distinct under colour blindness.
BLUE, ORANGE, GREEN, VERMILION = "#0072b2", "#e69f00", "#009e73", "#d55e00"
INK, GREY, PAPER = "#24292f", "#8b949e", "#fffffe"
TONES = {"good": GREEN, "bad": VERMILION, "found": BLUE, "unsure": GREY, "neutral": BLUE}
MARKERS = {"good": "o", "bad": "X", "found": "s", "unsure": "o", "neutral": "s"}
PANEL = (4.3, 2.6)
#: Matplotlib's, which is too slow to import for the sake of a type.
Axes = Any

_STYLE = {
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "font.size": 9.5,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-5, 9),
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "figure.facecolor": PAPER,
    "axes.facecolor": "none",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "xtick.color": GREY,
    "ytick.color": GREY,
} | dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], INK)

MOST_POINTS = 200
#: A colour and a marker each, for the baseline and the candidate.
SYSTEM_STYLES = ((ORANGE, "s"), (BLUE, "o"))


@dataclass(frozen=True)
class Chart:
    name: str
    alt: str
    #: Takes the axes. Private, so that a sandboxed template cannot reach Matplotlib.
    _draw: Callable[[Axes], None] = field(repr=False)
    size: tuple[float, float] = PANEL

    def file(self, kind: str) -> bytes:
        """`kind` is svg or pdf."""
        from matplotlib import style
        from matplotlib.figure import Figure

        content = io.BytesIO()
        with style.context(["default", _STYLE | {"svg.hashsalt": self.name}]), warnings.catch_warnings():
            # The viewer supplies glyphs that our font lacks.
            warnings.simplefilter("ignore", UserWarning)
            figure = Figure(self.size, layout="constrained")
            self._draw(figure.add_subplot())
            stamp = {"Date": None} if kind == "svg" else {"CreationDate": None, "Producer": None}
            figure.savefig(content, format=kind, metadata=stamp | {"Creator": SIGNATURE})
        return content.getvalue()

    def leave_blank(self) -> None:
        """For a page of which only the words are wanted. Drawing takes longer than all the rest."""
        vars(self)["svg"] = "<svg></svg>"

    @cached_property
    def svg(self) -> str:
        text = self.file("svg").decode()
        text = re.sub(
            r"\s*<metadata>.*?</metadata>|\s*<style.*?</style>", "", text[text.index("<svg") :], count=2, flags=re.S
        )
        # Only tags are touched: between them is users' text.
        text = re.sub(r"<[^>]*>", _tidied, re.sub(r">\s+<", "><", text))
        return text.replace(">", f"><!-- {SIGNATURE} --><title>{escape(one_line(self.alt))}</title>", 1)

    @property
    def inline(self) -> Markup:
        """In the page's own colours, so that it follows light and dark."""

        def themed(tag: re.Match[str]) -> str:
            return tag[0].replace(INK, "currentColor").replace(PAPER, "var(--paper)").replace(BLUE, "var(--found)")

        text = re.sub(r' (xmlns(:xlink)?|width|height|version)="[^"]*"', "", self.svg, count=5)
        return Markup(
            re.sub(r"<[^>]*>", themed, text).replace(
                "<svg", f'<svg role="img" aria-label="{escape(one_line(self.alt))}"', 1
            )
        )


def _tidied(tag: re.Match[str]) -> str:
    text = re.sub(r'^<g id="[^"]*"', "<g", tag[0])
    return re.sub(r"(\d\.\d\d)\d+", r"\1", " ".join(text.split())) if "transform" not in text else text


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
