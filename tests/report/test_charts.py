"""Charts as figures, on simulated data."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

import howsure
from helpers import ROOT, frame_of, normal, spec_for
from howsure.report.charts.canvas import INK
from howsure.report.charts.layout import fitted_names
from howsure.report.charts.panels import series_styles
from howsure.report.document import compose

NAMES = [f"Transformer-{size}B-Instruct-quantized with speculative decoding" for size in range(1, 13)]
TIME = {"column": "x", "name": "time to the first generated token", "unit": "ms", "better": "lower"}


def charts_of(spec, frame=None):
    return {chart.name: chart for chart in compose(howsure.analyze(spec, frame)).charts}


def drawn(chart):
    """Its axes, without the time that laying them out takes."""
    figure = Figure(chart.size)
    chart._draw(figure.add_subplot())
    return figure.axes


def limits_on(axes):
    return [line.get_xdata()[0] for line in axes.lines if line.get_label() == "limit"]


def marks_on(axes):
    return [line for line in axes.lines if line.get_marker() != "None"]


def shown_texts(figure):
    """An axis also keeps labels for ticks beyond its ends."""
    hidden = set()
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        low, high = sorted(axis.get_view_interval())
        shown = [tick for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high]
        hidden |= {tick.label1 for tick in axis.majorTicks if tick not in shown}
    return [text for text in figure.findobj(Text) if text.get_visible() and text.get_text() and text not in hidden]


@pytest.fixture(scope="module")
def checkout():
    return charts_of(ROOT / "specs/checkout-test.yaml")


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("forest", {"design": "unpaired", "baseline": NAMES[0], "hypothesis": {"no_worse_than": "5%"}}),
        ("curves-1", {"design": "regression", "against": "n", "fit": "none"}),
    ],
)
def test_twelve_long_names_are_legible_in_a_column(name, keys):
    frame = pd.DataFrame({"system": np.repeat(NAMES, 4), "n": [1, 10, 100, 1000] * 12, "x": normal(0, 48)})
    chart = charts_of({"compare_by": "system", "measure": TIME, **keys}, frame)[name]
    with chart._figure("pdf") as figure:
        figure.draw_without_rendering()
        texts = shown_texts(figure)
        boxes = [text.get_window_extent() for text in texts]
    assert min(text.get_fontsize() for text in texts) * 3.3 / figure.get_figwidth() >= 7
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert not any(one.padded(-0.5).overlaps(other) for one, other in combinations(boxes, 2))
    assert len({text.get_text() for text in texts if "B-" in text.get_text()}) >= 11


def test_a_pdf_embeds_truetype_and_has_the_same_bytes_each_time(checkout):
    first, second = (checkout["effect-1"].file("pdf") for _ in range(2))
    assert first == second
    assert b"/FontFile2" in first and b"/Type3" not in first


def test_names_that_differ_in_the_middle_are_still_told_apart():
    names = [f"a very long start to the name, {word}, and a very long end to it" for word in ("red", "blue")]
    red, blue = fitted_names(names, 12, 1)
    assert "red" in red and "blue" in blue


def test_twelve_series_differ_without_colour():
    assert len({style.marker for style in series_styles(NAMES).values()}) == 12


def test_each_claim_of_an_ab_test_has_its_limit_in_the_tables_units(checkout):
    complaints, load_time, conversion = drawn(checkout["forest"])
    # The spec's 0.5pp, 3% on a ratio scale, and `better`.
    assert limits_on(complaints) == [0.5]
    assert limits_on(load_time) == [pytest.approx(math.log(1.03))]
    assert limits_on(conversion) == [0]
    assert [text.get_text() for text in (*complaints.texts, *load_time.texts)] == ["limit +0.5 pp", "limit +3%"]
    # 3.00% against 2.81%.
    assert marks_on(complaints)[0].get_xdata()[0] == pytest.approx(0.19, abs=0.01)


def test_segments_that_chance_explains_all_look_alike(checkout):
    """Only the phones' interval excludes zero."""
    (axes,) = drawn(checkout["segments-1"])
    *segments, _overall = marks_on(axes)
    assert [(mark.get_color(), mark.get_marker()) for mark in segments] == [(INK, "s")] * 3


@pytest.mark.parametrize(("margin", "place"), [("5%", math.log(1.05)), (5, 5)])
def test_a_suite_shows_its_margin_and_tells_outcomes_apart_without_colour(margin, place):
    old = np.tile([99.0, 101.0], 4) + normal(0, 8, 0, 0.1)
    frame = pd.concat(frame_of(old, old + rise).assign(bench=f"b{rise}") for rise in (0, 4.8, 20))
    spec = spec_for("unpaired", for_each="bench", measure=TIME, hypothesis={"no_worse_than": margin})
    (axes,) = drawn(charts_of(spec, frame)["forest"])
    assert limits_on(axes) == [pytest.approx(place)]
    shapes = {(mark.get_marker(), mark.get_markerfacecolor() == mark.get_color()) for mark in marks_on(axes)[:3]}
    assert len(shapes) == 3


def panels(frame, **keys):
    (chart,) = charts_of({"design": "regression", "against": "n", "measure": "time_ms", **keys}, frame).values()
    return drawn(chart)


@pytest.mark.parametrize(("settings", "base"), [([1, 2, 4, 8], 2), ([10, 100, 1000, 5000], 10), ([1, 4, 8, 12], None)])
def test_settings_are_spaced_as_evenly_as_they_can_be(settings, base):
    (axes,) = panels(pd.DataFrame({"n": settings, "time_ms": [3, 4, 5, 7]}), fit="none")
    assert getattr(axes.xaxis.get_transform(), "base", None) == base


def test_each_group_has_a_panel_and_no_band_reaches_below_zero():
    frame = pd.DataFrame({"n": [1, 2, 3, 4] * 2, "time_ms": [1, 2, 30, 90] * 2, "case": list("aaaabbbb")})
    drawn = panels(frame, for_each="case")
    assert len(drawn) == 2
    assert all(axes.collections[0].get_paths()[0].vertices[:, 1].min() == 0 for axes in drawn)
