"""What a measure's covariate, its cap and its timeout did to a finding."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from howsure.caveats.base import Caveat, Fault
from howsure.caveats.gathering import MEND_THE_SPLIT
from howsure.caveats.wording import Wording

#: A smaller saving would be shown as about 0%.
_WORTHWHILE_SAVING = 0.01

CapDoubt = Literal["most_capped", "uncapped_refutes", "excess_differs"]
_CAP_DOUBTS: dict[CapDoubt, str] = {
    "most_capped": "most values are above the cap",
    "uncapped_refutes": "the uncapped values break the claim",
    "excess_differs": "the part above the cap surely goes against the claim",
}


def _as_measured(value: float, digits: int, words: Wording) -> str:
    """In the unit of the file, in which a cap is stated."""
    number = words.number(value, digits)
    return f"{number} {words.unit}" if words.unit else number


class Adjusted(Caveat):
    """The means are adjusted for a covariate (CUPED)."""

    code = "adjusted"
    summary = "The means are adjusted for a covariate (CUPED)."

    column: str
    slope: float
    #: The variance of the adjusted difference over that of the plain one.
    variance_ratio: float

    def sentence(self, words: Wording) -> str:
        opening = f"The means are adjusted for {self.column} (CUPED)"
        if words.has(CovariateDiffers):
            return f"{opening}, which may have removed a real change."
        # Rounding must not promise 100% fewer.
        saved = min(1 - self.variance_ratio, 0.99)
        if saved < _WORTHWHILE_SAVING:
            return f"{opening}. That saved no data, since it hardly predicts {words.measure}."
        return f"{opening}, which gives the same precision from {saved:.0%} fewer {words.several_sampled}."


class NotAdjusted(Caveat):
    """The covariate could not be used, so the means are the plain ones."""

    code = "not_adjusted"
    summary = "The covariate does not vary, or there are too few measurements, so nothing was adjusted."

    column: str


class CovariateDiffers(Fault):
    """The covariate differs between the systems beyond chance, so adjusting for it may hide a real change."""

    code = "covariate_differs"
    summary = "The covariate differs between the systems beyond chance, so no claim is supported."
    remedy = "Check that it was measured before the experiment, and that the split was random."
    gate_reason = "the covariate differs between the systems"

    column: str
    baseline_mean: float
    candidate_mean: float
    p_value: float

    def sentence(self, words: Wording) -> str:
        means = f"{words.number(self.candidate_mean, 4)} against {words.number(self.baseline_mean, 4)}"
        return (
            f"{self.column} differs between the systems beyond chance ({means}), so no claim is supported. "
            f"{self.remedy}"
        )

    def because(self, words: Wording) -> str:
        return f"{self.column} differs between the systems beyond chance, so adjusting for it may mislead"

    def instead_of_a_plan(self, words: Wording) -> str:
        return MEND_THE_SPLIT


class Capped(Caveat):
    """Values above the cap count as the cap."""

    code = "capped"
    summary = "Values above the cap count as the cap, so the result says nothing of changes above it."

    at: float
    quantile: float | None
    #: Each one's `name`, and how many were `capped` of its `total`.
    systems: Sequence[Mapping[str, Any]]

    def sentence(self, words: Wording) -> str:
        at = _as_measured(self.at, 6, words)
        if self.quantile:
            at += f" (p{100 * self.quantile:g} of all the values)"
        if not any(system["capped"] for system in self.systems):
            return f"No value was above the cap of {at}."
        counts = [f"{system['capped']:,} of {system['total']:,} in {system['name']}" for system in self.systems]
        return (
            f"Values were capped at {at}: {words.listed(counts, 5)}. The result says nothing of changes above the cap."
        )


class CapHides(Fault):
    """The cap may hide a change that breaks the claim."""

    code = "cap_hides"
    summary = "The cap may hide a change that breaks the claim, so it is not supported."
    remedy = "Look at the largest values, and raise or remove the cap."
    gate_reason = "a cap may hide a change that breaks a claim"

    reason: CapDoubt
    #: The baseline's first.
    uncapped_means: Sequence[float]

    def sentence(self, words: Wording) -> str:
        return f"The capped values cannot support the claim, because {self.because(words)}. {self.remedy}"

    def because(self, words: Wording) -> str:
        means = " against ".join(_as_measured(mean, 4, words) for mean in reversed(self.uncapped_means))
        return f"{_CAP_DOUBTS[self.reason]} (with no cap, the mean is {means})"


class TimedOut(Caveat):
    """Runs that did not finish count as a multiple of the timeout."""

    code = "timed_out"
    summary = "A run that failed, has no time or reached the timeout counts as a multiple of the timeout."

    limit: float
    penalty: float
    #: Each one's `name`, and how many runs it `finished` of its `total`.
    systems: Sequence[Mapping[str, Any]]

    def sentence(self, words: Wording) -> str:
        limit, charge = (_as_measured(value, 6, words) for value in (self.limit, self.penalty * self.limit))
        return f"A run that failed, has no time or reached the timeout of {limit} counts as {charge}."


class FinishesFewer(Fault):
    """The candidate finished clearly fewer runs than the baseline."""

    code = "finishes_fewer"
    summary = "The candidate finished clearly fewer runs, so no claim that it is as good is supported."
    remedy = "Find out why its runs do not finish."
    gate_reason = "the candidate finishes fewer runs"

    def because(self, words: Wording) -> str:
        return f"{words.candidate} finished clearly fewer runs"
