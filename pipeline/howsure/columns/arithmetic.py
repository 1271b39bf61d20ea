"""The value of an expression in each row of a block.

A number or a truth is a float, with NaN for a blank. Text is an Arrow array. Each part is told which rows are **in
play**: those that `where` keeps, and whose result it can still change. Only they can be in error, so
`t / n if n else 0` never divides by zero.
"""

import ast
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howsure.errors import quoted, refusal
from howsure.numerics.series import Floats
from howsure.read.arrays import Flags, flags
from howsure.read.cells import is_missing, plain_number
from howsure.read.numbers import outcome_key
from howsure.spec.expressions import column_named_by

_ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Not: np.logical_not,
}
#: By the names that NumPy and Arrow share.
_COMPARISONS: dict[type, str] = {
    ast.Eq: "equal",
    ast.NotEq: "not_equal",
    ast.Lt: "less",
    ast.LtE: "less_equal",
    ast.Gt: "greater",
    ast.GtE: "greater_equal",
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": np.abs,
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "log": lambda value, base=np.e: np.log(value) / np.log(base),
    "exp": np.exp,
    "sqrt": np.sqrt,
    "round": lambda value, places=0: np.rint(value * 10.0**places) / 10.0**places,
}


class Undefined(Exception):
    """A part of an expression has no value in some row."""

    def __init__(self, node: ast.expr, cause: str, rows: Flags) -> None:
        super().__init__(f"{quoted(ast.unparse(node), 80)} {cause}")
        self.row = int(rows.argmax())


class Cells(Protocol):
    def holds_text(self, column: str) -> bool: ...

    def numbers(self, column: str, in_play: Flags) -> Floats: ...

    def text(self, column: str, in_play: Flags) -> pa.Array: ...


def gives_text(node: ast.expr, holds_text: Callable[[str], bool]) -> bool:
    if (column := column_named_by(node)) is not None:
        return holds_text(column)
    if isinstance(node, ast.IfExp):
        return _are_text([node.body, node.orelse], holds_text)
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _are_text(nodes: Sequence[ast.expr], holds_text: Callable[[str], bool]) -> bool:
    """Where they must be of one kind. A column may be read as either, so what stands beside it decides."""
    deciding = [node for node in nodes if column_named_by(node) is None] or nodes
    return any(gives_text(node, holds_text) for node in deciding)


def gives_truth(node: ast.expr) -> bool:
    return isinstance(node, ast.Compare | ast.BoolOp) or isinstance(getattr(node, "op", None), ast.Not)


def numbers(node: ast.expr, cells: Cells, in_play: Flags) -> Floats:
    if (column := column_named_by(node)) is not None:
        return cells.numbers(column, in_play)
    match node:
        case ast.Constant(int(number) | float(number)):
            return np.broadcast_to(float(number), len(in_play))
        case ast.UnaryOp(sign, operand):
            return _computed(node, _ARITHMETIC[type(sign)], [operand], cells, in_play)
        case ast.BinOp(left, operator, right):
            return _computed(node, _ARITHMETIC[type(operator)], [left, right], cells, in_play)
        case ast.Call(ast.Name(name), arguments):
            return _computed(node, _FUNCTIONS[name], arguments, cells, in_play)
        case ast.BoolOp(operator, parts):
            return _settled_by(float(isinstance(operator, ast.Or)), parts, cells, in_play)
        case ast.Compare():
            return _compared(node, cells, in_play)
        case ast.IfExp(test, body, otherwise):
            holds = truth(test, cells, in_play)
            first, second = (
                numbers(body, cells, in_play & (holds == 1)),
                numbers(otherwise, cells, in_play & (holds == 0)),
            )
            return np.where(holds == 1, first, np.where(holds == 0, second, np.nan))
    raise refusal(f"{ast.unparse(node)} is text, where a number is needed.", "Remove its quotes, or use col(...).")


def truth(node: ast.expr, cells: Cells, in_play: Flags) -> Floats:
    """1, 0 or NaN. Any number but zero is true."""
    values = numbers(node, cells, in_play)
    return values if gives_truth(node) else np.abs(np.sign(values))


def text(node: ast.expr, cells: Cells, in_play: Flags) -> pa.Array:
    if (column := column_named_by(node)) is not None:
        return cells.text(column, in_play)
    match node:
        case ast.Constant(str(words)):
            return pa.repeat(words, len(in_play))
        case ast.IfExp(test, body, otherwise):
            holds = truth(test, cells, in_play)
            first, second = text(body, cells, in_play & (holds == 1)), text(otherwise, cells, in_play & (holds == 0))
            return pc.if_else(holds == 1, first, pc.if_else(holds == 0, second, ""))
    return as_text(numbers(node, cells, in_play), gives_truth(node))


def as_text(values: Floats, is_truth: bool) -> pa.Array:
    if is_truth:
        return pa.array(["false", "true", ""]).take(np.where(np.isnan(values), 2, values).astype(np.int8))
    # Adding zero turns -0 into 0.
    return pa.array(values + 0.0, from_pandas=True).cast(pa.string()).fill_null("")


def _computed(
    node: ast.expr, function: Callable[..., Any], parts: Sequence[ast.expr], cells: Cells, in_play: Flags
) -> Floats:
    values = [numbers(part, cells, in_play) for part in parts]
    is_blank = reduce(np.logical_or, map(np.isnan, values))
    with np.errstate(all="ignore"):
        result = function(*values)
    if (is_wrong := in_play & ~is_blank & ~np.isfinite(result)).any():
        divides = isinstance(getattr(node, "op", None), ast.Div | ast.FloorDiv | ast.Mod)
        raise Undefined(node, "divides by zero" if divides else "is not a finite number", is_wrong)
    # Even x ** 0 is blank where x is.
    return np.where(is_blank | ~in_play, np.nan, result)


def _settled_by(decisive: float, parts: Sequence[ast.expr], cells: Cells, in_play: Flags) -> Floats:
    """`or` is settled by a part that is 1, and `and` by one that is 0. Otherwise a blank part leaves it blank."""
    is_settled, is_blank = np.zeros(len(in_play), bool), np.zeros(len(in_play), bool)
    for part in parts:
        holds = truth(part, cells, in_play & ~is_settled)
        is_settled |= holds == decisive
        is_blank |= np.isnan(holds)
    return np.where(is_settled, decisive, np.where(is_blank, np.nan, 1 - decisive))


def _compared(node: ast.Compare, cells: Cells, in_play: Flags) -> Floats:
    operator, right = node.ops[0], node.comparators[0]
    if isinstance(right, ast.List | ast.Tuple):
        is_in = reduce(np.maximum, (_holds(node.left, ast.Eq(), item, cells, in_play) for item in right.elts))
        return is_in if isinstance(operator, ast.In) else 1 - is_in
    links = zip([node.left, *node.comparators], node.ops, node.comparators, strict=False)
    return reduce(np.minimum, (_holds(*link, cells, in_play) for link in links))


def _holds(left: ast.expr, operator: ast.cmpop, right: ast.expr, cells: Cells, in_play: Flags) -> Floats:
    name = _COMPARISONS[type(operator)]
    if _are_text([left, right], cells.holds_text):
        # An empty cell is the text '', so that `note != 'skip'` keeps the rows with no note.
        return flags(pc.call_function(name, [text(side, cells, in_play) for side in (left, right)])).astype(float)
    if are_matched(left, operator, right):
        # A prediction may be "unsure" among Yes and No, or among numbers.
        sides = [_as_outcomes(text(side, cells, in_play)) for side in (left, right)]
        return np.asarray(pc.call_function(name, sides).cast(pa.float64()).to_numpy(zero_copy_only=False))
    first, second = numbers(left, cells, in_play), numbers(right, cells, in_play)
    return np.where(np.isnan(first) | np.isnan(second), np.nan, getattr(np, name)(first, second))


def are_matched(left: ast.expr, operator: ast.cmpop, right: ast.expr) -> bool:
    """Whether two columns are tested for being the same."""
    return isinstance(operator, ast.Eq | ast.NotEq) and None not in (column_named_by(left), column_named_by(right))


def _as_outcomes(written: pa.Array) -> pa.Array:
    """Each cell spelt so that yes, True, 1 and 1.0 are the same. A blank is null."""

    def spelt(cell: str) -> str | None:
        number = plain_number(cell)
        return None if is_missing(cell) else str(outcome_key(cell) if number is None else float(number) + 0.0)

    encoded = written.dictionary_encode()
    return pa.array(map(spelt, encoded.dictionary.to_pylist()), pa.string()).take(encoded.indices)
