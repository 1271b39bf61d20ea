"""Files to tables, whose blocks of rows know their file and line. `open_tables` is the way in."""

from howsure.read.sources import open_table, open_tables, source_of
from howsure.read.table import Table

__all__ = ["Table", "open_table", "open_tables", "source_of"]
