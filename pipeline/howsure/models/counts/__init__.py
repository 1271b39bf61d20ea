"""Counts of labels: whether they fit the shares expected, and whether they came independently.

Pearson's statistic sums how far each count is from its expected one. Its **reference** is what it would be by chance:
the chi-square curve for ample counts, and otherwise every possible table or a simulation (`fit.py`). A study with too
many groups to simulate takes a corrected curve (`curve.py`).

Rows that come in streaks are worth fewer than they number, by the **design effect** (`streaks.py`). `share.py` has the
interval of one label, and `split.py` tests whether an A/B test's units fell to its systems as planned.
"""
