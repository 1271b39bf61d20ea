"""When a finding has been measured enough."""

from howsure.results import Finding, FindingId
from howsure.stats.dependence import SHORTEST_SERIES

#: A handful of runs can agree by luck.
FEWEST_BLOCKS = 10
#: Stopping the moment an interval is narrow enough favours samples whose spread came out low, and such intervals
#: miss too often. This many more blocks, taken whatever they show, restore the coverage.
SPARE_BLOCKS = 10


class Stopper:
    """Is shown every finding at every look."""

    def __init__(self, until: str, is_sequential: bool) -> None:
        self._until, self._spare = until, 0 if is_sequential else SPARE_BLOCKS
        self._enough: dict[FindingId, int | None] = {}
        #: Otherwise, a finding that is met when first seen was settled by an earlier run.
        self.has_missed_looks = False

    def has_target(self, finding: Finding) -> bool:
        return finding.claim is not None if self._until == "verdict" else finding.plan.met is not None

    def has_reached_target(self, finding: Finding) -> bool:
        is_there = finding.verdict != "inconclusive" if self._until == "verdict" else bool(finding.plan.met)
        return is_there and finding.count >= FEWEST_BLOCKS

    def is_settled(self, finding: Finding) -> bool:
        if self._until == "verdict":
            # Not before the check for dependence has had its say.
            return self.has_reached_target(finding) and finding.count >= SHORTEST_SERIES
        key = finding.id
        if finding.plan.met and self._enough.get(key) is None:
            is_from_earlier_run = key not in self._enough and not self.has_missed_looks
            self._enough[key] = finding.count + (0 if is_from_earlier_run else self._spare)
        enough = self._enough.setdefault(key, None)
        return self.has_reached_target(finding) and enough is not None and finding.count >= enough

    def blocks_wanted(self, finding: Finding) -> int | None:
        """A forecast, for showing progress."""
        if self._until == "verdict":
            is_foreseeable = finding.plan.n_decide or finding.verdict != "inconclusive"
            return max(finding.plan.n_decide or 0, SHORTEST_SERIES) if is_foreseeable else None
        return finding.plan.n and finding.plan.n + self._spare


def next_look(blocks: int) -> int:
    """Every block at first, then every 4% more, so that analysing never costs more than measuring."""
    return blocks + max(blocks // 25, 1)
