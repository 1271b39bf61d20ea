"""How the data was gathered: the split, the processes, the tool, and ids that hint at another design."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from howsure.caveats.base import Caveat, Fault, Standing, Weight
from howsure.caveats.wording import Wording

MEND_THE_SPLIT = "More data would not mend a broken split. Find its cause first."


class SampleRatio(Fault):
    """The systems got shares of the units that are too far from the plan to be chance."""

    code = "sample_ratio"
    summary = (
        "The split between the systems looks broken, so they may have got different kinds of unit, and no verdict is "
        "given."
    )
    remedy = "Look for a fault in assignment, logging or filtering. If the split was meant, give it in allocation."
    weight = Weight.VOIDS
    gate_reason = "the split between the systems looks broken"

    #: Each one's `name`, its `n` units before any were lost, and its `planned` share.
    systems: Sequence[Mapping[str, Any]]
    p_value: float
    #: False where the spec has no `allocation`, and an even split was taken to be the plan.
    is_stated: bool

    def sentence(self, words: Wording) -> str:
        counts = words.listed([f"{system['n']:,} in {words.name(system['name'])}" for system in self.systems], 6)
        plan = "allocation" if self.is_stated else "an even split"
        text = (
            f"The counts ({counts}) do not fit {plan} ({words.p_value(self.p_value)}). Whatever lost or added "
            f"{words.several_sampled} can bias the result either way. Look at assignment, logging and filters."
        )
        if self.is_stated:
            return text
        return (
            f"{text} If an uneven split was meant, give its shares in allocation. If the "
            f"{words.several_sampled} were not assigned at random, set allocation: unplanned."
        )

    def because(self, words: Wording) -> str:
        total = sum(system["n"] for system in self.systems)
        shortest = min(self.systems, key=lambda system: system["n"] / system["planned"])
        seen = words.number(100 * (shortest["n"] / total), 4)
        planned = words.number(100 * shortest["planned"], 4)
        plan = f"the planned {planned}%" if self.is_stated else f"the {planned}% of an even split"
        name = words.name(shortest["name"])
        return f"{name} got {seen}% of the {words.several_sampled}, too far from {plan} to be chance"

    def next_steps(self, words: Wording) -> list[str]:
        if self.is_stated:
            return ["Find what broke the split, and run the experiment again."]
        return ["Find what broke the split or, if it was meant, give it in allocation."]

    def instead_of_a_plan(self, words: Wording) -> str:
        return MEND_THE_SPLIT


def _assumes_spread(noun: str, usual: str) -> str:
    return (
        f"One {noun} for each system cannot show how the next would differ, so the interval assumes the spread that "
        f"between_runs gives ({usual} by default)."
    )


class OneProcess(Caveat):
    """Each system ran in one process, so the spread between processes is assumed."""

    code = "one_process"
    #: What each system had only one of.
    noun: ClassVar[str] = "process"
    summary = _assumes_spread(noun, "5%")
    remedy = (
        "To measure that instead, let `howsure run` repeat the suite with {results}, or give several files for each "
        "system."
    )
    #: What would settle a question that the assumed spread leaves open.
    takes: ClassVar[str] = "several processes"

    #: The standard deviation between processes that the interval assumes, as a share of the value.
    between_runs: float = 0.0
    #: The effect's interval without it.
    plain_low: float | None = None
    plain_high: float | None = None

    def sentence(self, words: Wording) -> str:
        opening = self._opening()
        if not self.between_runs:
            return f"{opening}, and the interval assumes nothing about that. {self.remedy}"
        spread = words.number(100 * self.between_runs, 2)
        assumed = f"{opening}, so the interval assumes a spread of {spread}% (between_runs)"
        if self.plain_low is None and self.plain_high is None:
            return f"{assumed}. {self.remedy}"
        return f"{assumed}; without that it is {words.interval(self.plain_low, self.plain_high)}. {self.remedy}"

    def _opening(self) -> str:
        return f"One {self.noun} cannot show how the next would differ"

    def what_it_takes(self, words: Wording, goal: str) -> str:
        """For a goal, such as "settle it", that the assumed spread puts out of reach."""
        return f"More {words.several_sampled} would not {goal}; that takes {self.takes}."


class OneTestRun(OneProcess):
    """Each system had one load test, so the spread between tests is assumed."""

    code = "one_test_run"
    noun = "load test"
    summary = _assumes_spread(noun, "5%")
    remedy = "To measure that instead, repeat the test and give several files for each system."
    takes = "several load tests"


class OneRecording(OneProcess):
    """Each system's processes are from one sitting of one build, so the spread between sittings is assumed."""

    code = "one_recording"
    noun = "recording"
    summary = _assumes_spread(noun, "1.5%")
    remedy = "To measure that instead, let `howsure bench` run both by turns."
    takes = "measuring both by turns, as `howsure bench` does"

    #: How many such files each system has, at the least.
    recordings: int = 1

    def _opening(self) -> str:
        if self.recordings > 1:
            return f"{self.recordings} recordings are too few to show how the next would differ"
        return super()._opening()


class OneValue(OneProcess):
    """Each system has one value. A time, a speed or a cost gets an assumed spread, and anything else no interval."""

    code = "one_value"
    noun = "value"
    summary = (
        "Each was measured once. The intervals of times, speeds and costs assume that runs vary by 5% (between_runs), "
        "and other measures get none."
    )
    remedy = "To measure how they vary, run each several times."

    #: The spread between runs, as a share of the value, from which chance could explain the result.
    to_overturn: float | None = None

    def sentence(self, words: Wording) -> str:
        if self.between_runs:
            return super().sentence(words)
        return "One value has no interval. Run each several times, or say how much runs vary with between_runs."

    def what_it_takes(self, words: Wording, goal: str) -> str:
        return f"To {goal}, run each several times."


class DroppedLoad(Fault):
    """A load test dropped over 1% of its planned iterations, so it applied less load than was meant."""

    code = "dropped_load"
    summary = (
        "The load test dropped over 1% of its planned iterations, so it applied less load than was meant, "
        "and no claim is supported."
    )
    remedy = "A slow system causes that, and so do too few VUs. If it is harmless, set failed: skip."
    gate_reason = "a load test dropped too many of its iterations"

    def because(self, words: Wording) -> str:
        return "a load test dropped over 1% of its planned iterations"

    def next_steps(self, words: Wording) -> list[str]:
        return ["Find out whether the system was too slow or the VUs too few, and test again."]


class NoTime(Fault):
    """Every time of the candidate is zero, so it may have measured nothing."""

    code = "no_time"
    summary = "Every time of the candidate is zero, so no claim is supported."
    remedy = (
        "The work may have been optimised away or skipped, or the timer may be too coarse. "
        "If zero is right, give the measure exact: true."
    )
    gate_reason = "the candidate took no time at all, so it may have measured nothing"

    system: str

    def because(self, words: Wording) -> str:
        return f"every time of {words.name(self.system)} is zero"

    def next_steps(self, words: Wording) -> list[str]:
        return ["Check that it still does its work."]


class SummariesDiffer(Caveat):
    """One system's rows of summaries differ by more than their own spreads explain, so each row counts once."""

    code = "summaries_differ"
    summary = "A system's rows differ by more than their spreads explain, so n counts its rows and not their runs."
    remedy = "If they are of different settings, name that column in for_each."

    system: str


class WorseThanChance(Fault):
    """The baseline's AUC is surely below 50%, so its scores run the other way and a fall would look like a gain."""

    code = "worse_than_chance"
    summary = "The baseline ranks the rows worse than guessing would, so no claim is judged."
    remedy = "Scores must be higher for the positive label. If these are for the other one, name that as success."
    weight = Weight.VOIDS
    gate_reason = "the scores seem to run the wrong way"

    system: str

    def because(self, words: Wording) -> str:
        return f"{words.name(self.system)} gives the positive rows the lower scores"


class LikeEmpty(Caveat):
    """A time is too short to be told from that of an empty method, so no percentage is given."""

    code = "like_empty"
    #: BenchmarkDotNet takes an empty method's time off, and what is left is uncertain by about a cycle at 4 GHz.
    resolution_ns: ClassVar[float] = 0.25
    summary = f"A time under {resolution_ns} ns cannot be told from that of an empty method, so no percentage is given."
    remedy = "The work may have been optimised away; return its result, or do more in each call."
    weight = Weight.INCOMPARABLE
    gate_reason = "a benchmark that took no measurable time now takes some"
    gate_condition = "if the claim is open and only the candidate takes measurable time"

    #: By more than the resolution.
    is_slower: bool = False
    is_faster: bool = False

    def stops_gate(self, standing: Standing) -> bool:
        return standing.is_open and self.is_slower


class PooledIterations(Caveat):
    """The file pools the iterations of all forks, so the interval is too narrow if forks differ."""

    code = "pooled_iterations"
    summary = (
        "The file has only summaries that pool all forks' iterations, which makes the interval too narrow when forks "
        "differ."
    )
    remedy = "JMH's JSON (-rf json) keeps the forks apart."


class LooksClustered(Caveat):
    """An id has several rows, which were counted as independent."""

    code = "looks_clustered"
    summary = "An id has several rows, which are counted as independent, so the interval may be far too narrow."
    remedy = "Name its column in cluster_by."

    column: str

    def sentence(self, words: Wording) -> str:
        return (
            f"Rows with the same {self.column} are counted as independent, "
            f"so the interval may be far too narrow. Set cluster_by: {self.column}."
        )


class InBoth(Caveat):
    """Some ids appear in both systems, which were compared as separate groups."""

    code = "in_both"
    summary = "The two systems have ids in common, yet count as separate groups."
    remedy = "If an id means the same for both, use design: paired with pair_by, or check how they were assigned."

    column: str
    #: The ids that both systems have, and all those of the system that has fewer.
    count: int
    of: int
    #: In very large data both are scaled up from a share of the ids.
    is_estimate: bool

    @property
    def suggests_pairs(self) -> bool:
        """Nearly all are shared, as when each system got the same questions or numbers its rows from 1."""
        return self.count >= 0.9 * self.of

    def sentence(self, words: Wording) -> str:
        count = f"about {self.count:,}" if self.is_estimate else f"{self.count:,}"
        found = f"The two systems have {count} of the ids in {self.column} in common"
        if self.suggests_pairs:
            return (
                f"{found}. If an id means the same for both, design: paired with pair_by usually gives a narrower "
                "interval. If the ids only number the rows, nothing is amiss."
            )
        return (
            f"{found}, yet count as separate groups. "
            "If each id should have met one system, check how they were assigned."
        )


class LooksPaired(Caveat):
    """The two systems rise and fall together, row by row, as pairs would."""

    code = "looks_paired"
    summary = "The two systems rise and fall together, row by row."
    remedy = "If each row is the same input or moment for both, design: paired with pair_by gives a narrower interval."

    correlation: float


class NoSuccesses(Caveat):
    """No row has the value that the spec counts as a success."""

    code = "no_successes"
    summary = "No row has the value named by success."
    remedy = "Check its spelling."

    success: str

    def sentence(self, words: Wording) -> str:
        return f"No row has the value {self.success}, which success names. {self.remedy}"
