"""The arithmetic that the statistics, the intervals and the models share. It knows no file, table or spec.

A `Series` (`series.py`) is a running summary of measurements in order: their moments, and enough about neighbours to
test for drift. Two summaries merge into the one that their values would have given, so blocks can be summarised in
parallel and forgotten. A `Sample` (`samples.py`) is one system's `Series`, with its rows if those were kept.

The other files each answer one question about samples. Are neighbours correlated (`dependence.py`)? Is there a long
tail (`skew.py`), a warm-up or an outlier (`diagnostics.py`)? What are unequal clusters worth (`clusters.py`)? What does
a covariate explain (`covariate.py`)? `reference.py` has the distributions that give critical values.
"""
