"""Numbers as text. Digits follow the interval's width, and rounding never crosses a line that matters."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from howsure import statistics
from howsure.results import Claim, Effect, Finding, Relative
from howsure.spec import dimensions

UNBOUNDED = "unbounded"
#: A relative change below this comes from floating-point arithmetic, not from the data.
ROUNDING_ERROR = 1e-14
#: From this rise on a percentage has four digits, so a table gives a factor.
HUGE_RISE = 10.0
#: Units that are written before the number.
_LEADING = tuple(f" {currency}" for currency in dimensions.CURRENCIES)


def places_for(size: float, digits: int = 2) -> int:
    """The decimal places that show `size` to this many significant digits."""
    return digits - 1 - math.floor(math.log10(size)) if 0 < size < math.inf else 0


def _side(value: float, line: float) -> int:
    return (value > line) - (value < line)


def rounded(value: float, places: int, lines: Iterable[float] = (), signed: bool = False) -> str:
    """With more places where fewer would put the value on or over zero or one of `lines`."""
    value = float(f"{value:.15g}") + 0.0
    if not value:
        return "0"
    places = max(places, 0) if abs(value) < 1e12 else places
    for line in (0.0, *lines):
        # Rounding cannot reach a line that is a whole digit away.
        if places >= 0 and abs(value - line) > 10.0**-places + 1e-13 * abs(value):
            continue
        line = float(f"{line:.15g}")
        while places < 330 and _side(round(value, places), line) != _side(value, line):
            places += 1
    sign = "+" if signed else ""
    if 1e-4 <= abs(value) < 1e12:
        return f"{value:{sign}{',' if abs(value) >= 1e4 else ''}.{min(places, places_for(abs(value), 15))}f}"
    mantissa, _, exponent = f"{value:{sign}.{min(max(places - places_for(abs(value), 1), 0), 14)}e}".partition("e")
    return f"{mantissa}e{int(exponent)}"


def plain(value: float, digits: int = 4) -> str:
    """To so many significant digits, with no zeros trailing."""
    text = rounded(value, places_for(abs(value), digits))
    mantissa, e, exponent = text.partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent


@lru_cache
def level(share: float) -> str:
    """A confidence or an error rate: 97.5% stays 97.5%, and 99.9983% never becomes 100%."""
    places = max(places_for(100 * min(share, 1 - share), 4), 0)
    return f"{100 * share:.{places}f}".rstrip("0").rstrip(".") + "%" if places else f"{100 * share:.0f}%"


def p_value(p: float, alpha: float) -> str:
    if 0.999 < p < 1:
        return "p > 0.999"
    return "p < 1e-300" if p < 1e-300 else f"p = {rounded(p, places_for(p), (alpha, 0.05, 0.01, 0.001, 1))}"


@dataclass(frozen=True, slots=True)
class Scale:
    """How one kind of number in a finding is written."""

    factor: float
    suffix: str
    places: int
    #: The claim's ends, before scaling.
    lines: tuple[float, ...] = ()

    def bare(self, value: float, signed: bool = False) -> str:
        return rounded(value * self.factor, self.places, [line * self.factor for line in self.lines], signed)

    def __call__(self, value: float | None, signed: bool = False) -> str:
        return UNBOUNDED if value is None else self._with_unit(self.bare(value, signed))

    def _with_unit(self, number: str) -> str:
        if self.suffix not in _LEADING:
            return number + self.suffix
        digits = number.lstrip("+-")
        return number.removesuffix(digits) + self.suffix.strip() + digits

    def size(self, value: float) -> str:
        return self(value, True).lstrip("+-")

    def stated(self, value: float) -> str:
        """A number from the spec, with all its digits and no more."""
        return self._with_unit(plain(value * self.factor, 12))

    def rough(self, value: float, digits: int = 2) -> str:
        return self._with_unit(plain(value * self.factor, digits))

    def coarse(self, value: float) -> "Scale":
        """For a headline, which gives this value two digits unless more are needed to tell it from a limit."""
        return replace(self, places=min(self.places, places_for(abs(value * self.factor))))

    def span(self, low: float | None, high: float | None, signed: bool = False) -> str:
        if low is None:
            return "none" if high is None else f"{self(high, signed)} or less"
        if high is None:
            return f"{self(low, signed)} or more"
        if low == high:
            return f"exactly {self(low, signed)}"
        start = self(low, signed) if self.suffix in ("%", *_LEADING) else self.bare(low, signed)
        return f"{start} to {self(high, signed)}"


@dataclass(frozen=True, slots=True)
class Factor:
    """How a relative change is written as a factor. A rise of 3900% and a fall of 97.5% are both 40."""

    places: int
    #: The claim's ends, as factors.
    lines: tuple[float, ...]

    def __call__(self, change: float) -> str:
        return rounded(fold(change), self.places, (1.0, *self.lines))


def fold(change: float) -> float:
    """How many times the larger value holds the smaller. It is infinite for a fall to zero or below."""
    if change <= -1:
        return math.inf
    return max(1 + change, 1 / (1 + change))


def factor_of(change: Relative, limits: Iterable[float] = ()) -> Factor:
    """It has at least two digits, and more if the interval is that narrow."""
    size = fold(change.value)
    reaches = [abs(fold(end) - size) for end in (change.low, change.high) if end is not None]
    places = max(places_for(size), places_for(max(reaches, default=0.0), 1))
    return Factor(places, tuple(fold(limit) for limit in limits if limit > -1))


@dataclass(frozen=True, slots=True)
class _PercentOrFactor(Scale):
    """Writes a rise from `least_rise` on as a factor: ×9600, and not +959,900%."""

    as_factor: Factor = Factor(0, ())
    least_rise: float = HUGE_RISE

    def __call__(self, value: float | None, signed: bool = False) -> str:
        if value is not None and value >= self.least_rise:
            return f"×{self.as_factor(value)}"
        return Scale.__call__(self, value, signed)


def for_tables(interval: Effect | Relative, scale: Scale) -> Scale:
    """The scale with no percentage of four digits. Charts and macros keep to percent, so as to have one unit."""
    if not isinstance(interval, Relative):
        return scale
    if interval.value < HUGE_RISE:
        return _PercentOrFactor(scale.factor, scale.suffix, scale.places, scale.lines)
    # The bounds are written as the estimate is.
    return _PercentOrFactor(scale.factor, scale.suffix, scale.places, scale.lines, factor_of(interval, scale.lines), 0)


def rough_change(change: float) -> str:
    """With its sign, for a change that has no interval."""
    return for_tables(Relative(change, None, None), change_scale(change, None, None))(change, signed=True)


def _places(value: float | None, low: float | None, high: float | None, factor: float) -> int:
    if value is None:
        return 0
    reaches = [abs(end - value) for end in (low, high) if end is not None and end != value]
    if reaches:
        return places_for(sum(reaches) / len(reaches) * factor)
    return (
        len(plain(value * factor).partition(".")[2])
        if 1e-4 <= abs(value * factor) < 1e12
        else places_for(abs(value * factor), 4)
    )


def readable_unit(unit: str | None, size: float) -> tuple[float, str]:
    """The factor and suffix that keep a value of this size between about 1 and 1000, if its own unit does not."""
    if not unit:
        return 1.0, ""
    factor, steps = 1.0, dimensions.ladder(unit) if size and not 0.1 <= size < 10_000 else []
    original = unit
    for at, step in enumerate(steps):
        conversion = float(dimensions.conversion(original, step) or 1)
        if at == 0 or size * conversion >= 1:
            factor, unit = conversion, step
    head, slash, rest = unit.partition("/")
    return factor, "%" if unit == "%" else f" {'µs' if head == 'us' else head}{slash}{rest}"


class Scales:
    """How one finding's numbers are written: its systems' values, its effect, a width, and its relative change."""

    def __init__(self, finding: Finding, is_change: bool) -> None:
        effect, relative = finding.effect, finding.relative
        factor, suffix = _unit_of(finding)
        width_suffix = " pp" if suffix == "%" else suffix
        # 99.996% is not 100%.
        whole = (1.0,) if statistics.named(finding.statistic).is_share else ()
        places = _places(effect.value, effect.low, effect.high, factor)
        effect_ends, change_ends = _claim_ends(finding.claim)
        self.effect = Scale(factor, width_suffix if is_change else suffix, places, whole + effect_ends)
        self.value = Scale(factor, suffix, _shared_places(finding, factor, places), whole) if is_change else self.effect
        self.width = Scale(factor, width_suffix, places)
        places = _change_places(relative.value, relative.low, relative.high) if relative else 1
        self.change = Scale(100.0, "%", places, (*change_ends, -1.0))


def _sizes(finding: Finding) -> list[float]:
    values = [*(system.value for system in finding.systems), finding.effect.value, finding.plan.target]
    return [abs(value) for value in values if value] or [0.0]


def _unit_of(finding: Finding) -> tuple[float, str]:
    return (
        (100.0, "%")
        if statistics.named(finding.statistic).is_share
        else readable_unit(finding.unit, _sizes(finding)[0])
    )


def _claim_ends(claim: Claim | None) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Those in the measure's unit, and those that are relative."""
    if claim is None:
        return (), ()
    ends = tuple(end for end in (claim.low, claim.high) if end is not None)
    return ((), ends) if claim.relative else (ends, ())


def _shared_places(finding: Finding, factor: float, effect_places: int) -> int:
    """The decimal places that all the systems' values are written to."""
    effect = finding.effect
    own = [_places(system.value, system.low, system.high, factor) for system in finding.systems] or [effect_places]
    places = max(min(own), min(max(own), places_for(min(_sizes(finding)[:2]) * factor, 3)))
    if effect.value and finding.verdict != "inconclusive":
        # Two systems that differ must not be printed alike.
        places = max(places, places_for(abs(effect.value * factor), 1))
    return max(places, effect_places) if effect.method == "exact" else places


def within_noise(finding: Finding, scale: Scale) -> Scale:
    """For values that chance could have set apart. They stop at the first digit in doubt: 0.30 beside ±0.04."""
    effect = finding.effect
    if effect.low is None or effect.high is None:
        return scale
    in_doubt = places_for(scale.factor * (effect.high - effect.low) / 2, 1)
    two_digits = places_for(scale.factor * min(_sizes(finding)[:2]))
    return replace(scale, places=min(scale.places, max(in_doubt, two_digits)))


def change_scale(value: float, low: float | None, high: float | None) -> Scale:
    return Scale(100.0, "%", _change_places(value, low, high), (-1.0,))


def _change_places(value: float | None, low: float | None, high: float | None) -> int:
    """With no interval to go by, two digits are all that a change can be trusted for."""
    if value and low is None and high is None:
        return places_for(abs(100 * value), 2)
    return _places(value, low, high, 100)
