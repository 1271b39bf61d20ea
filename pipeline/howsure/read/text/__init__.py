"""Delimited text: CSV, TSV, and columns that spaces set apart.

Opening a file looks only at its first lines. `dialect.py` tries each likely separator, and `header.py` finds the header
that goes with it. The best of these is the file's `Dialect`.

`csv_table.py` then cuts the rest into blocks, and parses each as quickly as its content allows: with Arrow if it is
regular, with `spaced.py` if spaces separate it, and otherwise with Python's csv module, line by line.

`alike.py` spares a study of many small files most of that work, by doing it once for those that are alike.

Tables that people made hold rows that are no measurements, such as comments, repeated headers and a closing "Average".
`summary_rows.py` finds the last kind. Summaries and rows that were commented out are reported by line, so that none is
dropped in silence.
"""
