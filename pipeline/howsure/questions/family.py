"""Findings that share an error rate. Each is tested first, and gets its interval once the rate is shared out."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from howsure.numerics.multiplicity import adjustment
from howsure.results import Finding
from howsure.spec.keys import Spec


class Allowance(NamedTuple):
    """A finding's part of its family's error rate."""

    alpha: float
    #: What its p-values are multiplied by.
    p_factor: float = 1.0


class Pending(Protocol):
    """A finding that waits for its allowance."""

    def smaller_p(self) -> float: ...

    def finding(self, allowance: Allowance) -> Finding: ...


def equal_share(spec: Spec, count: int) -> Allowance:
    """Bonferroni's, for each of so many findings. Under `fdr` it is the least that one of them can get."""
    sharers = 1 if spec.multiplicity_in_force == "none" else max(count, 1)
    return Allowance((1 - spec.level) / sharers, sharers)


def strictest_tail(spec: Spec, count: int) -> float:
    """The least chance of error that any bound in a family of this size can be given."""
    return equal_share(spec, count).alpha / 2


def settle(spec: Spec, family: Sequence[Pending]) -> list[Finding]:
    p_values = [one.smaller_p() if spec.multiplicity_in_force == "fdr" else 1.0 for one in family]
    alpha, factors = adjustment(spec.multiplicity_in_force, p_values, 1 - spec.level)
    return [one.finding(Allowance(alpha, factor)) for one, factor in zip(family, factors, strict=True)]
