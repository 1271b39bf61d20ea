"""Taking measurements. This is the only part of howsure that executes anything.

A **system** is a command, or one command in one git revision. A **block** is one run of each system, in random order,
so that a machine that drifts affects them alike. A **setting** is one combination of the spec's `parameters`, and has
blocks of its own. A command is timed as a whole, unless it is a **suite**, which reports benchmarks of its own.

`loop.py` takes blocks, and every so often has a **look**: it analyses all the data so far, and asks `stopping.py`
whether that is enough. `systems.py` runs one system once.

- `execution/` starts a command and times it.
- `storage/` keeps the rows, and a record of how they were taken.
- `fingerprints/` ties the data to the files that were measured.
- `revisions/` gives each revision a checkout, and keeps its commands inside it.
- `suites/` reads what a suite reports.
- `bisect/` has a loop of its own, which chooses the commits to measure.
"""
