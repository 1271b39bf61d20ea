"""The table of a classical analysis of variance."""

import math
from collections.abc import Sequence

from howsure.report import numbers
from howsure.report.blocks import NO_VALUE, Exhibit, Item, Row, Table
from howsure.results.anova import AnovaRow

#: As many as R prints, so that a hand calculation can be checked.
_DIGITS = 5


def p_cell(p_value: float | None, alpha: float) -> str:
    """Without the "p =" that a sentence has, since the column's heading says that."""
    if p_value is None:
        return NO_VALUE
    if p_value < min(1e-4, alpha):
        return "<0.0001"
    return numbers.p_value(p_value, alpha).removeprefix("p ").removeprefix("= ")


def table(rows: Sequence[AnovaRow], alpha: float, heading: str = "source") -> Table:
    squares = _column([row.sum_of_squares for row in rows])
    mean_squares = _column([row.mean_square for row in rows])
    shown = []
    for row, own_squares, mean_square in zip(rows, squares, mean_squares, strict=True):
        test = ("", "") if row.f is None else (numbers.rounded(row.f, 3), p_cell(row.p_value, alpha))
        shown.append(Row((row.name, f"{row.df:,}", own_squares, mean_square, *test), is_total=row.kind == "total"))
    return Table((heading, "df", "sum of squares", "mean square", "F", "p"), shown)


def exhibit(rows: Sequence[AnovaRow], alpha: float, caption: str = "Analysis of variance") -> Exhibit:
    return Exhibit(table(rows, alpha), caption=[Item(caption)], remarks=_why_it_does_not_add_up(rows))


def _why_it_does_not_add_up(rows: Sequence[AnovaRow]) -> list[str]:
    *parts, total = rows
    if sum(row.df for row in parts) < total.df:
        return ["The rows do not add up to the total, because missing values were estimated or terms left out."]
    if math.isclose(sum(row.sum_of_squares for row in parts), total.sum_of_squares, rel_tol=1e-6):
        return []
    return [
        "The data is unbalanced, so the rows do not add up to the total. These are type II sums of squares: each term "
        "after the others that do not contain it. R's anova() gives type I, which depends on their order.",
        "An effect's interval weighs every setting alike, as type III does, so its p-value can differ.",
    ]


def _column(values: Sequence[float | None]) -> list[str]:
    """With the decimal points in line. The smallest value keeps three digits, unless it is next to nothing."""
    sizes = [value for value in values if value] or [1.0]
    for_largest = numbers.places_for(max(sizes), _DIGITS)
    places = max(for_largest, min(numbers.places_for(min(sizes), 3), for_largest + 3))
    return ["" if value is None else numbers.rounded(value, places) for value in values]
