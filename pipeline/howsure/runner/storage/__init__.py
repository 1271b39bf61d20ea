"""The data file that runs are added to, and the record beside it.

The data is a plain CSV, with a row for each run or, in a suite, for each benchmark in each run. `recording.py` adds to
it a whole block at a time, so a run that is killed can be continued. `suite_rows.py` adds the rows of benchmarks that a
process failed to report.

The **record**, `NAME.run.json`, says how the rows were taken: by which commands, on which machines, and with which
files. A run refuses to add to data whose record differs from the spec. `archive.py` then moves the old data aside.
"""
