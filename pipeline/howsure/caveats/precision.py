"""What limits or widens an interval."""

from howsure.caveats.base import NO_PERCENTAGE, TOO_FEW, Caveat, Fault, Standing, Weight
from howsure.caveats.wording import LineWording, Wording


class TooFew(Caveat):
    """There are too few measurements for an interval, or for one of its bounds."""

    code = "too_few"
    summary = "There are too few measurements to bound this."
    weight = Weight.UNJUDGED
    gate_reason = TOO_FEW
    gate_condition = "if the claim is open and needs the missing bound"

    n: int
    needed: int | None

    def stops_gate(self, standing: Standing) -> bool:
        return standing.is_open and standing.has_too_few

    def sentence(self, words: Wording) -> str:
        if words.line:
            return self.for_a_line(words, words.line)
        if not self.needed:
            return (
                f"This method cannot give {words.missing_bound} from these values at this confidence. "
                "Try the default, with no method."
            )
        there_are = "there is 1" if self.n == 1 else f"there are {self.n:,}"
        return (
            f"At {words.confidence} confidence, {words.missing_bound} for the {words.quantity} "
            f"needs at least {words.count(self.needed)}; {there_are}."
        )

    @staticmethod
    def for_a_line(words: Wording, line: LineWording) -> str:
        if line.settings < 2:
            there_are = "there is one" if line.settings else "there are none"
            return f"A slope needs two values of {line.against}, and {there_are}."
        return (
            f"An interval needs three or more {words.several_sampled}, and two values of {line.against} left when any "
            "one of them, or any stretch of dependent rows, is set aside. Measure more, at more settings, in turns."
        )


class NotDefined(Fault):
    """A system's rows have no such statistic, as there is no recall where no row is truly positive."""

    code = "not_defined"
    summary = "The statistic cannot be worked out for one of the systems."
    remedy = "Check its rows, or add some that have what it lacks."
    gate_reason = "the statistic cannot be worked out for a system"

    system: str
    #: As a clause, such as "no row is truly positive".
    reason: str

    def because(self, words: Wording) -> str:
        return f"{self.reason} for {words.name(self.system)}"

    def sentence(self, words: Wording) -> str:
        return f"There is no {words.quantity}: {self.because(words)}."


class NoVariation(Caveat):
    """The values do not vary, so there is no telling how sure the estimate is."""

    code = "no_variation"
    summary = "The values do not vary, so their uncertainty is unknown."
    remedy = "If they are exact counts, give the measure exact: true. If they were rounded, measure more finely."
    weight = Weight.UNJUDGED
    gate_reason = "values that do not vary cannot be judged unless the measure is exact"
    gate_condition = "if the claim is open"

    def stops_gate(self, standing: Standing) -> bool:
        return standing.is_open

    def sentence(self, words: Wording) -> str:
        if words.line:
            return f"Every value lies exactly on the line, so their uncertainty is unknown. {self.remedy}"
        return self.in_general()


class OneConstant(Caveat):
    """The smaller system's values are all equal, so it is taken to vary as much as the other."""

    code = "one_constant"
    summary = (
        "The smaller system's values are all equal, as a few rounded ones can be by luck, so it is taken to vary as "
        "much as the other."
    )
    remedy = "If they are exact counts, give the measure exact: true."

    system: str


class Ties(Caveat):
    """So many values are equal that the statistic is known only to half the step between them."""

    code = "ties"
    summary = "So many values are tied that this statistic is known only to half the step between them."
    remedy = "The mean can see smaller changes. If the values are exact counts, give the measure exact: true."

    step: float


class BaselineNearZero(Caveat):
    """The baseline is not surely above zero, so no percentage is given."""

    code = "baseline_near_zero"
    summary = (
        "A percentage needs a baseline that is surely above zero, and this one is not. "
        "For a shift, every value must be above zero."
    )
    remedy = "Use the difference in units."
    weight = Weight.UNJUDGED
    gate_reason = NO_PERCENTAGE
    gate_condition = "if the claim is open and about a percentage"

    def stops_gate(self, standing: Standing) -> bool:
        return standing.is_open and standing.is_percentage


class FixedBaseline(Caveat):
    """The percentage takes a summary's baseline as exact, so its interval may be too narrow."""

    code = "fixed_baseline"
    summary = (
        "The relative change takes baseline_mean as exact, so its interval is too narrow if the baseline varies much."
    )
    remedy = "Analyse the data itself, or use the difference in units."


IF_NOT_IN_ORDER = "If the file's order is not the order of measurement, set check_dependence: false."


class Dependent(Caveat):
    """Neighbouring rows resemble each other, so they count as fewer and the interval is wider."""

    code = "dependent"
    summary = "Neighbouring rows resemble each other, so the interval was widened."
    remedy = (
        "If the rows come from separate runs or workloads, name that column in cluster_by or for_each. "
        f"If the first rows are unsettled, set warmup. {IF_NOT_IN_ORDER}"
    )

    correlation: float
    n: int
    effective_n: float
    #: The effect's interval if the rows were independent.
    plain_low: float | None
    plain_high: float | None

    def sentence(self, words: Wording) -> str:
        correlation = words.number(self.correlation, 2)
        effective_n = words.number(max(self.effective_n, 1), 2)
        plain = words.interval(self.plain_low, self.plain_high)
        return (
            f"Neighbouring values resemble each other (correlation {correlation}), so {self.n:,} count as about "
            f"{effective_n} and the interval was widened; it would have been {plain}. {self.remedy}"
        )


class DependentBaseline(Caveat):
    """The baseline wanders, so the interval of the percentage is wider."""

    code = "dependent_baseline"
    summary = "The differences are steady but the baseline wanders, so the interval of the relative change was widened."
    remedy = IF_NOT_IN_ORDER

    correlation: float
