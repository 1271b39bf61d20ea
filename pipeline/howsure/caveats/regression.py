"""A fitted line. A setting is one value of the column that the measure is fitted against."""

from howsure.caveats.base import Caveat, Fault
from howsure.caveats.wording import LineWording, Wording


def _line(words: Wording) -> LineWording:
    assert words.line, "only a regression has this caveat"
    return words.line


def _setting(value: float, words: Wording) -> str:
    """With all the digits that it was measured or asked for with."""
    number, unit = words.number(value, 12), _line(words).against_unit
    return f"{number} {unit}" if unit else number


class PoorFit(Caveat):
    """The replicates show that the line does not fit."""

    code = "poor_fit"
    summary = (
        "The replicates show that the line does not fit, so the settings' means are the units. "
        "The line only sums up the measured range, and a true value may lie outside its interval."
    )

    p_value: float
    settings: int

    def sentence(self, words: Wording) -> str:
        line = _line(words)
        advice = "A fixed cost, such as start-up, is a common cause." if line.is_power else "Try fit: power."
        return (
            f"The replicates show that {line.shape} does not fit, so the {self.settings:,} settings' means are the "
            f"units. The line only sums up the measured range, and a true value may lie outside its interval. {advice}"
        )


class TwoSettings(Caveat):
    """Only two settings were measured, so the shape of the curve cannot be checked."""

    code = "two_settings"
    summary = "Any curve passes through two settings, so its shape cannot be checked."
    remedy = "Measure at five or more."


class ZerosLeftOut(Caveat):
    """The smallest settings have values of zero, so a power law is fitted without them."""

    code = "zeros_left_out"
    summary = "The smallest settings have values of zero, which no power law passes through, so they are left out."
    remedy = "If they are times below the clock's resolution, time many repeats at once."

    #: Every setting up to this one is left out, with this many rows.
    largest: float
    rows: int

    def sentence(self, words: Wording) -> str:
        return (
            f"The settings up to {_line(words).against} = {_setting(self.largest, words)} are left out, because they "
            f"have values of zero, which no power law passes through. {self.remedy}"
        )


class Bends(Fault):
    """The slope among the largest settings puts in doubt a claim that the whole line may meet."""

    code = "bends"
    summary = "The slope among the largest settings puts the claim in doubt."
    remedy = "Measure more there and beyond."
    gate_reason = "the slope among the largest settings puts a claim in doubt"

    #: From this setting up, the slope is this, with these bounds.
    start: float
    slope: float
    low: float | None
    high: float | None

    def sentence(self, words: Wording) -> str:
        bounds = words.interval(self.low, self.high)
        return f"The claim is in doubt at the largest settings: {self.because(words)} ({bounds}). {self.remedy}"

    def because(self, words: Wording) -> str:
        """As in: from n = 4096 up the exponent is 1.9."""
        line, slope = _line(words), words.amount(self.slope, "effect")
        return f"from {line.against} = {_setting(self.start, words)} up the {line.slope} is {slope}"


class StopsShort(Fault):
    """A system lacks a group, or the largest settings, that the baseline has."""

    code = "stops_short"
    summary = (
        "A system lacks a group or the largest settings that the baseline has, as after a crash or a timeout, "
        "so its claim is not supported."
    )
    remedy = "If that is harmless, set unmatched: skip."
    gate_reason = "a system lacks a group or the largest settings that the baseline has"

    baseline: str
    #: The largest setting of each. None if the system has no row in the group.
    largest: float | None
    baseline_largest: float

    def because(self, words: Wording) -> str:
        """As in: new stops at n = 512, while old reaches 2048."""
        line = _line(words)
        system, baseline = words.name(line.system), words.name(self.baseline)
        if self.largest is None:
            return f"{system} has no measurements here, while {baseline} has"
        return (
            f"{system} stops at {line.against} = {_setting(self.largest, words)}, "
            f"while {baseline} reaches {_setting(self.baseline_largest, words)}"
        )

    def next_steps(self, words: Wording) -> list[str]:
        return ["Measure the rest, or accept the gap with unmatched: skip."]


class Extrapolated(Caveat):
    """A prediction or a crossover reaches outside the range that was measured."""

    code = "extrapolated"
    summary = "This reaches outside the measured range, so it holds only if the curve keeps its shape."

    #: The range that was measured. For two lines it is the range that they share, which may be empty.
    smallest: float
    largest: float

    def sentence(self, words: Wording) -> str:
        against = _line(words).against
        if self.smallest > self.largest:
            return f"The systems were measured over separate ranges of {against}, so this rests on their shapes."
        measured = f"{against} from {_setting(self.smallest, words)} to {_setting(self.largest, words)}"
        return f"This reaches outside what was measured ({measured}), so it holds only if the curve keeps its shape."


class MayNotCross(Caveat):
    """The two slopes cannot be told apart, so the lines may never cross."""

    code = "may_not_cross"
    summary = "The slopes cannot be told apart, so the lines may never cross, and the interval is unbounded."
