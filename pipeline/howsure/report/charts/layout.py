"""Fits a chart's text to its figure, which is narrow in a paper and wider on a screen.

Lengths are in ems, so that they hold at any size of type. Text that is too long is wrapped, and only then shortened.
The figure keeps its width, and grows taller by what its text needs.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import Any

import numpy as np

from howsure.report.escaping import one_line
from howsure.report.names import chunks, shared_prefix, short

#: Matplotlib's, which is too slow to import for the sake of a type.
Axes = Any
Figure = Any

#: From one line of text to the next.
LINE = 1.2
#: What all the rows of a chart may take, so that it fits on a page.
_ALL_ROWS = 74
#: Between neighbouring labels, and at the figure's edge.
_GAP = 0.6
_LEGEND_SPACING = {"handletextpad": 0.2, "columnspacing": 0.9, "labelspacing": 0.25, "borderpad": 0}


def _em() -> float:
    """In inches."""
    from matplotlib import rcParams

    return float(rcParams["font.size"]) / 72


def room_across(figure: Figure) -> float:
    return float(figure.get_figwidth()) / _em()


def set_height(figure: Figure, height: float) -> None:
    figure.set_figheight(height * _em())


def grow(figure: Figure, height: float) -> None:
    figure.set_figheight(figure.get_figheight() + height * _em())


@lru_cache(maxsize=4096)
def width_of(text: str, weight: str = "normal") -> float:
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font = FontProperties(size=1, weight=weight)
    return float(max(text_to_path.get_text_width_height_descent(line, font, False)[0] for line in text.split("\n")))


def fitted(text: str, room: float, most_lines: int = 2, weight: str = "normal") -> str:
    """No wider than the room. The last line is shortened if the text needs more than `most_lines`."""
    if width_of(text, weight) <= room:
        return text
    text = one_line(text)
    # Letters differ in width, so start from the average and go down.
    letters = math.ceil(len(text) * room / width_of(text, weight))
    while True:
        lines = chunks(text, letters)
        lines[most_lines - 1 :] = ["".join(lines[most_lines - 1 :])]
        wrapped = "\n".join(short(line, max(letters, 3)) for line in lines if line)
        if width_of(wrapped, weight) <= room or letters <= 3:
            return wrapped
        letters -= 1


def _lines_in(texts: Sequence[str]) -> int:
    return max(text.count("\n") for text in texts) + 1


def fitted_names(names: Sequence[str], room: float, most_lines: int, weight: str = "normal") -> list[str]:
    """What the names have in common is the first thing to go, so that they can still be told apart."""
    names = [one_line(name) for name in names]
    if max(width_of(name, weight) for name in names) <= room:
        return names
    # A suite's totals come last, and do not start as its benchmarks do.
    if prefix := shared_prefix([name for name in names if name[:8] == names[0][:8]]):
        names = ["…" + name.removeprefix(prefix) if name.startswith(prefix) else name for name in names]
    labels = [fitted(name, room, most_lines, weight) for name in names]
    distinct = []
    for name, label in zip(names, labels, strict=True):
        alike = {other for other, its_label in zip(names, labels, strict=True) if its_label == label}
        distinct.append(label if len(alike) == 1 else fitted(_own_part(name, alike), room, most_lines, weight))
    return distinct


def _own_part(name: str, alike: set[str]) -> str:
    """Where it differs from the others, with a little on either side."""
    start = _shared_length(alike)
    end = len(name) - _shared_length({other[::-1] for other in alike})
    return f"…{name[max(start - 6, 0) : max(start, end) + 4]}…"


def _shared_length(texts: set[str]) -> int:
    """How many letters they all start with."""
    return len(list(takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))))


def name_rows(axes: Axes, names: Sequence[str]) -> float:
    """Labels rows 0, 1, 2 from the top, and makes the figure taller by them. Returns the height that they take."""
    most_lines = 2 if 2 * LINE * len(names) <= _ALL_ROWS else 1
    labels = fitted_names(names, 0.48 * room_across(axes.figure), most_lines)
    axes.set_yticks(range(len(labels)), labels, linespacing=1.0)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    height = min(len(labels) * (_lines_in(labels) + 0.7), _ALL_ROWS)
    grow(axes.figure, height)
    return height


def name_columns(axes: Axes, places: Sequence[int], names: Sequence[str]) -> None:
    """Names too long to stand side by side are turned on end."""
    # The vertical axis and its label take about 7.
    room = (room_across(axes.figure) - 7) / len(names) - _GAP
    labels = fitted_names(names, room, 3)
    if room < 6 and labels != list(names):
        labels = fitted_names(names, 14, 2 if room > 2 * LINE else 1)
        axes.set_xticks(places, labels, rotation=90, linespacing=1.0)
        grow(axes.figure, max(map(width_of, labels)) - LINE)
    else:
        axes.set_xticks(places, labels)
        grow(axes.figure, LINE * (_lines_in(labels) - 1))


def add_legend(
    figure: Figure, samples: Sequence[Any], names: Sequence[str], sample_width: float = 1.2, title: str = ""
) -> None:
    """Below the figure, where it hides nothing, in as many columns as fit."""
    room, beside_name = room_across(figure) - 2 * _GAP, sample_width + 1.4
    # A leading underscore would hide a name from the legend.
    labels = [f"\N{NO-BREAK SPACE}{name}" for name in fitted_names(names, room - beside_name, 1)]
    widths = np.array([width_of(label) + beside_name for label in labels])
    columns = len(labels)
    while columns > 1 and sum(column.max() for column in np.array_split(widths, columns)) > room:
        columns -= 1
    figure.legend(
        samples,
        labels,
        loc="outside lower center",
        ncols=columns,
        handlelength=sample_width,
        title=fitted(one_line(title), room, 1),
        **_LEGEND_SPACING,
    )
    rows = math.ceil(len(labels) / columns) + bool(title)
    grow(figure, LINE * rows + _GAP)


def column_room(axes: Axes) -> float:
    """For a title or a label, which may reach over the ticks but not into the next column."""
    start, end = _column(axes)
    return end - start


def _column(axes: Axes) -> tuple[float, float]:
    figure, place = axes.figure, axes.get_subplotspec()
    margin = _GAP + LINE * _lines_in([figure.get_supylabel()]) if figure.get_supylabel() else 0.0
    width = (room_across(figure) - margin) / place.get_gridspec().ncols
    start = margin + place.colspan.start * width
    return start + _GAP, start + width - _GAP


def arrange(figure: Figure) -> None:
    """The last step of every chart: places the axes, and leaves no text clipped or overlapping."""
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    _wrap_across(figure)
    # A figure that had the engine as its own would be drawn twice when it is saved.
    engine = ConstrainedLayoutEngine()
    engine.execute(figure)
    # Only now is it known how tall the axes are.
    if _wrap_upright(figure):
        engine.execute(figure)
    for axes in figure.axes:
        # The solver's last digits can differ from run to run.
        axes.set_position([round(edge, 4) for edge in axes.get_position().bounds])
        _slide_labels(axes)
        _thin_ticks(axes)


def _title(axes: Axes) -> Any:
    """Matplotlib hands out a title only on setting it."""
    return axes.set_title(axes.get_title("left"), loc="left")


def _wrap_across(figure: Figure) -> None:
    """Each title, and the label below."""
    added_lines: dict[int, int] = {}
    for axes in figure.axes:
        labels = (_title(axes), axes.xaxis.label)
        for label in labels:
            label.set_text(fitted(label.get_text(), column_room(axes), 2, label.get_fontweight()))
        row = axes.get_subplotspec().rowspan.start
        added_lines[row] = max(added_lines.get(row, 0), sum(label.get_text().count("\n") for label in labels))
    grow(figure, LINE * sum(added_lines.values()))


def _wrap_upright(figure: Figure) -> bool:
    """The vertical axis's label. Returns whether any had to change."""
    has_changed = False
    for axes in figure.axes:
        height = axes.get_position().height * figure.get_figheight() / _em()
        label = fitted(axes.get_ylabel(), height + _GAP, 3)
        has_changed |= label != axes.get_ylabel()
        axes.yaxis.label.set_text(label)
    return has_changed


def _slide_labels(axes: Axes) -> None:
    """A title or a label that is wider than its axes moves left, over the names of the rows."""
    box, across = axes.get_position(), room_across(axes.figure)
    left, width, (start, end) = box.x0 * across, box.width * across, _column(axes)
    title, label = _title(axes), axes.xaxis.label
    overhang = left + width_of(title.get_text(), "bold") - end
    title.set_x(-max(overhang, 0) / width)
    half = width_of(label.get_text()) / 2
    centre = min(max(left + width / 2, start + half), end - half)
    label.set_x((centre - left) / width)


def _thin_ticks(axes: Axes) -> None:
    """Keeps every second or third of the horizontal axis's ticks where their labels would touch, and zero always."""
    low, high = axes.get_xlim()
    ticks = [label for label in axes.get_xticklabels() if low <= label.get_position()[0] <= high]
    if len(ticks) < 2 or ticks[0].get_rotation():
        return
    values, texts = [tick.get_position()[0] for tick in ticks], [tick.get_text() for tick in ticks]
    places = [axes.transData.transform((value, 1))[0] / axes.figure.dpi / _em() for value in values]

    def touch(one: int, other: int) -> bool:
        return bool(places[other] - places[one] < (width_of(texts[one]) + width_of(texts[other]) + _GAP) / 2)

    anchor = values.index(0) if 0 in values else 0
    for stride in range(1, len(ticks) + 1):
        kept = range(anchor % stride, len(ticks), stride)
        if not any(touch(*pair) for pair in pairwise(kept)):
            break
    if stride > 1:
        axes.set_xticks([values[at] for at in kept], [texts[at] for at in kept])
