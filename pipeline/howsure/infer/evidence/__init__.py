"""What a table's rows show. Nothing here chooses a role.

`sampling.py` picks the rows to look at. A `ColumnProfile` holds what one column's cells show by themselves, such as
whether they count up. The `Profile` holds all the columns, and how they bear on each other. `Observations` are the
measurements as one reading lays them out, in systems and groups.

`patterns.py` has the statistical tests that these use, and `heterogeneity.py` one more. Most give a **surprise**, which
is -log10 of a p-value, so that evidence of any kind is on one scale.
"""
