"""A spec bound to its tables: columns, units, checks on rows, and the ledger of those left out.

A `Binding` says how to read each table, `clean` applies that to a block, and a `Census` adds the blocks up.
"""

from howsure.columns.blocks import Cell, Cleaned, Tally
from howsure.columns.cleaning import KEY_JOINT, clean, selected
from howsure.columns.layout import Binding, Reading, wanted_columns
from howsure.columns.needs import Needs, TidyNeeds
from howsure.columns.row_totals import MOST_SYSTEMS, Admitted, Census, no_rows, warmup_among

__all__ = ["KEY_JOINT", "MOST_SYSTEMS", "Admitted", "Binding", "Cell", "Census", "Cleaned", "Needs", "Reading", "Tally"]
__all__ += ["TidyNeeds", "clean", "no_rows", "selected", "wanted_columns", "warmup_among"]
