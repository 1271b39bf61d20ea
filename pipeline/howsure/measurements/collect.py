"""A study's data to the samples behind each of its findings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from howsure.errors import listing, quoted, refusal
from howsure.measurements import columns, layout
from howsure.measurements.accumulator import Key
from howsure.measurements.by_key import reduce_keys
from howsure.measurements.by_row import reduce_rows
from howsure.measurements.cases import Case, Measurements
from howsure.measurements.census import Census, no_rows
from howsure.measurements.figures import from_figures
from howsure.measurements.implied import is_wide, with_implied
from howsure.measurements.ledger import Group
from howsure.measurements.sources import find_sources, open_tables
from howsure.measurements.table import Table, folded
from howsure.measurements.workers import Job, LocalWorkers, Workers
from howsure.results import Caveat
from howsure.spec import units
from howsure.spec.models import UNNAMED, Measure, Spec
from howsure.spec.study import Study
from howsure.stats.samples import Sample, Samples
from howsure.stats.series import Moments


def collect(study: Study, workers: Workers | None = None) -> Measurements:
    sources = find_sources(study)
    if not sources:
        return from_figures(study)
    tables = open_tables(study, sources, layout.wanted_columns(study.spec))
    empty = [table for table in tables if not len(table.head.lines) and table.size < 1 << 16 and not table.convention]
    if empty:
        if study.spec.assume and len(empty) == len(tables):
            return from_figures(study)
        raise no_rows(empty[0])
    study, implied = with_implied(study, tables)
    spec, channels = study.spec, layout.channels_of(study.spec)
    measures = layout.with_units(study, tables, channels)
    jobs = [Job(table, layout.reading_of(study, measures, tables, at, channels)) for at, table in enumerate(tables)]
    keeps_rows = [measure.family in ("percentile", "shift") or spec.method == "bootstrap" for measure in measures]
    census, workers = Census(study, tables, channels), workers or LocalWorkers()
    summaries = _tool_summaries(study, measures, tables, census, keeps_rows)
    if jobs[0].reading.is_keyed:
        gathered, warmed = reduce_keys(spec, jobs, workers, census, keeps_rows)
    else:
        gathered, warmed = reduce_rows(spec, jobs, workers, census, keeps_rows), 0
    systems = census.checked_systems()
    found = {key: accumulator.finish(key.systems) for key, accumulator in gathered.items()}
    for key, moments in summaries.items():
        moments = moments.pooled(found[key].systems[0].units) if key in found else moments
        found[key] = Samples((Sample(key.systems[0], moments, moments.n),))
    settled = [
        _with_statistic(
            measure,
            all(is_binary for is_binary, c in zip(census.is_binary, channels, strict=True) if c.measure == at),
            tables,
        )
        for at, measure in enumerate(measures)
    ]
    study = study.changed(measure=tuple(settled))
    warmed = warmed if spec.cluster_by else sum(min(rows, spec.warmup) for rows in census.rows)
    rows = {"read": census.read, "filtered": census.filtered, "warmup": warmed}
    cases = _Cases(study, tables, census, systems, found).all()
    _refuse_if_nothing_measured(study, tables, cases, rows)
    return Measurements(study, cases, "data", tuple(implied), rows)


def _with_statistic(measure: Measure, is_binary: bool, tables: Sequence[Table]) -> Measure:
    is_listed = any(known.column == measure.column for t in tables if t.convention for known in t.convention.measures)
    inferred = measure.family or ("proportion" if is_binary and not is_listed else "mean")
    return measure.model_copy(update={"statistic": measure.statistic or inferred})


def _tool_summaries(
    study: Study, measures: Sequence[Measure], tables: Sequence[Table], census: Census, keeps_rows: Sequence[bool]
) -> dict[Key, Moments]:
    spec, found = study.spec, dict[Key, Moments]()
    for index, table in enumerate(tables):
        convention = table.convention
        if convention and any(measure.family == "percentile" for measure in measures) and convention.is_averaged:
            cause = (
                f"{convention.tool} sampled these times into histograms, which howsure reads only as a mean per fork."
            )
            raise refusal(cause, "Use the mean, or export the individual times as CSV.", table.source.shown)
        for summary in convention.summaries if convention else ():
            labels = {folded(name): text for name, text in summary.labels.items()} | {columns.FILE: table.source.name}
            for name, seen in zip(spec.where, census.where, strict=True):
                seen.setdefault(labels.get(folded(name), ""), (index, None))
            system = labels.get(folded(spec.compare_by), "") if spec.compare_by else table.source.system
            if any(labels.get(folded(name), "") not in accepted for name, accepted in spec.where.items()):
                continue
            group = tuple(labels.get(folded(name), "") for name in spec.for_each)
            census.systems.setdefault(system, (index, None))
            census.id_of((group, system))
            for at, measure in enumerate(measures):
                if measure.column != summary.column:
                    continue
                assert convention
                if keeps_rows[at] or spec.warmup or spec.cluster_by or spec.design == "paired":
                    cause = "the file has only each benchmark's mean and spread, which allow no percentile, shift, bootstrap, pairing, clusters or warm-up."
                    raise refusal(
                        cause,
                        f"Have {convention.tool} save every measurement, or analyse the mean.",
                        table.source.shown,
                    )
                own_unit = next(known.unit for known in convention.measures if known.column == summary.column)
                factor = float(units.conversion(own_unit or "", measure.unit or "") or 1)
                moments = Moments(summary.moments.n, summary.moments.mean * factor, summary.moments.m2 * factor**2)
                key = Key(at, group, (system,))
                found[key] = found[key].pooled(moments) if key in found else moments
    return found


class _Cases:
    """Findings in the order measure, group as first seen, candidate."""

    def __init__(
        self, study: Study, tables: Sequence[Table], census: Census, systems: list[str], found: Mapping[Key, Samples]
    ) -> None:
        self._spec: Spec = study.spec
        self._tables, self._census, self._systems, self._found = tables, census, systems, found
        self._files = [(table.source.name, "row" if table.separator is None else "line") for table in tables]
        self._is_sparse = tables[0].convention is not None
        self._notes: dict[tuple[Group | None, str], set[str]] = {}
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
        if names == (UNNAMED,):
            samples = Samples((replace(samples.systems[0], name=spec.measure[measure].label),))
        caveats = self._census.ledger.caveats(group, names, measure, self._files)
        lacking = [] if is_wide(spec) else [name for name in names if (group, name) not in self._census.ids]
        if self._is_sparse and spec.design != "paired":
            lacking = [system.name for system in samples.systems if not system.rows]
        if len(lacking) == len(names) and not any(caveat.code == "failed_runs" for caveat in caveats):
            return None
        if len(names) == 2 and len(lacking) == 1:
            caveats = [caveat for caveat in caveats if caveat.code != "unmatched"]
            caveats.append(Caveat("absent", {"system": lacking[0], "is_candidate": lacking[0] == names[1]}))
        caveats += [
            Caveat(code)
            for code in sorted(
                {code for name in names for key in (group, None) for code in self._notes.get((key, name), ())}
            )
        ]
        return Case(measure, dict(zip(spec.for_each, group, strict=True)), samples, tuple(caveats))


def _refuse_if_nothing_measured(
    study: Study, tables: Sequence[Table], cases: list[Case], rows: Mapping[str, int]
) -> None:
    if any(all(system.rows for system in case.samples.systems) for case in cases):
        return
    codes = {caveat.code: caveat for case in reversed(cases) for caveat in case.caveats}
    spec, shown = study.spec, tables[0].source.shown if len(tables) == 1 else None
    if "unmatched" in codes:
        examples = listing(first.get("key", "") for first in codes["unmatched"].details["first"])
        remedy = f"Keys are text, so 01 is not 1. Check `pair_by`{' and `cluster_by`' * bool(spec.cluster_by)}; unmatched keys include {examples}."
        raise study.error("pair_by", "no key occurs for both systems, so there are no pairs.", remedy)
    if "absent" in codes:
        return
    if rows["warmup"]:
        raise study.error(
            "warmup", f"`warmup: {spec.warmup}` leaves no measurements.", "Lower it, or measure for longer."
        )
    if not any(system.rows for case in cases for system in case.samples.systems):
        if "failed_runs" in codes:
            raise refusal("every run failed.", "Fix the command or benchmark, and measure again.", shown)
        raise refusal(
            f"there is no value of {quoted(spec.measure[0].label)} to analyse.",
            "Check that the column is filled in.",
            shown,
        )
