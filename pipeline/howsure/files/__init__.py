"""Finding, decoding, hashing and writing files.

A spec names its data by **patterns**: paths, globs and URLs. `locations.py` expands a pattern into files, with
`urls.py` for what is not on this machine. A **bundle** is one table that a tool keeps in a folder of files, and
`bundles.py` says which those are.

`hashing.py` tells whether a file's content has changed since a report was built. `stamps.py` tells, far more cheaply,
whether it changed while it was being read.

A build that has nothing to do imports this package, so it imports no heavy library until it needs one.
"""
