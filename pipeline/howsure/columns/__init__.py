"""From a file's text to named columns of numbers, with an account of every row that is left out.

A spec names things: a measure, the systems, the pairs. A `Binding` (`layout.py`) finds each of them in each file, and
settles how its numbers are written. What the spec leaves out and the data settles is filled in first, by `implied.py`,
`tool_defaults.py` and `sampled.py`. The result is one `Reading` for each file.

Files are read in **blocks** of rows, in parallel. `clean` (`cleaning.py`) applies a `Reading` to a block: it filters
the rows, parses them (`parsing.py`, `checks.py`) and sorts them into **cells**, each one system in one group. Every
measure comes out as **named columns**: "value", and any that its keys add, such as "per" or "truth". A table with a
column for each system is unpivoted here, so later stages see one layout.

A spec's expressions give a table further columns (`derived.py`, `arithmetic.py`) before any of this.

Many small files that are read alike make one block (`together.py`).

With its columns each block gives a **tally** (`blocks.py`) of what it saw. `Tallies` adds those up in file order, and
makes the checks that need all the data. Rows that are missing, failed or unmatched go into the `Ledger`, from which
they reach the findings as caveats.
"""

from howsure.columns.blocks import Cell, Cleaned, Tally
from howsure.columns.cleaning import KEY_JOINT, clean, selected
from howsure.columns.layout import Binding, Reading, wanted_columns
from howsure.columns.needs import Needs, TidyNeeds
from howsure.columns.tallies import MOST_SYSTEMS, Admitted, Tallies, no_rows, warmup_among

__all__ = [
    "KEY_JOINT",
    "MOST_SYSTEMS",
    "Admitted",
    "Binding",
    "Cell",
    "Cleaned",
    "Needs",
    "Reading",
    "Tallies",
    "Tally",
]
__all__ += ["TidyNeeds", "clean", "no_rows", "selected", "wanted_columns", "warmup_among"]
