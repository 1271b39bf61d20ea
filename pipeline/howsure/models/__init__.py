"""The mathematics of the questions that go beyond one or two samples.

Each folder serves one question: `linear/` a regression, `factorial/` a factorial experiment, `change_points/` a
history, `counts/` categories, `ranking/` a ranking and `bisection/` the search for a commit. `geomean.py` sums up a
suite, and `heterogeneity.py` tests whether segments differ. Like `numerics/`, they know no file, table or spec.
"""
