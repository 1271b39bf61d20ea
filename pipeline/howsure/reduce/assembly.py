"""Reduced samples to cases, each with the caveats about its rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from howsure.bind import doubts
from howsure.bind.census import Census
from howsure.bind.implied import is_wide
from howsure.bind.ledger import Group
from howsure.caveats import Absent, Caveat, LeftOut, LooksClustered, OneProcess, OneTestRun, PooledIterations
from howsure.read import columns
from howsure.read.table import Table, folded
from howsure.reduce.accumulator import Key
from howsure.reduce.cases import Case
from howsure.spec.models import UNNAMED, Spec
from howsure.spec.study import Study
from howsure.stats.samples import Sample, Samples

_NOTES = {kind.code: kind for kind in (OneProcess, OneTestRun, PooledIterations)}


class Assembly:
    """Findings in the order measure, group as first seen, candidate."""

    def __init__(
        self, study: Study, tables: Sequence[Table], census: Census, systems: list[str], found: Mapping[Key, Samples]
    ) -> None:
        self._spec: Spec = study.spec
        self._tables, self._census, self._systems, self._found = tables, census, systems, found
        self._files = [(table.source.name, "row" if table.separator is None else "line") for table in tables]
        self._is_sparse = tables[0].convention is not None
        self._notes: dict[tuple[Group | None, str], set[str]] = {}
        self._unclustered = _recurring_id(study.spec, tables[0])
        for table in tables:
            for labels, code in table.convention.notes if table.convention else ():
                named = {folded(name): text for name, text in labels.items()}
                group = tuple(named.get(folded(name), "") for name in self._spec.for_each)
                system = named.get(folded(self._spec.compare_by), "") if self._spec.compare_by else table.source.system
                self._notes.setdefault((group if labels else None, system), set()).add(code)

    def all(self) -> list[Case]:
        wanted = {"", *self._systems}
        groups = list(dict.fromkeys(group for group, system in self._census.ids if system in wanted))
        comparisons: list[tuple[str, ...]] = [(self._systems[0], name) for name in self._systems[1:]] or [
            (self._systems[0],)
        ]
        cases = (
            self._case(at, group, names)
            for at in range(len(self._spec.measure))
            for group in groups
            for names in comparisons
        )
        return [case for case in cases if case]

    def _case(self, measure: int, group: Group, names: tuple[str, ...]) -> Case | None:
        spec = self._spec
        if spec.design == "paired":
            samples = self._found.get(Key(measure, group, names)) or Samples(
                tuple(map(Sample, names)), Sample("difference")
            )
        else:
            parts = [self._found.get(Key(measure, group, (name,))) for name in names]
            samples = Samples(
                tuple(part.systems[0] if part else Sample(name) for part, name in zip(parts, names, strict=True))
            )
        lost = tuple(self._lost(measure, group, name, names) for name in names)
        if names == (UNNAMED,):
            samples = Samples((replace(samples.systems[0], name=spec.measure[measure].label),))
        caveats = self._census.ledger.caveats(group, names, measure, self._files)
        accepted = {"failed_runs": spec.failed, "unmatched": spec.unmatched}
        caveats = [_accepted(caveat) if accepted.get(caveat.code) else caveat for caveat in caveats]
        lacking = [] if is_wide(spec) else [name for name in names if (group, name) not in self._census.ids]
        if self._is_sparse and spec.design != "paired":
            lacking = [system.name for system in samples.systems if not system.rows]
        if len(lacking) == len(names) and not any(caveat.code == "failed_runs" for caveat in caveats):
            return None
        if len(names) == 2 and len(lacking) == 1:
            caveats = [caveat for caveat in caveats if caveat.code != "unmatched"]
            caveats.append(Absent(system=lacking[0], is_candidate=lacking[0] == names[1]))
        caveats += [
            _NOTES[code]()
            for code in sorted(
                {code for name in names for key in (group, None) for code in self._notes.get((key, name), ())}
            )
        ]
        if self._unclustered:
            caveats.append(LooksClustered(column=self._unclustered))
        return Case(measure, dict(zip(spec.for_each, group, strict=True)), samples, tuple(caveats), lost)

    def _lost(self, measure: int, group: Group, name: str, names: tuple[str, ...]) -> Counter[str]:
        lost = self._census.ledger.lost_by(group, name, names, measure)
        may_be_short = self._spec.design == "single" or (self._spec.design == "unpaired" and is_wide(self._spec))
        if may_be_short and lost["missing"]:
            lost["missing"] = max(lost["missing"] - self._census.last_blanks(group, name, measure), 0)
        return lost


def _accepted(caveat: Caveat) -> Caveat:
    return replace(caveat, accepted=True) if isinstance(caveat, LeftOut) else caveat


def _recurring_id(spec: Spec, table: Table) -> str | None:
    """A person or question with several rows, which the spec counts as independent."""
    if spec.cluster_by or spec.pair_by or table.convention:
        return None
    keys = (columns.find(table, name) for name in (spec.compare_by, *spec.for_each, *spec.where) if name)
    within = [position for position in keys if position is not None]
    return next(
        (table.columns[at] for at in doubts.sampled_ids(table) if doubts.recurs(table.head.frame, at, within)), None
    )
