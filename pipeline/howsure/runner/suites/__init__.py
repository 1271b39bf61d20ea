"""Reading the benchmarks that one process of a suite reports.

A suite is a command that times its own benchmarks, and writes a tool's file or a plain table. The samples within one
process are not independent, so `results.py` sums up each benchmark in a few numbers, such as its mean and median. Those
become one row of the data. `plain_tables.py` finds the benchmarks and the measures where no tool says.

`crashes.py` follows the benchmarks that fail, and `skipping.py` tells a tool to leave out those that are settled.
"""
