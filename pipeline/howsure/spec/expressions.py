"""The expressions of `derive` and `where`. Python's parser reads them, but only the forms listed here are allowed.

Nothing is ever run by Python: `columns/arithmetic.py` walks the tree. So a stranger's spec is safe to build.
"""

import ast
import warnings
from collections.abc import Container, Iterable
from functools import lru_cache

from howsure.errors import quoted, suggestion
from howsure.spec.quantities import Mistake

#: `where: "n > 0"` is kept as `{"= n > 0": true}`, a filter on a column that the expression gives.
CONDITION = "= "
#: How many arguments each takes.
FUNCTIONS: dict[str, Container[int]] = {
    **dict.fromkeys(("abs", "exp", "sqrt"), (1,)),
    **dict.fromkeys(("log", "round"), (1, 2)),
    **dict.fromkeys(("min", "max"), range(2, 100)),
}
_LONGEST, _DEEPEST, _LARGEST = 5000, 50, 1e100
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)
_ALLOWED = (
    "Use columns, numbers, 'text', arithmetic, comparisons, and, or, not, in [...], x if c else y, "
    f"and {', '.join(FUNCTIONS)}. col('time (ms)') names any column."
)


@lru_cache(maxsize=256)
def parse(text: str) -> ast.expr:
    if len(text) > _LONGEST:
        raise Mistake(f"this expression has over {_LONGEST:,} characters.", "Split it into several derived columns.")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(" ".join(text.splitlines()).strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        place = f" at character {offset}" if (offset := getattr(error, "offset", None)) else ""
        raise Mistake(f"{quoted(text)} cannot be read{place}.", f"{_ALLOWED} To compare, write ==.") from None
    _check(tree, 0)
    return tree


def conditions_in(where: Iterable[str]) -> dict[str, str]:
    """The expressions among the keys of `where`, by key."""
    return {key: key.removeprefix(CONDITION) for key in where if key.startswith(CONDITION)}


def checked(text: str) -> str:
    parse(text)
    return text


def column_named_by(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name) | ast.Call(ast.Name("col"), [ast.Constant(str(name))], []):
            return name
    return None


def columns_in(node: ast.expr) -> list[str]:
    if (name := column_named_by(node)) is not None:
        return [name]
    return list(dict.fromkeys(name for part in _parts(node) for name in columns_in(part)))


def columns_read_by(texts: Iterable[str]) -> list[str]:
    return [name for text in texts for name in columns_in(parse(text))]


def _check(node: ast.expr, depth: int) -> None:
    if depth > _DEEPEST:
        raise Mistake("this expression is nested too deeply.", "Split it into several derived columns.")
    for part in _parts(node):
        _check(part, depth + 1)


def _parts(node: ast.expr) -> list[ast.expr]:
    """What it is computed from. Any form that is not allowed is refused."""
    if column_named_by(node) is not None or _is_a_literal(node):
        return []
    match node:
        case ast.UnaryOp(ast.USub() | ast.UAdd() | ast.Not(), operand):
            return [operand]
        case ast.BinOp(left, operator, right) if isinstance(operator, _ARITHMETIC):
            return [left, right]
        case ast.BoolOp() | ast.IfExp():
            return [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
        case ast.Compare(left, [ast.In() | ast.NotIn()], [ast.List(items) | ast.Tuple(items)]) if items:
            return [left, *items]
        case ast.Compare(left, operators, others) if not any(map(_is_no_ordering, operators)):
            return [left, *others]
        case ast.Call(ast.Name(name), arguments, []) if len(arguments) in FUNCTIONS.get(name, ()):
            return arguments
    raise _not_allowed(node)


def _is_a_literal(node: ast.expr) -> bool:
    value = node.value if isinstance(node, ast.Constant) else None
    return value.isprintable() if isinstance(value, str) else isinstance(value, int | float) and abs(value) < _LARGEST


def _not_allowed(node: ast.expr) -> Mistake:
    place = f"at character {node.col_offset + 1}"
    match node:
        case ast.Call(ast.Name(name)) if name in (*FUNCTIONS, "col"):
            return Mistake(f"{name}, {place}, cannot take these arguments.", _ALLOWED)
        case ast.Call(ast.Name(name)):
            return Mistake(f"{quoted(name)}, {place}, is no function.", suggestion(name, FUNCTIONS, "functions"))
        case ast.Attribute(_, name):
            return Mistake(f"{quoted('.' + name)} is not allowed in derive or where ({place}).", _ALLOWED)
    return Mistake(f"what starts {place} is not allowed in derive or where.", _ALLOWED)


def _is_no_ordering(operator: ast.cmpop) -> bool:
    return isinstance(operator, ast.Is | ast.IsNot | ast.In | ast.NotIn)
