"""Tying data to the files that were measured, and noticing when those change.

Rows that measured yesterday's code must not pass today's gate. So a run stores a `Fingerprint`: a hash of each file
that its commands name or that `run.inputs` lists.

`named_files.py` finds those files in the commands' words, and `project.py` says which of them belong to the project and
which to the machine. `watch.py` keeps the fingerprint true during a run. `staleness.py` compares it with the files
later, for `check`.
"""
