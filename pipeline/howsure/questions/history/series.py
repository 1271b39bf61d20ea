"""The data as series: one value for each commit that has any, oldest first."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from howsure.caveats import Caveat
from howsure.errors import Advice, Setting
from howsure.numerics.series import Floats, Integers
from howsure.questions.history.machines import without_machines
from howsure.questions.history.ordering import oldest_first, rows_in_order
from howsure.questions.history.spec import HistoryKeys
from howsure.questions.losses import unaccepted
from howsure.units.cases import Measurements
from howsure.units.tidy import TidyRows


@dataclass(frozen=True)
class CommitSeries:
    #: Its position among the study's measures.
    measure: int
    group: Mapping[str, str]
    #: Of its commits, among all those of the history.
    positions: Integers
    values: Floats
    #: How many rows each value is the mean of.
    rows: Integers
    #: The commit's position for each row that was blank or failed, unless the spec accepts that.
    lost: Integers
    caveats: tuple[Caveat, ...]
    #: The values of its newest commit's rows.
    newest_rows: Floats
    #: As in `Timeline`.
    is_suite: bool = False
    is_net_of_suite: bool = False


def prepared(rows: Measurements) -> TidyRows:
    """With the order of the commits settled and the machines' own effects taken out, and both said in `implied`."""
    assert isinstance(rows, TidyRows)
    if rows.system.names == [""]:
        remedy = Advice("Add ", Setting(compare_by=None), " with the column that names the commit.")
        raise rows.study.error("design", "the spec does not say which commit each row is of.", remedy)
    keys = rows.study.spec.own(HistoryKeys)
    order = oldest_first(rows, keys.order_by)
    rows = replace(rows, order=order.commits, implied=(*rows.implied, f"order: {order.words}"))
    return without_machines(rows, keys.block_by, order.commits)


def series_of(rows: TidyRows) -> tuple[list[str], list[CommitSeries]]:
    """With the commits' names. The rows have been `prepared`."""
    order = rows.order
    assert order is not None
    positions, members = rows_in_order(rows, order)
    found = [
        _series(rows, group, measure, positions[own], values[own])
        for measure, values in enumerate(rows.values)
        for group, own in enumerate(members)
    ]
    return [rows.system.names[code] for code in order], [series for series in found if _was_measured(series)]


def _was_measured(series: CommitSeries) -> bool:
    """A benchmark need not have every measure."""
    return len(series.values) > 0 or len(series.lost) > 0


def _series(rows: TidyRows, group: int, measure: int, positions: Integers, values: Floats) -> CommitSeries:
    is_lost, caveats = np.isnan(values), rows.caveats(group, measure)
    commits, starts, counts = np.unique(positions[~is_lost], return_index=True, return_counts=True)
    kept = values[~is_lost]
    # From each commit's first value, so that equal values have exactly that mean however many there are.
    means = kept[starts] + np.add.reduceat(kept - np.repeat(kept[starts], counts), starts) / counts
    matters = bool(unaccepted(rows.study.spec, measure, rows.lost(group, measure)))
    lost = positions[is_lost & matters]
    return CommitSeries(
        measure,
        rows.group_named(group),
        commits,
        means,
        counts,
        lost,
        tuple(caveats),
        kept[starts[-1] :] if len(kept) else kept,
    )
