"""The charts of a report.

A `Chart` is a name, an alternative text and a function that draws on Matplotlib's axes. Making one costs nothing: it is
drawn, and Matplotlib is imported, only when a format asks for its file. `canvas.py` has that class and the style that
all charts share.

`finding.py`, `measurements.py` and `diagnostics.py` draw one finding, and `forest.py` draws many. The other files each
draw one question's own charts.
"""
