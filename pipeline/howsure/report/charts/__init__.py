"""The charts of a report.

A `Chart` is a name, an alternative text and a function that draws on Matplotlib's axes. Making one costs nothing: it is
drawn, and Matplotlib is imported, only when a format asks for its file. `canvas.py` has that class and the style that
all charts share.

The same function draws the SVG for a screen and the PDF for a paper, which is one column wide. So it sets no size of
type, and leaves names and legends to `layout.py`, which fits them to either. Nothing is told apart by colour alone:
outcomes take their marks from `mark_of`, and series their styles from `panels.series_styles`.

`finding.py`, `measurements.py` and `diagnostics.py` draw one finding, and `forest.py` draws many. The other files each
draw one question's own charts.
"""
