"""What the measurement layer hands to the analyzer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from howsure.caveats import Caveat
from howsure.models.ranking.overall import RankSums
from howsure.numerics.samples import Sample, Samples
from howsure.spec.study import Study

#: A measure's position and a group's values: what the systems of a comparison or a ranking have in common.
MeasureAndGroup = tuple[int, tuple[str, ...]]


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

    @property
    def measure_and_group(self) -> MeasureAndGroup:
        return self.measure, tuple(self.group.values())


def systems_by_group(cases: Iterable[Case]) -> dict[MeasureAndGroup, list[Sample]]:
    """Each system once, though it may be in many cases. In pairs it is as its fullest pair has it."""
    found: dict[MeasureAndGroup, dict[str, Sample]] = {}
    for case in cases:
        known = found.setdefault(case.measure_and_group, {})
        for sample in case.samples.systems:
            if sample.name not in known or sample.rows > known[sample.name].rows:
                known[sample.name] = sample
    return {where: list(known.values()) for where, known in found.items()}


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
