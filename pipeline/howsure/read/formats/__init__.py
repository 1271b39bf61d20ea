"""Tables that are not delimited text: Parquet, workbooks, JSON, JSON Lines, and a caller's own data.

Most of these store numbers as numbers, so no decimal mark has to be guessed. `arrow_tables.py` has the `Table` for such
typed columns, which the tools' readers use too. `stored_cells.py` turns stored values into the text or the floats that
a `Request` asks for.

A workbook is the exception. A sheet may have titles, notes and totals around its table, as a CSV may, so `workbooks.py`
turns it into tab-separated text for `text/` to read.
"""
