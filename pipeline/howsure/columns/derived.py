"""A table with further columns: those of `derive`, and one for an expression in `where`.

They come after the file's own, and are computed block by block. So every later stage takes them for ordinary columns.
"""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.columns import arithmetic, units_of_measure, warning_signs
from howsure.errors import Advice, Setting, quoted, refusal, suggestion
from howsure.numerics.series import Floats
from howsure.read import headers, numbers
from howsure.read.arrays import Flags, flags, trimmed
from howsure.read.cells import is_missing, mostly_values
from howsure.read.numbers import Style
from howsure.read.table import Block, Request, Rows, Source, Table, Wrapper, folded
from howsure.spec import dimensions, expressions
from howsure.spec.expressions import CONDITION
from howsure.spec.keys import Spec
from howsure.spec.study import KeyPath, Study

_GUARD = "Leave such rows out with `where`, or give them a value, as in `a / b if b else 0`."


class _Input(NamedTuple):
    """A column of the file that some expression reads."""

    position: int
    style: Style
    #: Its first cells are bare numbers, which Arrow can parse.
    is_plain: bool
    holds_text: bool


@dataclass(frozen=True)
class _Recipe:
    """All that a worker needs besides the block. Its mappings go by the names that the spec uses."""

    source: Source
    #: How many columns the file has.
    width: int
    #: In the order of the new columns.
    formulas: Mapping[str, ast.expr]
    inputs: Mapping[str, _Input]
    where: Mapping[str, Sequence[str]]
    #: Those of these columns that are measured.
    measured: Sequence[str]
    #: The inputs that are compared with text, and so must be read as they were written.
    as_written: frozenset[str]
    #: The columns that hold text, and not numbers.
    texts: frozenset[str]
    #: For each new column, the earlier ones that it rests on, in order.
    rests_on: Mapping[str, Sequence[str]]


class _Cells:
    """One block, as its expressions see it."""

    def __init__(self, recipe: _Recipe, rows: Rows, wanted: Flags | None = None) -> None:
        """Derived columns are computed once, for the `wanted` rows. Without those, for the rows that ask."""
        self._recipe, self._rows, self._wanted = recipe, rows, wanted
        self._derived: dict[str, Floats | pa.Array] = {}

    def holds_text(self, column: str) -> bool:
        return column in self._recipe.texts

    def numbers(self, column: str, in_play: Flags) -> Floats:
        if column in self._recipe.inputs:
            return self._parsed(column, in_play)
        if self.holds_text(column):
            raise refusal(f"{quoted(column)} is text, where a number is needed.", "Compare it with text, in quotes.")
        return np.asarray(self._computed(column, in_play))

    def text(self, column: str, in_play: Flags) -> pa.Array:
        recipe = self._recipe
        if column in recipe.inputs:
            return trimmed(self._rows.column(recipe.inputs[column].position).cast(pa.string()).fill_null(""))
        if column not in recipe.formulas:
            return pa.repeat(recipe.source.name, len(in_play))
        values = self._computed(column, in_play)
        is_truth = arithmetic.gives_truth(recipe.formulas[column])
        return values if self.holds_text(column) else arithmetic.as_text(values, is_truth)

    def _computed(self, column: str, in_play: Flags) -> Floats | pa.Array:
        if self._wanted is None:
            return _Cells(self._recipe, self._rows, in_play)._computed(column, in_play)
        for name in (*self._recipe.rests_on[column], column):
            if name not in self._derived:
                compute = arithmetic.text if self.holds_text(name) else arithmetic.numbers
                self._derived[name] = compute(self._recipe.formulas[name], self, self._wanted)
        return self._derived[column]

    def _parsed(self, column: str, in_play: Flags) -> Floats:
        position, style, *_ = self._recipe.inputs[column]
        cells = self._rows.column(position)
        if cells.type == pa.string() and not in_play.all():
            # What a row that is out of play holds may be no number at all.
            cells = pc.if_else(in_play, cells, "")
        return numbers.parse(cells, self._rows.lines, style).values

    def kept(self) -> Flags:
        """The rows that `where` keeps. Plain values go first, so that they can guard an expression."""
        keep = np.ones(len(self._rows.lines), bool)
        for column, accepted in sorted(self._recipe.where.items(), key=lambda one: one[0] in self._recipe.formulas):
            if column.startswith(CONDITION):
                holds = arithmetic.truth(self._recipe.formulas[column], self, keep)
                keep = keep & ((holds == 1) | self._is_lost(keep & np.isnan(holds)))
            else:
                keep = keep & flags(pc.is_in(self.text(column, keep), pa.array(accepted)))
        return keep

    def _is_lost(self, in_play: Flags) -> Flags:
        """`ms < 100` must not hide the runs that have no time. They stay, and are counted as missing."""
        is_lost = np.zeros(len(in_play), bool)
        for column in self._recipe.measured if in_play.any() else ():
            is_lost |= np.isnan(self.numbers(column, in_play))
        return is_lost & in_play


def _with_derived(recipe: _Recipe, rows: Rows, request: Request) -> Rows:
    columns = {at: rows.columns[at] for at in (*request.texts, *request.numbers) if at < recipe.width}
    try:
        keep = _Cells(recipe, rows).kept()
        cells = _Cells(recipe, rows, keep)
        for at, name in enumerate(recipe.formulas, recipe.width):
            if name.startswith(CONDITION):
                columns[at] = arithmetic.as_text(keep.astype(float), is_truth=True)
            elif at in request.numbers and name not in recipe.texts:
                columns[at] = pa.array(np.ascontiguousarray(cells.numbers(name, keep)))
            elif at in (*request.texts, *request.numbers):
                columns[at] = cells.text(name, keep)
    except arithmetic.Undefined as error:
        raise refusal(f"{error}.", _GUARD, recipe.source.shown, int(rows.lines[error.row])) from None
    return rows._replace(columns={at: columns[at] for at in (*request.texts, *request.numbers)})


class _DerivedBlock(NamedTuple):
    block: Block
    recipe: _Recipe

    @property
    def size(self) -> int:
        return self.block.size

    def rows(self, request: Request) -> Rows:
        recipe = self.recipe
        texts, plain = ({at for at in own if at < recipe.width} for own in (request.texts, request.numbers))
        for name, column in recipe.inputs.items():
            (plain if column.is_plain and name not in recipe.as_written else texts).add(column.position)
        names, keys = (frozenset(texts & own) for own in (request.names, request.keys))
        own = Request(tuple(sorted(texts)), tuple(sorted(plain - texts)), names, keys)
        return _with_derived(recipe, self.block.rows(own), request)


class _DerivedTable(Wrapper):
    def __init__(self, table: Table, recipe: _Recipe) -> None:
        super().__init__(table)
        self._recipe, self.columns, self.has_header = recipe, [*table.columns, *recipe.formulas], True
        numeric = (at for at, name in enumerate(recipe.formulas, recipe.width) if name not in recipe.texts)
        self.typed = table.typed | frozenset(numeric)
        self.head = _with_derived(recipe, table.head, Request(tuple(range(len(self.columns))), ()))

    def blocks(self) -> Iterator[Block]:
        return (_DerivedBlock(block, self._recipe) for block in self._table.blocks())


def formulas_of(study: Study) -> dict[str, ast.expr]:
    written = study.spec.derive | expressions.conditions_in(study.spec.where)
    return {name: expressions.parse(text) for name, text in written.items()}


def in_words(spec: Spec) -> list[str]:
    """For reports, whose readers may not have the spec."""
    conditions = expressions.conditions_in(spec.where).values()
    return [
        *(f"{name} = {text}" for name, text in spec.derive.items()),
        *(f"only rows where {one}" for one in conditions),
    ]


def in_the_file(study: Study, wanted: Sequence[str]) -> list[str]:
    """The columns that a header must have, given those that the spec names."""
    formulas = formulas_of(study)
    read = (name for formula in formulas.values() for name in expressions.columns_in(formula))
    not_in_the_file = {*map(folded, formulas), *([headers.FILE] if formulas else [])}
    return [name for name in (*wanted, *read) if folded(name) not in not_in_the_file]


def with_derived(study: Study, tables: Sequence[Table]) -> list[Table]:
    formulas = formulas_of(study)
    return [_DerivedTable(table, _recipe(study, formulas, table, tables[0])) if formulas else table for table in tables]


def _key(name: str) -> KeyPath:
    return ("where",) if name.startswith(CONDITION) else ("derive", name)


def _recipe(study: Study, formulas: Mapping[str, ast.expr], table: Table, first: Table) -> _Recipe:
    read: list[str] = []
    for at, (name, formula) in enumerate(formulas.items()):
        _refuse_if_unsuited(study, name, table)
        earlier = list(formulas)[:at]
        for column in expressions.columns_in(formula):
            if column not in earlier and headers.find(table, column) is None and column != headers.FILE:
                remedy = suggestion(column, [*filter(None, table.columns), *earlier], "columns")
                raise study.error(_key(name), f"{table.source.shown} has no column {quoted(column)}.", remedy)
            read.append(column)
    filtered = [name for name in study.spec.where if name in formulas or headers.find(table, name) is not None]
    own = [name for name in (*read, *filtered) if name not in formulas and headers.find(table, name) is not None]
    inputs = {name: _input(study, name, table, first) for name in own}
    texts, rests_on = _kinds_and_order(formulas, inputs)
    measures = [measure.column for measure in study.spec.measure if measure.column]
    positions = {headers.find(table, name) for name in measures}
    measured = [*(name for name in inputs if inputs[name].position in positions), *formulas.keys() & measures]
    return _Recipe(
        source=table.source,
        width=len(table.columns),
        formulas=formulas,
        inputs=inputs,
        where={name: study.spec.where[name] for name in filtered},
        measured=[name for name in measured if name not in texts],
        as_written=frozenset([*filtered, *(name for one in formulas.values() for name in _beside_text(one))]),
        texts=texts,
        rests_on=rests_on,
    )


def _kinds_and_order(
    formulas: Mapping[str, ast.expr], inputs: Mapping[str, _Input]
) -> tuple[frozenset[str], dict[str, list[str]]]:
    texts = {name for name, one in inputs.items() if one.holds_text} | ({headers.FILE} - {*inputs, *formulas})
    rests_on: dict[str, list[str]] = {}
    for name, formula in formulas.items():
        if arithmetic.gives_text(formula, texts.__contains__):
            texts.add(name)
        earlier = [column for column in expressions.columns_in(formula) if column in rests_on]
        rests_on[name] = list(dict.fromkeys(one for column in earlier for one in (*rests_on[column], column)))
    return frozenset(texts), rests_on


def _beside_text(formula: ast.expr) -> Iterator[str]:
    """The columns that may be compared with a text, where 1.10 is not 1.1."""
    for node in ast.walk(formula):
        if not isinstance(node, ast.Compare):
            continue
        has_text = any(isinstance(getattr(one, "value", 0), str) for one in ast.walk(node))
        if has_text or any(map(arithmetic.are_matched, [node.left, *node.comparators], node.ops, node.comparators)):
            yield from expressions.columns_in(node)


def _refuse_if_unsuited(study: Study, name: str, table: Table) -> None:
    if any(folded(column) == folded(name) for column in table.columns):
        raise study.error(
            _key(name), f"{table.source.shown} has a column {quoted(name)} already.", "Choose a new name."
        )
    if table.convention and table.convention.summaries:
        remedy = Advice("Choose its benchmarks by their values, as in ", Setting(where="{benchmark: [a, b]}"), ".")
        raise study.error(_key(name), f"{table.source.shown} holds summaries, and an expression needs rows.", remedy)


def _refuse_mixed_units(study: Study, name: str, table: Table) -> None:
    position = units_of_measure.position_of(table, name)
    if position is not None and len(units_of_measure.written_in(table, name, position, study.spec.where)) > 1:
        cause = f"{quoted(name)} is in several units, which an expression cannot tell apart."
        raise refusal(cause, Advice("Choose one with ", Setting(where=None), "."), table.source.shown)


def _input(study: Study, name: str, table: Table, first: Table) -> _Input:
    """Its numbers are in the unit that the first file has, so that a formula means the same in every file."""
    position, read = headers.find(table, name), study.spec.read
    assert position is not None
    cells, written = table.head.column(position), headers.head_cells(table, position)
    _refuse_mixed_units(study, name, table)
    decimal = "." if position in table.typed else read.decimal or numbers.proven_decimal(cells)
    style = Style(
        file=table.source.shown,
        column=table.columns[position],
        decimal=decimal,
        distrusts_points=decimal is None and warning_signs.hints_at_decimal_commas(table, position),
        unit=headers.unit_of(first, name) or headers.unit_of(table, name),
        bare_unit=dimensions.split_header(table.columns[position])[1],
        missing_codes=read.missing_codes or (),
    )
    holds_text = not mostly_values(written) and not all(map(is_missing, written))
    return _Input(position, *numbers.settled(style, cells), holds_text)
