"""Formats that hold a whole history: the results of many commits.

Each format has a file here, and a row in `tools.TOOLS`. Its reader hands each run to a `HistoryRecorder`, with the
run's commit and its place in the order. The recorder makes one table, oldest first, with a row for each benchmark in
each run.

A **series** is one benchmark in one unit. Series whose units convert into each other, such as ms and s, share a
measure.
"""
