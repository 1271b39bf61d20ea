"""Straight lines, with errors that allow for how the points were gathered.

`least_squares.py` is the plain algebra. A `Line`, in `line.py`, fits points with it and keeps several **accounts** of
its uncertainty: by rows or clusters, by the settings' means where the line fits poorly, and by stretches of the file
where the values drift (`drift.py`). An estimate takes the widest account.

A **contrast** is two weights, for the line's height at its centre and for its slope. The slope and every prediction
are contrasts. `estimates.py` makes methods of them that a claim can be judged by, and `top_end.py` fits the largest
settings by themselves.
"""
