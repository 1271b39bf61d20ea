"""What each report was built from, and whether that has changed.

`inputs.py` hashes all that a report depends on: its spec, data, run records, registration and templates, and howsure's
version. The **manifest**, kept beside the reports, stores those hashes and the hashes of the files that were written. A
report is stale if either differ. `origins.py` finds the spec that an entry of the manifest came from.

`dependencies.py` gives the same inputs as paths, for `--watch`, and `depfile.py` writes them for make.
"""
