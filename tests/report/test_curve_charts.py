"""The axes of curves and fitted lines, on simulated data."""

import pandas as pd
import pytest
from matplotlib.figure import Figure

import howsure
from howsure.report.document import compose


def panels(frame, **keys):
    result = howsure.analyze({"design": "regression", "against": "n", "measure": "time_ms", **keys}, frame)
    figure = Figure()
    compose(result).charts[0]._draw(figure.add_subplot())
    return figure.axes


@pytest.mark.parametrize(("settings", "base"), [([1, 2, 4, 8], 2), ([10, 100, 1000, 5000], 10), ([1, 4, 8, 12], None)])
def test_settings_are_spaced_as_evenly_as_they_can_be(settings, base):
    (axes,) = panels(pd.DataFrame({"n": settings, "time_ms": [3, 4, 5, 7]}), fit="none")
    assert getattr(axes.xaxis.get_transform(), "base", None) == base


def test_each_group_has_a_panel_and_no_band_reaches_below_zero():
    frame = pd.DataFrame({"n": [1, 2, 3, 4] * 2, "time_ms": [1, 2, 30, 90] * 2, "case": list("aaaabbbb")})
    drawn = panels(frame, for_each="case")
    assert len(drawn) == 2
    assert all(axes.collections[0].get_paths()[0].vertices[:, 1].min() == 0 for axes in drawn)
