"""Checked rows to summaries, on threads or on Dask."""
