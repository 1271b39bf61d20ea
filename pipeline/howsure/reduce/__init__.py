"""Checked rows to summaries, on threads or on Dask. `collect` is the way in."""

from collections.abc import Mapping, Sequence

from howsure.bind import layout
from howsure.bind.census import Census, no_rows
from howsure.bind.implied import with_implied
from howsure.bind.needs import Needs
from howsure.errors import Advice, Setting, listing, quoted, refusal
from howsure.read.sources import find_sources, open_tables
from howsure.read.table import Table
from howsure.reduce.assembly import Assembly
from howsure.reduce.by_row import reduce_rows
from howsure.reduce.cases import Case, Measurements
from howsure.reduce.figures import from_figures
from howsure.reduce.join.by_key import reduce_keys
from howsure.reduce.tool_summaries import tool_summaries
from howsure.reduce.workers import Job, LocalWorkers, Workers
from howsure.spec.models import Measure
from howsure.spec.study import Study
from howsure.stats.samples import Sample, Samples

__all__ = ["Case", "LocalWorkers", "Measurements", "Needs", "Workers", "collect"]


def collect(study: Study, needs: Needs, workers: Workers | None = None) -> Measurements:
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
    implied = [table.remark for table in tables if table.remark][:3] + implied
    spec, channels = study.spec, layout.channels_of(study.spec)
    measures = layout.with_units(study, tables, channels)
    jobs = [Job(table, layout.reading_of(study, measures, tables, at, channels)) for at, table in enumerate(tables)]
    keeps_rows = list(map(needs.keeps_rows, measures))
    census, workers = Census(study, tables, channels), workers or LocalWorkers()
    summaries = tool_summaries(study, measures, tables, census, keeps_rows)
    if jobs[0].reading.is_keyed:
        gathered, warmed = reduce_keys(spec, jobs, workers, census, keeps_rows)
    else:
        gathered, warmed = reduce_rows(spec, jobs, workers, census, keeps_rows), 0
    systems = census.checked_systems()
    found = {key: accumulator.finish(key.systems) for key, accumulator in gathered.items()}
    for key, moments in summaries.items():
        moments = moments.pooled(found[key].systems[0].units) if key in found else moments
        found[key] = Samples((Sample(key.systems[0], moments, moments.n),))
    settled = [_with_statistic(measure, census.is_binary(at), tables) for at, measure in enumerate(measures)]
    study = study.changed(measure=tuple(settled))
    warmed = warmed if spec.cluster_by else sum(min(rows, spec.warmup) for rows in census.rows)
    rows = {"read": census.read, "filtered": census.filtered, "warmup": warmed}
    cases = Assembly(study, tables, census, systems, found).all()
    _refuse_if_nothing_measured(study, tables, cases, rows)
    return Measurements(study, cases, "data", tuple(implied), rows)


def _with_statistic(measure: Measure, is_binary: bool, tables: Sequence[Table]) -> Measure:
    is_listed = any(known.column == measure.column for t in tables if t.convention for known in t.convention.measures)
    inferred = measure.family or ("proportion" if is_binary and not is_listed else "mean")
    return measure.model_copy(update={"statistic": measure.statistic or inferred})


def _refuse_if_nothing_measured(
    study: Study, tables: Sequence[Table], cases: list[Case], rows: Mapping[str, int]
) -> None:
    if any(all(system.rows for system in case.samples.systems) for case in cases):
        return
    codes = {caveat.code: caveat for case in reversed(cases) for caveat in case.caveats}
    spec, shown = study.spec, tables[0].source.shown if len(tables) == 1 else None
    if "unmatched" in codes:
        examples = listing(first.get("key", "") for first in codes["unmatched"].details["first"])
        keys = Advice(Setting(pair_by=None))
        if spec.cluster_by:
            keys = Advice(keys, " and ", Setting(cluster_by=None))
        remedy = Advice("Keys are text, so 01 is not 1. Check ", keys, f"; unmatched keys include {examples}.")
        raise study.error("pair_by", "no key occurs for both systems, so there are no pairs.", remedy)
    if "absent" in codes:
        return
    if rows["warmup"]:
        raise study.error(
            "warmup", f"`warmup: {spec.warmup}` leaves no measurements.", "Lower it, or measure for longer."
        )
    if not any(system.rows for case in cases for system in case.samples.systems):
        if "failed_runs" in codes:
            raise refusal(
                "every run failed.",
                Advice("Fix it and measure again, or use their values with ", Setting(failed="keep"), "."),
                shown,
            )
        raise refusal(
            f"there is no value of {quoted(spec.measure[0].label)} to analyse.",
            "Check that the column is filled in.",
            shown,
        )
