"""A chart, its style and its files, which have the same bytes on every build; and what all charts draw alike."""

import io
import math
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from markupsafe import Markup, escape

from howsure.report.charts import layout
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
#: In inches: a small chart on a screen, and a column of a two-column paper.
PANEL, COLUMN = (4.3, 2.6), 3.3
#: In points. All of a chart's text has one size, which in print leaves a little over the 7 that publishers ask for.
_SCREEN_TYPE, _PRINT_TYPE = 9.5, 7.5
Axes = layout.Axes

_STYLE = {
    "svg.fonttype": "none",
    # TrueType, since publishers refuse Type 3.
    "pdf.fonttype": 42,
    # Text is then as wide when it is laid out as in the file.
    "text.hinting": "no_hinting",
    "text.parse_math": False,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-5, 9),
    "axes.titlesize": "medium",
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "figure.facecolor": PAPER,
    "axes.facecolor": "none",
    "legend.frameon": False,
    "figure.titlesize": "medium",
    "figure.labelsize": "medium",
    "xtick.color": GREY,
    "ytick.color": GREY,
} | dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], INK)

MOST_POINTS = 200
#: The shading of a claimed region.
CLAIMED: dict[str, Any] = {"color": GREEN, "alpha": 0.16, "linewidth": 0}
#: A colour and a marker each, for the baseline and the candidate.
SYSTEM_STYLES = ((ORANGE, "s"), (BLUE, "o"))


@dataclass(frozen=True)
class Chart:
    name: str
    alt: str
    #: Takes the axes. Private, so that a sandboxed template cannot reach Matplotlib.
    _draw: Callable[[Axes], None] = field(repr=False)
    #: On a screen, in inches, before the rows and the legend that `layout` adds.
    size: tuple[float, float] = PANEL

    @contextmanager
    def _figure(self, kind: str) -> Iterator[layout.Figure]:
        """Drawn and laid out. The style holds only inside the block."""
        from matplotlib import style
        from matplotlib.figure import Figure

        (width, height), type_size = self.size, _SCREEN_TYPE
        if kind == "pdf":
            width, height, type_size = COLUMN, height * _PRINT_TYPE / _SCREEN_TYPE, _PRINT_TYPE
        own = {"svg.hashsalt": self.name, "font.size": type_size}
        with style.context(["default", _STYLE | own]), warnings.catch_warnings():
            # The viewer supplies glyphs that our font lacks.
            warnings.simplefilter("ignore", UserWarning)
            figure = Figure((width, height))
            self._draw(figure.add_subplot())
            layout.arrange(figure)
            yield figure

    def file(self, kind: str) -> bytes:
        """`kind` is svg, for a screen, or pdf, for a column of a paper."""
        content = io.BytesIO()
        stamp = {"Date": None} if kind == "svg" else {"CreationDate": None, "Producer": None}
        with self._figure(kind) as figure:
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
    return short(text, 90) + (f" ({short(scale.suffix.strip())})" if scale.suffix else "")


def mark_of(tone: str) -> dict[str, Any]:
    """Matplotlib's keywords for an estimate. Its shape and fill say what its colour does."""
    mark = {"marker": MARKERS[tone], "color": TONES[tone], "markersize": 6, "linestyle": "none"}
    if tone == "unsure":
        return mark | {"markerfacecolor": PAPER}
    if tone == "bad":
        # An edge would fill in the cross.
        return mark | {"markersize": 8.5, "markeredgewidth": 0}
    return mark


def padded(points: Sequence[float], share: float) -> tuple[float, float]:
    low, high = min(points), max(points)
    margin = share * ((high - low) or abs(high) or 1.0)
    return low - margin, high + margin


def claimed_span(claim: Claim, factor: float, limits: tuple[float, float]) -> tuple[float, float]:
    """An open side reaches the axis's limit."""
    start = limits[0] if claim.low is None else claim.low * factor
    end = limits[1] if claim.high is None else claim.high * factor
    return start, end


def shade_claim(
    axes: Axes, claim: Claim, factor: float, limits: tuple[float, float], rows: tuple[float, float]
) -> None:
    """With a dashed line at each limit. `rows` is how far they reach on the vertical axis."""
    if not claim.excludes_point:
        axes.fill_between(claimed_span(claim, factor, limits), *rows, label="claimed", **CLAIMED)
    for edge in dict.fromkeys((claim.low, claim.high)):
        if edge is not None:
            axes.plot([edge * factor] * 2, rows, color=INK, linewidth=1, linestyle="--", label="limit")


def name_limits(axes: Axes, names: dict[float, str], top: float) -> None:
    """Above their lines, which end at `top`. `names` are by place."""
    left, right = axes.get_xlim()
    for at, place in enumerate(sorted(names)):
        if len(names) == 1:
            text, runs_right = f"limit {names[place]}", place < (left + right) / 2
        else:
            # The two ends of a range run away from each other.
            text, runs_right = names[place], at == 1
        nudge, align = (-2, "left") if runs_right else (2, "right")
        axes.annotate(text, (place, top), (nudge, 1), textcoords="offset points", ha=align, va="bottom")


def shown_values(trace: Trace, factor: float) -> tuple[list[float], int]:
    step = math.ceil(len(trace.values) / MOST_POINTS)
    return [value * factor for value in trace.values[::step]], step * trace.stride
