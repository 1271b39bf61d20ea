"""A table that someone laid out: each row is one combination of names and settings, or a repeat of one.

Most results tables are like that, and have too few rows for the statistical clues of `roles/`. Their structure says
more. `key.py` finds the columns that were chosen, by the signs in `signs.py`, and `layout.py` makes each a system, a
group or a curve's axis. No chosen column is averaged over, so a wrong guess between those three changes only how the
answer is laid out. That is why nothing here asks. A claim does depend on the layout, so it is never read this way.
"""

from howsure.infer.grid.layout import has_repeats, rank_if_clearer, read

__all__ = ["has_repeats", "rank_if_clearer", "read"]
