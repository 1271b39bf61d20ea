"""`howsure bisect`: measuring commits until one is shown to have brought a change.

`models/bisection/` decides what to measure next. Here, `builds` checks out and runs the commits that it asks for,
`series` picks the numbers to follow out of each run, `loop` goes between the two, and `findings` makes the result.
"""
