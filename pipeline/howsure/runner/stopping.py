"""When a finding has been measured enough."""

from howsure import verdict
from howsure.numerics.dependence import SHORTEST_SERIES
from howsure.results import Analysis, Finding, FindingId

#: A handful of runs can agree by luck.
FEWEST_BLOCKS = 10
#: Stopping the moment an interval is narrow enough favours samples whose spread came out low, and such intervals
#: miss too often. This many more blocks, taken whatever they show, restore the coverage.
SPARE_BLOCKS = 10
#: Runs that agree to within this share of their value do not do so by luck, so fewer will do.
_NO_NOISE, FEWEST_IF_NOISELESS = 0.0005, 3
#: Dependence between twenty runs seldom widens an interval by more than this.
_WORST_WIDENING = 3


class Stopper:
    """Says whether a finding is settled. It must be shown every finding at every look, to count the spare blocks."""

    def __init__(self, until: str, is_sequential: bool, is_gate: bool = False) -> None:
        self._until = until
        # A sequential interval holds whenever it is looked at.
        self._spare = 0 if is_sequential else SPARE_BLOCKS
        #: Only the study's verdict is wanted, and not each finding's.
        self.is_gate = is_gate
        #: By finding, the count at which it may stop. None until it first meets its accuracy target.
        self._enough: dict[FindingId, int | None] = {}
        #: Otherwise, a finding that is met when first seen was settled by an earlier run.
        self.has_missed_looks = False

    def has_target(self, finding: Finding) -> bool:
        return finding.claim is not None if self._until == "verdict" else finding.plan.met is not None

    def has_reached_target(self, finding: Finding) -> bool:
        fewest = FEWEST_IF_NOISELESS if _is_noiseless(finding) else FEWEST_BLOCKS
        if finding.count < fewest:
            return False
        if self._until == "verdict":
            return self._has_verdict(finding)
        return bool(finding.plan.met)

    def _has_verdict(self, finding: Finding) -> bool:
        # That all claims hold needs no allowance for their number.
        return finding.verdict != "inconclusive" or (self.is_gate and finding.verdict_alone == "supported")

    def is_settled(self, finding: Finding) -> bool:
        """Whether it has reached its target, and has also had the blocks that make it safe to stop there."""
        if self._until == "verdict":
            # Not before the check for dependence has had its say, unless nothing that it could say would matter.
            return self.has_reached_target(finding) and (finding.count >= SHORTEST_SERIES or _is_beyond_doubt(finding))
        enough = self._count_to_stop_at(finding)
        has_spare_blocks = enough is not None and finding.count >= enough
        return self.has_reached_target(finding) and (has_spare_blocks or _is_noiseless(finding))

    def _count_to_stop_at(self, finding: Finding) -> int | None:
        """Its count when it first met its accuracy target, plus the spare blocks."""
        key = finding.id
        if finding.plan.met and self._enough.get(key) is None:
            is_from_earlier_run = key not in self._enough and not self.has_missed_looks
            spare = 0 if is_from_earlier_run else self._spare
            self._enough[key] = finding.count + spare
        return self._enough.setdefault(key, None)

    def has_failed(self, analysis: Analysis) -> bool:
        """Whether a gate knows that it will not pass."""
        return self.is_gate and any(
            one.verdict == "refuted" and one.has_stated_claim and self.is_settled(one) for one in analysis.findings
        )

    def blocks_wanted(self, finding: Finding) -> int | None:
        """A forecast, for showing progress."""
        if self._until == "verdict":
            is_foreseeable = finding.plan.n_decide or finding.verdict != "inconclusive"
            return max(finding.plan.n_decide or 0, SHORTEST_SERIES) if is_foreseeable else None
        return finding.plan.n and finding.plan.n + self._spare


def _is_noiseless(finding: Finding) -> bool:
    """Whether every system's runs agree almost exactly, as counts of instructions and sizes do."""
    systems = finding.systems
    return (
        finding.is_bounded
        and bool(systems)
        and all(one.sd is not None and one.sd <= _NO_NOISE * abs(one.value or 0) for one in systems)
    )


def _is_beyond_doubt(finding: Finding) -> bool:
    """Whether the verdict would stand even if dependence widened the interval as much as it ever does."""
    claim, interval = finding.claim, finding.judged
    if claim is None or interval is None or interval.value is None or interval.low is None or interval.high is None:
        return False
    low, high = (interval.value + _WORST_WIDENING * (end - interval.value) for end in (interval.low, interval.high))
    return verdict.judge(claim, low, high) == finding.verdict != "inconclusive"


def next_look(blocks: int) -> int:
    """Every block at first, then every 4% more, so that analysing never costs more than measuring."""
    return blocks + max(blocks // 25, 1)
