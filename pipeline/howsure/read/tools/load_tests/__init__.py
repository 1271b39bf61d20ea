"""Tools that send many requests to a server, and write a row for each.

Their files can be huge, so none is parsed whole. Where the file is an ordinary CSV or JSON Lines, the reader opens it
as one and adds a `Convention`. k6 mixes all its metrics in one stream, from which `k6_points.py` keeps only those that
are wanted.

A failed request may be very quick, so each convention names the column that marks failures.
"""
