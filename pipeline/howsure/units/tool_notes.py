"""What a tool's files say beside their rows: caveats on some benchmarks, and which benchmarks are parts of others."""

from collections.abc import Sequence

from howsure.caveats import Caveat, DroppedLoad, Fault, LikeEmpty
from howsure.columns.ledger import Group
from howsure.columns.sampled import cell_of, names_the_file
from howsure.read.convention import Note
from howsure.read.table import Table, folded
from howsure.spec.keys import Spec


def notes_by_cell(spec: Spec, tables: Sequence[Table]) -> dict[tuple[Group | None, str], set[type[Caveat]]]:
    """By group, or None for all, and by system, or no name for all."""
    notes: dict[tuple[Group | None, str], set[type[Caveat]]] = {}
    for table in tables:
        for note in table.convention.notes if table.convention else ():
            if _applies(note, spec, table):
                group, system = cell_of(spec, table, note.labels)
                notes.setdefault((group if note.labels else None, system), set()).add(note.caveat)
    return notes


def parents_of_parts(spec: Spec, tables: Sequence[Table]) -> dict[tuple[str, str], str]:
    """By a column of `for_each` and a label in it, the label that it is a part of. Each system's first file says."""
    found: dict[tuple[str, str], str] = {}
    for table in {table.source.system: table for table in reversed(tables)}.values():
        if (tool := table.convention) and tool.for_each.find_parents:
            for name in (name for name in spec.for_each if folded(name) == folded(tool.for_each.columns[0])):
                found |= {(name, part): parent for part, parent in tool.for_each.find_parents(table).items()}
    return found


def faults_in(spec: Spec, table: Table, group: Group) -> set[type[Caveat]]:
    """Those that no question may ignore, such as load that a test dropped."""
    noted = (kinds for (own, _), kinds in notes_by_cell(spec, [table]).items() if own in (None, group))
    return {kind for kinds in noted for kind in kinds if issubclass(kind, Fault)}


def _applies(note: Note, spec: Spec, table: Table) -> bool:
    if note.caveat is DroppedLoad:
        return not spec.failed
    if note.caveat is LikeEmpty:
        return True
    # The others are about the rows within one file, so none applies where whole files are the units.
    return not names_the_file(spec.cluster_by or spec.pair_by, table)
