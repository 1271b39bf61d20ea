"""Bisecting simulated commits, whose true levels are known. The machine drifts, and some runs are spikes."""

import numpy as np

from howsure.models.bisection.ends import Ends, choose
from howsure.models.bisection.pairs import LOOKS, pairs_of
from howsure.models.bisection.search import Search

ALPHA, COMMITS = 0.05, 32


def with_steps(steps):
    """The level of the good end and of each commit after it, from the relative step at some of them."""
    return np.cumprod([1 + steps.get(commit, 0) for commit in range(COMMITS + 1)])


def bisected(levels, seed, noise=0.01, spikes=0.0, broken=(), budget=400):
    """The search, or None if the ends did not differ."""
    random, last = np.random.default_rng(seed), len(levels) - 1

    def block(commits):
        drift = random.lognormal(0, 0.2)
        spike = np.where(random.random(len(commits)) < spikes, random.uniform(1.3, 3, len(commits)), 1)
        values = levels[list(commits)] * drift * spike * random.lognormal(0, noise, len(commits))
        return dict(zip(commits, values.tolist(), strict=True))

    blocks = []
    for look in (look for look in LOOKS if look <= budget):
        blocks += [block((0, last)) for _ in range(look - len(blocks))]
        choice = choose([Ends(pairs_of(blocks, 0, last), 1, 0.01)], ALPHA)
        if not choice.is_open:
            break
    if not choice.sign:
        return None
    search = Search(last, blocks, choice.sign, ALPHA)
    while len(search.blocks) < budget and (commits := search.next_block()):
        if failing := [commit for commit in commits if commit in broken]:
            search.skip(failing[0])
        else:
            search.add(block(commits))
    return search
