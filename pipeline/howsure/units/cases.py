"""What the measurement layer hands to the analyzer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from howsure.caveats import Caveat
from howsure.models.ranking.overall import RankSums
from howsure.numerics.samples import Samples
from howsure.spec.study import Study


@dataclass(frozen=True, slots=True)
class Case:
    """The samples behind one finding."""

    #: Its position among the study's measures.
    measure: int
    group: Mapping[str, str]
    samples: Samples
    caveats: tuple[Caveat, ...] = ()
    #: For each system, how many of its values were lost, by the code of the cause.
    lost: tuple[Mapping[str, int], ...] = ()
    #: For each system of an unpaired study, how many of its units are left with no value.
    lost_units: tuple[int, ...] = ()
    #: The group whose values include these, as a transaction's time does its requests'.
    part_of: Mapping[str, str] | None = None
    #: For each system, its rows with or without a value.
    rows_read: tuple[int, ...] = ()


@dataclass(frozen=True)
class Measurements:
    #: With everything that the data settles filled in; each measure has its unit and its statistic.
    study: Study
    cases: list[Case]
    basis: Literal["data", "summary", "assumptions"]
    implied: tuple[str, ...] = ()
    #: Rows read, and those that the spec itself set aside.
    rows: Mapping[str, int] = field(default_factory=dict)
    #: By measure and group, where the question `ranks_within_blocks` and some key has every system.
    rank_sums: Mapping[tuple[int, tuple[str, ...]], RankSums] = field(default_factory=dict)
