"""Charts. Matplotlib loads only when one is drawn."""

from howsure.report.charts.canvas import Chart
from howsure.report.charts.finding import finding_charts
from howsure.report.charts.forest import forest_charts

__all__ = ["Chart", "finding_charts", "forest_charts"]
