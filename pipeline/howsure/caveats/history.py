"""A history: caveats on one change, and doubts, which keep a whole series from supporting a claim."""

from typing import ClassVar, Protocol

from howsure.caveats.base import NO_PERCENTAGE, TOO_MANY_LOST, Caveat, Weight


class Gradual(Caveat):
    """A slope fits the change better than a step, so no one commit may be the cause."""

    code = "gradual"
    summary = "A slope fits better than a step, so no one commit may be the cause."


class Undone(Caveat):
    """A change broke the claim, but the series has come back since."""

    code = "undone"
    summary = "The newest commits no longer surely break the claim, so this change does not count against it."

    #: False while the series has been back for too few commits to tell that from a spike.
    is_sure: bool


class Minimums(Protocol):
    """How many commits it takes to confirm a level, and to judge a series."""

    @property
    def fewest_at_level(self) -> int: ...

    @property
    def fewest_commits(self) -> int: ...


class SeriesDoubt(Caveat):
    """Why a series cannot support a claim. The JSON has its code in the series' `doubt`, and not among its caveats.

    Its `summary` follows the name of the series.
    """

    weight = Weight.WITHHOLDS
    #: For a cell of a table.
    label: ClassVar[str]

    @classmethod
    def advice(cls, minimums: Minimums) -> str:
        return cls.remedy


class Stopped(SeriesDoubt):
    """The series has no values in the recent commits."""

    code = "stopped"
    label = "stopped"
    summary = "stopped reporting"
    remedy = "If that is intended, select the others with where."
    gate_reason = "a series has stopped reporting"


class LostRecentRows(SeriesDoubt):
    """The recent commits lost more rows than the earlier ones did."""

    code = "lost_rows"
    label = "lost rows"
    summary = "lost too many recent rows to judge by the rest"
    remedy = "If that is harmless, set failed: skip or the measure's missing: skip."
    gate_reason = TOO_MANY_LOST


class NewMachine(SeriesDoubt):
    """The recent commits ran on a machine of unknown speed."""

    code = "new_machine"
    label = "new machine"
    summary = "moved to a machine of unknown speed, which could hide a change"
    remedy = "Alternate between the two for a few commits, or remove block_by if they are alike."
    gate_reason = "the recent commits ran on a new machine"


class TooShort(SeriesDoubt):
    """The series has too few commits to judge."""

    code = "too_short"
    label = "too short"
    summary = "had too few commits to judge"
    gate_reason = "a series has too few commits to judge"

    @classmethod
    def advice(cls, minimums: Minimums) -> str:
        return f"A series needs at least {minimums.fewest_commits}."


class NoPercentage(SeriesDoubt):
    """The limit is a percentage, but the series did not stay above zero."""

    code = "no_percentage"
    label = "no percentage"
    summary = "did not stay above zero"
    remedy = "State the limit in the measure's unit."
    gate_reason = NO_PERCENTAGE


class NewestFar(SeriesDoubt):
    """The newest commit is past the limit, and beyond any earlier spike."""

    code = "newest_far"
    label = "newest far out"
    summary = "ended past the limit, and beyond any earlier spike"
    remedy = "Measure that commit again: three rows that agree settle it."
    gate_reason = "the newest commit is beyond any earlier spike"


class NewestDiffers(SeriesDoubt):
    """The newest commit is far from the level, as a spike or the start of a change would be."""

    code = "newest_differs"
    label = "newest differs"
    summary = "ended on a value far from the level"

    @classmethod
    def advice(cls, minimums: Minimums) -> str:
        return f"It takes {minimums.fewest_at_level} commits to tell a change from a spike."


class TooNoisy(SeriesDoubt):
    """The series varies too much to rule out a change past the limit."""

    code = "too_noisy"
    label = "too noisy"
    summary = "varied too much to rule out a change past the limit"
    remedy = "More runs of each commit, or a quieter machine, would help."


#: By code, gravest first.
DOUBTS: dict[str, type[SeriesDoubt]] = {
    kind.code: kind
    for kind in (Stopped, LostRecentRows, NewMachine, TooShort, NoPercentage, NewestFar, NewestDiffers, TooNoisy)
}
