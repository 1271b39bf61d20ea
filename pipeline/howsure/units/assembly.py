"""Reduced samples to cases, each with the caveats about its rows."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from itertools import product

from howsure.caveats import (
    Absent,
    Caveat,
    FailedRuns,
    InBoth,
    LooksClustered,
    Missing,
    OneProcess,
    OneRecording,
    Unmatched,
)
from howsure.columns import Binding, Tallies, names, warning_signs
from howsure.columns.ledger import Group
from howsure.numerics.samples import Sample, Samples
from howsure.numerics.series import Moments
from howsure.read import headers
from howsure.read.table import Table
from howsure.spec.keys import UNNAMED, Spec
from howsure.units.accumulator import Accumulator, Key
from howsure.units.cases import Case
from howsure.units.tool_notes import notes_by_cell, parents_of_parts


class Assembly:
    """Cases in the order measure, group as first seen, systems."""

    def __init__(
        self, binding: Binding, tallies: Tallies, gathered: Mapping[Key, Accumulator], summaries: Mapping[Key, Moments]
    ) -> None:
        self._binding, self._tallies, self._spec = binding, tallies, binding.study.spec
        self._systems = tallies.checked_systems()
        self._whole_samples: dict[Key, Sample] = {}
        self._found = {key: self._finished(key, accumulator) for key, accumulator in gathered.items()}
        for key, moments in summaries.items():
            moments = moments.pooled(self._found[key].systems[0].units) if key in self._found else moments
            self._found[key] = Samples((Sample(key.systems[0], moments, moments.n),))
        self._id_column = ", ".join(binding.id_columns(binding.tables[0]))
        self._unclustered = _recurring_id(self._spec, binding.tables[0])
        self._notes = notes_by_cell(self._spec, binding.tables)
        self._parents = parents_of_parts(self._spec, binding.tables) if binding.needs.has_systems else {}
        self._on_ids = cache(self._check_ids)

    def _finished(self, key: Key, accumulator: Accumulator) -> Samples:
        """In a ranking, pairs that have just the keys common to all systems see the same sample of each system."""
        ranks = None if self._spec.cluster_by else self._tallies.rank_sums.get((key.measure, key.group))
        differences = accumulator.differences() if ranks else None
        if not (ranks and differences and differences.units.n == ranks.blocks):
            return accumulator.finish(key.systems)
        own_keys = [key._replace(systems=(name,)) for name in key.systems]
        for at, own in enumerate(own_keys):
            if own not in self._whole_samples:
                self._whole_samples[own] = accumulator.system(at, key.systems[at])
        return Samples(tuple(self._whole_samples[own] for own in own_keys), differences)

    def all(self) -> list[Case]:
        wanted = {"", *self._systems}
        groups = dict.fromkeys(group for group, system in self._tallies.ids if system in wanted)
        keys = product(range(len(self._spec.measure)), groups, self._binding.needs.cases(self._systems))
        return [case for key in keys if (case := self._case(Key(*key)))]

    def _case(self, key: Key) -> Case | None:
        measure, group, systems = key
        samples, left_out = self._samples(key), self._left_out(key)
        lacking = self._lacking(key, samples)
        if len(lacking) == len(systems) and FailedRuns not in map(type, left_out):
            return None
        if len(systems) == 2 and len(lacking) == 1:
            left_out = [caveat for caveat in left_out if not isinstance(caveat, Unmatched)]
            left_out.append(Absent(system=lacking[0], is_candidate=lacking[0] == systems[1]))
        if systems == (UNNAMED,):
            samples = Samples((replace(samples.systems[0], name=self._spec.measure[measure].label),))
        caveats = (*left_out, *self._on_gathering(key, samples))
        lost = tuple(self._lost(key, name) for name in systems)
        lost_units = tuple(self._lost_units(group, *own) for own in zip(samples.systems, lost, strict=True))
        labels = dict(zip(self._spec.for_each, group, strict=True))
        rows_read = tuple(self._tallies.rows_in((group, name)) for name in systems)
        return Case(measure, labels, samples, caveats, lost, lost_units, self._part_of(labels), rows_read)

    def _part_of(self, labels: dict[str, str]) -> dict[str, str] | None:
        parents = {name: self._parents[name, text] for name, text in labels.items() if (name, text) in self._parents}
        return labels | parents if parents else None

    def _lost_units(self, group: Group, sample: Sample, lost: Counter[str]) -> int:
        rows = lost[Missing.code] + lost[FailedRuns.code]
        if not rows or self._spec.design != "unpaired":
            return 0
        if not self._spec.cluster_by:
            return rows
        # A cluster is gone only if all its rows are, which takes the full list of ids to tell.
        if not self._id_column or self._binding.share_of_ids < 1:
            return 0
        return max(
            len(self._tallies.sampled_ids.ids_in(self._tallies.ids[group, sample.name]).distinct) - sample.units.n, 0
        )

    def _samples(self, key: Key) -> Samples:
        if self._binding.needs.is_paired:
            return self._found.get(key) or Samples(tuple(map(Sample, key.systems)), Sample("difference"))
        parts = ((name, self._found.get(Key(key.measure, key.group, (name,)))) for name in key.systems)
        return Samples(tuple(part.systems[0] if part else Sample(name) for name, part in parts))

    def _lacking(self, key: Key, samples: Samples) -> list[str]:
        """The systems that were never measured in this group. A tool may record a benchmark without this measure."""
        is_sparse = self._binding.tables[0].convention or self._binding.has_kinds
        if is_sparse and not self._binding.needs.is_paired:
            return [system.name for system in samples.systems if not system.rows]
        if self._binding.has_sparse_pairs:
            return [name for name in key.systems if ((key.group, name), key.measure) not in self._tallies.has_values]
        return [name for name in key.systems if (key.group, name) not in self._tallies.ids]

    def _left_out(self, key: Key) -> list[Caveat]:
        accepted = {FailedRuns: self._spec.failed, Unmatched: self._spec.unmatched}
        caveats = self._tallies.ledger.caveats(key.group, key.systems, key.measure, self._binding.tables)
        return [replace(caveat, accepted=True) if accepted.get(type(caveat)) else caveat for caveat in caveats]

    def _on_gathering(self, key: Key, samples: Samples) -> list[Caveat]:
        cells = product((key.group, None), (*key.systems, ""))
        kinds = {kind for cell in cells for kind in self._notes.get(cell, ())}
        caveats = [kind() for kind in sorted(kinds, key=lambda kind: kind.code)]
        if not any(issubclass(kind, OneProcess) for kind in kinds):
            caveats += self._on_recordings(key, samples)
        if self._id_column:
            caveats += self._on_ids(key.group, key.systems)
        if self._unclustered and self._unclustered != self._id_column:
            caveats.append(LooksClustered(column=self._unclustered))
        return caveats

    def _on_recordings(self, key: Key, samples: Samples) -> list[Caveat]:
        """Where a tool timed each system at another sitting. Its processes cannot show how sittings differ."""
        tool, measure = self._binding.tables[0].convention, self._binding.measures[key.measure]
        if tool is None or tool.evaluation or len(samples.analysed) < 2 or measure.exact:
            return []
        one, other = (self._tallies.files_of.get((key.group, name), set()) for name in key.systems)
        recordings = min(len(one), len(other))
        is_measured = len(one) >= samples.systems[0].units.n and len(other) >= samples.systems[1].units.n
        if not samples.count or one & other or is_measured or not names.is_time_or_speed(measure.label, measure.unit):
            return []
        return [OneRecording(recordings=recordings)]

    def _check_ids(self, group: Group, systems: tuple[str, ...]) -> list[Caveat]:
        """Those that recur in a system without being clusters, and those that two systems share."""
        tallies, column, share = self._tallies, self._id_column, self._binding.share_of_ids
        ids = [tallies.sampled_ids.ids_in(tallies.ids[group, name]) for name in systems if (group, name) in tallies.ids]
        caveats: list[Caveat] = []
        is_said = self._spec.cluster_by or self._unclustered not in (None, column)
        if not is_said and any(own.recur for own in ids):
            caveats.append(LooksClustered(column=column))
        if len(ids) == 2 and (count := ids[0].shared_with(ids[1])):
            fewer = min(len(own.distinct) for own in ids)
            caveats.append(
                InBoth(column=column, count=round(count / share), of=round(fewer / share), is_estimate=share < 1)
            )
        return caveats

    def _lost(self, key: Key, name: str) -> Counter[str]:
        lost = self._tallies.ledger.lost_by(key.group, name, key.systems, key.measure)
        if self._binding.may_be_ragged and lost[Missing.code]:
            lost[Missing.code] = max(lost[Missing.code] - self._tallies.last_blanks(key.group, name, key.measure), 0)
        return lost


def _recurring_id(spec: Spec, table: Table) -> str | None:
    """A person or question with several rows, which the spec counts as independent."""
    if spec.cluster_by or spec.pair_by or table.convention:
        return None
    keys = (headers.find(table, name) for name in (*spec.compare_by, *spec.for_each, *spec.where) if name)
    within = [position for position in keys if position is not None]
    return next(
        (table.columns[at] for at in warning_signs.sampled_ids(table) if warning_signs.recurs(table.head, at, within)),
        None,
    )
