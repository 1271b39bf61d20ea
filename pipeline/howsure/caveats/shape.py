"""The shape of the values, and second looks at a claim that the interval leaves open."""

from typing import Literal

from howsure.caveats.base import Caveat, Fault, Standing, Weight
from howsure.caveats.wording import Role, Wording


def _whose(system: str | None, words: Wording) -> str:
    """`system` is None for the differences of pairs."""
    if not words.is_change:
        return "values"
    return f"values of {words.name(system)}" if system else "differences"


class Drift(Caveat):
    """The early values differ from the late ones."""

    code = "drift"
    summary = "The values drift over the course of the measurements."
    remedy = "Set warmup if they settle, and otherwise interleave the systems so that the drift reaches them alike."

    system: str | None
    within_clusters: bool
    early_excess: float
    #: The setting that would cure it, if one would.
    warmup: int | None

    def sentence(self, words: Wording) -> str:
        values = _whose(self.system, words)
        if self.within_clusters:
            values += f" in each {words.sampled}"
        direction = "higher" if self.early_excess > 0 else "lower"
        size = f"{words.amount(abs(self.early_excess), 'width', 2)} {direction}"
        if self.warmup:
            return (
                f"The first {values} are about {size} than the rest. "
                f"If that is start-up and not what you mean to measure, set warmup: {self.warmup}."
            )
        text = (
            f"The early {values} are about {size} than the late ones, and no warmup steadies them. "
            f"Find out what changed while the {words.several_sampled} were gathered, or whether the file is sorted."
        )
        if words.is_change:
            text += " Measuring the systems in turn, as pairs, cancels a drift that they share."
        return text


class _MovesTheMean(Caveat):
    """A few values weigh on the mean. The shift would hardly notice them, but not every measure can have one."""

    remedy = "If the typical value matters more than the total, set statistic: shift."

    @classmethod
    def in_general(cls, allows_shift: bool = True) -> str:
        return cls._with_remedy(cls.summary, allows_shift)

    @classmethod
    def _with_remedy(cls, text: str, allows_shift: bool) -> str:
        return f"{text} {cls.remedy}" if allows_shift else text


class Skewed(_MovesTheMean):
    """The values have a long tail, so the interval of the mean is wider on that side."""

    code = "skewed"
    summary = (
        "The values have a long tail, which a sample easily misses, so a plain t interval is too narrow on that side. "
        "The default method widens it."
    )
    weight = Weight.SUSPECT
    gate_reason = "the values break a claim, but a long tail leaves too few of them to be sure"
    gate_condition = "if the plain t interval would refute the claim"

    #: The bound of the plain t interval that is too near.
    optimistic: Literal["low", "high"]
    #: Whether the interval shown allows for that.
    widened: bool
    plain_low: float | None
    plain_high: float | None
    #: The claim is open only because of the widening.
    plain_refutes: bool = False

    def stops_gate(self, standing: Standing) -> bool:
        return self.plain_refutes

    def sentence(self, words: Wording) -> str:
        side = "upper" if self.optimistic == "high" else "lower"
        text = f"The values have a long tail, which a sample easily misses, so the {side} bound"
        if self.widened:
            text += f" was widened; the plain t interval is {words.interval(self.plain_low, self.plain_high)}."
        else:
            text += " is too near; the default method widens it."
        if self.plain_refutes:
            return f"{text} That would refute the claim, so measure more, above all of a system that has few values."
        return self._with_remedy(text, words.allows_shift)


class Outliers(_MovesTheMean):
    """Some values lie far from the rest. They were kept."""

    code = "outliers"
    summary = "Some values lie far from the rest. They were kept, so check them."

    system: str | None
    #: None in a series so long that only a sample of it was kept.
    number: int | None
    farthest: float
    median: float

    def sentence(self, words: Wording) -> str:
        values = _whose(self.system, words)
        if self.number == 1:
            some_lie = f"One of the {values} lies"
        elif self.number is None:
            some_lie = f"Some of the {values} lie"
        else:
            some_lie = f"{self.number:,} of the {values} lie"
        role: Role = "value" if self.system else "effect"
        text = (
            f"{some_lie} far from the rest: the median is {words.amount(self.median, role, 4)}, "
            f"and the farthest {words.amount(self.farthest, role, 4)}. Nothing was dropped, so check the cause."
        )
        return self._with_remedy(text, words.allows_shift)


class TypicalDiffers(Fault):
    """The mean leaves the claim open, but the typical value breaks it."""

    code = "typical_differs"
    summary = "The mean leaves the claim open, but the typical value breaks it."
    remedy = "Look for a few extreme values that widen the mean's interval, and measure again."
    weight = Weight.SUSPECT
    gate_reason = "the typical value breaks a claim that the mean leaves open"

    #: On the claim's scale.
    shift: float
    low: float | None
    high: float | None

    def sentence(self, words: Wording) -> str:
        return f"The mean leaves the claim open, but {self._typical(words)}, which breaks it. {self.remedy}"

    def because(self, words: Wording) -> str:
        return f"{self._typical(words)}, which breaks the claim, while the mean leaves it open"

    def next_steps(self, words: Wording) -> list[str]:
        return ["Look for a few extreme values, and measure again."]

    def _typical(self, words: Wording) -> str:
        if not words.is_change:
            return f"the typical value is {words.amount(self.shift, 'claim', 3)}"
        direction = "higher" if self.shift > 0 else "lower"
        return f"the typical value of {words.candidate} is {words.amount(abs(self.shift), 'claim', 3)} {direction}"


class LikelyWorse(Caveat):
    """The claim is open, but the change is surely toward the limit, and the estimate is past it."""

    code = "likely_worse"
    summary = "The change is surely toward the limit, and the estimate is past it, so a gate does not pass."
    remedy = "Measure more to settle how far it goes."
    weight = Weight.SUSPECT
    gate_reason = "a change is surely for the worse, and probably past the limit"
