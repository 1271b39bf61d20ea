"""What a caveat may ask of a report in order to word itself. `report/wording/caveats.py` answers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from howsure.caveats.base import Caveat

#: What a number is: a system's value, an effect, the size of a gap, or something on the claim's scale.
Role = Literal["value", "effect", "width", "claim"]


class LineWording(NamedTuple):
    """Words for the line that a finding of a regression comes from."""

    system: str
    #: The column that the measure is fitted against, its unit, and how many values it has.
    against: str
    against_unit: str | None
    settings: int
    is_power: bool

    @property
    def shape(self) -> str:
        return "a power law" if self.is_power else "a straight line"

    @property
    def slope(self) -> str:
        return "exponent" if self.is_power else "slope"


class Wording(Protocol):
    """One finding, as its report names things and writes numbers."""

    #: The effect is a difference between two systems.
    is_change: bool
    is_paired: bool
    #: False where the spec would refuse `statistic: shift`, which should then not be advised.
    allows_shift: bool
    #: As in "time", "mean time" and "ms".
    measure: str
    quantity: str
    unit: str | None
    #: The noun for one independent unit and for several, as in "run" and "runs".
    sampled: str
    several_sampled: str

    @property
    def candidate(self) -> str:
        """The name of the system that the finding is about."""

    @property
    def line(self) -> LineWording | None: ...

    @property
    def observation(self) -> str:
        """The estimate as a clause that does not read as a result, or nothing if there is none."""

    @property
    def missing_bound(self) -> str:
        """What the interval lacks: "a lower bound", "an upper bound" or "an interval"."""

    @property
    def confidence(self) -> str: ...

    def has(self, kind: type[Caveat]) -> bool: ...

    def name(self, system: str) -> str: ...

    def listed(self, names: Sequence[str], most: int) -> str: ...

    def count(self, n: int) -> str:
        """As in: 12 runs per system."""

    def number(self, value: float, digits: int) -> str:
        """To so many significant digits, with no unit."""

    def p_value(self, p: float) -> str: ...

    def amount(self, value: float, role: Role, digits: int | None = None) -> str:
        """With its unit. Without `digits`, as exactly as the interval warrants."""

    def interval(self, low: float | None, high: float | None) -> str:
        """Another interval for the effect."""
