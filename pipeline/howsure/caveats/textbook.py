"""Where the data contradicts what `method: textbook` assumes. The numbers stay the book's, so the report warns."""

from typing import ClassVar

from howsure.caveats.base import Caveat
from howsure.caveats.gathering import OneProcess
from howsure.caveats.wording import Wording


class BrokenAssumption(Caveat):
    """The verdict stands, since a student wants the book's. The conclusion names the doubt."""

    remedy = "Leave out method: textbook to allow for that."
    strict_gate_reason = "the data breaks an assumption of method: textbook"

    #: What was seen, as a clause for the conclusion.
    seen: ClassVar[str]


class NotIndependent(BrokenAssumption):
    """The book takes the observations to be independent, and they are not."""

    code = "not_independent"
    seen = "neighbouring observations resemble each other"
    summary = "Neighbouring observations resemble each other, so the book's intervals are probably too narrow."
    remedy = (
        "Set check_dependence: true to allow for that, or false if the file's order is not the order of measurement."
    )


class UnequalSpreads(BrokenAssumption):
    """The book takes the noise to be alike at every setting, and it is not."""

    code = "unequal_spreads"
    seen = "the noise differs from one setting to another"
    summary = "The noise differs from one setting to another, so some of the book's intervals and tests are too sure."


class NotStraight(BrokenAssumption):
    """The book takes the points to scatter about a straight line, and they do not."""

    code = "not_straight"
    seen = "the points do not follow the line"
    summary = "The points do not follow the line, so a true value may lie well outside its interval."
    remedy = "Look at the chart, and try another fit."


class FarPoint(BrokenAssumption):
    """One point lies far off the line of the others, or decides the slope alone."""

    code = "far_point"
    seen = "one point lies far from the rest"
    summary = "One point lies far from the rest, so the line or its intervals depend much on it."
    remedy = "Look at the chart, and check that measurement."


class SmallCounts(BrokenAssumption):
    """The chi-square curve needs an expected count of five for each label."""

    code = "small_counts"
    seen = "a label is expected fewer than 5 times"
    summary = "A label is expected fewer than 5 times, so the chi-square curve may give a poor p-value."


class RunsMayDiffer(BrokenAssumption, OneProcess):
    """Each system had one process, recording or load test, and the book assumes no spread between them."""

    code = "runs_may_differ"
    seen = "one run cannot show how the next would differ"
    summary = "One run of each system cannot show how the next would differ, so the book's interval is too narrow."
    remedy = "Repeat the runs, or say how much they differ with between_runs."

    def sentence(self, words: Wording) -> str:
        return self.in_general()
