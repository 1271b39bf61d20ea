"""`block_by` in a history: every value as the series' commonest machine would have measured it."""

from dataclasses import replace

import numpy as np

from howsure.columns import history_columns, names
from howsure.columns.blocks import Labels
from howsure.errors import Advice, Setting, quoted
from howsure.models.change_points.search import FEWEST_COMMITS
from howsure.numerics.series import Floats, Integers
from howsure.questions.history.machine_effects import effects_of
from howsure.questions.history.ordering import rows_in_order
from howsure.read import headers
from howsure.read.cells import mostly_values
from howsure.units.tidy import TidyRows


def without_machines(rows: TidyRows, block_by: str | None, order: Integers) -> TidyRows:
    """`order` has the commits' codes, oldest first."""
    if block_by is None:
        return replace(rows, implied=(*rows.implied, *_unheeded(rows)))
    machines = _machines(rows, block_by)
    positions, members = rows_in_order(rows, order)
    adjusted = [values.copy() for values in rows.values]
    # A move is to a family of machines that cannot be compared with the one before. These are each series' last.
    moves, departures = [], []
    for values in adjusted:
        for group in members:
            own = group[~np.isnan(values[group])]
            if not len(own):
                continue
            values[own], families = _adjusted(positions[own], machines.codes[own], values[own], len(machines.names))
            firsts = own[np.flatnonzero(np.diff(families, prepend=-1))]
            if len(firsts) < 2:
                continue
            moves.append(int(firsts[-1]))
            # Machines that never stay, such as hosts with a new name each time, are only noise.
            if positions[firsts[-1]] - positions[firsts[-2]] >= FEWEST_COMMITS:
                departures.append(int(positions[firsts[-1]]))
    is_changed = any(not np.array_equal(*pair, equal_nan=True) for pair in zip(adjusted, rows.values, strict=True))
    done = "values are as on each series' commonest one" if is_changed else "none is known to differ from another"
    said = [f"machines in {block_by}: {done}"]
    if moves:
        last = max(moves, key=lambda row: positions[row])
        machine, commit = machines.names[machines.codes[last]], rows.system.names[rows.system.codes[last]]
        said.append(
            f"the move to {quoted(machine)} at {commit} is not taken out, as too few commits went back and forth: "
            "it may cause a change there, or hide one"
        )
    return replace(rows, values=adjusted, implied=(*rows.implied, *said), moved_at=max(departures, default=None))


def _machines(rows: TidyRows, block_by: str) -> Labels:
    spec = rows.study.spec
    owner = next((table for table in rows.tables if headers.find(table, block_by) is not None), None)
    if owner is None:
        raise headers.missing(rows.tables[0], block_by)
    roles = {"compare_by": spec.compare_by, "for_each": spec.for_each, "measure": [m.column for m in spec.measure]}
    for key, named in roles.items():
        if headers.find(owner, block_by) in [headers.find(owner, name) for name in named if name]:
            remedy = Advice("Give ", Setting(**{key: None}), " without it, or remove ", Setting(block_by=None), ".")
            raise rows.study.error("block_by", f"{quoted(block_by)} is in both `block_by` and `{key}`.", remedy)
    return rows.column(block_by)


def _adjusted(commits: Integers, machines: Integers, values: Floats, count: int) -> tuple[Floats, Integers]:
    """With the family of each row's machine. A machine multiplies positive values, and adds to any others."""
    is_positive = bool((values > 0).all())
    cells, cell_of = np.unique(commits * count + machines, return_inverse=True)
    means = np.bincount(cell_of, np.log(values) if is_positive else values) / np.bincount(cell_of)
    added, family = effects_of(cells // count, cells % count, means, count)
    adjusted = values / np.exp(added[machines]) if is_positive else values - added[machines]
    return adjusted, family[machines]


def _unheeded(rows: TidyRows) -> list[str]:
    """A spec that makes no use of a column of machines is told so."""
    table, spec = rows.tables[-1], rows.study.spec
    taken = {headers.find(table, name) for name in (*spec.compare_by, *spec.for_each) if name}
    for position, name in enumerate(table.columns):
        if position in taken or not names.matches(history_columns.MACHINE, name):
            continue
        if not mostly_values(headers.head_cells(table, position)) and (
            1 < len(rows.column(name).names) <= len(rows.system.names) / 2
        ):
            return [f"the machines in {name} are alike (if not, block_by takes out their effects)"]
    return []
