"""Files to tables.

A `Source` is one file, or a folder that a tool keeps one table in. `open_tables` finds a study's sources and opens each
by its content, whatever its name says. Every kind of input then looks the same, as a `Table`: a header, a `head` of
first rows, and blocks of rows that know their file and line. Nothing here knows which column is the measure; `columns/`
decides that.

- `sources.py` finds the files and picks a reader. `streams.py` gives their bytes, unzipped and as UTF-8.
- `text/` reads delimited text, and `formats/` reads Parquet, workbooks and JSON.
- `tools/` reads the output of benchmark tools, and `histories/` the formats that hold many commits. Their tables
  carry a `Convention`, which gives default spec keys.
- `transposing.py` and `splitting.py` give a table other columns where `read` asks, and `labelled.py` those of its path.
- `cells.py` says what one cell's text can be, `numbers.py` parses whole columns, and `headers.py` finds a column by
  its name.

A reader that has to guess, as at a header's line, says so in the table's `remark`. Where a wrong guess would change a
number, as with the comma in 1,250, it refuses and names the key under `read` that settles it.
"""

from howsure.read.sources import open_table, open_tables, source_of
from howsure.read.table import Table

__all__ = ["Table", "open_table", "open_tables", "source_of"]
