"""`howsure bisect`: measuring commits until one is shown to have brought a change.

`models/bisection/` decides what to measure next, and runs nothing. Here, `builds.py` checks out and runs the commits
that it asks for, and `metrics.py` picks the numbers to follow out of each run. A **metric** is one measure of one
benchmark. `loop.py` goes between the model and the builds, and `findings.py` makes the result.
"""
