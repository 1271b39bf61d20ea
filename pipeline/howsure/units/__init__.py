"""From cleaned rows to samples of independent units.

A **unit** is what was sampled independently: a row, a pair of rows, or a cluster of them. An interval is only as good
as its count of units, so this is where rows that belong together are brought together. `collect` returns a `Case` for
each finding: the `Sample` of each of its systems, and the caveats about their rows.

There are two routes. Where each row is a unit, `by_row.py` summarises every block as it passes, in constant memory.
Pairs and clusters may lie anywhere in the files, so `join/` deals rows into partitions by key and joins each in turn.
Either way the columns are carried by name, whatever they mean, and are kept only if the statistic needs them.
`accumulator.py` gathers the parts, and `assembly.py` makes the cases.

Questions that fit a model, such as a regression, want the rows as they are. `collect_tidy` gives those.

The work runs on threads (`workers.py`) or on Dask (`dask_workers.py`), with the same result.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from howsure.caveats import Absent, Caveat, FailedRuns, Unmatched
from howsure.columns import Binding, Needs, Tallies, TidyNeeds, derived, no_rows, wanted_columns
from howsure.columns.spellings import SpeltOtherwise
from howsure.columns.unrecorded import with_unrecorded
from howsure.errors import Advice, Setting, listing, quoted, refusal
from howsure.read import Table, open_tables
from howsure.read.sources import in_their_own_files
from howsure.spec.study import Study
from howsure.units.assembly import Assembly
from howsure.units.by_row import reduce_rows
from howsure.units.cases import Case, Measurements
from howsure.units.figures import from_figures
from howsure.units.join.by_key import reduce_keys
from howsure.units.summaries import with_runs_as_units
from howsure.units.tidy import TidyRows, reduce_tidy
from howsure.units.tool_summaries import tool_summaries
from howsure.units.trials import with_trials_as_units
from howsure.units.workers import LocalWorkers, Workers

__all__ = [
    "Case",
    "LocalWorkers",
    "Measurements",
    "Needs",
    "TidyNeeds",
    "TidyRows",
    "Workers",
    "collect",
    "collect_tidy",
]


Collected = TypeVar("Collected", bound=Measurements)
_LARGEST_EMPTY_FILE = 1 << 16


def collect(study: Study, needs: Needs, workers: Workers | None = None) -> Measurements:
    """A study's data to the samples behind each of its findings."""
    return _as_the_data_spells(study, needs, partial(_collect, needs, workers))


def collect_tidy(study: Study, tidy: TidyNeeds, workers: Workers | None = None) -> TidyRows:
    """A study's data to its cleaned rows."""
    needs = Needs.of_rows(tidy)
    return _as_the_data_spells(study, needs, partial(_collect_tidy, needs, workers))


def _as_the_data_spells(study: Study, needs: Needs, read: Callable[[Study, list[Table]], Collected]) -> Collected:
    tables = open_tables(study, derived.in_the_file(study, wanted_columns(study.spec, needs)))
    try:
        with in_their_own_files(tables):
            return read(study, derived.with_derived(study, tables))
    except SpeltOtherwise as other:
        keys, said = other.keys, other.said
    found = _as_the_data_spells(study.changed(**keys), needs, read)
    return replace(found, implied=(*said, *found.implied))


def _collect(needs: Needs, workers: Workers | None, study: Study, tables: list[Table]) -> Measurements:
    if not _has_rows(study, tables):
        return from_figures(study, needs)
    binding = with_unrecorded(Binding(study, needs, tables))
    tallies = Tallies(binding)
    cases = _cases(binding, tallies, workers or LocalWorkers())
    _refuse_if_nothing_measured(binding, tallies, cases)
    implied = (*binding.implied, *tallies.checked_predictions())
    return Measurements(tallies.settled_study(), cases, "data", implied, tallies.row_counts, tallies.rank_sums)


def _cases(binding: Binding, tallies: Tallies, workers: Workers) -> list[Case]:
    summaries = tool_summaries(binding, tallies)
    reduce = reduce_keys if binding.readings[0].is_keyed else reduce_rows
    cases = Assembly(binding, tallies, reduce(binding, tallies, workers), summaries).all()
    if binding.study.spec.counts_trials:
        return [with_trials_as_units(case, binding) for case in cases]
    return [with_runs_as_units(case) if binding.measures[case.measure].has_summaries else case for case in cases]


def _collect_tidy(needs: Needs, workers: Workers | None, study: Study, tables: list[Table]) -> TidyRows:
    if not _has_rows(study, tables):
        raise study.error("data", f"a {study.spec.design} study needs measurements.", "Give their file as `data`.")
    binding = Binding(study, needs, tables)
    tallies = Tallies(binding)
    rows = reduce_tidy(binding, tallies, workers or LocalWorkers())
    if not rows.has_values:
        caveats = (caveat for group, _ in tallies.ids for caveat in tallies.ledger.caveats(group, (), 0, tables))
        raise _nothing_measured(binding, tallies, FailedRuns in map(type, caveats))
    return rows


def _has_rows(study: Study, tables: Sequence[Table]) -> bool:
    """A file with only a header is an error, unless all are and the spec has guesses to plan from."""
    empty = [one for one in tables if not (len(one.head.lines) or one.convention) and one.size < _LARGEST_EMPTY_FILE]
    if empty and not (study.spec.assume and len(empty) == len(tables)):
        raise no_rows(empty[0])
    return len(tables) > len(empty)


def _refuse_if_nothing_measured(binding: Binding, tallies: Tallies, cases: list[Case]) -> None:
    rows = [[system.rows for system in case.samples.systems] for case in cases]
    if any(map(all, rows)):
        return
    caveats = {type(caveat): caveat for case in reversed(cases) for caveat in case.caveats}
    if Unmatched in caveats:
        raise _no_pairs(binding.study, caveats[Unmatched])
    if Absent not in caveats and (tallies.warmed or not any(map(any, rows))):
        raise _nothing_measured(binding, tallies, FailedRuns in caveats)


def _nothing_measured(binding: Binding, tallies: Tallies, has_failed_runs: bool) -> Exception:
    study, tables = binding.study, binding.tables
    if tallies.warmed:
        cause = f"`warmup: {study.spec.warmup}` leaves no measurements."
        return study.error("warmup", cause, "Lower it, or measure for longer.")
    shown = tables[0].source.shown if len(tables) == 1 else None
    if has_failed_runs:
        remedy = Advice("Fix it and measure again, or use their values with ", Setting(failed="keep"), ".")
        return refusal("every run failed.", remedy, shown)
    cause = f"there is no value of {quoted(study.spec.measure[0].label)} to analyse."
    return refusal(cause, "Check that the column is filled in.", shown)


def _no_pairs(study: Study, unmatched: Caveat) -> Exception:
    examples = listing(first.get("key", "") for first in unmatched.details["first"])
    keys = Advice(Setting(pair_by=None))
    if study.spec.cluster_by:
        keys = Advice(keys, " and ", Setting(cluster_by=None))
    remedy = Advice("Keys are text, so 01 is not 1. Check ", keys, f"; unmatched keys include {examples}.")
    return study.error("pair_by", "no key occurs for both systems, so there are no pairs.", remedy)
