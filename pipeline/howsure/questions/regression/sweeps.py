"""The data as sweeps: the points of one measure, for one system in one group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from howsure.caveats import Caveat, FailedRuns, Missing, StopsShort, ZerosLeftOut
from howsure.columns.ledger import file_and_line
from howsure.errors import Advice, Setting, quoted, refusal, suggestion
from howsure.models.linear.line import Points
from howsure.numerics.codes import renumbered, stable_order
from howsure.numerics.losses import Loss
from howsure.numerics.series import Floats, Integers
from howsure.questions.losses import is_lopsided, is_too_much, lost_rows, unaccepted
from howsure.questions.regression.spec import RegressionKeys
from howsure.read.arrays import Flags
from howsure.units.tidy import Numbers, TidyRows

MOST_SWEEPS = 2000
#: A time of up to this many ticks of the clock may come out as zero on another run.
_FEW_TICKS = 3
_WITHOUT_LOGARITHMS = Advice("Use ", Setting(fit="none"), " or ", Setting(fit="line"), ".")


@dataclass(frozen=True)
class Sweep:
    #: Its position among the study's measures.
    measure: int
    group: Mapping[str, str]
    system: str
    #: Their logarithms, for a power law.
    points: Points
    rows: int
    caveats: tuple[Caveat, ...]


def against_of(rows: TidyRows) -> Numbers:
    return next(iter(rows.numbers.values()))


def sweeps_of(rows: TidyRows) -> list[list[Sweep]]:
    """For each measure of each group, the sweeps of its systems, baseline first."""
    _check_columns(rows)
    _refuse_emptied_groups(rows)
    order, systems = _system_order(rows), len(rows.system.names)
    if len(rows.groups) * systems * len(rows.values) > MOST_SWEEPS:
        remedy = Advice("Choose some with ", Setting(where=None), ", or split the study.")
        raise rows.study.error("data", f"there are over {MOST_SWEEPS:,} lines to fit.", remedy)
    cells = rows.group_codes.astype(np.int64) * systems + rows.system.codes
    sizes = np.bincount(cells, minlength=len(rows.groups) * systems)
    members = np.split(stable_order(cells), np.cumsum(sizes)[:-1])
    panels = [
        _panel(rows, measure, group, {system: members[group * systems + system] for system in order})
        for measure in range(len(rows.values))
        for group in range(len(rows.groups))
    ]
    _refuse_if_zeros_leave_no_line(rows, [sweep for panel in panels for sweep in panel])
    return list(filter(None, panels))


def _refuse_if_zeros_leave_no_line(rows: TidyRows, sweeps: Sequence[Sweep]) -> None:
    cut = next((one for one in sweeps if ZerosLeftOut in map(type, one.caveats)), None)
    if cut and all(len(one.points.settings.x) < 2 for one in sweeps):
        name = quoted(rows.study.spec.measure[cut.measure].label)
        cause = f"{name} has zeros, which have no logarithm, and too few settings are free of them for a power law."
        raise rows.study.error("fit", cause, _WITHOUT_LOGARITHMS)


def _check_columns(rows: TidyRows) -> None:
    spec, x = rows.study.spec, against_of(rows).values
    keys = spec.own(RegressionKeys)
    if x.min() == x.max() and not any(map(rows.lost, range(len(rows.groups)))):
        cause = f"{quoted(keys.against)} is {x[0]:g} in every row, and a slope needs two values of it."
        raise rows.study.error("against", cause, "Measure at five or more values, far apart.")


def _refuse_emptied_groups(rows: TidyRows) -> None:
    """Such a group would have no finding, and a gate would pass without it."""
    present = {rows.groups[code] for code in np.flatnonzero(np.bincount(rows.group_codes))}
    for group in (*rows.groups, *rows.ledger.groups_with(Missing)):
        if group not in present and any(group):
            against = quoted(rows.study.spec.own(RegressionKeys).against)
            cause = f"{quoted(' '.join(group))} has no row with a value of {against}, after any warm-up."
            remedy = Advice("Measure it, or choose the other groups with ", Setting(where=None), ".")
            raise rows.study.error("for_each", cause, remedy)


def _below_the_clock(x: Floats, y: Floats) -> Flags:
    """The rows up to the largest setting with a zero. Leaving out the zeros alone would keep only the slow runs.

    A zero that follows larger values, as a crash may leave, is no matter of the clock. Then there are none.
    """
    is_small = x <= x[y == 0].max(initial=-np.inf)
    each_has_one = np.isin(x[is_small], x[y == 0]).all()
    few_ticks = _FEW_TICKS * y[y > 0].min(initial=np.inf)
    is_tiny = y[is_small].max(initial=0) <= few_ticks < y[~is_small].max(initial=0)
    return is_small & (y >= 0) if each_has_one or is_tiny else np.zeros(len(x), bool)


def _require_logarithms(rows: TidyRows, name: str, values: Floats, own: Integers) -> None:
    if len(bad := own[values[own] <= 0]):
        file, line = file_and_line(int(rows.places[bad[0]]))
        cause = f"{quoted(name)} is {values[bad[0]]:g}, which has no logarithm, so no power law fits it."
        raise refusal(cause, _WITHOUT_LOGARITHMS, rows.tables[file].source.shown, line)


def _system_order(rows: TidyRows) -> list[int]:
    """The codes of the systems that were asked for, baseline first."""
    names, spec = rows.system.names, rows.study.spec
    for key, name in [("baseline", spec.baseline), *(("candidate", name) for name in spec.candidate)]:
        if name is not None and name not in names:
            cause = f"there is no system called {quoted(name)}."
            raise rows.study.error(key, cause, suggestion(name, names, "systems"))
    first = [] if spec.baseline is None else [spec.baseline]
    return [names.index(name) for name in dict.fromkeys([*first, *(spec.candidate or names)])]


def _panel(rows: TidyRows, measure: int, group: int, members: Mapping[int, Integers]) -> list[Sweep]:
    """A benchmark need not have every measure or every system."""
    values, lost = rows.values[measure], sum(rows.lost(group, measure).values())
    # These lack a setting or a system, so any sweep may have lost them.
    unplaced = max(lost - sum(int(np.isnan(values[own]).sum()) for own in members.values()), 0)
    short = _shortfalls(rows, measure, members)
    panel = []
    for system, own in members.items():
        if system in short:
            sweep = _sweep(rows, measure, group, system, own, unplaced)
            panel.append(replace(sweep, caveats=(*sweep.caveats, short[system])))
        elif len(own) and (lost or not np.isnan(values[own]).all()):
            panel.append(_sweep(rows, measure, group, system, own, unplaced))
    return panel


def _shortfalls(rows: TidyRows, measure: int, members: Mapping[int, Integers]) -> dict[int, StopsShort]:
    """By system. A run that crashed or timed out may leave no row at all, just where a claim would break."""
    spec, x = rows.study.spec, against_of(rows).values
    baseline, own = next(iter(members.items()))
    measured = x[own][~np.isnan(rows.values[measure][own])]
    if spec.unmatched or not (spec.measure[measure].hypothesis or spec.hypothesis) or not len(measured):
        return {}
    name, needed = rows.system.names[baseline], float(measured.max())
    reached = {system: float(x[own].max()) if len(own) else None for system, own in members.items()}
    return {
        system: StopsShort(baseline=name, largest=largest, baseline_largest=needed)
        for system, largest in reached.items()
        if largest is None or largest < needed
    }


def _sweep(rows: TidyRows, measure: int, group: int, system: int, own: Integers, unplaced: int) -> Sweep:
    spec, name = rows.study.spec, rows.system.names[system]
    x, y = against_of(rows).values[own], rows.values[measure][own]
    is_lost, caveats = np.isnan(y), rows.caveats(group, measure)
    causes = unaccepted(spec, measure, rows.lost(group, measure))
    loss = Loss(int(is_lost.sum()) + unplaced, len(own) + unplaced)
    if causes and len(own) and _is_grave(loss, causes, is_lost, x == x.max()):
        caveats.append(lost_rows({name or spec.measure[measure].label: loss}, causes))
    own, x, y = own[~is_lost], x[~is_lost], y[~is_lost]
    if (keys := spec.own(RegressionKeys)).is_power:
        if (is_small := _below_the_clock(x, y)).any():
            caveats.append(ZerosLeftOut(largest=float(x[is_small].max()), rows=int(is_small.sum())))
            own, x, y = own[~is_small], x[~is_small], y[~is_small]
        _require_logarithms(rows, keys.against or "", against_of(rows).values, own)
        _require_logarithms(rows, spec.measure[measure].label, rows.values[measure], own)
        x, y = np.log(x), np.log(y)
    clusters = None
    if rows.cluster and has_clusters(rows):
        clusters = renumbered(rows.cluster.codes[own])[0]
    points = Points(x, y, clusters)
    if spec.is_ordered:
        # Timed clusters count once each, however many iterations they hold.
        points = points.averaged()
    return Sweep(measure, rows.group_named(group), name, points, len(x), tuple(caveats))


def has_clusters(rows: TidyRows) -> bool:
    """A tool that numbers its processes may have run only one."""
    return rows.cluster is not None and (len(rows.cluster.names) > 1 or not is_of_one_process(rows))


def is_of_one_process(rows: TidyRows) -> bool:
    tool = rows.tables[0].convention
    return bool(tool and tool.sampled) and (rows.cluster is None or len(rows.cluster.names) == 1)


def _is_grave(loss: Loss, causes: list[str], is_lost: Flags, is_largest: Flags) -> bool:
    """A timeout takes the largest setting first, and that is where a claim would break."""
    top = Loss(int(is_lost[is_largest].sum()), int(is_largest.sum()))
    rest = Loss(int(is_lost.sum()), len(is_lost)).without(top)
    # The largest setting is slow, so it often has only two runs, and losing one of them is no small thing.
    if is_lopsided(top, rest) or top.share >= 0.5:
        return True
    # Causes are tallied by group and not by line, so where any run failed, each of this line's lost rows may have.
    return is_too_much(loss, failed=loss.lost if FailedRuns.code in causes else 0)
