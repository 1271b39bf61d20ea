"""What every caveat is: details, a weight, and words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import MISSING, FrozenInstanceError, dataclass, fields
from enum import IntEnum
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, dataclass_transform

if TYPE_CHECKING:
    from howsure.caveats.wording import Wording


class Weight(IntEnum):
    """What a caveat does to the verdict and to the gate. Of several, the heaviest is given as the cause."""

    #: It informs, or explains a wider interval.
    NOTE = 0
    #: The data gave no usable interval, so an open claim is not a matter of noise.
    UNJUDGED = 1
    #: One side has nothing to compare. That alone decides whether an open claim passes the gate.
    INCOMPARABLE = 2
    #: The interval leaves the claim open, but other evidence says that it is broken.
    SUSPECT = 3
    #: The data may flatter the candidate, so it can refute a claim but not support it.
    WITHHOLDS = 4
    #: The data may be biased either way, so it can do neither.
    VOIDS = 5


class Standing(NamedTuple):
    """What a gate knows of a finding, or of a series in a history."""

    caveats: Sequence[Caveat]
    has_stated_claim: bool
    #: The claim is not supported, even with no allowance for the other findings.
    is_open: bool
    #: The claim is about a relative change.
    is_percentage: bool
    has_values: bool
    #: There are so few values that a wide interval cannot be put down to noise.
    has_too_few: bool = False


@dataclass_transform(frozen_default=True, kw_only_default=True)
class _Frozen:
    """Each subclass is a frozen dataclass. They share these methods, as writing them for each slows every start-up."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    _defaults: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        dataclass(init=False, repr=False, eq=False, kw_only=True)(cls)
        cls._defaults = {member.name: member.default for member in fields(cls)}

    def __init__(self, **given: Any) -> None:
        values = self._defaults | given
        if len(values) > len(self._defaults) or any(value is MISSING for value in values.values()):
            raise TypeError(f"{type(self).__name__} takes {', '.join(self._defaults)}, and got {', '.join(given)}")
        vars(self).update(values)

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(name)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"


class Caveat(_Frozen):
    """Something that a reader should know beside a finding. A subclass's fields are the `details` in the JSON."""

    code: ClassVar[str]
    #: What was seen and what that does to the answer, in words that fit every finding that has it.
    summary: ClassVar[str]
    remedy: ClassVar[str] = ""
    weight: ClassVar[Weight] = Weight.NOTE

    #: Why it stops a gate, if it can.
    gate_reason: ClassVar[str] = ""
    #: For the reference page, where `stops_gate` has a condition. It follows "Stops the gate".
    gate_condition: ClassVar[str] = ""
    #: Why it stops a strict gate, unless the spec accepts it.
    strict_gate_reason: ClassVar[str] = ""

    #: Its `sentence`, once a report has asked for that.
    message: str = ""

    @property
    def details(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "message"}

    @property
    def withholds_support(self) -> bool:
        return self.weight >= Weight.WITHHOLDS

    @property
    def withholds_refutation(self) -> bool:
        return self.weight >= Weight.VOIDS

    def stops_gate(self, standing: Standing) -> bool:
        return bool(self.gate_reason)

    def stops_strict_gate(self) -> bool:
        return bool(self.strict_gate_reason)

    @classmethod
    def in_general(cls, allows_shift: bool = True) -> str:
        """For a footnote that many findings share. `allows_shift` is false if any would refuse `statistic: shift`."""
        return f"{cls.summary} {cls.remedy}".rstrip()

    def sentence(self, words: Wording) -> str:
        """For one finding, with its own numbers and names where those help."""
        return self.in_general(words.allows_shift)


class Fault(Caveat):
    """A caveat that keeps the interval from being taken at its word. The conclusion gives it instead of a result."""

    weight = Weight.WITHHOLDS

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # Without these, a conclusion or a gate would put the open claim down to noise.
        if cls.because is Fault.because or not cls.gate_reason:
            raise TypeError(f"{cls.__name__} needs `because` and `gate_reason`")

    def because(self, words: Wording) -> str:
        """The end of "No conclusion can be drawn, because"."""
        raise NotImplementedError

    def next_steps(self, words: Wording) -> list[str]:
        """One or two sentences to follow that."""
        return [self.remedy]

    def instead_of_a_plan(self, words: Wording) -> str:
        """For a reader who asks how much more to measure."""
        return f"More data alone would not settle this, because {self.because(words)}. {self.next_steps(words)[-1]}"


def heaviest_first(caveats: Iterable[Caveat]) -> list[Caveat]:
    """Those of one weight keep their order. The gate and the conclusion both go by this, so they name one cause."""
    return sorted(caveats, key=lambda caveat: -caveat.weight)


def gravest_fault(caveats: Iterable[Caveat]) -> Fault | None:
    return next((caveat for caveat in heaviest_first(caveats) if isinstance(caveat, Fault)), None)


# Reasons for stopping a gate that several caveats share.
TOO_FEW = "there are too few values to judge"
TOO_MANY_LOST = "too many rows were lost to judge by the rest"
NO_PERCENTAGE = "a percentage cannot be judged against a baseline that is not surely positive"
