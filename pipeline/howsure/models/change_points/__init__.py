"""Change points: where a series of commits moved to a new level, and stayed. `search.find_steps` is the way in.

A **cut** parts a series into **levels**, and a cut that is more than noise is a **step**. CI timings have spikes, heavy
tails and neighbours that resemble each other, so everything here uses medians, ranks or clipped values.

    partition.py   proposes cuts, too many on purpose
    noise.py       how much the series varies around the levels between them
    evidence.py    a p-value for each cut, which allows for the search that found it
    search.py      drops the weakest cuts and tests again, until all the rest are confirmed
    location.py    which commits a step may have come at
    sizes.py       how large it is, and how small a one could have been missed

`today.py` looks for what no single step explains, such as a creep, and `shared.py` for noise that a suite shares.

The thresholds here are our own choices unless a source is named. `benchmarks/` measures the false alarms and the misses
that they give together, so run its history scripts after changing one.
"""
