"""Where each thing that a spec names is in each file, and how its numbers are written there."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from howsure.bind import doubts, failures, unit_columns
from howsure.bind.failures import Marker
from howsure.bind.implied import is_wide
from howsure.errors import Advice, Setting, quoted, refusal
from howsure.read import columns, numbers
from howsure.read.numbers import Style
from howsure.read.table import Request, Table
from howsure.spec import units
from howsure.spec.models import ROW_ORDER, Measure, Spec
from howsure.spec.study import Study

#: A column's position, or the text that every row of the file has.
Label = int | str


@dataclass(frozen=True)
class Channel:
    """One stream of numbers: a measure's column, or in the wide layout one system's column for a measure."""

    measure: int
    column: str
    system: str = ""


@dataclass(frozen=True)
class Reading:
    """How to read one file. It is all that a worker needs besides the block."""

    index: int
    system: Label
    groups: tuple[Label, ...]
    pair: tuple[Label, ...]
    cluster: tuple[Label, ...]
    where: tuple[tuple[Label, tuple[str, ...]], ...]
    #: The systems to keep; None for all.
    systems: frozenset[str] | None
    #: The columns that say whether a run failed, and by channel whether a failed run's value is left out.
    markers: tuple[Marker, ...]
    drops_failed: tuple[bool, ...]
    #: Rows must be brought together by pair or by cluster.
    is_keyed: bool
    channels: tuple[Channel, ...]
    #: By channel; None where a tool's file lacks it.
    values: tuple[tuple[int, Style] | None, ...]
    #: By channel, the column that holds each row's unit.
    unit_columns: tuple[int | None, ...]
    request: Request
    #: From a tool, where an empty cell is a metric that does not apply.
    is_sparse: bool
    #: Tools number their processes afresh in every file.
    cluster_prefix: str


def wanted_columns(spec: Spec) -> list[str]:
    """The names that a header must have."""
    values = [spec.baseline, *spec.candidate] if is_wide(spec) else [measure.column for measure in spec.measure]
    labels = [spec.compare_by, *spec.pair_by, *spec.cluster_by, *spec.for_each, *spec.where]
    return [name for name in values + labels if name and name not in (ROW_ORDER, columns.FILE)]


def channels_of(spec: Spec) -> list[Channel]:
    if is_wide(spec):
        systems = [spec.baseline or "", *spec.candidate]
        return [Channel(at, system, system) for at in range(len(spec.measure)) for system in systems]
    return [Channel(at, measure.column or "") for at, measure in enumerate(spec.measure)]


def with_units(study: Study, tables: Sequence[Table], channels: Sequence[Channel]) -> tuple[Measure, ...]:
    """The measures, each with the unit that all of its files are converted to."""
    measures = list(study.spec.measure)
    for channel in channels:
        for table in tables:
            measure, position = measures[channel.measure], _value_position(table, channel.column)
            if measure.unit is None and measure.success is None and position is not None:
                unit = _header_unit(table, position) or numbers.first_unit(table.head.column(position))
                unit = unit or unit_columns.varying_unit(tables, channel.column)
                measures[channel.measure] = measure.model_copy(update={"unit": unit})
    return tuple(measures)


def _value_position(table: Table, name: str) -> int | None:
    if not table.has_header and len(table.columns) == 1:
        return 0
    position = columns.find(table, name)
    if position is None and (table.convention is None or table.separator is not None):
        # time_ms in one file and time_s in another are the same measure.
        stem, unit = units.split_header(name)
        position = columns.find(table, stem) if unit else None
        if position is None or units.split_header(table.columns[position])[1] is None:
            raise columns.missing(table, name)
    return position


def _header_unit(table: Table, position: int) -> str | None:
    header = table.columns[position]
    known = (
        [measure.unit for measure in table.convention.measures if measure.column == header] if table.convention else []
    )
    return known[0] if known else units.split_header(header)[1]


def reading_of(
    study: Study, measures: Sequence[Measure], tables: Sequence[Table], index: int, channels: Sequence[Channel]
) -> Reading:
    spec, table = study.spec, tables[index]

    def label(name: str) -> Label:
        position = columns.find(table, name)
        if position is None and name.casefold() == columns.FILE:
            return table.source.name
        if position is None and not (
            table.convention and any(columns.find(other, name) is not None for other in tables)
        ):
            raise columns.missing(table, name)
        return "" if position is None else position

    system = label(spec.compare_by) if spec.compare_by else table.source.system
    groups, cluster = tuple(map(label, spec.for_each)), tuple(map(label, spec.cluster_by))
    pair = tuple(label(name) for name in spec.pair_by if name != ROW_ORDER)
    where = tuple((label(name), values) for name, values in spec.where.items())
    for column in (system, *groups):
        if isinstance(column, int):
            doubts.refuse_if_labelled_once(table, column)
    values, plain = _styles(study, measures, table, channels)
    labels = [system, *groups, *pair, *cluster, *(column for column, _ in where)]
    # Whoever selects or splits rows by such a column has dealt with the failures.
    markers = [marker for marker in failures.markers_in(table) if table.convention or marker.position not in labels]
    drops_failed = [
        bool(markers)
        and value is not None
        and value[0] not in [marker.position for marker in markers]
        and failures.is_spoilt_by_failure(measures[channel.measure], spec, table, value[0])
        for channel, value in zip(channels, values, strict=True)
    ]
    markers = markers if any(drops_failed) else []
    labels += [marker.position for marker in markers]
    of_units = [unit_columns.to_apply(tables, table, channel.column) for channel in channels]
    for value, position in zip(values, of_units, strict=True):
        labels += [value[0], position] if value and position is not None else []
    keys = frozenset(label for label in (*groups, *pair, *cluster) if isinstance(label, int))
    texts = {label for label in labels if isinstance(label, int)} | ({value[0] for value in values if value} - plain)
    names = frozenset(label for label in (system, *groups, *(column for column, _ in where)) if isinstance(label, int))
    return Reading(
        index=index,
        system=system,
        groups=groups,
        pair=pair,
        cluster=cluster,
        where=where,
        systems=frozenset([spec.baseline, *spec.candidate])
        if spec.compare_by and spec.baseline and spec.candidate
        else None,
        markers=tuple(markers),
        drops_failed=tuple(drops_failed),
        is_keyed=bool(cluster or pair) or (spec.design == "paired" and not is_wide(spec)),
        channels=tuple(channels),
        values=values,
        unit_columns=tuple(of_units),
        request=Request(tuple(sorted(texts)), tuple(sorted(plain - texts)), names, keys),
        is_sparse=table.convention is not None and table.separator is None,
        cluster_prefix=f"{index}:"
        if table.convention and table.convention.cluster_by and spec.design != "paired"
        else "",
    )


def _styles(
    study: Study, measures: Sequence[Measure], table: Table, channels: Sequence[Channel]
) -> tuple[tuple[tuple[int, Style] | None, ...], set[int]]:
    """Each channel's position and style, and the positions that hold plain numbers."""
    positions = [_value_position(table, channel.column) for channel in channels]
    heads = {position: table.head.column(position) for position in positions if position is not None}
    proven = {position: numbers.proven_decimal(head) for position, head in heads.items()}
    marks = set(proven.values()) - {None}
    shared = study.spec.read.decimal or (marks.pop() if len(marks) == 1 else None)
    values: list[tuple[int, Style] | None] = []
    plain, texts = set[int](), set[int]()
    for channel, position in zip(channels, positions, strict=True):
        if position is None:
            values.append(None)
            continue
        measure, header = measures[channel.measure], table.columns[position]
        _refuse_unclear_blanks(study.spec, measure, table, position)
        decimal = "." if position in table.typed else study.spec.read.decimal or proven[position] or shared
        style = Style(
            file=table.source.shown,
            column=header,
            decimal=decimal,
            distrusts_points=decimal is None and _hints_at_decimal_commas(table, position),
            unit=measure.unit,
            bare_unit=_bare_unit(study.spec.measure[channel.measure], measure, table, position),
            success=measure.success,
            must_be_binary=measure.statistic == "proportion",
            blanks_are_zeros=measure.missing == "zero",
        )
        style, is_plain = numbers.settled(style, heads[position])
        (plain if is_plain else texts).add(position)
        values.append((position, style))
    return tuple(values), plain - texts


def _refuse_unclear_blanks(spec: Spec, measure: Measure, table: Table, position: int) -> None:
    """Blanks are to be expected below a column that is shorter than others, and in rows that `where` sets aside."""
    header, unit = table.columns[position], measure.unit
    if measure.missing or table.convention or spec.run or (spec.where and not doubts.is_takings(header, unit)):
        return
    own = columns.head_cells(table, position)
    while own and not own[-1] and (is_wide(spec) or (spec.design == "single" and len(spec.measure) > 1)):
        own.pop()
    if doubts.blanks_may_be_zeros(header, unit, own):
        raise doubts.unclear_blanks(table, header, None if is_wide(spec) else header)


def _bare_unit(stated: Measure, measure: Measure, table: Table, position: int) -> str | None:
    own = _header_unit(table, position)
    if own and measure.unit and units.conversion(own, measure.unit) is None:
        cause = f"column {quoted(table.columns[position])} is in {own}, but the measure is in {measure.unit}."
        remedy = Advice("Compare like with like, or fix the measure's ", Setting(unit=None), ".")
        raise refusal(cause, remedy, table.source.shown)
    return own or stated.unit


def _hints_at_decimal_commas(table: Table, position: int) -> bool:
    if table.separator is None:
        return False
    own = columns.head_cells(table, position)[:500]
    # 987 beside 1.250 is how thousands look; 0.987 beside it would be how decimals do.
    if all(any(re.fullmatch(pattern, cell) for cell in own) for pattern in (r"\d{3}", r"\d\.\d{3}")):
        return True
    others = (table.head.column(other)[:200] for other in range(min(len(table.columns), 50)) if other != position)
    return table.separator != "," and any(numbers.proven_decimal(other) == "," for other in others)
