"""The search between two ends that are known to differ. Its caller asks what to measure, and reports back."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from howsure.models.bisection import position
from howsure.models.bisection.pairs import LOOKS, Block, Pair, TrimmedMean, compare, pairs_of
from howsure.numerics.series import Floats

#: A commit is compared with its parent once it has this chance of being the one.
WORTH_CONFIRMING = 0.95
#: A commit is named only if it surely brought this share of the whole change. Less could be the luck of a build.
LEAST_SHARE = 0.2
#: The chances rest on a model of the noise, so a range leaves out only this share of what the confidence allows.
RANGE_CAUTION = 0.2


class Answer(NamedTuple):
    #: `confirmed` is a range only where commits are broken. `gradual` is a change that several commits share.
    state: Literal["confirmed", "gradual", "open"]
    at: int
    earliest: int
    latest: int
    #: The two commits whose runs give the size of the change, and those runs.
    older: int
    newer: int
    pairs: Sequence[Pair]


class Search:
    def __init__(self, last: int, blocks: Sequence[Block], sign: int, alpha: float) -> None:
        """`blocks` are those of commits 0 and `last` that showed a change, and `sign` is 1 if it is a rise."""
        self.blocks, self._last, self._sign, self._alpha = list(blocks), last, sign, alpha
        #: The ends move inwards only where the change comes in several steps.
        self._good, self._bad = 0, last
        self._broken: set[int] = set()
        #: Those that fresh runs have cleared.
        self._ruled_out: set[int] = set()
        #: The two commits that are being confirmed, and their fresh runs.
        self._suspect: tuple[int, int] | None = None
        self._fresh: list[Pair] = []
        self._settled: Answer | None = None
        if last == 1:
            self._settled = Answer("confirmed", 1, 1, 1, 0, 1, pairs_of(blocks, 0, 1))

    @property
    def is_confirming(self) -> bool:
        return self._suspect is not None

    def next_block(self) -> tuple[int, ...]:
        """The commits to run by turns, or none once it is settled."""
        if self._settled:
            return ()
        if self._suspect:
            return self._suspect
        chance = self._chances()
        usable = [commit for commit in range(self._good, self._bad + 1) if commit not in self._broken]
        for older, newer in pairwise(usable):
            if chance[older + 1 : newer + 1].sum() >= WORTH_CONFIRMING:
                self._suspect, self._fresh = (older, newer), []
                return self._suspect
        built = {commit for block in self.blocks for commit in block}
        return self._good, position.best_probe(chance, usable[1:-1], built, self._broken), self._bad

    def skip(self, commit: int) -> None:
        """For one that cannot be measured, and never was."""
        self._broken.add(commit)
        self._suspect = None

    def add(self, block: Block) -> None:
        self.blocks.append(block)
        if self._suspect:
            self._confirm(block, *self._suspect)
        else:
            self._narrow_if_between(sorted(block)[1])

    def answer(self) -> Answer:
        """What is known so far. It is one commit only if that is confirmed."""
        if self._settled:
            return self._settled
        chance = self._chances()
        middle = int(chance.cumsum().searchsorted(0.5))
        at = next(commit for commit in range(middle, self._last + 1) if commit not in self._broken)
        earliest, latest = position.likely_range(chance, self._alpha * RANGE_CAUTION)
        if earliest == latest:
            earliest, latest = max(at - 1, 1), min(at + 1, self._last)
        pairs = pairs_of(self.blocks, self._good, self._bad)
        return Answer("open", at, min(earliest, at), max(latest, at), self._good, self._bad, pairs)

    def _chances(self) -> Floats:
        return position.chances(self.blocks, self._good, self._bad, self._ruled_out)

    def _change(self, older: int, newer: int) -> TrimmedMean:
        """Positive in the direction of the whole change."""
        return compare(pairs_of(self.blocks, older, newer), self._alpha).times(self._sign)

    def _least_step(self) -> float:
        return LEAST_SHARE * abs(self._change(0, self._last).value)

    def _confirm(self, block: Block, older: int, newer: int) -> None:
        """Only fresh runs count, since those that made it a suspect may have been luck."""
        self._fresh.append((block[older], block[newer]))
        if len(self._fresh) not in LOOKS:
            return
        step = compare(self._fresh, self._alpha).times(self._sign)
        too_small = max(self._change(self._good, self._bad).value / 2, self._least_step())
        if step.low > self._least_step():
            self._settled = Answer("confirmed", newer, older + 1, newer, older, newer, self._fresh)
        elif step.high < too_small or len(self._fresh) == LOOKS[-1]:
            self._ruled_out.update(range(older + 1, newer + 1))
            self._suspect = None
            self._stop_if_gradual()

    def _narrow_if_between(self, probe: int) -> None:
        """A probe that surely differs from both ends splits the change. The search goes on in the larger part."""
        if sum(self._good in block and probe in block and self._bad in block for block in self.blocks) not in LOOKS:
            return
        before, after = self._change(self._good, probe), self._change(probe, self._bad)
        if before.low <= 0 or after.low <= 0:
            return
        if before.value > after.value:
            self._bad = probe
        else:
            self._good = probe
        self._stop_if_gradual()

    def _stop_if_gradual(self) -> None:
        is_too_little_left = self._change(self._good, self._bad).value < self._least_step()
        has_been_split = (self._good, self._bad) != (0, self._last)
        if (has_been_split and is_too_little_left) or self._ruled_out.issuperset(range(self._good + 1, self._bad + 1)):
            pairs = pairs_of(self.blocks, 0, self._last)
            self._settled = Answer("gradual", self._bad, 1, self._last, 0, self._last, pairs)
