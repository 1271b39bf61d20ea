"""Numbers as text. Digits follow the interval's width, and rounding never crosses a line that matters."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from howsure.results import Finding
from howsure.spec import units

UNBOUNDED = "unbounded"
#: Units that are written before the number.
_LEADING = tuple(f" {currency}" for currency in units.CURRENCIES)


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


def level(share: float) -> str:
    """A confidence or an error rate: 97.5% stays 97.5%, and 99.9983% never becomes 100%."""
    places = max(places_for(100 * min(share, 1 - share), 4), 0)
    return f"{100 * share:.{places}f}".rstrip("0").rstrip(".") + "%" if places else f"{100 * share:.0f}%"


def p_value(p: float, alpha: float) -> str:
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

    def span(self, low: float | None, high: float | None, signed: bool = False) -> str:
        if low is None or high is None:
            return (
                "none"
                if low is high
                else f"{self(low, signed)} or more"
                if high is None
                else f"{self(high, signed)} or less"
            )
        if low == high:
            return f"exactly {self(low, signed)}"
        start = self(low, signed) if self.suffix in ("%", *_LEADING) else self.bare(low, signed)
        return f"{start} to {self(high, signed)}"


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
    factor, steps = 1.0, units.ladder(unit) if size and not 0.1 <= size < 10_000 else []
    original = unit
    for at, step in enumerate(steps):
        conversion = float(units.conversion(original, step) or 1)
        if at == 0 or size * conversion >= 1:
            factor, unit = conversion, step
    head, slash, rest = unit.partition("/")
    return factor, "%" if unit == "%" else f" {'µs' if head == 'us' else head}{slash}{rest}"


class Numbers:
    """The scales of one finding: its systems' values, its effect and its relative change."""

    def __init__(self, finding: Finding) -> None:
        effect, relative, claim = finding.effect, finding.relative, finding.claim
        is_single = len(finding.systems) == 1
        sizes = [
            abs(value)
            for value in (*(system.value for system in finding.systems), effect.value, finding.plan.target)
            if value
        ]
        factor, suffix = readable_unit(finding.unit, sizes[0] if sizes else 0.0)
        difference_suffix = " pp" if suffix == "%" and not is_single else suffix
        if finding.statistic == "proportion":
            factor, suffix, difference_suffix = 100.0, "%", "%" if is_single else " pp"
        ends = tuple(end for end in (claim.low, claim.high) if end is not None) if claim else ()
        is_relative = claim is not None and claim.relative
        places = _places(effect.value, effect.low, effect.high, factor)
        # 99.996% is not 100%.
        whole = (1.0,) * (finding.statistic == "proportion")
        self.effect = Scale(factor, difference_suffix, places, whole + (() if is_relative else ends))
        own = [_places(system.value, system.low, system.high, factor) for system in finding.systems]
        # Two systems that differ must not be printed alike.
        told_apart = (
            [places_for(abs(effect.value * factor), 1)] if effect.value and finding.verdict != "inconclusive" else []
        )
        shared = max(
            min(own),
            min(max(own), places_for(min(sizes[:2], default=0) * factor, 3)),
            *told_apart,
            *[places] * (effect.method == "exact"),
        )
        self.value = self.effect if is_single else Scale(factor, suffix, shared, whole)
        self.width = Scale(factor, " pp" if suffix == "%" else suffix, places)
        places = _places(relative.value, relative.low, relative.high, 100) if relative else 1
        self.change = Scale(100.0, "%", places, (*ends, -1.0) if is_relative else (-1.0,))


def change_scale(value: float, low: float | None, high: float | None) -> Scale:
    return Scale(100.0, "%", _places(value, low, high, 100), (-1.0,))
