"""Numbers as people write them in a spec: 5%, 2 ms, 3pp, 5% relative."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Literal

from howsure.errors import Advice, Remedy, Setting, listing, quoted
from howsure.spec import dimensions

_QUANTITY = re.compile(r"([+-]?(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?)\s*([^\d\s.,+-].*)?")
_POINTS = {"pp", "points", "point", "percentage points", "percentage point"}


class Mistake(ValueError):
    """A bad value in a spec. The loader adds the file and the line."""

    def __init__(self, cause: str, remedy: Remedy) -> None:
        super().__init__(cause, remedy)
        self.cause, self.remedy = cause, remedy


@dataclass(frozen=True)
class Quantity:
    #: A fraction for the three percent forms.
    number: float
    form: Literal["plain", "percent", "relative", "points", "unit"]
    unit: str | None
    text: str

    def __str__(self) -> str:
        return self.text

    def resolve(self, unit: str | None, is_proportion: bool, is_level: bool = False) -> tuple[float, bool]:
        """The number on a measure's own scale, and whether it is a share of the baseline.

        A level is a value of the statistic itself, where other quantities are distances between values.
        """
        if self.form == "unit":
            return self._converted(unit), False
        if self.form == "points" and not is_proportion:
            if unit == "%":
                return self.number * 100, False
            raise Mistake(f"{quoted(self.text)} is in points, which only a proportion has.", "Write a % or a number.")
        is_relative = self.form == "relative" or (self.form == "percent" and not is_proportion)
        if is_relative and is_level:
            raise Mistake(
                f"{quoted(self.text)} is a relative change, and a single system has no baseline to change from.",
                "Write the limit as a number in the measure's unit.",
            )
        if is_proportion and not is_relative:
            self._check_as_proportion(is_level)
        return self.number, is_relative

    def _converted(self, unit: str | None) -> float:
        factor = dimensions.conversion(self.unit or "", unit) if unit else None
        if factor is None:
            has = f"is in {unit}" if unit else "has no unit"
            remedy = Advice("Write a bare number, or give the measure a like ", Setting(unit=None), ".")
            raise Mistake(f"{quoted(self.text)} is in {self.unit}, but the measure {has}.", remedy)
        return self.number * factor.numerator / factor.denominator

    def _check_as_proportion(self, is_level: bool) -> None:
        if self.form == "percent" and not is_level:
            size = self.text.partition("%")[0].strip()
            raise Mistake(
                f"on a proportion {quoted(self.text)} could mean points or a relative change.",
                f"Write {size}pp (or {self.number:g}) for points, or {size}% relative.",
            )
        if not (0 if is_level else -1) <= self.number <= 1:
            raise Mistake(
                f"{quoted(self.text)} is outside what a proportion can be.",
                "Write a fraction such as 0.05, a level such as 5%, or a difference such as 5pp.",
            )


def parse_quantity(value: object) -> Quantity:
    if isinstance(value, Quantity):
        return value
    text = str(value).strip().replace("−", "-")
    match = _QUANTITY.fullmatch(text) if isinstance(value, str | Real) and len(text) < 100 else None
    if match is None or not math.isfinite(float(digits := match[1].replace("_", ""))):
        remedy = (
            "Use a point for decimals and no thousands separator." if "," in text else "Write it like 0.5, 5% or 2 ms."
        )
        raise Mistake(f"{quoted(value)} is not a number.", remedy)
    suffix = " ".join((match[2] or "").split())
    share = float(Decimal(digits) / 100)
    if not suffix:
        return Quantity(float(digits), "plain", None, text)
    if suffix == "%":
        return Quantity(share, "percent", None, text)
    if suffix.casefold().replace(" ", "") == "%relative":
        return Quantity(share, "relative", None, text)
    if suffix.casefold() in _POINTS:
        return Quantity(share, "points", None, text)
    return Quantity(float(digits), "unit", dimensions.canonical(suffix), text)


def parse_width(value: object) -> Quantity:
    """A distance above zero, with or without a ± before it."""
    quantity = parse_quantity(re.sub(r"^(±|\+/?-)\s*", "", value) if isinstance(value, str) else value)
    if quantity.number <= 0:
        raise Mistake(f"{quoted(value)} is not above zero.", "Write a positive amount, such as 2% or 0.5.")
    return quantity


def parse_number(value: object) -> float:
    quantity = parse_quantity(value)
    if quantity.form != "plain" or abs(quantity.number) > 1e100:
        raise Mistake(f"{quoted(value)} is not a bare number below 1e100.", "Write it in the measure's unit, like 3.9.")
    return quantity.number


def parse_count(value: object) -> int:
    number = parse_number(value)
    if not 0 <= number <= 2**53 or not number.is_integer():
        raise Mistake(f"{quoted(value)} is not a count.", "Write a whole number, zero or more.")
    return int(number)


def parse_share(value: object) -> float:
    """A proportion: 0.2 or 20%."""
    quantity = parse_quantity(value)
    if quantity.form not in ("plain", "percent") or not 0 <= quantity.number <= 1:
        raise Mistake(f"{quoted(value)} is not a proportion.", "Write a fraction such as 0.2, or 20%.")
    return quantity.number


#: Shares that were rounded may miss 100% by this much.
_ROUNDING = 0.005
_LEAST_SHARE = 1e-15


def _share_of(name: str, written: object, if_zero: str) -> float:
    above, slash, below = str(written).partition("/")
    try:
        share = parse_number(above) / parse_number(below) if slash else parse_share(written)
    except (Mistake, ZeroDivisionError):
        share = math.nan
    if share == 0:
        raise Mistake(f"the share of {quoted(name)} is zero.", if_zero)
    if not _LEAST_SHARE <= share <= 1:
        cause = f"{quoted(written or '')}, given for {quoted(name)}, is not a share."
        raise Mistake(cause, "Write it like 0.25, 25% or 1/4. A ratio of 3 to 1 is 3/4 and 1/4.")
    return share


def parse_shares(written: Mapping[str, object], noun: str, if_zero: str) -> dict[str, float]:
    """The parts of a whole, by name. `noun` says what has a share, and `if_zero` is the remedy for one of nothing."""
    shares = {name: _share_of(name, share, if_zero) for name, share in written.items()}
    if abs((total := math.fsum(shares.values())) - 1) > _ROUNDING + 1e-12:
        cause = f"the shares of {listing(shares, 6)} add up to {100 * total:.4g}%, not 100%."
        raise Mistake(cause, f"List every {noun}, and write a third as 1/3.")
    return shares


def parse_level(value: object) -> float:
    """A confidence or a power: 95%, 0.95 or 95."""
    quantity = parse_quantity(value)
    is_percentage = quantity.form == "plain" and quantity.number > 1
    level = parse_quantity(quantity.text + "%").number if is_percentage else quantity.number
    if quantity.form not in ("plain", "percent") or not 0 < level <= 1 - 1e-12:
        raise Mistake(f"{quoted(value)} is not between 0% and 100%.", "Write it like 95%, 0.95 or 95.")
    return level


def parse_seconds(value: object) -> float:
    quantity = parse_width(value)
    factor = dimensions.conversion("min" if quantity.unit == "m" else quantity.unit or "", "s")
    if factor is None:
        raise Mistake(f"{quoted(value)} is not a time.", "Write it with a unit, like 30 s, 5 min or 2 h.")
    return quantity.number * float(factor)
