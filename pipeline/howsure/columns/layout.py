"""Where each thing that a spec names is in each file, and how its numbers are written there."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import chain, product
from typing import Any, NamedTuple

import pyarrow as pa

from howsure.columns import counts, derived, failures, solver_status, timeouts, units_of_measure, warning_signs
from howsure.columns.commits import find_commits
from howsure.columns.ids import share_to_follow
from howsure.columns.implied import is_wide, label_columns, question_columns, with_implied
from howsure.columns.needs import Needs, TidyNeeds
from howsure.columns.sampled import id_columns, with_sampled
from howsure.columns.units_of_measure import UnitColumn
from howsure.errors import Advice, Setting, listing, quoted, refusal
from howsure.numerics.samples import VALUE
from howsure.read import headers, numbers
from howsure.read.cells import BLANK
from howsure.read.log_tables import remarks_of
from howsure.read.numbers import Style
from howsure.read.plus_minus import Half, half_of
from howsure.read.table import Request, Table, folded
from howsure.spec import dimensions
from howsure.spec.keys import ROW_ORDER, Measure, Spec
from howsure.spec.study import Study
from howsure.statistics import PROPORTION

#: A column's position, or the text that every row of the file has.
Label = int | str
#: A system may be named by several columns together.
SystemLabel = Label | tuple[Label, ...]
Marker = failures.Marker | solver_status.SolverStatus
#: By a column's position; None where nothing settles it.
DecimalMarks = Mapping[int, str | None]


class Values(NamedTuple):
    """A column of one measure's values."""

    #: As the spec has it.
    name: str
    #: Both None where a tool's file lacks it.
    position: int | None = None
    style: Style | None = None
    #: Its first cells are bare numbers, which Arrow can parse.
    is_plain: bool = False
    unit_column: UnitColumn | None = None
    #: A failed run's value is left out.
    drops_failed: bool = False
    #: Where its cells are such as 12.3 ± 0.4, which of the two numbers is wanted.
    half: Half | None = None
    #: Under a timeout: a blank stands for a run that did not finish.
    blank_is_unfinished: bool = False


class MeasureColumns(NamedTuple):
    """Where one measure is in one file."""

    measure: Measure
    #: Its columns by name: `VALUE`, then the further ones. There is one such set for each system with its own columns.
    sets: Sequence[Mapping[str, Values]]


class Condition(NamedTuple):
    label: Label
    accepted: tuple[str, ...]


class TidyColumns(NamedTuple):
    """What a tidy row holds besides its group and its measures."""

    system: SystemLabel
    cluster: tuple[Label, ...]
    #: The factors, then the other labels.
    named: tuple[Label, ...]
    numbers: tuple[Values, ...]

    @property
    def labels(self) -> tuple[SystemLabel, ...]:
        return (self.system, *self.cluster, *self.named)


@dataclass(frozen=True)
class Reading:
    """How to read one file. It is all that a worker needs besides the block."""

    index: int
    system: SystemLabel
    groups: tuple[Label, ...]
    pair: tuple[Label, ...]
    cluster: tuple[Label, ...]
    where: tuple[Condition, ...]
    #: The systems to keep; None for all.
    systems: frozenset[str] | None
    #: The systems that have a column each. Every line is unpivoted into a row for each of them.
    side_by_side: Sequence[str]
    measures: Sequence[MeasureColumns]
    #: The columns that say whether a run failed.
    markers: Sequence[Marker]
    #: Rows must be brought together by pair or by cluster. Otherwise any pairs arrive already aligned.
    is_keyed: bool
    #: From a tool, where an empty cell is a metric that does not apply.
    is_sparse: bool
    #: Even so, every question should have each of its task's scores.
    expects_every_value: bool
    #: Tools number their processes afresh in every file.
    cluster_prefix: str
    #: Which user or question a row is of, and the share of them to follow.
    ids: tuple[Label, ...]
    share_of_ids: float
    notes_places: bool
    #: Where rows are wanted as they are. A cell is then a whole group.
    tidy: TidyColumns | None = None
    #: Where rows count trials: the column that says which day or week they are of.
    period: Label | None = None

    @cached_property
    def request(self) -> Request:
        tidy = self.tidy or TidyColumns(self.system, self.cluster, (), ())
        names = _positions(tidy.system, *self.groups, *(condition.label for condition in self.where))
        keys = _positions(*self.groups, *self.pair, self.period, *tidy.cluster, *tidy.named)
        texts = {*names, *keys, *_positions(*self.ids), *(marker.position for marker in self.markers)}
        plain: set[int] = set()
        measured = [column for one in self.measures for named in one.sets for column in named.values()]
        for column in (*measured, *tidy.numbers):
            (plain if column.is_plain else texts).update(_positions(column.position))
            texts.update(_positions(column.unit_column and column.unit_column.position))
        return Request(tuple(sorted(texts)), tuple(sorted(plain - texts)), names, keys)

    def relabelled(self, change: Callable[[Label], Label]) -> "Reading":
        """With every label changed. Files that differ only in their labels can be read together."""

        def changed(label: Any) -> Any:
            return tuple(map(change, label)) if isinstance(label, tuple) else change(label)

        labels = {name: changed(getattr(self, name)) for name in ("system", "groups", "pair", "cluster", "ids")}
        where = tuple(Condition(change(label), accepted) for label, accepted in self.where)
        if tidy := self.tidy:
            tidy = tidy._replace(system=changed(tidy.system), cluster=changed(tidy.cluster), named=changed(tidy.named))
        return replace(self, **labels, where=where, tidy=tidy)


def _positions(*labels: SystemLabel | None) -> frozenset[int]:
    parts = chain.from_iterable(label if isinstance(label, tuple) else [label] for label in labels)
    return frozenset(part for part in parts if isinstance(part, int))


def wanted_columns(spec: Spec, needs: Needs) -> list[str]:
    """The names that a header must have."""
    values = [measure.column for measure in spec.measure]
    values += [column for measure in spec.measure for column in measure.further_columns.values()]
    if is_wide(spec, needs):
        # Each system may have its own further columns, whose names only contain the spec's.
        values = [spec.baseline, *spec.candidate]
    named = (*values, *label_columns(spec), *question_columns(needs))
    return [name for name in named if name and name not in (ROW_ORDER, headers.FILE)]


class Binding:
    """A study whose every key is settled, and how to read each of its tables."""

    def __init__(self, study: Study, needs: Needs, tables: Sequence[Table]) -> None:
        commits = find_commits(study, needs, tables)
        tables, self._system_of_file = commits.tables, commits.names
        study, implied = with_implied(commits.study, needs, tables)
        self.study, inferred = (study, []) if needs.is_history else with_sampled(study, tables)
        if needs.against:
            self.study = self.study.changed(for_each=(*self.study.spec.for_each, needs.against))
        self.needs, self.tables, spec = needs, tables, self.study.spec
        remarks = remarks_of(tables)
        #: What was guessed, in words.
        self.implied: tuple[str, ...] = (*remarks[:3], *derived.in_words(spec), *implied, *commits.said, *inferred)
        self._side_by_side = list(dict.fromkeys([spec.baseline or "", *spec.candidate])) if is_wide(spec, needs) else []
        #: The systems that are known before any row is read; none where a column's labels name them.
        self.named_systems = self._side_by_side or [name for name in spec.data if name]
        self.rows_per_line = len(self._side_by_side) or 1
        #: One column may be shorter than the next, so the blanks below it are no loss.
        self.may_be_ragged = not needs.has_systems or (bool(self._side_by_side) and not needs.is_paired)
        #: The share of the sampled ids that is checked for those that recur, or are in two systems.
        self.share_of_ids = share_to_follow(sum(table.size for table in tables))
        self._units_written = cache(self._read_units)
        #: Some measure has only the rows whose units are of its kind.
        self.has_kinds = False
        if needs.has_measures:
            self._split_by_kind()
        #: Each has the unit that all of its files are converted to.
        self.measures = tuple(map(self._with_unit, self.study.spec.measure)) if needs.has_measures else ()
        #: A tidy row's further columns of numbers, each with its unit.
        self.numbers = self._further_numbers()
        self.readings = self._readings()
        if any(measure.timeout for measure in self.measures) and (markers := self.readings[0].markers):
            said = listing(tables[0].columns[marker.position] for marker in markers)
            self.implied += (f"the runs that failed are told by {said}",)

    def _further_numbers(self) -> list[Measure]:
        names = self.needs.tidy.numbers if self.needs.tidy else ()
        return [self._with_unit(Measure(column=name), [name]) for name in names]

    def _readings(self) -> list[Reading]:
        readings = [self._reading(index, table) for index, table in enumerate(self.tables)]
        return [self._tidied(reading, self.needs.tidy) for reading in readings] if self.needs.tidy else readings

    @property
    def notes_places(self) -> bool:
        """Where two systems take turns through a file, a drift that they share cancels."""
        spec, needs = self.study.spec, self.needs
        return spec.check_dependence and needs.has_systems and not needs.is_paired and not spec.has_named_data

    @property
    def has_sparse_pairs(self) -> bool:
        """Whether a system may have a benchmark's rows without one of its measures, which no count of pairs shows."""
        return self.needs.is_paired and (self.has_kinds or any(reading.is_sparse for reading in self.readings))

    @property
    def _joins_pairs(self) -> bool:
        """Those of a wide table arrive aligned, but only the join sets all the systems side by side."""
        return self.needs.ranks_within_blocks or (self.needs.is_paired and not self._side_by_side)

    def id_columns(self, table: Table) -> tuple[str, ...]:
        """Empty where every id is meant to be in every system."""
        return () if self.needs.is_paired or self._side_by_side else id_columns(self.study.spec, table)

    def _columns_of(self, measure: Measure) -> list[str]:
        return self._side_by_side or [measure.column or ""]

    def _with_unit(self, measure: Measure, columns: Sequence[str] = ()) -> Measure:
        for name, table in product(columns or self._columns_of(measure), self.tables):
            position = _value_position(table, name)
            if measure.unit is None and measure.success is None and position is not None:
                unit = _header_unit(table, position) or numbers.first_unit(_first_cells(table, position, measure))
                measure = measure.model_copy(update={"unit": unit})
        return timeouts.in_own_unit(self.study, measure)

    def _unit_position(self, table: Table, name: str) -> int | None:
        return units_of_measure.position_of(table, name, is_of_a_system=bool(self._side_by_side))

    def _read_units(self, *names: str) -> list[str]:
        """All that any table's column of units says of these columns. Empty where there is no such column."""
        written: list[str] = []
        for name, table in product(names, self.tables):
            if (position := self._unit_position(table, name)) is not None:
                written += units_of_measure.written_in(table, name, position, self.study.spec.where)
        return list(dict.fromkeys(written)) if units_of_measure.are_units(written) else []

    def _split_by_kind(self) -> None:
        measures = []
        for measure in self.study.spec.measure:
            written = [] if measure.is_share else self._units_written(*self._columns_of(measure))
            measures += units_of_measure.measures_for(measure, written) if written else [measure]
        self.has_kinds = len(measures) > len(self.study.spec.measure)
        self.study = self.study.changed(measure=tuple(measures))
        if self.has_kinds:
            kinds = (one.label + (f" ({one.better} is better)" if one.better else "") for one in measures)
            self.implied += (f"a measure for each kind of unit: {', '.join(kinds)}",)

    def _unit_column(self, table: Table, name: str, measure: Measure) -> UnitColumn | None:
        names = self._side_by_side if name in self._side_by_side else [name]
        written = [] if measure.is_share else self._units_written(*names)
        return (
            units_of_measure.for_measure(self._unit_position(table, name), measure.unit, written) if written else None
        )

    def _label(self, table: Table, name: str) -> Label:
        if (position := headers.find(table, name)) is not None:
            return position
        if name.casefold() == headers.FILE:
            return table.source.name
        if table.convention and any(headers.find(other, name) is not None for other in self.tables):
            return ""
        raise headers.missing(table, name)

    def _reading(self, index: int, table: Table) -> Reading:
        spec, is_paired, label = self.study.spec, self.needs.is_paired, partial(self._label, table)
        naming = tuple(map(label, spec.compare_by)) or (self._system_of_file[index],)
        system = naming if len(naming) > 1 else naming[0]
        groups, cluster = tuple(map(label, spec.for_each)), tuple(map(label, spec.cluster_by))
        pair = tuple(label(name) for name in spec.pair_by if name != ROW_ORDER)
        where = tuple(Condition(label(name), accepted) for name, accepted in spec.where.items())
        # A second column of names may be blank wherever it does not apply.
        for column in (naming[0], *groups):
            warning_signs.refuse_if_labelled_once(table, column)
        further = map(label, question_columns(self.needs))
        labels = _positions(system, *groups, *pair, *cluster, *dict(where), *further)
        has_timeout = any(measure.timeout for measure in self.measures)
        markers = solver_status.markers_in(table, labels) if has_timeout else failures.markers_in(table, labels)
        marks = self._decimal_marks_in(table)
        measures = [self._measure_columns(table, at, marks, markers) for at in range(len(self.measures))]
        drops_failed = any(named[VALUE].drops_failed for one in measures for named in one.sets)
        has_own_clusters = _names_own_clusters(spec, table) and not is_paired
        return Reading(
            index=index,
            system=system,
            groups=groups,
            pair=pair,
            cluster=cluster,
            where=where,
            systems=_chosen_systems(spec),
            side_by_side=self._side_by_side,
            measures=measures,
            markers=markers if drops_failed else (),
            is_keyed=bool(cluster or pair) or self._joins_pairs,
            is_sparse=table.convention is not None and table.separator is None,
            expects_every_value=_is_exam(table),
            cluster_prefix=f"{index}:" if has_own_clusters else "",
            ids=tuple(map(label, self.id_columns(table))),
            share_of_ids=self.share_of_ids,
            notes_places=self.notes_places,
            period=self._period(table),
        )

    def _period(self, table: Table) -> Label | None:
        name = counts.period_column(self.study.spec, self.tables[0]) if self.study.spec.counts_trials else None
        if name is None:
            return None
        label = self._label(table, name)
        warning_signs.refuse_if_labelled_once(table, label)
        return label

    def _tidied(self, reading: Reading, needs: TidyNeeds) -> Reading:
        """Systems and clusters become labels, so that there may be any number of them."""
        table = self.tables[reading.index]
        named = tuple(self._label(table, name) for name in (*needs.factors, *needs.labels))
        for label in named:
            warning_signs.refuse_if_labelled_once(table, label)
        cluster = reading.cluster and (reading.cluster_prefix, *reading.cluster)
        tidy = TidyColumns(reading.system, cluster, named, tuple(self._number(table, one) for one in self.numbers))
        return replace(reading, system="", systems=None, cluster=(), is_keyed=False, ids=(), tidy=tidy)

    def _number(self, table: Table, number: Measure) -> Values:
        name = number.column or ""
        decimals = _decimal_marks(table, _positions(_value_position(table, name)), self.study.spec.read.decimal)
        return self._column(table, Measure(column=name), number, name, decimals, ())

    def _measure_columns(self, table: Table, at: int, marks: DecimalMarks, markers: Sequence[Marker]) -> MeasureColumns:
        stated, measure = self.study.spec.measure[at], self.measures[at]
        self._refuse_if_unsuited(table, measure)
        sets = []
        for name in self._columns_of(measure):
            if measure.out_of:
                values = self._count(table, measure, name)
            else:
                values = self._column(table, _as_read(stated), _as_read(measure), name, marks, markers)
            sets.append({VALUE: values._replace(blank_is_unfinished=self._is_blank_unfinished(table, measure))})
            if measure.plus_minus:
                sets[-1]["sd"] = values._replace(half="spread", drops_failed=False)
        for key, column in measure.further_columns.items():
            for named, name in zip(sets, counts.for_each_system(table, self._side_by_side, column), strict=True):
                named[key] = self._further_column(table, measure, key, name, marks)
        return MeasureColumns(measure, sets)

    def _is_blank_unfinished(self, table: Table, measure: Measure) -> bool:
        """Not where a blank may only be the end of a shorter column, or a metric that does not apply."""
        may_be_shorter = self.may_be_ragged and (bool(self._side_by_side) or len(self.measures) > 1)
        return bool(measure.timeout) and not (measure.missing or may_be_shorter or table.convention or self.has_kinds)

    def _refuse_if_unsuited(self, table: Table, measure: Measure) -> None:
        if measure.per and (period := counts.period_of_totals(self.study.spec, table)):
            counts.refuse_totals(self.study, f"each system has one row for each {quoted(period)}")
        if (measure.further_columns or measure.plus_minus) and table.convention:
            key = next(iter(measure.further_columns), "plus_minus")
            cause = f"`{key}` needs a plain table with a row for each measurement."
            raise refusal(cause, "Give the systems' names in a column, or a file for each.", table.source.shown)

    def _decimal_marks_in(self, table: Table) -> DecimalMarks:
        """Of all the measures' values."""
        names = chain.from_iterable(map(self._columns_of, self.measures))
        positions = _positions(*(_value_position(table, name) for name in names))
        return _decimal_marks(table, positions, self.study.spec.read.decimal)

    def _further_column(self, table: Table, measure: Measure, key: str, name: str, marks: DecimalMarks) -> Values:
        if key in ("out_of", "n"):
            return self._count(table, measure, name)
        # `checks.py` has its own words for a blank.
        stated = Measure(column=name, missing=measure.missing or "skip")
        if key == "sd":
            # A bare spread is in the unit of its mean, and any other is converted to that.
            stated = Measure(column=name, missing="skip", unit=measure.unit)
        if key == "truth":
            stated = Measure(column=name, missing="skip", success=measure.success, statistic=PROPORTION.name)
        positions = _positions(*marks, _value_position(table, name))
        decimals = _decimal_marks(table, positions, self.study.spec.read.decimal)
        return self._column(table, stated, self._with_unit(stated), name, decimals, ())

    def _count(self, table: Table, measure: Measure, name: str) -> Values:
        position, plain = _value_position(table, name), Measure(column=name, missing=measure.missing)
        assert position is not None
        stated = "." if position in table.typed else self.study.spec.read.decimal
        return self._column(table, plain, plain, name, {position: stated or counts.decimal_mark(table, position)}, ())

    def _column(
        self,
        table: Table,
        stated: Measure,
        measure: Measure,
        name: str,
        decimals: DecimalMarks,
        markers: Sequence[Marker],
    ) -> Values:
        spec, position = self.study.spec, _value_position(table, name)
        if position is None:
            return Values(name)
        self._refuse_unclear_blanks(measure, table, position)
        unit_column = self._unit_column(table, name, measure)
        style = Style(
            file=table.source.shown,
            column=table.columns[position],
            decimal=decimals[position],
            distrusts_points=decimals[position] is None and warning_signs.hints_at_decimal_commas(table, position),
            unit=None if unit_column else measure.unit,
            bare_unit=None if unit_column else _bare_unit(stated, measure, table, position),
            success=measure.success,
            must_be_binary=self.needs.is_outcome(measure),
            blanks_are_zeros=measure.missing == "zero",
            missing_codes=spec.read.missing_codes or (),
        )
        style, is_plain = numbers.settled(style, _first_cells(table, position, measure))
        may_fail = bool(markers) and all(marker.position != position for marker in markers)
        drops_failed = may_fail and failures.is_spoilt_by_failure(measure, spec, self.needs, table, position)
        if measure.plus_minus:
            return Values(name, position, style, False, unit_column, drops_failed, half="mean")
        return Values(name, position, style, is_plain, unit_column, drops_failed)

    def _refuse_unclear_blanks(self, measure: Measure, table: Table, position: int) -> None:
        """Blanks are to be expected below a column that is shorter than others, and in rows that `where` sets aside."""
        spec, header, unit = self.study.spec, table.columns[position], measure.unit
        is_set_aside = spec.where and not warning_signs.is_revenue_or_clicks(header, unit)
        if measure.missing or measure.timeout or table.convention or spec.run or is_set_aside:
            return
        own = headers.head_cells(table, position)
        has_neighbours = self._side_by_side or (not self.needs.has_systems and len(spec.measure) > 1)
        while has_neighbours and own and own[-1] in BLANK:
            own.pop()
        if warning_signs.blanks_may_be_zeros(header, unit, own):
            raise warning_signs.unclear_blanks(table, header, None if self._side_by_side else header)


def _first_cells(table: Table, position: int, measure: Measure) -> pa.Array:
    cells = table.head.column(position)
    return half_of(cells, "mean") if measure.plus_minus else cells


def _as_read(measure: Measure) -> Measure:
    """Beside a column of scores, `success` is a label of the `truth` column."""
    holds_scores = measure.truth and not measure.likely_statistic.reads_outcomes
    return measure.model_copy(update={"success": None}) if holds_scores else measure


def _is_exam(table: Table) -> bool:
    return table.convention is not None and table.convention.evaluation is not None


def _names_own_clusters(spec: Spec, table: Table) -> bool:
    """Whether the clusters are those that a tool numbers. A parameter's value is the same cluster in every file."""
    own = table.convention.cluster_by if table.convention else ()
    return not set(map(folded, own)).isdisjoint(map(folded, spec.cluster_by))


def _chosen_systems(spec: Spec) -> frozenset[str] | None:
    return frozenset([spec.baseline, *spec.candidate]) if spec.compare_by and spec.baseline and spec.candidate else None


def _value_position(table: Table, name: str) -> int | None:
    if not table.has_header and len(table.columns) == 1:
        return 0
    position = headers.find(table, name)
    if position is None and (table.convention is None or table.separator is not None):
        # time_ms in one file and time_s in another are the same measure.
        position = headers.find(table, dimensions.possible_stem(name)) if dimensions.possible_unit(name) else None
        if position is None or dimensions.possible_unit(table.columns[position]) is None:
            raise headers.missing(table, name)
    return position


def _header_unit(table: Table, position: int) -> str | None:
    header = table.columns[position]
    known = (
        [measure.unit for measure in table.convention.measures if measure.column == header] if table.convention else []
    )
    return known[0] if known else dimensions.split_header(header)[1]


def _decimal_marks(table: Table, positions: frozenset[int], stated: str | None) -> DecimalMarks:
    """A column that does not show its own mark takes the one that the others agree on."""
    proven = {position: numbers.proven_decimal(table.head.column(position)) for position in positions}
    marks = set(proven.values()) - {None}
    shared = marks.pop() if len(marks) == 1 else None
    return {position: "." if position in table.typed else stated or own or shared for position, own in proven.items()}


def _bare_unit(stated: Measure, measure: Measure, table: Table, position: int) -> str | None:
    own, possible = _header_unit(table, position), dimensions.possible_unit(table.columns[position])
    if not own and possible and measure.unit and dimensions.conversion(possible, measure.unit):
        return possible
    if own and measure.unit and dimensions.conversion(own, measure.unit) is None:
        cause = f"column {quoted(table.columns[position])} is in {own}, but the measure is in {measure.unit}."
        remedy = Advice("Compare like with like, or fix the measure's ", Setting(unit=None), ".")
        raise refusal(cause, remedy, table.source.shown)
    return own or stated.unit
