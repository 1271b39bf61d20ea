"""Counts: of successes out of trials, period by period, and of labels."""

from collections.abc import Sequence

from howsure.caveats.base import TOO_FEW, TOO_MANY_LOST, Caveat, Fault, Weight
from howsure.caveats.wording import Wording


class Overdispersed(Caveat):
    """The rate varies from row to row by more than chance explains, so the interval is wider."""

    code = "overdispersed"
    summary = "The counts vary from row to row by more than chance explains, so the interval was widened."

    #: It names the periods, such as days or weeks.
    column: str | None
    #: The variance seen, over that of chance alone.
    dispersion: float
    of_difference: bool

    def sentence(self, words: Wording) -> str:
        what = "difference between the systems" if self.of_difference else "rate"
        return (
            f"The {what} varies from one {self.column or 'row'} to the next {self.dispersion**0.5:.1f} times as much "
            "as chance explains, so the interval was widened. "
            "Look for an outage, a campaign, or an effect that wears off."
        )


class SplitChanges(Caveat):
    """The split between the systems changes over time, so each period is weighted alike for both."""

    code = "split_changes"
    summary = (
        "The split between the systems changes over time, which biases the plain totals. "
        "So both systems' periods were given the same weights."
    )
    remedy = "Check that the change was planned."

    column: str
    #: Each system's proportion of its plain totals.
    pooled: Sequence[float]

    def sentence(self, words: Wording) -> str:
        pooled = " and ".join(f"{100 * share:.3g}%" for share in self.pooled)
        return (
            f"The split between the systems changes from one {self.column} to the next, which biases the plain totals "
            f"({pooled}). So the rates shown weight each {self.column} alike for both systems, and leave out any that "
            f"one system lacks. {self.remedy}"
        )


class NoSharedPeriod(Caveat):
    """The systems were never counted in the same period."""

    code = "no_shared_period"
    summary = (
        "The systems were never counted in the same period, so anything else that changed with time "
        "is part of the difference."
    )

    column: str


class LostLabels(Fault):
    """So many rows have no label that the shares of the rest may mislead."""

    code = "lost_labels"
    summary = "Too many rows have no label to support a claim, since they may all be of one kind."
    remedy = "If the loss is harmless, give the measure missing: skip."
    gate_reason = TOO_MANY_LOST

    lost: int
    total: int

    def because(self, words: Wording) -> str:
        return f"{self.lost:,} of {self.total:,} rows have no label"


class Streaks(Caveat):
    """A label follows itself more often than by chance, so the rows count as fewer."""

    code = "streaks"
    summary = (
        "A label follows itself more often than by chance, so the rows count as fewer in the test and the intervals."
    )
    remedy = "If the file's order is not the order of observation, set check_dependence: false."

    n: int
    effective_n: float

    def sentence(self, words: Wording) -> str:
        return f"{self.in_general()} Here {self.n:,} count as about {round(self.effective_n):,}."


class Untestable(Caveat):
    """There are so few labels that no counts could have shown a difference."""

    code = "untestable"
    summary = "Even the most lopsided counts would not have shown a difference at this confidence."
    weight = Weight.UNJUDGED
    gate_reason = TOO_FEW
