"""The matrix as a Markdown table."""

from collections.abc import Iterable, Iterator

from matrix.results import Cell
from matrix.routes import ROUTES
from matrix.workloads import BY_NAME
from matrix.workloads.workload import NO_SLOWER, Target

_HEADER = """\
| work | through | usual size | rival | target | howsure | memory | rival's | ratio \
| 10×: howsure | memory | rival's | ratio | growth |
|:--|:--|:--|:--|:--|--:|--:|--:|--:|--:|--:|--:|--:|--:|"""
_LEGEND = "A figure marked ✗ falls short of its target. Where the target is 1.0×, the aim is 0.5×."

#: One workload through one route, by scale.
Row = dict[int, Cell]


def table(cells: Iterable[Cell], is_worst_first: bool = False) -> str:
    """A later timing replaces an earlier one. Each seed and each clock has a table of its own."""
    sections: dict[str, dict[tuple[str, str], Row]] = {}
    for cell in cells:
        rows = sections.setdefault(f"Median {cell.clock} time, on simulated data of seed {cell.seed}.", {})
        rows.setdefault((cell.workload, cell.route), {})[cell.scale] = cell
    order = _worst_first if is_worst_first else _as_listed
    parts = [part for title, rows in sections.items() for part in _section(title, sorted(rows.values(), key=order))]
    return "\n\n".join([*parts, _LEGEND])


def _section(title: str, rows: list[Row]) -> Iterator[str]:
    yield title
    yield "\n".join([_HEADER, *map(_line, rows)])
    for cell in (cell for row in rows for cell in row.values() if cell.failure):
        yield f"{cell.workload} through {cell.route}, at {cell.scale}× the usual size: {cell.failure}"


def _either(row: Row) -> Cell:
    return row[min(row)]


def _as_listed(row: Row) -> tuple[int, int]:
    return ROUTES.index(_either(row).route), list(BY_NAME).index(_either(row).workload)


def _worst_first(row: Row) -> float:
    return -max(cell.ratio or 0 for cell in row.values())


def _line(row: Row) -> str:
    workload, route = BY_NAME[_either(row).workload], _either(row).route
    target = workload.target
    if route != "analyze":
        # The stricter targets are only for `analyze`.
        target = target._replace(ratio=max(target.ratio, NO_SLOWER.ratio), megabytes=None)
    rival = workload.rival.name if workload.rival else ""
    labels = [workload.name, route, f"{workload.size:,} {workload.counts}", rival, _worded(target)]
    figures = [*_figures(row.get(1), target), *_figures(row.get(10), target), _growth(row, target)]
    return f"| {' | '.join(labels + figures)} |"


def _worded(target: Target) -> str:
    words = [f"{target.ratio:.1f}×"]
    if target.megabytes:
        words.append(f"{target.megabytes:.0f} MB")
    if target.growth != NO_SLOWER.growth:
        words.append(f"growth {target.growth:.0f}×")
    return ", ".join(words)


def _figures(cell: Cell | None, target: Target) -> list[str]:
    if cell is None:
        return ["", "", "", ""]
    if cell.failure:
        return ["failed ✗", "", "", ""]
    return [
        _figure("{:.3g} s", cell.seconds),
        _figure("{:,.0f} MB", cell.megabytes, target.megabytes),
        _figure("{:.3g} s", cell.rival_seconds),
        _figure("{:.2f}×", cell.ratio, target.ratio),
    ]


def _growth(row: Row, target: Target) -> str:
    seconds = {scale: cell.seconds for scale, cell in row.items() if cell.seconds}
    return _figure("{:.1f}×", seconds[10] / seconds[1], target.growth) if len(seconds) == 2 else ""


def _figure(layout: str, value: float | None, limit: float | None = None) -> str:
    if value is None:
        return ""
    text = layout.format(value)
    return f"**{text}** ✗" if limit is not None and value > limit else text
